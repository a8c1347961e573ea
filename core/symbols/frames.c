#include "symbols/frames.h"

#include "base/text.h"
#include "symbols/owners.h"
#include "symbols/ranges.h"
#include "symbols/routine-names.h"
#include "symbols/scopes.h"
#include "symbols/symbols.h"

#include <string.h>

/* The call in _start returns within so many bytes of the entry point. */
enum { START_ROUTINE_SIZE = 52 };

struct ClewFrameNamer {
    Dwfl_Module *module;
    const char *path;
    ClewCodeOwner owner;
    guint64 entry;
    GPtrArray *symbol_names;
    GArray *symbol_ranges;
    gboolean uses_fortran;
    gboolean has_fortran_program; /* MAIN__, which a `main` of the compiler's calls */
    ClewScopes *scopes;           /* or NULL */
    Dwarf_Addr bias;
    GHashTable *names;  /* ClewQuark, by the address of a symbol's name or of an entry */
    GHashTable *owners; /* ClewCodeOwner, by the address of a source's name */
};

/* Of the names of one routine, the plainest comes last: MPI_Send after PMPI_Send. */
static int compare_aliases(gconstpointer a, gconstpointer b, gpointer names) {
    const char *first = g_ptr_array_index((GPtrArray *)names, ((const ClewAddressRange *)a)->item);
    const char *second = g_ptr_array_index((GPtrArray *)names, ((const ClewAddressRange *)b)->item);
    return (int)strcspn(second, "@") - (int)strcspn(first, "@");
}

static void list_symbols(ClewFrameNamer *namer) {
    GArray *ranges = namer->symbol_ranges;
    for (int i = dwfl_module_getsymtab(namer->module); i-- > 0;) {
        GElf_Sym symbol;
        GElf_Addr start;
        GElf_Word section;
        const char *name =
            dwfl_module_getsym_info(namer->module, i, &symbol, &start, &section, NULL, NULL);
        if (!name || GELF_ST_TYPE(symbol.st_info) != STT_FUNC)
            continue;
        namer->uses_fortran |= g_str_has_prefix(name, "_gfortran_");
        namer->has_fortran_program |= section != SHN_UNDEF && g_str_equal(name, "MAIN__");
        if (section == SHN_UNDEF || symbol.st_size == 0)
            continue;
        g_array_append_vals(
            ranges, &(ClewAddressRange){start, start + symbol.st_size, namer->symbol_names->len},
            1);
        g_ptr_array_add(namer->symbol_names, (gpointer)name);
    }
    g_autoptr(GPtrArray) unsorted = g_steal_pointer(&namer->symbol_names);
    namer->symbol_names = g_ptr_array_sized_new(unsorted->len);
    g_array_sort_with_data(ranges, compare_aliases, unsorted);
    for (guint i = 0; i < ranges->len; i++) {
        guint32 *item = &g_array_index(ranges, ClewAddressRange, i).item;
        g_ptr_array_add(namer->symbol_names, unsorted->pdata[*item]);
        *item = i;
    }
    clew_address_ranges_sort(ranges);
}

ClewFrameNamer *clew_frame_namer_new(Dwfl_Module *module) {
    ClewFrameNamer *namer = g_new(ClewFrameNamer, 1);
    const char *path = dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
    GElf_Ehdr header = {0};
    gelf_getehdr(dwfl_module_getelf(module, &(GElf_Addr){0}), &header);
    *namer = (ClewFrameNamer){.module = module,
                              .path = path,
                              .owner = clew_owner_of_module(path),
                              .entry = header.e_entry,
                              .symbol_names = g_ptr_array_new(),
                              .symbol_ranges = clew_address_ranges_new(),
                              .names = g_hash_table_new(NULL, NULL),
                              .owners = g_hash_table_new(NULL, NULL)};
    list_symbols(namer);
    /* The C library is in every stack, and its lines are not worth the time to unpack them. */
    Dwarf *dwarf =
        namer->owner == CLEW_CODE_RUNTIME ? NULL : dwfl_module_getdwarf(module, &namer->bias);
    namer->scopes = dwarf ? clew_scopes_new(dwarf) : NULL;
    return namer;
}

void clew_frame_namer_free(ClewFrameNamer *namer) {
    g_ptr_array_unref(namer->symbol_names);
    g_array_unref(namer->symbol_ranges);
    g_clear_pointer(&namer->scopes, clew_scopes_free);
    g_hash_table_unref(namer->names);
    g_hash_table_unref(namer->owners);
    g_free(namer);
}

static ClewQuark keep_name(ClewFrameNamer *namer, const void *key, char *name) {
    ClewQuark quark = clew_intern_text(name, -1);
    g_hash_table_insert(namer->names, (gpointer)key, GUINT_TO_POINTER(quark));
    g_free(name);
    return quark;
}

static ClewQuark name_symbol(ClewFrameNamer *namer, const char *symbol) {
    ClewQuark known = GPOINTER_TO_UINT(g_hash_table_lookup(namer->names, symbol));
    return known ? known : keep_name(namer, symbol, clew_name_symbol(symbol, namer->uses_fortran));
}

static ClewQuark name_entry(ClewFrameNamer *namer, Dwarf_Die *die, guint64 address) {
    Dwarf_Die declaration = clew_declaration_of(die);
    gpointer known;
    if (g_hash_table_lookup_extended(namer->names, declaration.addr, NULL, &known))
        return GPOINTER_TO_UINT(known);
    char *name = clew_name_entry(die);
    Dwarf_Die host;
    if (!*name && clew_scopes_find_host(namer->scopes, address - namer->bias, die, &host)) {
        g_free(name);
        name = clew_name_entry(&host);
    }
    return keep_name(namer, declaration.addr, name);
}

static ClewCodeOwner owner_of_source(ClewFrameNamer *namer, const ClewScope *scope) {
    gpointer known;
    if (g_hash_table_lookup_extended(namer->owners, scope->file, NULL, &known))
        return GPOINTER_TO_UINT(known);
    const char *folder = scope->folder && !g_path_is_absolute(scope->file) ? scope->folder : "";
    g_autofree char *path = g_build_filename(folder, scope->file, NULL);
    ClewCodeOwner owner = clew_owner_of_source(path);
    g_hash_table_insert(namer->owners, (gpointer)scope->file, GUINT_TO_POINTER(owner));
    return owner;
}

/* The frame as far as the symbols tell, all but its place. */
static ClewStackFrame frame_of_symbol(ClewFrameNamer *namer, const ClewAddressRange *symbol,
                                      guint64 address) {
    ClewStackFrame frame = {.owner = namer->owner};
    const char *name = symbol ? namer->symbol_names->pdata[symbol->item] : NULL;
    if (name)
        frame.function = name_symbol(namer, name);
    if (name ? namer->has_fortran_program && g_str_equal(name, "main")
             : namer->entry && address - namer->entry <= START_ROUTINE_SIZE)
        frame.owner = CLEW_CODE_RUNTIME;
    return frame;
}

static void add_source(ClewFrameNamer *namer, ClewScope *scope, guint64 address,
                       ClewStackFrame *frame) {
    ClewQuark function = scope->routine.addr ? name_entry(namer, &scope->routine, address) : 0;
    frame->function = function ? function : frame->function;
    if (scope->routine.addr && clew_starts_fortran_program(&scope->routine))
        frame->owner = CLEW_CODE_RUNTIME;
    if (!scope->file)
        return;
    ClewCodeOwner owner = owner_of_source(namer, scope);
    frame->owner = MAX(frame->owner, owner);
    g_autofree char *file = g_path_get_basename(scope->file);
    frame->file = scope->line > 0 ? clew_intern_text(file, -1) : 0;
    frame->line = frame->file ? scope->line : 0;
}

static ClewQuark place_of(ClewFrameNamer *namer, const ClewStackFrame *frame,
                          const ClewAddressRange *symbol, guint64 address) {
    g_autofree char *place = NULL;
    ClewQuark routine = symbol ? name_symbol(namer, namer->symbol_names->pdata[symbol->item]) : 0;
    if (frame->file)
        place = g_strdup_printf("%s:%u", clew_quark_text(frame->file), frame->line);
    else if (routine)
        place = g_strdup_printf("%s+0x%" G_GINT64_MODIFIER "x", clew_quark_text(routine),
                                address - symbol->start);
    return place ? clew_intern(place) : clew_frame_of_offset(namer->path, address).place;
}

GArray *clew_frame_namer_frames(ClewFrameNamer *namer, guint64 address) {
    /* After a call that never returns, the return address may be in the next routine. */
    guint64 call = address - 1;
    const ClewAddressRange *symbol = clew_address_ranges_find(namer->symbol_ranges, call);
    g_autoptr(GArray) scopes =
        namer->scopes ? clew_scopes_at(namer->scopes, call - namer->bias) : NULL;
    guint depth = scopes ? scopes->len : 0;
    GArray *frames = g_array_new(FALSE, FALSE, sizeof(ClewStackFrame));
    for (guint i = 0; i < MAX(depth, 1); i++) {
        ClewStackFrame frame = i == 0 ? frame_of_symbol(namer, symbol, address)
                                      : (ClewStackFrame){.owner = namer->owner};
        if (depth > 0)
            add_source(namer, &g_array_index(scopes, ClewScope, i), call, &frame);
        else if (frame.function && frame.owner != CLEW_CODE_RUNTIME)
            frame.owner = MAX(frame.owner, clew_owner_of_routine(clew_quark_text(frame.function)));
        frame.place = place_of(namer, &frame, symbol, address);
        g_array_append_val(frames, frame);
    }
    return frames;
}
