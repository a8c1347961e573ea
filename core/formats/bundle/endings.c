#include "formats/bundle/endings.h"

#include "base/text.h"
#include "formats/bundle/bundle.h"
#include "formats/bundle/thread-stacks.h"
#include "formats/stream/violations.h"

#include <signal.h>
#include <string.h>

typedef struct {
    const ClewRankReader *reader;
    const ClewRecords *records;
    const ClewStreamEnding *stream;
    int signal;
    gboolean has_exited;
    gboolean has_aborted;
    const char *offence; /* what it did in the call for which MPI ended it, or NULL */
    ClewStack cause;
} Ending;

static ClewQuark describe(ClewSites *sites, ClewStoredPlace place) {
    return clew_sites_describe(sites, GUINT32_FROM_LE(place.holder), GUINT64_FROM_LE(place.offset));
}

/* The innermost frames may be a sanitizer's or a library's, and have no line. */
static ClewQuark find_cause(ClewSites *sites, const ClewStreamState *state) {
    for (int i = 0; i < CLEW_MOST_CAUSE_PLACES; i++) {
        ClewQuark place = describe(sites, state->cause[i]);
        if (place && clew_site_has_line(place))
            return place;
    }
    return describe(sites, state->cause[0]);
}

void clew_resolve_state(ClewSites *sites, const ClewStreamState *state) {
    find_cause(sites, state);
    for (int i = 0; i < CLEW_MOST_LATEST_CALLS; i++)
        describe(sites, state->calls[i].place);
}

/* A rank that had no room for its stacks still has a few places in its state. */
static ClewQuark place_of_fault(const Ending *ending) {
    const ClewStacks *stacks = clew_builder_peek(ending->reader->bundle->builder)->stacks;
    if (ending->cause != CLEW_NO_STACK)
        return clew_stack_top(stacks, clew_stack_site(stacks, ending->cause))->place;
    ClewSites *sites = ending->reader->bundle->sites;
    ClewQuark cause = find_cause(sites, &ending->records->state);
    return cause ? cause : describe(sites, ending->stream->fault);
}

/* Whether the rank will communicate no more. With only sessions, it could start another for as long
 * as it lives; version 1 does not say when one ends, and a program need not end them. */
static gboolean is_done_with_mpi(const Ending *ending) {
    const ClewStreamEnding *stream = ending->stream;
    gboolean has_no_session = stream->n_sessions <= stream->n_ended_sessions ||
                              (ending->has_exited && ending->records->header.ending_code == 0);
    if (stream->has_world || stream->entered_finalize)
        return stream->entered_finalize && stream->ran_callbacks &&
               (has_no_session || ending->records->header.version == 1);
    return stream->n_sessions > 0 && has_no_session &&
           (ending->has_exited || !clew_records_may_grow(ending->records));
}

static void append_place(GString *text, ClewQuark place) {
    if (place)
        g_string_append_printf(text, " at %s", clew_quark_text(place));
}

static void append_signal(GString *text, const Ending *ending) {
    if (sigabbrev_np(ending->signal))
        g_string_append_printf(text, "SIG%s", sigabbrev_np(ending->signal));
    else
        g_string_append_printf(text, "signal %d", ending->signal);
    append_place(text, clew_signal_is_fault(ending->signal) ? place_of_fault(ending) : 0);
}

static const char *name_finalize(const ClewStreamEnding *stream) {
    return clew_functions[stream->has_shmem ? CLEW_SHMEM_finalize : CLEW_MPI_Finalize].name;
}

static void append_stage(GString *text, const ClewStreamEnding *stream) {
    if (stream->entered_finalize)
        g_string_append_printf(text, " %s %s", stream->left_finalize ? "after" : "in",
                               name_finalize(stream));
}

/* A stream without a state does not show a call after the stop. */
static void describe_exit(GString *text, const Ending *ending) {
    const ClewRecords *records = ending->records;
    int status = records->header.ending_code;
    if (ending->stream->left_finalize || (ending->stream->n_sessions && is_done_with_mpi(ending))) {
        g_string_append(text, "finished");
        if (status)
            g_string_append_printf(text, " with exit status %d", status);
        return;
    }
    g_string_append_printf(text, "exited with status %d", status);
    if (!ending->signal && ending->stream->main_call)
        g_string_append_printf(text, " within %s", clew_quark_text(ending->stream->main_call));
    else if (!ending->signal && records->header.stop && !records->state.pid)
        g_string_append(text, " after tracing had stopped");
    else if (!ending->signal && ending->stream->n_sessions)
        g_string_append(text, " within a session");
    else if (!ending->signal)
        g_string_append_printf(text, " without %s", name_finalize(ending->stream));
}

static void describe_sanitizer(GString *text, const Ending *ending) {
    g_autofree char *error = g_strndup(ending->records->state.sanitizer_error, CLEW_NAME_BYTES);
    g_string_append(text, "aborted by a sanitizer");
    if (ending->signal)
        append_signal(g_string_append(text, " for "), ending);
    else if (*error)
        g_string_append_printf(text, " for %s", clew_quark_text(clew_intern_text(error, -1)));
    append_place(text, ending->signal ? 0 : place_of_fault(ending));
    append_stage(text, ending->stream);
}

/* Returns FALSE unless the process chose to end, perhaps in a handler. */
static gboolean describe_choice(GString *text, const Ending *ending) {
    const ClewStreamEnding *stream = ending->stream;
    gboolean is_in_handler = ending->records->state.handled_signal != 0;
    if (ending->has_aborted) {
        const ClewCallSite *site = clew_rank_call_site(ending->reader, stream->abort);
        g_string_printf(text, "called %s with code %" G_GINT64_FORMAT, clew_quark_text(site->call),
                        stream->abort_code);
        append_place(text, is_in_handler ? 0 : site->site);
    } else if (ending->offence) {
        g_string_assign(text, ending->offence);
    } else if (ending->has_exited) {
        describe_exit(text, ending);
    }
    if (text->len && is_in_handler)
        append_signal(g_string_append(text, " in its handler for "), ending);
    return text->len > 0;
}

/* An exit handler may run for long, and yet call MPI_Finalize. */
static void describe_ending(GString *text, const Ending *ending) {
    ClewPresence presence = ending->records->presence;
    if (ending->records->header.stop == CLEW_STOP_CUT)
        g_string_append(text, "went on after this part of the run");
    else if (presence == CLEW_PRESENCE_RUNNING && ending->has_exited &&
             !ending->stream->left_finalize)
        g_string_append(text, "still running");
    if (text->len || describe_choice(text, ending))
        return;
    if (ending->records->header.ending == CLEW_ENDING_SANITIZER) {
        describe_sanitizer(text, ending);
    } else if (ending->signal) {
        append_signal(g_string_append(text, "killed by "), ending);
        append_stage(text, ending->stream);
    } else if (presence == CLEW_PRESENCE_RUNNING) {
        g_string_append(text, "still running");
    } else if (ending->stream->left_finalize) {
        g_string_append(text, "finished");
    } else if (presence == CLEW_PRESENCE_UNKNOWN) {
        g_string_append(text, "still running or killed, which only its own host can tell");
    } else if (ending->stream->entered_finalize) {
        g_string_append_printf(text, "cut off in %s", name_finalize(ending->stream));
    } else {
        g_string_append(text, "cut off without a record");
    }
}

static gint64 calendar_time(const ClewRankReader *reader, guint64 time) {
    const ClewBundleReader *bundle = reader->bundle;
    guint32 clock = g_array_index(bundle->ranks, ClewRankFacts, reader->rank).clock;
    gint64 offset = g_array_index(bundle->clocks, ClewClockFacts, clock).calendar_offset;
    return (gint64)((time + (guint64)offset) & G_MAXINT64);
}

/* In calendar nanoseconds, or 0 if unknown. */
static gint64 time_of_end(const Ending *ending) {
    const ClewRankReader *reader = ending->reader;
    const ClewRecords *records = ending->records;
    if (records->state.handled_signal)
        return calendar_time(reader, GUINT64_FROM_LE(records->state.handled_at));
    if (ending->has_aborted || ending->offence)
        return calendar_time(reader, (guint64)reader->stream->time);
    if (records->presence == CLEW_PRESENCE_RUNNING)
        return reader->bundle->read_at;
    if (records->header.ending != CLEW_ENDING_UNKNOWN)
        return calendar_time(reader, GUINT64_FROM_LE(records->header.ending_time));
    return reader->bundle->ended_at;
}

/* A program may answer a request to end by an exit or an abort, in its handler or later. */
static gboolean was_asked_to_end(const Ending *ending) {
    const ClewBundleReader *bundle = ending->reader->bundle;
    if (ending->signal)
        return clew_signal_is_request(ending->signal);
    return (ending->has_aborted || ending->has_exited) &&
           clew_builder_peek(bundle->builder)->was_stopped &&
           time_of_end(ending) > bundle->ended_at;
}

static ClewFate fate_of(const Ending *ending) {
    gboolean was_asked = was_asked_to_end(ending);
    gboolean failed = ending->has_aborted || ending->signal ||
                      ending->records->header.ending == CLEW_ENDING_SANITIZER;
    if (ending->offence || (failed && !was_asked))
        return CLEW_FATE_DIED;
    if (is_done_with_mpi(ending))
        return CLEW_FATE_FINISHED;
    if (was_asked)
        return CLEW_FATE_SIGNALLED;
    if (clew_records_may_grow(ending->records))
        return CLEW_FATE_RUNNING;
    return ending->has_exited ? CLEW_FATE_DIED : CLEW_FATE_CUT_OFF;
}

static ClewExitState describe_state(const Ending *ending) {
    const ClewStream *stream = ending->reader->stream;
    const ClewStreamState *state = &ending->records->state;
    ClewExitState exit = {.active_until = calendar_time(ending->reader, (guint64)stream->time),
                          .seen_until = time_of_end(ending),
                          .n_polls = stream->ending.n_polls,
                          .signal = ending->signal,
                          .other_threads = stream->ending.other_threads,
                          .largest_transfer = GUINT64_FROM_LE(state->largest_transfer)};
    for (int i = 0; i < CLEW_MOST_LATEST_CALLS; i++)
        exit.n_untraced_threads += state->calls[i].stage != CLEW_LATEST_NONE;
    if (stream->calls.count > 0 && (!ending->records->header.stop || exit.n_untraced_threads)) {
        exit.call = clew_rank_call_site(ending->reader, stream->calls.count - 1)->call;
        exit.site = clew_rank_call_site(ending->reader, stream->calls.count - 1)->site;
    }
    return exit;
}

/* What a rank did beyond its trace is unknown, so checks may not take it for finished. Without a
 * state, or past damage, it is not even known whether an exit came after MPI_Finalize. */
static void note_fate(ClewProcess *process, const Ending *ending) {
    const ClewStream *stream = ending->reader->stream;
    gboolean has_stopped = ending->records->header.stop != CLEW_STOP_NONE;
    gboolean knows_end =
        !stream->is_damaged && (!has_stopped || (ending->records->state.pid &&
                                                 ending->records->header.stop != CLEW_STOP_CUT));
    ClewFate fate = fate_of(ending);
    gboolean is_sure_death =
        fate == CLEW_FATE_DIED && (knows_end || ending->has_aborted || !ending->has_exited);
    process->fate = is_sure_death || (knows_end && !has_stopped) ? fate : CLEW_FATE_UNKNOWN;
    process->exit.untraced_fate = knows_end && has_stopped ? fate : CLEW_FATE_UNKNOWN;
}

static ClewViolation read_violation(ClewBytes values) {
    gint64 numbers[CLEW_VIOLATION_NAME + CLEW_NAME_BYTES];
    gsize n = 0;
    while (values.next < values.end && !values.damaged && n < G_N_ELEMENTS(numbers))
        numbers[n++] = clew_bytes_signed(&values);
    return clew_violation_read(numbers, n);
}

/* A violation is written just before its call is entered, and has a sequel once that returns. */
static char *describe_last_violation(const ClewStream *stream) {
    for (guint i = stream->annotations->len; i-- > 0;) {
        ClewStreamAnnotation own = g_array_index(stream->annotations, ClewStreamAnnotation, i);
        if (own.call + 2 < stream->calls.count)
            return NULL;
        if (own.kind != CLEW_ANNOTATION_VIOLATION)
            continue;
        ClewViolation violation = read_violation(own.values);
        if (violation.rule == CLEW_SEQUEL_FREED)
            continue;
        gboolean has_gone_on =
            stream->ending.left_finalize && clew_rule_is_about_arguments(violation.rule);
        return clew_rule_may_be_fatal(violation.rule) && !has_gone_on
                   ? clew_violation_text(&violation, clew_quark_text(violation.function))
                   : NULL;
    }
    return NULL;
}

/* MPI leaves no record of why it has ended a rank. Version 1 has only the arguments to go by. */
static char *find_offence(const Ending *ending) {
    const ClewRankReader *reader = ending->reader;
    const ClewStreamEnding *stream = ending->stream;
    if (ending->records->header.version == 1 && stream->flawed != CLEW_NONE) {
        g_autofree char *flaw = clew_argument_flaw_text(&stream->flaw);
        return g_strdup_printf(
            "gave %s %s", clew_quark_text(clew_rank_call_site(reader, stream->flawed)->call), flaw);
    }
    gboolean has_other_cause = clew_records_may_grow(ending->records) ||
                               clew_builder_peek(reader->bundle->builder)->was_stopped ||
                               ending->records->header.stop != CLEW_STOP_NONE ||
                               ending->records->header.ending == CLEW_ENDING_SANITIZER ||
                               (clew_signal_is_fault(ending->signal) && ending->signal != SIGABRT);
    return has_other_cause ? NULL : describe_last_violation(reader->stream);
}

static const char *describe_stop(ClewStop stop) {
    return stop == CLEW_STOP_CUT      ? CLEW_GAP_AFTER_SLICE
           : stop == CLEW_STOP_AT_CAP ? "ranks on which tracing stopped at the size limit"
                                      : "ranks on which tracing stopped for lack of room";
}

void clew_stream_note_ending(const ClewRankReader *reader, const ClewRecords *records) {
    ClewBuilder *builder = reader->bundle->builder;
    const ClewStreamEnding *stream = &reader->stream->ending;
    Ending ending = {reader,
                     records,
                     stream,
                     clew_records_signal(records),
                     records->header.ending == CLEW_ENDING_EXIT,
                     stream->abort != CLEW_NONE};
    g_autofree char *offence = find_offence(&ending);
    ending.offence = offence;
    ending.cause = clew_rank_add_thread_stacks(reader, records, fate_of(&ending));
    g_autoptr(GString) words = g_string_new(NULL);
    describe_ending(words, &ending);
    ClewProcess *process = clew_builder_process(builder, reader->rank);
    process->ending = clew_intern(words->str);
    process->exit = describe_state(&ending);
    note_fate(process, &ending);
    clew_builder_add_gap(builder, "streams that are damaged, read up to the damage",
                         reader->stream->is_damaged ? 1 : 0);
    clew_builder_add_gap(builder, CLEW_GAP_OF_LIVE_RANKS, clew_records_may_grow(records) ? 1 : 0);
    clew_builder_add_gap(builder, describe_stop(records->header.stop),
                         records->header.stop != CLEW_STOP_NONE);
    clew_builder_add_gap(builder,
                         "ranks that lost marks from other threads, for lack of MPI_Init_thread",
                         records->header.lost_markers != 0);
}
