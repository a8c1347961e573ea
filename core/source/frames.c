#include "source/frames.h"

#include "history/locations.h"

#include <string.h>

static const ClewStackFrame *frame_at(const GArray *frames, guint i) {
    return &g_array_index(frames, ClewStackFrame, i);
}

gboolean clew_history_has_sites(const ClewHistory *history) {
    enum { ROWS_SAMPLED = 1000 };
    for (guint i = 0; i < history->calls.sites->len; i++)
        if (g_array_index(history->calls.sites, ClewCallSite, i).site)
            return TRUE;
    for (ClewEvent row = 0; row < MIN(history->n_rows, ROWS_SAMPLED); row++)
        if (clew_history_quark(history, CLEW_FIELD_SITE, row))
            return TRUE;
    return FALSE;
}

GArray *clew_frames_with_lines(const GArray *frames) {
    GArray *copy = g_array_copy((GArray *)frames);
    for (guint i = 0; i < copy->len; i++) {
        ClewStackFrame *frame = &g_array_index(copy, ClewStackFrame, i);
        if (frame->file || !frame->place)
            continue;
        const char *slash = strrchr(clew_quark_text(frame->place), '/');
        ClewStackFrame named =
            clew_frame_of_site(0, slash && slash[1] ? clew_intern(slash + 1) : frame->place);
        frame->file = named.file;
        frame->line = named.line;
    }
    return copy;
}

GArray *clew_frames_of_call_site(const ClewHistory *history, const ClewCallSite *from) {
    g_autoptr(GArray) frames = clew_stack_frames(history->stacks, from->stack);
    ClewStackFrame site = {.function = from->routine, .place = from->site};
    ClewStackFrame call = {.function = from->call, .place = from->call, .owner = CLEW_CODE_RUNTIME};
    if (frames->len == 0 && from->site)
        g_array_append_val(frames, site);
    if (from->call)
        g_array_prepend_val(frames, call);
    return clew_frames_with_lines(frames);
}

GArray *clew_frames_of_call(const ClewHistory *history, ClewCall call, ClewEvent row) {
    ClewCallSite from = call != CLEW_NONE ? *clew_call_site(&history->calls, call)
                                          : clew_history_call_site(history, row);
    return clew_frames_of_call_site(history, &from);
}

static ClewQuark text_of(const ClewTable *table, const char *attribute, guint32 node) {
    const ClewTableColumn *column = clew_table_find(table, clew_intern(attribute));
    guint32 holder = column && column->stored ? clew_table_holder(table, column, node) : CLEW_NONE;
    ClewValue value = holder == CLEW_NONE ? clew_nil() : clew_table_get(table, column, holder);
    return value.kind == CLEW_STRING ? value.string : 0;
}

GArray *clew_frames_of_node(const ClewTable *table, guint32 node) {
    const ClewTree *tree = table->tree;
    guint32 leaf = clew_id_set_next(clew_tree_leaves(tree), node);
    if (leaf < tree->end[node])
        return clew_frames_of_call(tree->history,
                                   clew_history_call_of(tree->history, tree->subject[leaf]),
                                   tree->subject[leaf]);
    return clew_frames_of_call_site(tree->history,
                                    &(ClewCallSite){.site = text_of(table, "site", node),
                                                    .routine = text_of(table, "routine", node)});
}

guint clew_frames_find_own(const GArray *frames) {
    guint foreign = CLEW_NONE;
    for (guint i = 0; i < frames->len; i++) {
        if (frame_at(frames, i)->owner == CLEW_CODE_PROGRAM && frame_at(frames, i)->file)
            return i;
        if (frame_at(frames, i)->owner != CLEW_CODE_RUNTIME)
            foreign = MIN(foreign, i);
    }
    return foreign == CLEW_NONE ? 0 : foreign;
}

gboolean clew_frames_end_with(const GArray *frames, const GArray *outer) {
    if (outer->len > frames->len)
        return FALSE;
    for (guint i = 0; i < outer->len; i++) {
        const ClewStackFrame *frame = frame_at(frames, frames->len - outer->len + i);
        if (frame->place != frame_at(outer, i)->place ||
            frame->function != frame_at(outer, i)->function)
            return FALSE;
    }
    return TRUE;
}

guint clew_frames_step(const GArray *frames, guint from, int direction) {
    for (guint i = from + (guint)direction; i < frames->len; i += (guint)direction)
        if (frame_at(frames, i)->file)
            return i;
    return CLEW_NONE;
}
