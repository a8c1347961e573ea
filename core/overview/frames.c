/* What a frame profile tells: its iterations, the slowest frame and the costliest region. */
#include "formats/frames/frames.h"
#include "overview/remarks-private.h"

typedef struct {
    double seconds;
    double longest;
    guint32 node; /* that took the longest */
} Sum;

typedef struct {
    const ClewStoredTree *tree;
    Sum frames;
    guint32 n_timed;
    GHashTable *regions; /* Sum by name */
    const Sum *costliest;
} Frames;

/* A flawed file may have anything in the place of a time. */
static gboolean add_time(Sum *sum, const ClewStoredTree *tree, const char *name, guint32 node) {
    ClewValue value = clew_stored_get(tree, clew_stored_find(tree, clew_quark_find(name)), node);
    double seconds = clew_value_is_number(value) ? clew_value_to_real(value) : NAN;
    if (!isfinite(seconds) || seconds < 0)
        return FALSE;
    if (seconds > sum->longest)
        *sum = (Sum){sum->seconds, seconds, node};
    sum->seconds += seconds;
    return TRUE;
}

static void add_node(Frames *frames, guint32 node) {
    const ClewStoredNode *own = clew_stored_node(frames->tree, node);
    if (own->tier == CLEW_TIER_RANK)
        frames->n_timed += (guint32)add_time(&frames->frames, frames->tree, CLEW_WALL_SCALAR, node);
    if (own->tier != CLEW_TIER_TIMED)
        return;
    Sum *sum = g_hash_table_lookup(frames->regions, GUINT_TO_POINTER(own->name));
    if (!sum)
        g_hash_table_insert(frames->regions, GUINT_TO_POINTER(own->name), sum = g_new0(Sum, 1));
    add_time(sum, frames->tree, "exclusive", node);
    if (sum->seconds > (frames->costliest ? frames->costliest->seconds : 0))
        frames->costliest = sum;
}

static ClewRemark *lead_to(ClewRemark *remark, guint32 node) {
    remark->tree = clew_intern(CLEW_PROFILE_TREE);
    remark->node = node;
    return remark;
}

static void remark_on_slowest(GPtrArray *remarks, ClewWords *words, const Frames *frames) {
    const ClewStoredNode *frame = clew_stored_node(frames->tree, frames->frames.node);
    ClewRemark *remark = clew_remark_add(
        remarks, CLEW_LEAD_SHEET, "The slowest frame is that of rank %u in iteration %u",
        frame->pid, clew_stored_node(frames->tree, frame->parent)->row);
    clew_remark_say(
        lead_to(remark, frames->frames.node), "It took %s, and the mean frame %s.",
        clew_say_quantity(words, frames->frames.longest, CLEW_UNIT_SECONDS),
        clew_say_quantity(words, frames->frames.seconds / frames->n_timed, CLEW_UNIT_SECONDS));
}

static void remark_on_region(GPtrArray *remarks, ClewWords *words, const Frames *frames) {
    const Sum *region = frames->costliest;
    const ClewStoredNode *longest = clew_stored_node(frames->tree, region->node);
    ClewRemark *remark = clew_remark_add(remarks, CLEW_LEAD_SHEET, "The costliest region is %s",
                                         clew_quark_text(longest->name));
    clew_remark_say(lead_to(remark, region->node),
                    "It took %s in all, without the regions within it. Its longest turn was %s, on "
                    "rank %u.",
                    clew_say_quantity(words, region->seconds, CLEW_UNIT_SECONDS),
                    clew_say_quantity(words, region->longest, CLEW_UNIT_SECONDS), longest->pid);
}

void clew_survey_frames(ClewSurvey *survey, ClewWords *words) {
    const ClewStoredTree *tree = clew_history_find_tree(words->history, CLEW_PROFILE_TREE);
    if (!tree || tree->n_rows[CLEW_TIER_RANK] == 0)
        return;
    g_autoptr(GHashTable) regions = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Frames frames = {tree, .regions = regions};
    for (guint32 node = 0; node < tree->nodes->len; node++)
        add_node(&frames, node);
    ClewRemark *remark =
        clew_remark_add(survey->size, CLEW_LEAD_SHEET, "%s measured %s",
                        clew_say_count(words, words->history->n_procs, "rank"),
                        clew_say_count(words, tree->n_rows[CLEW_TIER_ITERATION], "iteration"));
    clew_remark_say(lead_to(remark, 0), "The profile holds %s and %s.",
                    clew_say_count(words, tree->n_rows[CLEW_TIER_RANK], "frame"),
                    clew_say_count(words, g_hash_table_size(regions), "region"));
    if (frames.frames.longest > 0)
        remark_on_slowest(survey->time, words, &frames);
    if (frames.costliest)
        remark_on_region(survey->time, words, &frames);
}
