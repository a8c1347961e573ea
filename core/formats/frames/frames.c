#include "formats/frames/frames.h"

#include "base/text.h"

#include <string.h>

typedef struct {
    guint32 pid;
    guint32 position; /* among the frames of its rank */
    guint32 round;    /* how many earlier frames of its rank have the same step */
    guint32 turn;     /* the latest position that its step and round have on any rank */
    double step;
    guint first_scalar;
    guint n_scalars;
    guint first_region;
    guint n_regions;
} Frame;

typedef struct {
    ClewQuark name;
    guint depth;
    double inclusive;
    double exclusive;
} Region;

struct ClewFrames {
    GArray *names;
    GArray *frames;
    GArray *scalars;
    GArray *regions;
    guint n_with_rank;
};

typedef struct {
    const ClewFrames *frames;
    ClewStoredTree *tree;
    ClewStoredAttribute *step; /* or NULL */
    ClewStoredAttribute *inclusive;
    ClewStoredAttribute *exclusive;
    ClewStoredAttribute *scalars[CLEW_MAX_SCALARS];
    gboolean is_memory[CLEW_MAX_SCALARS];
} Planting;

ClewFrames *clew_frames_new(void) {
    ClewFrames *frames = g_new(ClewFrames, 1);
    *frames = (ClewFrames){clew_ids_new(), g_array_new(FALSE, FALSE, sizeof(Frame)),
                           g_array_new(FALSE, FALSE, sizeof(double)),
                           g_array_new(FALSE, FALSE, sizeof(Region))};
    return frames;
}

void clew_frames_free(ClewFrames *frames) {
    g_array_unref(frames->names);
    g_array_unref(frames->frames);
    g_array_unref(frames->scalars);
    g_array_unref(frames->regions);
    g_free(frames);
}

guint clew_frames_count(const ClewFrames *frames) {
    return frames->frames->len;
}

GArray *clew_frames_scalar_names(ClewFrames *frames) {
    return frames->names;
}

static Frame *frame_at(const ClewFrames *frames, guint i) {
    return &g_array_index(frames->frames, Frame, i);
}

guint clew_frames_end_rank(ClewFrames *frames, guint32 pid) {
    guint count = frames->frames->len - frames->n_with_rank;
    for (; frames->n_with_rank < frames->frames->len; frames->n_with_rank++)
        frame_at(frames, frames->n_with_rank)->pid = pid;
    return count;
}

void clew_frames_add(ClewFrames *frames, const double *scalars, guint n_scalars) {
    Frame frame = {.position = frames->frames->len - frames->n_with_rank,
                   .first_scalar = frames->scalars->len,
                   .n_scalars = n_scalars,
                   .first_region = frames->regions->len};
    g_array_append_val(frames->frames, frame);
    g_array_append_vals(frames->scalars, scalars, n_scalars);
}

void clew_frames_add_region(ClewFrames *frames, guint depth, ClewQuark name, double inclusive,
                            double exclusive) {
    Region region = {name, depth, inclusive, exclusive};
    g_array_append_val(frames->regions, region);
    frame_at(frames, frames->frames->len - 1)->n_regions++;
}

gboolean clew_scalar_is_memory(const char *name) {
    return g_str_has_suffix(name, "_bytes") &&
           (strstr(name, "rss") || strstr(name, "heap") || strstr(name, "mem"));
}

static double scalar_of(const ClewFrames *frames, const Frame *frame, guint i) {
    return i < frame->n_scalars ? g_array_index(frames->scalars, double, frame->first_scalar + i)
                                : NAN;
}

/* A frame without a step goes by its position. Returns whether no rank's steps ever go back. */
static gboolean find_steps(ClewFrames *frames, ClewStoredTree *tree) {
    guint index = 0;
    while (index < frames->names->len &&
           clew_ids_get(frames->names, index) != clew_intern(CLEW_STEP_SCALAR))
        index++;
    gboolean ascend = TRUE;
    guint32 flawed = CLEW_NONE;
    for (guint i = 0; i < frames->frames->len; i++) {
        Frame *frame = frame_at(frames, i);
        double step = index < frames->names->len ? scalar_of(frames, frame, index) : NAN;
        frame->step = isfinite(step) ? step : frame->position;
        if (frame->position == 0 || frame->step > frame[-1].step)
            continue;
        ascend &= frame->step == frame[-1].step;
        if (flawed == frame->pid || !isfinite(step))
            continue;
        g_autofree char *text = g_strdup_printf("step %.15g follows step %.15g on rank %u",
                                                frame->step, frame[-1].step, frame->pid);
        flawed = frame->pid;
        g_ptr_array_add(tree->flaws,
                        clew_diagnostic_new(CLEW_FINDING_PROFILE_STEPS, flawed, text, 1));
    }
    return ascend;
}

static int compare_steps(gconstpointer first, gconstpointer second) {
    const Frame *a = first;
    const Frame *b = second;
    if (a->turn != b->turn)
        return CLEW_COMPARE(a->turn, b->turn);
    if (a->step != b->step)
        return CLEW_COMPARE(a->step, b->step);
    return a->round != b->round ? CLEW_COMPARE(a->round, b->round) : CLEW_COMPARE(a->pid, b->pid);
}

static guint end_of_iteration(const ClewFrames *frames, guint start) {
    const Frame *first = frame_at(frames, start);
    guint end = start + 1;
    while (end < frames->frames->len && frame_at(frames, end)->step == first->step &&
           frame_at(frames, end)->round == first->round)
        end++;
    return end;
}

/* An iteration is the frames of one step. A step that a rank repeats makes further iterations, and
 * where steps go back, as after a restart, the iterations keep the order of the run. */
static void sort_into_iterations(ClewFrames *frames, gboolean steps_ascend) {
    g_array_sort(frames->frames, compare_steps);
    for (guint i = 1; i < frames->frames->len; i++) {
        Frame *frame = frame_at(frames, i);
        if (frame->step == frame[-1].step && frame->pid == frame[-1].pid)
            frame->round = frame[-1].round + 1;
    }
    g_array_sort(frames->frames, compare_steps);
    if (steps_ascend)
        return;
    for (guint start = 0; start < frames->frames->len;) {
        guint end = end_of_iteration(frames, start);
        guint32 turn = 0;
        for (guint i = start; i < end; i++)
            turn = MAX(turn, frame_at(frames, i)->position);
        for (; start < end; start++)
            frame_at(frames, start)->turn = turn;
    }
    g_array_sort(frames->frames, compare_steps);
}

static void declare_attributes(Planting *planting) {
    ClewStoredTree *tree = planting->tree;
    const GArray *names = planting->frames->names;
    for (guint i = 0; i < MIN(names->len, CLEW_MAX_SCALARS); i++) {
        const char *name = clew_quark_text(clew_ids_get(names, i));
        if (!name)
            continue;
        planting->scalars[i] = clew_stored_declare(tree, CLEW_TIER_RANK, name);
        planting->is_memory[i] = clew_scalar_is_memory(name);
        if (g_str_equal(name, CLEW_STEP_SCALAR))
            planting->step = clew_stored_declare(tree, CLEW_TIER_ITERATION, name);
    }
    planting->inclusive = clew_stored_declare(tree, CLEW_TIER_TIMED, "inclusive");
    planting->exclusive = clew_stored_declare(tree, CLEW_TIER_TIMED, "exclusive");
}

/* Whole numbers take less room as integers, and add up exactly. */
static ClewValue value_of(double number) {
    gboolean is_whole = fabs(number) < 0x1p53 && number == floor(number);
    return is_whole ? clew_int((gint64)number) : clew_real(number);
}

static void plant_frame(const Planting *planting, const Frame *frame, guint32 iteration) {
    ClewStoredTree *tree = planting->tree;
    guint32 holders[CLEW_MAX_REGION_DEPTH + 1];
    holders[0] =
        clew_stored_add_node(tree, iteration, CLEW_TIER_RANK, clew_intern("frame"), frame->pid);
    for (guint i = 0; i < MIN(frame->n_scalars, CLEW_MAX_SCALARS); i++) {
        double scalar = scalar_of(planting->frames, frame, i);
        if (scalar != 0 || !planting->is_memory[i])
            clew_stored_set(tree, planting->scalars[i], holders[0], value_of(scalar));
    }
    for (guint i = frame->first_region; i < frame->first_region + frame->n_regions; i++) {
        const Region *region = &g_array_index(planting->frames->regions, Region, i);
        guint32 node = holders[region->depth + 1] = clew_stored_add_node(
            tree, holders[region->depth], CLEW_TIER_TIMED, region->name, CLEW_NONE);
        clew_stored_set(tree, planting->inclusive, node, clew_real(region->inclusive));
        clew_stored_set(tree, planting->exclusive, node, clew_real(region->exclusive));
    }
}

ClewStoredTree *clew_frames_finish(ClewFrames *frames, ClewHistory *history) {
    ClewStoredTree *tree = clew_history_add_tree(history, CLEW_PROFILE_TREE);
    Planting planting = {frames, tree};
    declare_attributes(&planting);
    sort_into_iterations(frames, find_steps(frames, tree));
    for (guint next = 0; next < frames->frames->len;) {
        guint32 iteration =
            clew_stored_add_node(tree, 0, CLEW_TIER_ITERATION, clew_intern("iteration"), CLEW_NONE);
        clew_stored_set(tree, planting.step, iteration, value_of(frame_at(frames, next)->step));
        for (guint end = end_of_iteration(frames, next); next < end; next++)
            plant_frame(&planting, frame_at(frames, next), iteration);
    }
    return tree;
}
