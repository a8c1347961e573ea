#include "timeline/frames.h"

#include <string.h>

static ClewQuark path_of(ClewCallSite site) {
    return site.callpath ? site.callpath : site.routine;
}

static guint list_path(ClewQuark path, ClewFrameRow *frames) {
    g_auto(GStrv) names = g_strsplit(clew_quark_text(path), " => ", -1);
    guint length = g_strv_length(names);
    guint count = MIN(length, CLEW_MOST_FRAME_ROWS);
    guint64 entry = 0;
    for (guint i = 0; i < count; i++) {
        ClewQuark name = clew_intern(names[length - count + i]);
        entry = entry * G_MAXUINT32 + name;
        frames[i] = (ClewFrameRow){name, CLEW_NO_STACK, entry};
    }
    return count;
}

guint clew_list_frames(const ClewStacks *stacks, ClewCallSite site,
                       ClewFrameRow frames[CLEW_MOST_FRAME_ROWS]) {
    guint count = 0;
    for (ClewStack stack = site.stack; stack && count < CLEW_MOST_FRAME_ROWS;
         stack = clew_stack_caller(stacks, stack)) {
        const ClewStackFrame *frame = clew_stack_top(stacks, stack);
        ClewQuark name = frame->function ? frame->function : frame->place;
        if (frame->owner != CLEW_CODE_RUNTIME && name)
            frames[CLEW_MOST_FRAME_ROWS - ++count] =
                (ClewFrameRow){name, stack, (guint64)frame->caller << 32 | name};
    }
    memmove(frames, frames + CLEW_MOST_FRAME_ROWS - count, count * sizeof *frames);
    return count == 0 && path_of(site) ? list_path(path_of(site), frames) : count;
}

guint clew_count_frames(ClewFrameCounter *counter, ClewCallSite site) {
    ClewQuark path = path_of(site);
    guint slot = (site.stack + path) % CLEW_N_RECENT_STACKS;
    if (counter->recent[slot].stack != site.stack || counter->recent[slot].path != path) {
        ClewFrameRow frames[CLEW_MOST_FRAME_ROWS];
        counter->recent[slot].stack = site.stack;
        counter->recent[slot].path = path;
        counter->recent[slot].count = clew_list_frames(counter->stacks, site, frames);
    }
    return counter->recent[slot].count;
}
