/* What the ranks have said of their windows. */
#include "check/one-sided/survey.h"

static void free_part(gpointer data) {
    ClewWindowPart *part = data;
    g_clear_pointer(&part->attached, g_array_unref);
    g_free(part);
}

static gint64 near(gint64 value) {
    return CLAMP(value, 0, CLEW_FARTHEST_BYTE);
}

static int compare_ranges(gconstpointer a, gconstpointer b) {
    return CLEW_COMPARE(((const ClewByteRange *)a)->start, ((const ClewByteRange *)b)->start);
}

static void merge_attached(gpointer key G_GNUC_UNUSED, gpointer part,
                           gpointer unused G_GNUC_UNUSED) {
    GArray *attached = ((ClewWindowPart *)part)->attached;
    if (!attached)
        return;
    g_array_sort(attached, compare_ranges);
    ClewByteRange *ranges = (ClewByteRange *)attached->data;
    guint n_kept = 0;
    for (guint i = 0; i < attached->len; i++) {
        if (n_kept > 0 && ranges[i].start <= ranges[n_kept - 1].end)
            ranges[n_kept - 1].end = MAX(ranges[n_kept - 1].end, ranges[i].end);
        else
            ranges[n_kept++] = ranges[i];
    }
    g_array_set_size(attached, n_kept);
}

static ClewChannel key_of(ClewQuark window, guint32 pid) {
    return (ClewChannel){pid, 0, 0, window};
}

GHashTable *clew_list_window_parts(const ClewHistory *history) {
    const ClewAnnotations *all = &history->annotations;
    GHashTable *parts = clew_channel_set_new_full(free_part);
    CLEW_FOREACH_ANNOTATION (made, all, CLEW_ANNOTATION_WINDOW) {
        ClewWindowPart part = {key_of(made->object, made->pid), made->call,
                               near(clew_annotation_value(all, made, 0)),
                               near(clew_annotation_value(all, made, 1)),
                               (guint32)clew_annotation_value(all, made, 2)};
        g_hash_table_add(parts, g_memdup2(&part, sizeof part));
    }
    CLEW_FOREACH_ANNOTATION (attach, all, CLEW_ANNOTATION_ATTACHED) {
        ClewChannel key = key_of(attach->object, attach->pid);
        ClewWindowPart *part = g_hash_table_lookup(parts, &key);
        gint64 start = near(clew_annotation_value(all, attach, 0));
        ClewByteRange range = {start, start + near(clew_annotation_value(all, attach, 1))};
        if (part && !part->attached)
            part->attached = g_array_new(FALSE, FALSE, sizeof range);
        if (part)
            g_array_append_val(part->attached, range);
    }
    g_hash_table_foreach(parts, merge_attached, NULL);
    return parts;
}

const ClewWindowPart *clew_window_part(const ClewSurvey *survey, ClewQuark window, guint32 pid) {
    ClewChannel key = key_of(window, pid);
    return g_hash_table_lookup(survey->parts, &key);
}

guint32 clew_assertions_of(const ClewHistory *history, ClewEvent row) {
    const ClewAnnotations *all = &history->annotations;
    const ClewAnnotation *own =
        row == CLEW_NONE || all->by_kind[CLEW_ANNOTATION_ASSERTIONS]->len == 0
            ? NULL
            : clew_annotation_of(all, CLEW_ANNOTATION_ASSERTIONS,
                                 clew_history_start_call(history, row));
    return own ? (guint32)clew_annotation_value(all, own, 0) : 0;
}
