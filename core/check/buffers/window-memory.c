#include "check/buffers/window-memory.h"

#include "history/attributes.h"
#include "history/order/waits.h"

static gboolean is_on(const ClewHistory *history, ClewEvent row, const ClewAnnotation *memory) {
    return clew_history_quark(history, CLEW_FIELD_COMM, row) == memory->object;
}

static gboolean accesses(const ClewHistory *history, ClewEvent row, const ClewAnnotation *memory) {
    if (clew_history_type(history, row) != CLEW_ONE_SIDED || !is_on(history, row, memory) ||
        clew_history_integer(history, CLEW_FIELD_PEER, row) != memory->pid ||
        !clew_history_has_trait(history, row, CLEW_TRAIT_ACCESS))
        return FALSE;
    const ClewAnnotations *all = &history->annotations;
    return memory->kind == CLEW_ANNOTATION_WINDOW ||
           (guint64)clew_history_integer(history, CLEW_FIELD_OFFSET, row) -
                   (guint64)clew_annotation_value(all, memory, 0) <
               (guint64)clew_annotation_value(all, memory, 1);
}

/* A rank's times ascend, so only its last events are looked at. */
static gboolean is_accessed_after(const ClewHistory *history, const ClewAnnotation *memory,
                                  gint64 time) {
    for (guint32 pid = 0; pid < history->n_procs; pid++)
        for (ClewEvent event = history->first[pid + 1];
             event-- > history->first[pid] &&
             clew_history_code(history, CLEW_FIELD_TIME, event) > time;)
            if (accesses(history, event, memory))
                return TRUE;
    return FALSE;
}

static gboolean frees(const ClewHistory *history, ClewEvent row, const ClewAnnotation *memory) {
    return is_on(history, row, memory) &&
           clew_call_function(&history->calls, clew_history_start_call(history, row))->effect ==
               CLEW_EFFECT_FREES;
}

static gboolean is_freed(const ClewHistory *history, const ClewAnnotation *memory) {
    guint n;
    const ClewEvent *pending = clew_history_pending_of(history, memory->pid, &n);
    for (guint i = 0; i < n; i++)
        if (frees(history, pending[i], memory))
            return TRUE;
    ClewEvent end = clew_history_first_other(history, memory->pid + 1);
    for (ClewEvent row = clew_history_first_other(history, memory->pid); row < end; row++)
        if (frees(history, row, memory))
            return TRUE;
    return FALSE;
}

/* Memory is freed after the call that noticed it, and a frame is gone before. */
ClewWindowFate clew_fate_of_window(const ClewHistory *history, const ClewBufferMisuse *misuse) {
    const ClewAnnotations *all = &history->annotations;
    const ClewAnnotation *memory =
        clew_annotation_of(all, CLEW_ANNOTATION_WINDOW, misuse->buffer.start);
    if (!memory)
        memory = clew_annotation_of(all, CLEW_ANNOTATION_ATTACHED, misuse->buffer.start);
    if (!memory || misuse->noticed == CLEW_NONE)
        return CLEW_WINDOW_ABANDONED;
    gint64 gone = misuse->fault == CLEW_BUFFER_FREED
                      ? clew_call_end(&history->calls, misuse->noticed)
                      : clew_call_code(&history->calls, CLEW_CALLS_ENTRY, misuse->noticed);
    if (is_accessed_after(history, memory, gone))
        return CLEW_WINDOW_ACCESSED;
    return is_freed(history, memory) ? CLEW_WINDOW_ONLY_FREED : CLEW_WINDOW_ABANDONED;
}
