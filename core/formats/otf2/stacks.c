#include "formats/otf2/stacks.h"

#include "base/limits.h"
#include "history/locations.h"

enum { N_RECENT = 256 };

typedef struct {
    ClewQuark callpath;
    guint32 depth;
} Path;

struct ClewOtf2Stacks {
    ClewOtf2Definitions *definitions;
    ClewStacks *table;
    GArray *paths;              /* by stack */
    GHashTable *of_contexts;    /* by id */
    ClewStack recent[N_RECENT]; /* by a hash, which spares nearly every look into the table */
};

ClewOtf2Stacks *clew_otf2_stacks_new(ClewOtf2Definitions *definitions, ClewStacks *table) {
    ClewOtf2Stacks stacks = {definitions, table,
                             g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Path)), 1),
                             g_hash_table_new(NULL, NULL)};
    return g_memdup2(&stacks, sizeof stacks);
}

void clew_otf2_stacks_free(ClewOtf2Stacks *stacks) {
    g_array_unref(stacks->paths);
    g_hash_table_unref(stacks->of_contexts);
    g_free(stacks);
}

ClewStack clew_otf2_enter_routine(ClewOtf2Stacks *stacks, ClewStack caller,
                                  const ClewOtf2Region *routine) {
    ClewStack *recent =
        &stacks->recent[(31 * caller + 7 * routine->name + routine->site) % N_RECENT];
    const ClewStackFrame *known = clew_stack_top(stacks->table, *recent);
    if (*recent && known->caller == caller && known->function == routine->name &&
        known->place == routine->site && known->owner == routine->owner)
        return *recent;
    Path path = g_array_index(stacks->paths, Path, caller);
    if (!routine->site || path.depth++ == CLEW_MAX_STACK_DEPTH)
        return caller;
    ClewStackFrame frame = clew_frame_of_site(routine->name, routine->site);
    frame.caller = caller;
    frame.owner = routine->owner;
    *recent = clew_stacks_push(stacks->table, frame);
    if (*recent == stacks->paths->len) {
        path.callpath =
            routine->name ? clew_extend_callpath(path.callpath, routine->name) : path.callpath;
        g_array_append_val(stacks->paths, path);
    }
    return *recent;
}

ClewStack clew_otf2_move_to_site(ClewOtf2Stacks *stacks, ClewStack stack, ClewQuark site) {
    const ClewStackFrame *top = clew_stack_top(stacks->table, stack);
    if (stack == CLEW_NO_STACK || !site || top->place == site)
        return stack;
    return clew_otf2_enter_routine(stacks, top->caller,
                                   &(ClewOtf2Region){NULL, top->function, site, top->owner});
}

/* The limit also ends a chain that runs in a circle. */
ClewStack clew_otf2_stack_of_context(ClewOtf2Stacks *stacks, OTF2_CallingContextRef id) {
    gpointer known;
    if (g_hash_table_lookup_extended(stacks->of_contexts, GUINT_TO_POINTER(id), NULL, &known))
        return GPOINTER_TO_UINT(known);
    g_autoptr(GArray) chain = g_array_new(FALSE, FALSE, sizeof(ClewOtf2Context));
    ClewOtf2Context context = {.caller = id};
    while (chain->len < CLEW_MAX_STACK_DEPTH &&
           clew_otf2_context(stacks->definitions, context.caller, &context))
        g_array_append_val(chain, context);
    ClewStack stack = CLEW_NO_STACK;
    for (guint i = chain->len; i-- > 0;) {
        context = g_array_index(chain, ClewOtf2Context, i);
        ClewOtf2Region routine = clew_otf2_routine(stacks->definitions, context.region);
        routine.site = context.site ? context.site : routine.site;
        stack = clew_otf2_enter_routine(stacks, stack, &routine);
    }
    g_hash_table_insert(stacks->of_contexts, GUINT_TO_POINTER(id), GUINT_TO_POINTER(stack));
    return stack;
}

ClewQuark clew_otf2_callpath(const ClewOtf2Stacks *stacks, ClewStack stack) {
    return g_array_index(stacks->paths, Path, stack).callpath;
}
