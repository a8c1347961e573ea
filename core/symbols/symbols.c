#include "symbols/symbols.h"

#include "base/containers/ids.h"
#include "base/text.h"
#include "format/stream-format.h"
#include "symbols/debug-files.h"
#include "symbols/frames.h"
#include "symbols/routine-names.h"
#include "symbols/scopes.h"
#include "symbols/variables.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <glib/gstdio.h>

typedef struct {
    guint64 address;
    const char *name;
} Start;

struct ClewSymbols {
    Dwfl *session;
    Dwfl_Module *code;
    /* These are made on first use. */
    GArray *starts; /* Start, ascending */
    ClewScopes *scopes;
    ClewFrameNamer *namer;
    ClewVariables *variables;
};

static gboolean has_stamp(const char *path, const char *expected) {
    GStatBuf file;
    if (g_stat(path, &file) != 0)
        return FALSE;
    g_autofree char *stamp = g_strdup_printf(CLEW_MODULE_STAMP, (unsigned long long)file.st_size,
                                             (unsigned long long)file.st_mtime);
    return g_str_equal(stamp, expected);
}

static gboolean has_build_id(Dwfl_Module *code, const char *expected) {
    const unsigned char *bytes;
    int length = dwfl_module_build_id(code, &bytes, &(GElf_Addr){0});
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < length; i++)
        g_string_append_printf(text, "%02x", bytes[i]);
    return g_str_equal(text->str, expected);
}

ClewSymbols *clew_symbols_open(const char *path, const char *build_id) {
    return clew_symbols_open_copy(path, path, build_id);
}

ClewSymbols *clew_symbols_open_copy(const char *copy, const char *path, const char *build_id) {
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = clew_find_debug_file,
                                             .section_address = dwfl_offline_section_address};
    if (!g_file_test(copy, G_FILE_TEST_IS_REGULAR))
        return NULL;
    g_autoptr(ClewSymbols) symbols = g_new0(ClewSymbols, 1);
    symbols->session = dwfl_begin(&callbacks);
    Dwfl_Module *code = symbols->code = dwfl_report_elf(symbols->session, path, copy, -1, 0, TRUE);
    dwfl_report_end(symbols->session, NULL, NULL);
    gboolean fits = code && dwfl_module_getelf(code, &(GElf_Addr){0}) &&
                    (!build_id || has_build_id(code, build_id) || has_stamp(copy, build_id));
    return fits ? g_steal_pointer(&symbols) : NULL;
}

void clew_symbols_free(ClewSymbols *symbols) {
    dwfl_end(symbols->session);
    g_clear_pointer(&symbols->starts, g_array_unref);
    g_clear_pointer(&symbols->scopes, clew_scopes_free);
    g_clear_pointer(&symbols->namer, clew_frame_namer_free);
    g_clear_pointer(&symbols->variables, clew_variables_free);
    g_free(symbols);
}

gboolean clew_symbols_have_lines(ClewSymbols *symbols) {
    return dwfl_module_getdwarf(symbols->code, &(Dwarf_Addr){0}) != NULL;
}

GArray *clew_symbols_frames(ClewSymbols *symbols, guint64 address) {
    if (!symbols->namer)
        symbols->namer = clew_frame_namer_new(symbols->code);
    return clew_frame_namer_frames(symbols->namer, address);
}

ClewStackFrame clew_frame_of_offset(const char *path, guint64 offset) {
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *place = g_strdup_printf("%s+0x%" G_GINT64_MODIFIER "x", name, offset);
    return (ClewStackFrame){.place = clew_intern_text(place, -1),
                            .owner = clew_owner_of_module(path)};
}

static int compare_starts(gconstpointer a, gconstpointer b) {
    return CLEW_COMPARE(((const Start *)a)->address, ((const Start *)b)->address);
}

/* libdw goes through all symbols for each address, which is too slow for all addresses. */
static GArray *list_starts(ClewSymbols *symbols) {
    if (symbols->starts)
        return symbols->starts;
    symbols->starts = g_array_new(FALSE, FALSE, sizeof(Start));
    for (int i = dwfl_module_getsymtab(symbols->code); i-- > 0;) {
        GElf_Sym symbol;
        GElf_Addr address;
        GElf_Word section;
        const char *name =
            dwfl_module_getsym_info(symbols->code, i, &symbol, &address, &section, NULL, NULL);
        if (name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && section != SHN_UNDEF)
            g_array_append_vals(symbols->starts, &(Start){address, name}, 1);
    }
    g_array_sort(symbols->starts, compare_starts);
    return symbols->starts;
}

GArray *clew_symbols_list(ClewSymbols *symbols) {
    const GArray *starts = list_starts(symbols);
    GArray *addresses = g_array_new(FALSE, FALSE, sizeof(guint64));
    for (guint i = 0; i < starts->len; i++) {
        const Start *start = &g_array_index(starts, Start, i);
        if (i == 0 || start[-1].address != start->address)
            g_array_append_val(addresses, start->address);
    }
    return addresses;
}

/* ClewScope; NULL without debugging information. */
static GArray *scopes_at(ClewSymbols *symbols, guint64 address) {
    Dwarf_Addr bias;
    Dwarf *dwarf = dwfl_module_getdwarf(symbols->code, &bias);
    if (dwarf && !symbols->scopes)
        symbols->scopes = clew_scopes_new(dwarf);
    return dwarf ? clew_scopes_at(symbols->scopes, address - bias) : NULL;
}

static char *path_in(const char *folder, const char *file) {
    return folder && g_path_is_absolute(folder) ? g_canonicalize_filename(file, folder)
                                                : g_strdup(file);
}

char *clew_symbols_source(ClewSymbols *symbols, guint64 address, guint frame) {
    g_autoptr(GArray) scopes = scopes_at(symbols, address - 1);
    const ClewScope *scope =
        scopes && frame < scopes->len ? &g_array_index(scopes, ClewScope, frame) : NULL;
    return scope && scope->file ? path_in(scope->folder, scope->file) : NULL;
}

void clew_symbols_note_sources(ClewSymbols *symbols, guint64 address, const GArray *frames,
                               ClewSourcePaths *paths) {
    for (guint i = 0; paths && i < frames->len; i++) {
        const ClewStackFrame *frame = &g_array_index(frames, ClewStackFrame, i);
        g_autofree char *path = frame->file ? clew_symbols_source(symbols, address, i) : NULL;
        clew_source_paths_add(paths, frame, path);
    }
}

static void list_sources_of_unit(Dwarf_Die *unit, ClewSourcePaths *paths) {
    Dwarf_Files *files;
    size_t n_files = 0;
    dwarf_getsrcfiles(unit, &files, &n_files);
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &(Dwarf_Attribute){0}));
    for (size_t i = 0; i < n_files; i++) {
        const char *file = dwarf_filesrc(files, i, NULL, NULL);
        g_autofree char *path = path_in(folder, file ? file : "");
        g_autofree char *name = g_path_get_basename(path);
        clew_source_paths_add(paths, &(ClewStackFrame){.file = clew_intern_text(name, -1)}, path);
    }
}

void clew_symbols_list_sources(ClewSymbols *symbols, ClewSourcePaths *paths) {
    Dwarf *dwarf = dwfl_module_getdwarf(symbols->code, &(Dwarf_Addr){0});
    Dwarf_CU *unit = NULL;
    Dwarf_Die entry;
    while (dwarf && dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &entry, NULL) == 0)
        list_sources_of_unit(&entry, paths);
}

ClewVariable clew_symbols_variable(ClewSymbols *symbols, const ClewStorage *storage) {
    const char *path = dwfl_module_info(symbols->code, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
    if (clew_owner_of_module(path) == CLEW_CODE_RUNTIME || !clew_symbols_have_lines(symbols))
        return (ClewVariable){0};
    if (!symbols->variables)
        symbols->variables = clew_variables_new(symbols->code);
    if (!storage->is_in_frame)
        return clew_variables_find_static(symbols->variables, storage->address);
    g_autoptr(GArray) scopes = scopes_at(symbols, storage->address - 1);
    return clew_variables_find_local(symbols->variables, scopes, storage);
}

static gboolean find_definition(ClewSymbols *symbols, guint64 address, Dwarf_Die *die) {
    g_autoptr(GArray) scopes = scopes_at(symbols, address);
    *die = scopes && scopes->len > 0 ? g_array_index(scopes, ClewScope, 0).routine : (Dwarf_Die){0};
    return die->addr != NULL;
}

/* After link-time optimisation, the code's own unit is an artificial one. */
static void describe_source(Dwarf_Die *die, ClewSymbol *symbol) {
    Dwarf_Attribute attribute;
    Dwarf_Die origin = *die;
    Dwarf_Die unit;
    if (dwarf_attr(die, DW_AT_abstract_origin, &attribute))
        dwarf_formref_die(&attribute, &origin);
    if (dwarf_diecu(&origin, &unit, NULL, NULL))
        symbol->unit = g_strdup(dwarf_diename(&unit));
    symbol->file = g_strdup(dwarf_decl_file(&origin));
    symbol->is_fortran = clew_entry_is_fortran(die);
    dwarf_decl_line(&origin, &symbol->line);
}

gboolean clew_symbols_find(ClewSymbols *symbols, guint64 address, ClewSymbol *symbol) {
    *symbol = (ClewSymbol){0};
    guint index;
    if (!g_array_binary_search(list_starts(symbols), &(Start){address}, compare_starts, &index))
        return FALSE;
    Dwarf_Die definition;
    Dwarf_Die *die = find_definition(symbols, address, &definition) ? &definition : NULL;
    if (die)
        describe_source(die, symbol);
    clew_name_routine(symbol, g_array_index(symbols->starts, Start, index).name, die);
    return TRUE;
}

void clew_symbol_clear(ClewSymbol *symbol) {
    g_free(symbol->name);
    g_free(symbol->signature);
    g_free(symbol->declared);
    g_free(symbol->file);
    g_free(symbol->unit);
}

GBytes *clew_symbols_read_section(ClewSymbols *symbols, const char *name) {
    Elf *elf = dwfl_module_getelf(symbols->code, &(GElf_Addr){0});
    size_t names;
    if (elf_getshdrstrndx(elf, &names) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) ||
            g_strcmp0(elf_strptr(elf, names, header.sh_name), name) != 0)
            continue;
        const Elf_Data *data = elf_getdata(section, NULL);
        return data && data->d_buf ? g_bytes_new(data->d_buf, data->d_size) : NULL;
    }
    return NULL;
}
