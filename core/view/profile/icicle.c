/* Merges the stacks of a profile's cells. */
#include "view/profile/icicle.h"

#include "base/containers/hash.h"

#include <string.h>

typedef struct {
    ClewQuark name;
    ClewQuark place;
    ClewStack from;
} Step;

static ClewIcicleFrame *frame_at(const ClewIcicle *icicle, guint32 frame) {
    return icicle->frames->pdata[frame];
}

/* Outermost first, without the frames that a location passes over. A library's routines between the
 * site and MPI stay. Returns the next step but for its name. */
static Step trace_stack(GArray *steps, const ClewStacks *stacks, ClewStack stack) {
    ClewStack site = clew_stack_site(stacks, stack);
    ClewCodeOwner owner = clew_stack_top(stacks, site)->owner;
    g_autoptr(GArray) chain = clew_ids_new();
    Step step = {0};
    for (; stack != CLEW_NO_STACK; stack = clew_stack_caller(stacks, stack))
        clew_ids_add(chain, stack);
    for (guint i = chain->len; i-- > 0;) {
        const ClewStackFrame *frame = clew_stack_top(stacks, clew_ids_get(chain, i));
        if (frame->owner > owner)
            continue;
        step.name = frame->function ? frame->function : frame->place;
        g_array_append_val(steps, step);
        step = (Step){0, frame->place, clew_ids_get(chain, i)};
        owner = step.from == site ? MAX(owner, CLEW_CODE_SYSTEM) : owner;
    }
    return step;
}

static void trace_callpath(GArray *steps, ClewQuark path) {
    g_auto(GStrv) names = g_strsplit(path ? clew_quark_text(path) : "", " => ", -1);
    for (char **name = names; *name; name++)
        g_array_append_vals(steps, &(Step){clew_intern(*name)}, 1);
}

/* The last step is the MPI function. */
static GArray *trace_keys(const ClewHistory *history, const guint32 *keys) {
    GArray *steps = g_array_new(FALSE, FALSE, sizeof(Step));
    ClewCallSite from = {.callpath = keys[CLEW_BY_PATH]};
    Step call = {0, keys[CLEW_BY_SITE]};
    if (history->calls.count > 0)
        from = g_array_index(history->calls.sites, ClewCallSite, keys[CLEW_BY_PATH]);
    if (from.stack && clew_stack_caller(history->stacks, from.stack))
        call = trace_stack(steps, history->stacks, from.stack);
    else
        trace_callpath(steps, from.callpath ? from.callpath : keys[CLEW_BY_ROUTINE]);
    call.name = keys[CLEW_BY_CALL];
    return g_array_append_val(steps, call);
}

static guint hash_frame(gconstpointer key) {
    const ClewIcicleFrame *frame = key;
    return (guint)clew_hash_mix(clew_hash_mix(frame->caller, frame->name), frame->place);
}

static gboolean equal_frames(gconstpointer a, gconstpointer b) {
    const ClewIcicleFrame *x = a;
    const ClewIcicleFrame *y = b;
    return x->caller == y->caller && x->name == y->name && x->place == y->place &&
           x->is_call == y->is_call;
}

static guint32 add_frame(ClewIcicle *icicle, ClewIcicleFrame frame) {
    frame.callees = clew_ids_new();
    if (frame.caller != CLEW_NONE)
        clew_ids_add(frame_at(icicle, frame.caller)->callees, icicle->frames->len);
    g_ptr_array_add(icicle->frames, g_memdup2(&frame, sizeof frame));
    return icicle->frames->len - 1;
}

static guint32 plant(ClewIcicle *icicle, GHashTable *index, const guint32 *keys) {
    g_autoptr(GArray) steps = trace_keys(icicle->costs->history, keys);
    guint32 frame = 0;
    for (guint i = 0; i < steps->len; i++) {
        Step step = g_array_index(steps, Step, i);
        ClewIcicleFrame wanted = {frame,     step.name,           step.place,
                                  step.from, i + 1 == steps->len, i + 1};
        frame = GPOINTER_TO_UINT(g_hash_table_lookup(index, &wanted));
        if (frame == 0) {
            frame = add_frame(icicle, wanted);
            g_hash_table_insert(index, frame_at(icicle, frame), GUINT_TO_POINTER(frame));
        }
    }
    return frame;
}

static void add_cells(ClewIcicle *icicle) {
    const GPtrArray *cells = icicle->costs->profile->cells;
    g_autoptr(GHashTable) index = g_hash_table_new(hash_frame, equal_frames);
    g_autoptr(GHashTable) leaves =
        g_hash_table_new_full(clew_profile_hash_keys, clew_profile_equal_keys, g_free, NULL);
    for (guint i = 0; i < cells->len; i++) {
        const ClewProfileCell *cell = cells->pdata[i];
        guint32 keys[CLEW_N_PROFILE_KEYS];
        memcpy(keys, cell->keys, sizeof keys);
        keys[CLEW_BY_RANK] = keys[CLEW_BY_COMM] = 0;
        guint32 frame = GPOINTER_TO_UINT(g_hash_table_lookup(leaves, keys));
        if (frame == 0) {
            frame = plant(icicle, index, keys);
            g_hash_table_insert(leaves, g_memdup2(keys, sizeof keys), GUINT_TO_POINTER(frame));
        }
        for (; frame != CLEW_NONE; frame = frame_at(icicle, frame)->caller)
            clew_total_add(&frame_at(icicle, frame)->total, cell);
    }
}

static int compare_texts(ClewQuark a, ClewQuark b) {
    return a && b ? strverscmp(clew_quark_text(a), clew_quark_text(b)) : CLEW_COMPARE(a, b);
}

/* By line, which is mostly the order in which the caller runs them. */
static int compare_callees(gconstpointer a, gconstpointer b, gpointer icicle) {
    const ClewIcicleFrame *x = frame_at(icicle, *(const guint32 *)a);
    const ClewIcicleFrame *y = frame_at(icicle, *(const guint32 *)b);
    int by_place = compare_texts(x->place, y->place);
    return by_place ? by_place : compare_texts(x->name, y->name);
}

static void free_frame(gpointer frame) {
    g_array_unref(((ClewIcicleFrame *)frame)->callees);
    g_free(frame);
}

ClewIcicle *clew_icicle_new(const ClewCosts *costs) {
    ClewIcicle *icicle = g_atomic_rc_box_new(ClewIcicle);
    *icicle = (ClewIcicle){clew_costs_ref(costs), g_ptr_array_new_with_free_func(free_frame)};
    add_frame(icicle, (ClewIcicleFrame){CLEW_NONE, clew_intern("All MPI calls")});
    add_cells(icicle);
    for (guint32 i = 0; i < icicle->frames->len; i++) {
        clew_total_finish(&frame_at(icicle, i)->total, costs->profile);
        g_array_sort_with_data(frame_at(icicle, i)->callees, compare_callees, icicle);
    }
    return icicle;
}

ClewIcicle *clew_icicle_ref(const ClewIcicle *icicle) {
    return g_atomic_rc_box_acquire((ClewIcicle *)icicle);
}

static void clear_icicle(gpointer data) {
    ClewIcicle *icicle = data;
    g_ptr_array_unref(icicle->frames);
    clew_costs_unref(icicle->costs);
}

void clew_icicle_unref(ClewIcicle *icicle) {
    g_atomic_rc_box_release_full(icicle, clear_icicle);
}

static guint32 find_callee(const ClewIcicle *icicle, guint32 caller, Step step) {
    const GArray *callees = frame_at(icicle, caller)->callees;
    for (guint i = 0; i < callees->len; i++) {
        const ClewIcicleFrame *callee = frame_at(icicle, clew_ids_get(callees, i));
        if (callee->name == step.name && callee->place == step.place)
            return clew_ids_get(callees, i);
    }
    return CLEW_NONE;
}

guint32 clew_icicle_find(const ClewIcicle *icicle, guint32 call) {
    guint32 keys[CLEW_N_PROFILE_KEYS];
    if (!clew_profile_keys_of(icicle->costs->history, call, keys))
        return CLEW_NONE;
    g_autoptr(GArray) steps = trace_keys(icicle->costs->history, keys);
    guint32 frame = 0;
    for (guint i = 0; i < steps->len && frame != CLEW_NONE; i++)
        frame = find_callee(icicle, frame, g_array_index(steps, Step, i));
    return frame;
}

guint32 clew_icicle_carry_over(const ClewIcicle *icicle, const ClewIcicle *other, guint32 frame) {
    g_autoptr(GArray) path = clew_ids_new();
    guint32 same = 0;
    for (; frame != 0; frame = frame_at(other, frame)->caller)
        clew_ids_add(path, frame);
    for (guint i = path->len; i-- > 0;) {
        const ClewIcicleFrame *step = frame_at(other, clew_ids_get(path, i));
        guint32 callee = find_callee(icicle, same, (Step){step->name, step->place});
        if (callee == CLEW_NONE)
            break;
        same = callee;
    }
    return same;
}
