/* The findings about buffers. One fault often shows in several ways, of which only the cause is
 * told. */
#include "check/buffers/window-memory.h"
#include "check/buffers/wording.h"
#include "check/context.h"

/* The tracer writes only so many records for a place. */
enum { MOST_RECORDED = 64 };

static ClewDiagnosticKind kind_of(const ClewBufferMisuse *misuse) {
    ClewBufferFault fault = misuse->fault;
    if (fault <= CLEW_BUFFER_UNMAPPED || fault == CLEW_BUFFER_OVERSTATED)
        return CLEW_FINDING_BUFFER_SIZE;
    if (fault <= CLEW_BUFFER_RETURNED)
        return CLEW_FINDING_BUFFER_LIFETIME;
    if (misuse->buffer.is_origin || misuse->other.is_origin)
        return CLEW_FINDING_ONE_SIDED_RACE;
    return fault == CLEW_BUFFER_SHARED ? CLEW_FINDING_BUFFER_OVERLAP : CLEW_FINDING_BUFFER_MODIFIED;
}

static ClewQuark location_of(const ClewHistory *history, ClewCall call) {
    return clew_call_site(&history->calls, call)->location;
}

/* Its event or pending call, or CLEW_NONE. */
static ClewEvent row_of(const ClewHistory *history, guint32 pid, const ClewMisusedBuffer *buffer) {
    guint n;
    const ClewEvent *pending = clew_history_pending_of(history, pid, &n);
    for (guint i = 0; buffer->event == CLEW_NONE && i < n; i++)
        if (clew_history_start_call(history, pending[i]) == buffer->start &&
            (buffer->is_collective || clew_history_type(history, pending[i]) >= CLEW_ONE_SIDED ||
             buffer->is_incoming == (clew_history_type(history, pending[i]) == CLEW_READ)))
            return pending[i];
    return buffer->event;
}

/* A receive may offer more room than it has. An address without any memory may be a device's, in a
 * run that hangs for another reason. */
static gboolean reached_unmapped(const ClewCheckContext *context, const ClewBufferMisuse *misuse) {
    const ClewHistory *history = context->history;
    ClewFate fate = clew_end_fate_of(history, misuse->pid);
    gboolean has_failed =
        fate == CLEW_FATE_DIED || (fate != CLEW_FATE_RUNNING && !history->was_stopped);
    if (misuse->room == 0 && !has_failed)
        return FALSE;
    if (!misuse->buffer.is_incoming || misuse->buffer.is_collective || misuse->buffer.is_origin)
        return TRUE;
    ClewEvent receive = row_of(history, misuse->pid, &misuse->buffer);
    ClewEvent send =
        receive == CLEW_NONE ? CLEW_NONE : clew_loose_ends_offer(context->loose_ends, receive);
    gint64 bytes = send == CLEW_NONE ? 0 : clew_history_integer(history, CLEW_FIELD_BYTES, send);
    return bytes > 0 && (guint64)bytes > misuse->room;
}

static gboolean is_borne_out(const ClewCheckContext *context, const ClewBufferMisuse *misuse) {
    if (misuse->buffer.is_window && misuse->fault >= CLEW_BUFFER_FREED)
        return clew_fate_of_window(context->history, misuse) != CLEW_WINDOW_ABANDONED;
    return misuse->fault != CLEW_BUFFER_UNMAPPED || reached_unmapped(context, misuse);
}

/* How often the rank had sent or received with that stack and peer before. Where tags repeat, only
 * those with its tag count. */
static guint32 count_iterations(const ClewHistory *history, const ClewBufferMisuse *misuse) {
    ClewEvent own = row_of(history, misuse->pid, &misuse->buffer);
    const ClewCallSite *from = clew_call_site(&history->calls, misuse->buffer.start);
    guint64 n_all = own == CLEW_NONE ? 0 : clew_history_count_dropped_like(history, own, FALSE);
    guint64 n_with_tag = own == CLEW_NONE ? 0 : clew_history_count_dropped_like(history, own, TRUE);
    for (ClewEvent row = history->first[misuse->pid];
         own != CLEW_NONE && row < history->first[misuse->pid + 1]; row++) {
        ClewCall start = clew_history_start_call(history, row);
        if (start >= misuse->buffer.start || clew_call_site(&history->calls, start) != from ||
            clew_history_type(history, row) != clew_history_type(history, own) ||
            clew_history_code(history, CLEW_FIELD_PEER, row) !=
                clew_history_code(history, CLEW_FIELD_PEER, own))
            continue;
        n_all++;
        n_with_tag += clew_history_code(history, CLEW_FIELD_TAG, row) ==
                      clew_history_code(history, CLEW_FIELD_TAG, own);
    }
    return (guint32)MIN(n_with_tag ? n_with_tag : n_all, CLEW_NONE - 1);
}

/* One free or return ends the buffers of many lines, and is one finding. So is one variable in
 * a wrapper, whoever calls that. */
static ClewLikeness likeness_of(const ClewHistory *history, const ClewBufferMisuse *misuse) {
    ClewLikeness likeness = clew_likeness_of_no_sites(kind_of(misuse));
    if (misuse->fault == CLEW_BUFFER_FREED && misuse->stack != CLEW_NO_STACK) {
        likeness.marks[1] = misuse->stack;
    } else if (clew_is_touch(misuse)) {
        likeness.marks[1] = clew_misusing_site(history, misuse).site;
    } else if (misuse->fault == CLEW_BUFFER_RETURNED && misuse->name) {
        likeness.marks[2] = misuse->name;
    } else if (misuse->fault <= CLEW_BUFFER_OVERRUN || misuse->fault == CLEW_BUFFER_OVERSTATED) {
        likeness.marks[1] = clew_call_site(&history->calls, misuse->buffer.start)->site;
        likeness.marks[2] = misuse->name;
    } else {
        clew_likeness_add_site(&likeness, location_of(history, misuse->buffer.start));
        clew_likeness_add_site(&likeness, location_of(history, misuse->other.start));
    }
    return likeness;
}

static void add_call(ClewDraft *draft, guint32 pid, ClewCall call) {
    if (call != CLEW_NONE)
        clew_draft_add_site(draft, pid, *clew_call_site(&draft->words->history->calls, call));
}

/* The two calls come first, and that of the line to change before the other. */
static void add_places(ClewDraft *draft, const ClewBufferMisuse *misuse) {
    const ClewHistory *history = draft->words->history;
    clew_draft_add_rank(draft, misuse->pid, CLEW_CULPRIT);
    if (misuse->stack != CLEW_NO_STACK)
        clew_draft_add_site(draft, misuse->pid, clew_misusing_site(history, misuse));
    add_call(draft, misuse->pid, misuse->buffer.start);
    add_call(draft, misuse->pid, misuse->other.start);
    if (kind_of(misuse) != CLEW_FINDING_BUFFER_SIZE && misuse->fault != CLEW_BUFFER_SHARED &&
        misuse->fault != CLEW_BUFFER_FREED)
        add_call(draft, misuse->pid,
                 misuse->buffer.end != CLEW_NONE ? misuse->buffer.end : misuse->noticed);
    else if (misuse->fault == CLEW_BUFFER_FREED)
        add_call(draft, misuse->pid, misuse->buffer.end);
    ClewEvent row = row_of(history, misuse->pid, &misuse->buffer);
    ClewEvent other = row_of(history, misuse->pid, &misuse->other);
    if (row != CLEW_NONE)
        clew_draft_add_row(draft, row);
    if (other != CLEW_NONE && other != row)
        clew_draft_add_row(draft, other);
}

/* Many programs free a window's memory just before the window, when all accesses are over. */
static ClewSeverity severity_of(const ClewHistory *history, const ClewBufferMisuse *misuse) {
    if (misuse->buffer.is_window && misuse->fault == CLEW_BUFFER_FREED &&
        clew_fate_of_window(history, misuse) == CLEW_WINDOW_ONLY_FREED)
        return CLEW_SEVERITY_NOTE;
    return misuse->fault == CLEW_BUFFER_OVERSTATED ? CLEW_SEVERITY_WARNING : CLEW_SEVERITY_ERROR;
}

static void report(ClewCheckContext *context, const ClewBufferMisuse *misuse) {
    ClewDraft *draft = clew_drafts_open(context->drafts, likeness_of(context->history, misuse));
    add_places(draft, misuse);
    if (clew_draft_is_new(draft) || draft->finding->severity == CLEW_SEVERITY_NOTE)
        draft->finding->severity = severity_of(context->history, misuse);
    draft->is_lower_bound = misuse->fault <= CLEW_BUFFER_TEMPORARY ||
                            misuse->fault == CLEW_BUFFER_OVERSTATED || clew_is_touch(misuse) ||
                            draft->finding->count >= MOST_RECORDED;
    if (!clew_draft_is_new(draft))
        return;
    guint32 iteration = count_iterations(context->history, misuse);
    if (iteration > 0)
        clew_ids_add(draft->finding->iterations, iteration);
    clew_say_misuse(draft, misuse, iteration);
}

static gpointer key_of(const ClewHistory *history, const ClewMisusedBuffer *buffer) {
    return GSIZE_TO_POINTER((gsize)location_of(history, buffer->start) << 1 | buffer->is_incoming);
}

/* Notes the buffer's place in `causes`, unless an earlier fault has it. */
static void note_cause(GHashTable *causes, gpointer key, ClewBufferFault fault) {
    if (!g_hash_table_contains(causes, key))
        g_hash_table_insert(causes, key, GUINT_TO_POINTER(fault));
}

static gboolean follows(GHashTable *causes, gpointer key, ClewBufferFault fault) {
    gpointer cause;
    return g_hash_table_lookup_extended(causes, key, NULL, &cause) &&
           GPOINTER_TO_UINT(cause) < fault;
}

void clew_check_buffers(ClewCheckContext *context) {
    const ClewHistory *history = context->history;
    g_autoptr(GHashTable) causes = g_hash_table_new(NULL, NULL);
    for (ClewBufferFault fault = 0; fault < CLEW_N_BUFFER_FAULTS; fault++) {
        for (guint i = 0; i < history->misuses->len; i++) {
            const ClewBufferMisuse *misuse = &g_array_index(history->misuses, ClewBufferMisuse, i);
            if (misuse->fault != fault || !is_borne_out(context, misuse))
                continue;
            gpointer own = key_of(history, &misuse->buffer);
            gpointer other = key_of(history, &misuse->other);
            if (!follows(causes, own, fault) && !follows(causes, other, fault))
                report(context, misuse);
            note_cause(causes, own, fault);
            note_cause(causes, other, fault);
        }
    }
}
