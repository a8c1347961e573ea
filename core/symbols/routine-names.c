#include "symbols/routine-names.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST_TYPE = 32 };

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
