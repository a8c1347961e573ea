#include "symbols/scopes.h"

#include "base/containers/ids.h"
#include "symbols/ranges.h"

#include <dwarf.h>
#include <string.h>

enum { DEEPEST_ENTRY = 1000 };

typedef struct {
    Dwarf_Die die;
    guint32 inlined_into; /* CLEW_NONE for a routine with code of its own */
} Routine;

typedef struct {
    Dwarf_Die die;    /* after -gsplit-dwarf, the skeleton, which has the lines */
    GArray *routines; /* Routine; NULL until the unit is needed */
    GArray *ranges;
} Unit;

struct ClewScopes {
    GArray *units;
    GArray *ranges;
};

static void clear_unit(gpointer data) {
    Unit *unit = data;
    g_clear_pointer(&unit->routines, g_array_unref);
    g_clear_pointer(&unit->ranges, g_array_unref);
}

ClewScopes *clew_scopes_new(Dwarf *dwarf) {
    ClewScopes *scopes = g_new(ClewScopes, 1);
    *scopes = (ClewScopes){g_array_new(FALSE, FALSE, sizeof(Unit)), clew_address_ranges_new()};
    g_array_set_clear_func(scopes->units, clear_unit);
    Unit unit = {0};
    for (Dwarf_CU *at = NULL; dwarf_get_units(dwarf, at, &at, NULL, NULL, &unit.die, NULL) == 0;)
        if (unit.die.addr &&
            clew_address_ranges_add_entry(scopes->ranges, &unit.die, scopes->units->len))
            g_array_append_val(scopes->units, unit);
    clew_address_ranges_sort(scopes->ranges);
    return scopes;
}

void clew_scopes_free(ClewScopes *scopes) {
    g_array_unref(scopes->units);
    g_array_unref(scopes->ranges);
    g_free(scopes);
}

static void list_routines(Unit *unit, Dwarf_Die *parent, guint32 around, int depth) {
    Dwarf_Die die;
    if (depth > DEEPEST_ENTRY)
        return;
    for (int end = dwarf_child(parent, &die); !end; end = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        guint32 inner = tag == DW_TAG_subprogram ? CLEW_NONE : around;
        gboolean is_routine =
            tag == DW_TAG_subprogram || (tag == DW_TAG_inlined_subroutine && around != CLEW_NONE);
        if (is_routine && clew_address_ranges_add_entry(unit->ranges, &die, unit->routines->len))
            inner = g_array_append_vals(unit->routines, &(Routine){die, inner}, 1)->len - 1;
        list_routines(unit, &die, inner, depth + 1);
    }
}

static Unit *unit_at(ClewScopes *scopes, guint64 address) {
    const ClewAddressRange *range = clew_address_ranges_find(scopes->ranges, address);
    Unit *unit = range ? &g_array_index(scopes->units, Unit, range->item) : NULL;
    if (!unit || unit->routines)
        return unit;
    Dwarf_Die split = {0};
    dwarf_cu_info(unit->die.cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
    unit->routines = g_array_new(FALSE, FALSE, sizeof(Routine));
    unit->ranges = clew_address_ranges_new();
    list_routines(unit, split.addr ? &split : &unit->die, CLEW_NONE, 0);
    clew_address_ranges_sort(unit->ranges);
    return unit;
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name) {
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr_integrate(die, name, &(Dwarf_Attribute){0}), &number);
    return number;
}

static void move_to_call(ClewScope *scope, Unit *unit, Dwarf_Die *inlined) {
    Dwarf_Files *files = NULL;
    dwarf_getsrcfiles(&unit->die, &files, NULL);
    scope->file = dwarf_filesrc(files, number_of(inlined, DW_AT_call_file), NULL, NULL);
    scope->line = (guint32)number_of(inlined, DW_AT_call_line);
}

static const void *origin_of(Dwarf_Die *die) {
    Dwarf_Die origin = *die;
    dwarf_formref_die(dwarf_attr(die, DW_AT_abstract_origin, &(Dwarf_Attribute){0}), &origin);
    return origin.addr;
}

static gboolean is_outlined(Dwarf_Die *die) {
    const char *name = dwarf_diename(die);
    return name && strstr(name, ".omp_outlined");
}

/* GCC splits a routine in two, and may then inline the one part into the other. Clang does so with
 * the routine that it makes of a parallel region. */
static gboolean is_part_of(Dwarf_Die *inlined, Dwarf_Die *caller) {
    if (is_outlined(inlined) && is_outlined(caller))
        return TRUE;
    return origin_of(inlined) == origin_of(caller) &&
           number_of(inlined, DW_AT_call_line) == number_of(inlined, DW_AT_decl_line);
}

GArray *clew_scopes_at(ClewScopes *scopes, guint64 address) {
    GArray *found = g_array_new(FALSE, FALSE, sizeof(ClewScope));
    Unit *unit = unit_at(scopes, address);
    if (!unit)
        return found;
    Dwarf_Line *row = dwarf_getsrc_die(&unit->die, address);
    int line = 0;
    dwarf_lineno(row, &line);
    ClewScope scope = {
        .file = dwarf_linesrc(row, NULL, NULL),
        .folder = dwarf_formstring(dwarf_attr(&unit->die, DW_AT_comp_dir, &(Dwarf_Attribute){0})),
        .line = (guint32)line};
    const ClewAddressRange *range = clew_address_ranges_find(unit->ranges, address);
    if (!range)
        return g_array_append_val(found, scope);
    Routine *routine = &g_array_index(unit->routines, Routine, range->item);
    while (routine->inlined_into != CLEW_NONE) {
        Routine *caller = &g_array_index(unit->routines, Routine, routine->inlined_into);
        if (!is_part_of(&routine->die, &caller->die)) {
            scope.routine = routine->die;
            g_array_prepend_val(found, scope);
            move_to_call(&scope, unit, &routine->die);
        }
        routine = caller;
    }
    scope.routine = routine->die;
    return g_array_prepend_val(found, scope);
}

gboolean clew_scopes_find_host(ClewScopes *scopes, guint64 address, Dwarf_Die *made_up,
                               Dwarf_Die *host) {
    const Unit *unit = unit_at(scopes, address);
    Dwarf_Word file = number_of(made_up, DW_AT_decl_file);
    Dwarf_Word line = number_of(made_up, DW_AT_decl_line);
    Dwarf_Word nearest = 0;
    for (guint i = 0; unit && i < unit->routines->len; i++) {
        Dwarf_Die *die = &g_array_index(unit->routines, Routine, i).die;
        Dwarf_Word start = number_of(die, DW_AT_decl_line);
        if (start <= nearest || start > line || number_of(die, DW_AT_decl_file) != file)
            continue;
        const char *name = dwarf_diename(die);
        if (name && name[0] != '.') {
            nearest = start;
            *host = *die;
        }
    }
    return nearest > 0;
}
