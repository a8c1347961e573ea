#include "symbols/routine-names.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST_TYPE = 32, DEEPEST_SCOPE = 16 };

typedef char *Demangler(const char *name, char *buffer, size_t *size, int *status);

/* It is loaded late, since Clew is built without C++. */
static gpointer load_demangler(gpointer unused G_GNUC_UNUSED) {
    void *library = dlopen("libstdc++.so.6", RTLD_LAZY);
    return library ? dlsym(library, "__cxa_demangle") : NULL;
}

static char *demangle(const char *name) {
    static GOnce once = G_ONCE_INIT;
    Demangler *demangler =
        g_str_has_prefix(name, "_Z") ? (Demangler *)g_once(&once, load_demangler, NULL) : NULL;
    char *demangled = demangler ? demangler(name, NULL, NULL, &(int){0}) : NULL;
    if (!demangled)
        return NULL;
    GString *text = g_string_new(demangled);
    g_string_replace(text, "[abi:cxx11]", "", 0);
    free(demangled);
    return g_string_free(text, FALSE);
}

static const char *find_parameters(const char *signature) {
    const char *c = strrchr(signature, ')');
    for (int depth = 0; c && c > signature; c--) {
        depth += (*c == ')') - (*c == '(');
        if (depth == 0)
            return c;
    }
    return signature + strlen(signature);
}

static gboolean starts_operator(const char *text, const char *c) {
    const char *after = c + strlen("operator");
    return g_str_has_prefix(c, "operator") && (c == text || strchr(": ", c[-1])) &&
           !g_ascii_isalnum(*after) && *after != '_';
}

/* Only a template's signature starts with its result. */
static char *name_in(const char *signature) {
    const char *end = find_parameters(signature);
    const char *start = signature;
    int depth = 0;
    for (const char *c = signature; c < end && !(depth == 0 && starts_operator(signature, c));
         c++) {
        depth += (strchr("<({", *c) != NULL) - (strchr(">)}", *c) != NULL);
        if (depth == 0 && *c == ' ' && !g_str_has_prefix(c, " const::"))
            start = c + 1;
    }
    return g_strndup(start, (gsize)(end - start));
}

static Dwarf_Die *type_of(Dwarf_Die *die, Dwarf_Die *type) {
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type);
}

/* GCC has its own order of words. */
static const char *usual_spelling(const char *name) {
    static const char *const spellings[][2] = {
        {"long int", "long"},
        {"long long int", "long long"},
        {"short int", "short"},
        {"long unsigned int", "unsigned long"},
        {"long long unsigned int", "unsigned long long"},
        {"short unsigned int", "unsigned short"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(spellings); i++)
        if (g_str_equal(name, spellings[i][0]))
            return spellings[i][1];
    return name;
}

static void append_parameters(GString *out, Dwarf_Die *routine, int depth);

static void append_mark(GString *out, const char *mark) {
    if (!strchr("*&", out->str[out->len - 1]))
        g_string_append_c(out, ' ');
    g_string_append(out, mark);
}

/* Appends the type that `holder` has, or points to, or returns. */
static void append_type(GString *out, Dwarf_Die *holder, int depth) {
    Dwarf_Die type;
    Dwarf_Die inner;
    if (depth > DEEPEST_TYPE || !type_of(holder, &type)) {
        g_string_append(out, "void");
        return;
    }
    int tag = dwarf_tag(&type);
    int inner_tag = type_of(&type, &inner) ? dwarf_tag(&inner) : 0;
    if (dwarf_diename(&type)) {
        g_string_append(out, usual_spelling(dwarf_diename(&type)));
    } else if (tag == DW_TAG_pointer_type && inner_tag == DW_TAG_subroutine_type) {
        append_type(out, &inner, depth + 1);
        append_mark(out, "(*)");
        append_parameters(out, &inner, depth + 1);
    } else {
        if (tag == DW_TAG_const_type && inner_tag != DW_TAG_pointer_type)
            g_string_append(out, "const ");
        append_type(out, &type, depth + 1);
        if (tag == DW_TAG_pointer_type || tag == DW_TAG_array_type)
            append_mark(out, "*");
        else if (tag == DW_TAG_reference_type || tag == DW_TAG_rvalue_reference_type)
            append_mark(out, tag == DW_TAG_reference_type ? "&" : "&&");
    }
}

static void append_parameters(GString *out, Dwarf_Die *routine, int depth) {
    const char *lead = "";
    Dwarf_Die child;
    g_string_append_c(out, '(');
    for (int end = dwarf_child(routine, &child); !end; end = dwarf_siblingof(&child, &child)) {
        if (dwarf_tag(&child) == DW_TAG_unspecified_parameters)
            g_string_append(g_string_append(out, lead), "...");
        if (dwarf_tag(&child) != DW_TAG_formal_parameter ||
            dwarf_hasattr_integrate(&child, DW_AT_artificial))
            continue;
        append_type(g_string_append(out, lead), &child, depth);
        lead = ", ";
    }
    g_string_append_c(out, ')');
}

static char *declare(Dwarf_Die *die, const char *name) {
    GString *out = g_string_new(NULL);
    append_type(out, die, 0);
    append_mark(out, name);
    append_parameters(out, die, 0);
    return g_string_free(out, FALSE);
}

/* gfortran calls a module's procedure __module_MOD_procedure. */
static char *name_in_module(const char *plain) {
    const char *middle = g_str_has_prefix(plain, "__") ? strstr(plain + 2, "_MOD_") : NULL;
    if (!middle)
        return NULL;
    return g_strdup_printf("%.*s::%s", (int)(middle - plain - 2), plain + 2,
                           middle + strlen("_MOD_"));
}

void clew_name_routine(ClewSymbol *symbol, const char *linker_name, Dwarf_Die *die) {
    /* Compilers tell copies and nested routines apart by an ending such as .0 or .lto_priv.1. */
    g_autofree char *plain = g_strndup(linker_name, strcspn(linker_name, "."));
    symbol->signature = demangle(plain);
    if (symbol->signature) {
        symbol->name = name_in(symbol->signature);
        symbol->declared = die ? declare(die, symbol->name) : NULL;
        return;
    }
    symbol->name = name_in_module(plain);
    symbol->is_fortran |= symbol->name != NULL;
    if (!symbol->name)
        symbol->name =
            g_strdup(die && symbol->is_fortran && dwarf_diename(die) ? dwarf_diename(die) : plain);
    symbol->signature =
        die && !symbol->is_fortran ? declare(die, symbol->name) : g_strdup(symbol->name);
}

static gboolean is_fortran_external(const char *plain) {
    gsize length = strspn(plain, "abcdefghijklmnopqrstuvwxyz0123456789_");
    return g_ascii_islower(plain[0]) && !plain[length] && plain[length - 1] == '_';
}

char *clew_name_symbol(const char *linker_name, gboolean may_be_fortran) {
    g_autofree char *plain = g_strndup(linker_name, strcspn(linker_name, ".@"));
    g_autofree char *signature = demangle(plain);
    if (signature)
        return name_in(signature);
    if (g_str_equal(plain, "MAIN__"))
        return g_strdup("main");
    if (may_be_fortran && is_fortran_external(plain))
        return g_strndup(plain, strlen(plain) - 1);
    char *in_module = name_in_module(plain);
    return in_module ? in_module : g_steal_pointer(&plain);
}

Dwarf_Die clew_declaration_of(Dwarf_Die *die) {
    Dwarf_Die declaration = *die;
    Dwarf_Attribute link;
    for (int i = 0; i < DEEPEST_SCOPE; i++)
        if (!(dwarf_attr(&declaration, DW_AT_abstract_origin, &link) ||
              dwarf_attr(&declaration, DW_AT_specification, &link)) ||
            !dwarf_formref_die(&link, &declaration))
            break;
    return declaration;
}

/* After link-time optimisation, the code's own unit is an artificial one. */
static int language_of(Dwarf_Die *die) {
    Dwarf_Die declaration = clew_declaration_of(die);
    Dwarf_Die unit;
    int language = dwarf_srclang(dwarf_diecu(&declaration, &unit, NULL, NULL));
    return language > 0 ? language : dwarf_srclang(dwarf_diecu(die, &unit, NULL, NULL));
}

gboolean clew_entry_is_fortran(Dwarf_Die *die) {
    int language = language_of(die);
    return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 ||
           language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03 ||
           language == DW_LANG_Fortran08;
}

gboolean clew_starts_fortran_program(Dwarf_Die *die) {
    return g_strcmp0(dwarf_diename(die), "main") == 0 && clew_entry_is_fortran(die) &&
           dwarf_hasattr_integrate(die, DW_AT_type);
}

/* Entries have no link to their parents, but lie after them and before their next siblings. */
static gboolean step_towards(Dwarf_Die *scope, const Dwarf_Die *wanted) {
    Dwarf_Die next;
    if (dwarf_child(scope, scope) != 0)
        return FALSE;
    while (dwarf_siblingof(scope, &next) == 0 && next.addr <= wanted->addr)
        *scope = next;
    return scope->addr < wanted->addr;
}

/* Gives "Grid::" for a method. `routine` gets the innermost routine around the entry, if any. */
static GString *spell_scopes(Dwarf_Die *declaration, Dwarf_Die *routine) {
    GString *scopes = g_string_new(NULL);
    Dwarf_Die scope;
    if (!dwarf_diecu(declaration, &scope, NULL, NULL))
        return scopes;
    while (step_towards(&scope, declaration)) {
        int tag = dwarf_tag(&scope);
        const char *name = dwarf_diename(&scope);
        if (tag == DW_TAG_subprogram) {
            *routine = scope;
            g_string_truncate(scopes, 0);
        } else if (name) {
            g_string_append_printf(scopes, "%s::", name);
        } else if (tag != DW_TAG_lexical_block) {
            gboolean is_lambda = g_str_has_prefix(dwarf_diename(declaration), "operator()");
            g_string_append(scopes, tag == DW_TAG_namespace ? "(anonymous namespace)::"
                                    : is_lambda             ? "{lambda}::"
                                                            : "{unnamed type}::");
        }
    }
    return scopes;
}

static char *name_entry(Dwarf_Die *die, int depth) {
    Dwarf_Attribute attribute;
    const char *linked =
        dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute));
    if (!linked)
        linked = dwarf_formstring(dwarf_attr_integrate(die, DW_AT_MIPS_linkage_name, &attribute));
    Dwarf_Die declaration = clew_declaration_of(die);
    const char *name = dwarf_diename(&declaration);
    if (linked && (!name || g_str_has_prefix(linked, "_Z") || strstr(linked, "_MOD_"))) {
        /* The demangler gives up on very long names. */
        g_autofree char *demangled = clew_name_symbol(linked, FALSE);
        if (!name || !g_str_has_prefix(demangled, "_Z"))
            return g_steal_pointer(&demangled);
    }
    if (!name || name[0] == '.')
        return g_strdup("");
    int language = language_of(die);
    gboolean is_copy = strchr(name, '.') && !strchr(name, '<');
    if (!is_copy && (language == DW_LANG_C89 || language == DW_LANG_C99 || language == DW_LANG_C11))
        return g_strdup(name);
    /* GCC gives no linker's name to what only one unit can call. */
    Dwarf_Die routine = {0};
    g_autoptr(GString) scopes = spell_scopes(&declaration, &routine);
    g_autofree char *around =
        routine.addr && depth < DEEPEST_SCOPE ? name_entry(&routine, depth + 1) : NULL;
    if (is_copy)
        return around ? g_steal_pointer(&around)
                      : clew_name_symbol(name, clew_entry_is_fortran(die));
    return around && scopes->len > 0 ? g_strconcat(around, "::", scopes->str, name, NULL)
                                     : g_strconcat(scopes->str, name, NULL);
}

char *clew_name_entry(Dwarf_Die *die) {
    return name_entry(die, 0);
}
