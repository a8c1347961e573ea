#include "formats/bundle/endings.h"

#include "base/text.h"
#include "formats/bundle/bundle.h"

#include <signal.h>
#include <string.h>

/* The signal that ended the process, itself or through its handler, or 0. */
static int signal_of(const ClewRecords *records) {
    const ClewStreamHeader *header = &records->header;
    if (records->state.handled_signal)
        return records->state.handled_signal;
    return header->ending == CLEW_ENDING_SIGNAL ? header->ending_code : 0;
}

gboolean clew_ended_itself(const ClewRecords *records) {
    int signal = signal_of(records);
    return signal ? clew_signal_is_fault(signal) : records->header.ending != CLEW_ENDING_UNKNOWN;
}

static void append_place(GString *text, ClewQuark place) {
    if (place)
        g_string_append_printf(text, " at %s", clew_quark_text(place));
}

static void append_signal(GString *text, const ClewStream *stream, int number) {
    if (sigabbrev_np(number))
        g_string_append_printf(text, "SIG%s", sigabbrev_np(number));
    else
        g_string_append_printf(text, "signal %d", number);
    append_place(text, clew_signal_is_fault(number) ? stream->fault_place : 0);
}

static void append_stage(GString *text, const ClewStream *stream) {
    if (stream->entered_finalize)
        g_string_append(text, stream->left_finalize ? " after MPI_Finalize" : " in MPI_Finalize");
}

static void describe_exit(GString *text, const ClewStream *stream, const ClewRecords *records) {
    int status = records->header.ending_code;
    if (stream->left_finalize || stream->uses_sessions) {
        g_string_append(text, "finished");
        if (status)
            g_string_append_printf(text, " with exit status %d", status);
        return;
    }
    g_string_append_printf(text, "exited with status %d", status);
    if (!signal_of(records))
        g_string_append(text, records->header.stop && !records->state.pid
                                  ? " after tracing had stopped"
                                  : " without MPI_Finalize");
}

static void describe_sanitizer(GString *text, const ClewStream *stream,
                               const ClewRecords *records) {
    g_autofree char *error = g_strndup(records->state.sanitizer_error, CLEW_NAME_BYTES);
    g_string_append(text, "aborted by a sanitizer");
    if (signal_of(records))
        append_signal(g_string_append(text, " for "), stream, signal_of(records));
    else if (*error)
        g_string_append_printf(text, " for %s", clew_quark_text(clew_intern_text(error, -1)));
    append_place(text, signal_of(records) ? 0 : stream->fault_place);
    append_stage(text, stream);
}

/* Returns FALSE unless the process chose to end, perhaps in a handler. */
static gboolean describe_choice(GString *text, const ClewStream *stream,
                                const ClewRecords *records) {
    if (stream->abort_site) {
        g_string_append_printf(text, "called MPI_Abort with code %" G_GINT64_FORMAT,
                               stream->abort_code);
        append_place(text, records->state.handled_signal ? 0 : stream->abort_site->place);
    } else if (stream->flawed_site) {
        g_autofree char *flaw = clew_argument_flaw_text(&stream->flaw);
        g_string_printf(text, "gave %s %s", clew_quark_text(stream->flawed_site->call), flaw);
    } else if (records->header.ending == CLEW_ENDING_EXIT) {
        describe_exit(text, stream, records);
    }
    if (text->len && records->state.handled_signal)
        append_signal(g_string_append(text, " in its handler for "), stream, signal_of(records));
    return text->len > 0;
}

static void describe_ending(GString *text, const ClewStream *stream, const ClewRecords *records) {
    if (describe_choice(text, stream, records))
        return;
    if (records->header.ending == CLEW_ENDING_SANITIZER) {
        describe_sanitizer(text, stream, records);
    } else if (signal_of(records)) {
        append_signal(g_string_append(text, "killed by "), stream, signal_of(records));
        append_stage(text, stream);
    } else if (records->presence == CLEW_PRESENCE_RUNNING) {
        g_string_append(text, "still running");
    } else if (stream->left_finalize) {
        g_string_append(text, "finished");
    } else if (records->presence == CLEW_PRESENCE_UNKNOWN) {
        g_string_append(text, "still running or killed, which only its own host can tell");
    } else {
        g_string_append(text, stream->entered_finalize ? "cut off in MPI_Finalize"
                                                       : "cut off without a record");
    }
}

static gint64 calendar_time(const ClewStream *stream, guint64 time) {
    const ClewBundleReader *bundle = stream->bundle;
    guint32 clock = g_array_index(bundle->ranks, ClewRankFacts, stream->rank).clock;
    gint64 offset = g_array_index(bundle->clocks, ClewClockFacts, clock).calendar_offset;
    return (gint64)((time + (guint64)offset) & G_MAXINT64);
}

/* In calendar nanoseconds, or 0 if unknown. */
static gint64 time_of_end(const ClewStream *stream, const ClewRecords *records) {
    if (records->state.handled_signal)
        return calendar_time(stream, GUINT64_FROM_LE(records->state.handled_at));
    if (stream->abort_site || stream->flawed_site)
        return calendar_time(stream, (guint64)stream->time);
    if (records->presence == CLEW_PRESENCE_RUNNING)
        return stream->bundle->read_at;
    if (records->header.ending != CLEW_ENDING_UNKNOWN)
        return calendar_time(stream, GUINT64_FROM_LE(records->header.ending_time));
    return stream->bundle->ended_at;
}

/* A program may answer a request to end by an exit or an abort, in its handler or later. */
static gboolean was_asked_to_end(const ClewStream *stream, const ClewRecords *records) {
    const ClewBundleReader *bundle = stream->bundle;
    if (signal_of(records))
        return clew_signal_is_request(signal_of(records));
    return (stream->abort_site || records->header.ending == CLEW_ENDING_EXIT) &&
           bundle->ledger->was_stopped && time_of_end(stream, records) > bundle->ended_at;
}

/* An exit handler may yet call MPI_Finalize. */
static ClewFate fate_of(const ClewStream *stream, const ClewRecords *records) {
    const ClewStreamHeader *header = &records->header;
    gboolean exited = header->ending == CLEW_ENDING_EXIT;
    gboolean was_asked = was_asked_to_end(stream, records);
    gboolean failed =
        stream->abort_site || signal_of(records) || header->ending == CLEW_ENDING_SANITIZER;
    if (stream->flawed_site || (failed && !was_asked))
        return CLEW_FATE_DIED;
    if (stream->entered_finalize || (exited && header->ending_code == 0 && stream->uses_sessions))
        return CLEW_FATE_FINISHED;
    if (was_asked)
        return CLEW_FATE_SIGNALLED;
    if (clew_records_may_grow(records))
        return CLEW_FATE_RUNNING;
    return exited ? CLEW_FATE_DIED : CLEW_FATE_CUT_OFF;
}

static ClewExitState *note_exit_state(const ClewStream *stream, const ClewRecords *records) {
    const ClewBundleReader *bundle = stream->bundle;
    g_array_set_size(bundle->ledger->exit_states, bundle->ranks->len);
    ClewExitState *act = &g_array_index(bundle->ledger->exit_states, ClewExitState, stream->rank);
    *act = (ClewExitState){.active_until = calendar_time(stream, (guint64)stream->time),
                           .seen_until = time_of_end(stream, records),
                           .n_polls = stream->n_polls,
                           .signal = signal_of(records),
                           .largest_transfer = GUINT64_FROM_LE(records->state.largest_transfer)};
    for (int i = 0; i < CLEW_MOST_LATEST_CALLS; i++)
        act->n_untraced_threads += records->state.calls[i].stage != CLEW_LATEST_NONE;
    if (stream->last_site) {
        act->call = stream->last_site->call;
        act->site = stream->last_site->place;
    }
    return act;
}

/* What a rank did beyond its trace is unknown, so checks may not take it for finished. Without a
 * state, or past damage, it is not even known whether an exit came after MPI_Finalize. */
static void note_fate(ClewProcess *process, ClewExitState *act, const ClewStream *stream,
                      const ClewRecords *records, gboolean damaged) {
    ClewFate fate = fate_of(stream, records);
    gboolean knows_end = !damaged && (!records->header.stop || records->state.pid);
    gboolean is_sure_death = fate == CLEW_FATE_DIED && (knows_end || stream->abort_site ||
                                                        records->header.ending != CLEW_ENDING_EXIT);
    process->fate = is_sure_death || (!damaged && !records->header.stop) ? fate : CLEW_FATE_UNKNOWN;
    act->untraced_fate = knows_end && records->header.stop ? fate : CLEW_FATE_UNKNOWN;
}

void clew_stream_note_ending(const ClewStream *stream, const ClewRecords *records,
                             gboolean damaged) {
    ClewBuilder *builder = stream->bundle->builder;
    ClewStop stop = records->header.stop;
    g_autoptr(GString) ending = g_string_new(NULL);
    describe_ending(ending, stream, records);
    ClewProcess *process = clew_builder_process(builder, stream->rank);
    process->ending = clew_intern(ending->str);
    note_fate(process, note_exit_state(stream, records), stream, records, damaged);
    clew_builder_add_gap(builder, "streams that are damaged, read up to the damage",
                         damaged ? 1 : 0);
    clew_builder_add_gap(builder, CLEW_GAP_OF_LIVE_RANKS, clew_records_may_grow(records) ? 1 : 0);
    clew_builder_add_gap(builder,
                         stop == CLEW_STOP_AT_CAP
                             ? "ranks on which tracing stopped at the size limit"
                             : "ranks on which tracing stopped for lack of room",
                         stop != CLEW_STOP_NONE);
    clew_builder_add_gap(builder,
                         "ranks that lost marks from other threads, for lack of MPI_Init_thread",
                         records->header.lost_markers != 0);
}
