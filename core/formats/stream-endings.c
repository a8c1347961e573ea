#include "formats/stream-endings.h"

#include "formats/bundle.h"

#include <signal.h>
#include <string.h>

gboolean clew_ended_itself(const ClewStreamHeader *header) {
    if (header->ending != CLEW_ENDING_SIGNAL)
        return header->ending == CLEW_ENDING_EXIT;
    return clew_signal_is_fault(header->ending_code);
}

static char *describe_exit(const ClewStream *stream, const ClewStreamHeader *header) {
    int status = header->ending_code;
    if (stream->left_finalize || stream->uses_sessions)
        return status ? g_strdup_printf("finished with exit status %d", status)
                      : g_strdup("finished");
    return g_strdup_printf("exited with status %d %s", status,
                           header->stop ? "after tracing had stopped" : "without MPI_Finalize");
}

static char *describe_signal(const ClewStream *stream, int number) {
    const char *place = clew_signal_is_fault(number) ? clew_quark_text(stream->fault_place) : NULL;
    return g_strdup_printf("killed by SIG%s%s%s%s", sigabbrev_np(number), place ? " at " : "",
                           place ? place : "",
                           stream->left_finalize      ? " after MPI_Finalize"
                           : stream->entered_finalize ? " in MPI_Finalize"
                                                      : "");
}

static char *describe_ending(const ClewStream *stream, const ClewRecords *records) {
    const ClewStreamHeader *header = &records->header;
    const ClewSite *abort = stream->abort_site;
    if (abort)
        return g_strdup_printf("called MPI_Abort with code %" G_GINT64_FORMAT "%s%s",
                               stream->abort_code, abort->place ? " at " : "",
                               abort->place ? clew_quark_text(abort->place) : "");
    if (stream->flawed_site) {
        g_autofree char *flaw = clew_argument_flaw_text(&stream->flaw);
        return g_strdup_printf("gave %s %s", clew_quark_text(stream->flawed_site->call), flaw);
    }
    if (header->ending == CLEW_ENDING_EXIT)
        return describe_exit(stream, header);
    if (records->is_running)
        return g_strdup("still running");
    if (header->ending == CLEW_ENDING_SIGNAL && sigabbrev_np(header->ending_code))
        return describe_signal(stream, header->ending_code);
    if (stream->left_finalize)
        return g_strdup("finished");
    return g_strdup(stream->entered_finalize ? "cut off in MPI_Finalize"
                                             : "cut off without a record");
}

static ClewFate fate_of(const ClewStream *stream, const ClewRecords *records, gboolean damaged) {
    const ClewStreamHeader *header = &records->header;
    int code = header->ending_code;
    gboolean exited = header->ending == CLEW_ENDING_EXIT;
    gboolean signalled = header->ending == CLEW_ENDING_SIGNAL && !records->is_running;
    gboolean was_asked = code == SIGINT || code == SIGTERM || code == SIGHUP || code == SIGQUIT;
    if (stream->abort_site || stream->flawed_site || (signalled && !was_asked))
        return CLEW_FATE_DIED;
    if (damaged || header->stop)
        return CLEW_FATE_UNKNOWN;
    if (stream->entered_finalize || (exited && code == 0 && stream->uses_sessions))
        return CLEW_FATE_FINISHED;
    if (exited)
        return CLEW_FATE_DIED;
    if (records->is_running)
        return CLEW_FATE_RUNNING;
    return signalled ? CLEW_FATE_SIGNALLED : CLEW_FATE_CUT_OFF;
}

static gint64 calendar_time(const ClewStream *stream, guint64 time) {
    const ClewBundleReader *bundle = stream->bundle;
    guint32 clock = g_array_index(bundle->ranks, ClewRankFacts, stream->rank).clock;
    gint64 offset = g_array_index(bundle->clocks, ClewClockFacts, clock).calendar_offset;
    return (gint64)((time + (guint64)offset) & G_MAXINT64);
}

static void note_last_act(const ClewStream *stream, const ClewRecords *records) {
    const ClewBundleReader *bundle = stream->bundle;
    ClewLastAct act = {.active_until = calendar_time(stream, (guint64)stream->time),
                       .seen_until = bundle->ended_at,
                       .n_polls = stream->n_polls};
    if (records->header.ending == CLEW_ENDING_SIGNAL)
        act.signal = records->header.ending_code;
    if (stream->last_site) {
        act.call = stream->last_site->call;
        act.site = stream->last_site->place;
    }
    if (stream->abort_site || stream->flawed_site)
        act.seen_until = act.active_until;
    else if (records->is_running)
        act.seen_until = bundle->read_at;
    else if (records->header.ending != CLEW_ENDING_UNKNOWN)
        act.seen_until = calendar_time(stream, GUINT64_FROM_LE(records->header.ending_time));
    g_array_set_size(bundle->ledger->last_acts, bundle->ranks->len);
    g_array_index(bundle->ledger->last_acts, ClewLastAct, stream->rank) = act;
}

void clew_stream_note_ending(const ClewStream *stream, const ClewRecords *records,
                             gboolean damaged) {
    ClewBuilder *builder = stream->bundle->builder;
    ClewStop stop = records->header.stop;
    g_autofree char *ending = describe_ending(stream, records);
    ClewProcess *process = clew_builder_process(builder, stream->rank);
    process->ending = clew_intern(ending);
    process->fate = fate_of(stream, records, damaged);
    note_last_act(stream, records);
    clew_builder_add_gap(builder, "streams that are damaged, read up to the damage",
                         damaged ? 1 : 0);
    clew_builder_add_gap(builder, CLEW_GAP_OF_LIVE_RANKS, records->is_running ? 1 : 0);
    clew_builder_add_gap(builder,
                         stop == CLEW_STOP_AT_CAP
                             ? "ranks on which tracing stopped at the size limit"
                             : "ranks on which tracing stopped for lack of room",
                         stop != CLEW_STOP_NONE);
    clew_builder_add_gap(builder,
                         "ranks that lost marks from other threads, for lack of MPI_Init_thread",
                         records->header.lost_markers != 0);
}
