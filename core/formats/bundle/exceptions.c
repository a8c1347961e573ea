#include "formats/bundle/exceptions.h"

#include "base/text.h"

enum { MOST_CHARACTERS_SAID = 200 };

typedef struct {
    gint64 time; /* calendar nanoseconds */
    gboolean is_interrupt;
    ClewQuark type;
    ClewQuark message;
    ClewStack stack;
} Exception;

/* A path that was redacted no longer tells the owner, which is then given, plus 1. */
static ClewStackFrame read_frame(ClewBytes *body, ClewSourcePaths *sources) {
    guint32 line = clew_bytes_index(body, G_MAXINT32);
    g_autofree char *function = clew_bytes_text(body);
    g_autofree char *path = clew_bytes_text(body);
    guint32 owner = clew_bytes_index(body, CLEW_CODE_RUNTIME + 2);
    ClewStackFrame frame = clew_script_frame(function, path, line);
    clew_source_paths_add(sources, &frame, path);
    frame.owner = owner ? owner - 1 : frame.owner;
    return frame;
}

static ClewStack read_stack(ClewStacks *stacks, ClewBytes *body) {
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(ClewStackFrame));
    while (body->next < body->end && !body->damaged) {
        ClewStackFrame frame = read_frame(body, NULL);
        if (frame.owner != CLEW_CODE_RUNTIME)
            g_array_append_val(frames, frame);
    }
    ClewStack stack = CLEW_NO_STACK;
    for (guint i = frames->len; i-- > 0 && !body->damaged;) {
        g_array_index(frames, ClewStackFrame, i).caller = stack;
        stack = clew_stacks_push(stacks, g_array_index(frames, ClewStackFrame, i));
    }
    return stack;
}

/* On one line, and short. */
static ClewQuark read_message(ClewBytes *body) {
    g_autofree char *text = clew_bytes_text(body);
    ClewQuark whole = clew_intern_text(g_strstrip(g_strdelimit(text, "\t\r\n", ' ')), -1);
    g_autoptr(GString) message = g_string_new(clew_quark_text(whole));
    clew_shorten(message, 0, MOST_CHARACTERS_SAID);
    return clew_intern_text(message->str, -1);
}

/* All that comes before the frames. */
static void read_head(ClewBytes *body, guint64 calendar_offset, Exception *exception) {
    exception->time = (gint64)((clew_bytes_number(body) + calendar_offset) & G_MAXINT64);
    exception->is_interrupt = clew_bytes_number(body) != 0;
    exception->type = clew_bytes_quark(body);
    exception->message = read_message(body);
}

void clew_exception_note_sources(ClewBytes *body, ClewSourcePaths *sources) {
    read_head(body, 0, &(Exception){0});
    while (body->next < body->end && !body->damaged)
        read_frame(body, sources);
}

static gboolean read_exception(const ClewStream *stream, ClewStacks *stacks, Exception *exception) {
    ClewBytes body = stream->ending.exception;
    read_head(&body, (guint64)stream->process.calendar_offset, exception);
    exception->stack = read_stack(stacks, &body);
    return !body.damaged;
}

static ClewQuark describe(const ClewStacks *stacks, const Exception *exception) {
    ClewQuark place = clew_stack_top(stacks, clew_stack_site(stacks, exception->stack))->place;
    g_autoptr(GString) text = g_string_new("raised ");
    g_string_append(text, exception->type ? clew_quark_text(exception->type) : "an exception");
    if (exception->message)
        g_string_append_printf(text, " \"%s\"", clew_quark_text(exception->message));
    if (place)
        g_string_append_printf(text, " at %s", clew_quark_text(place));
    return clew_intern(text->str);
}

/* The main thread has since gone on to the interpreter's exit, which is not where the cause is. */
static void note_stack(GArray *threads, guint32 pid, ClewStack stack) {
    guint place = threads->len;
    for (; place > 0 && g_array_index(threads, ClewThreadStack, place - 1).pid == pid; place--)
        g_array_index(threads, ClewThreadStack, place - 1).has_faulted = FALSE;
    if (place < threads->len && g_array_index(threads, ClewThreadStack, place).thread == 0)
        g_array_remove_index(threads, place);
    ClewThreadStack main_thread = {pid, 0, stack, TRUE};
    g_array_insert_val(threads, place, main_thread);
}

static void set_fate(ClewProcess *process, const ClewRecords *records, ClewFate fate) {
    gboolean has_stopped = records->header.stop != CLEW_STOP_NONE;
    process->fate = has_stopped && fate != CLEW_FATE_DIED ? CLEW_FATE_UNKNOWN : fate;
    process->exit.untraced_fate = has_stopped ? fate : CLEW_FATE_UNKNOWN;
}

/* A script may answer a request to end by an exception, as it does Ctrl-C. But a run that goes on
 * long after an interrupt was not asked as a whole. */
static gboolean was_asked_to_end(const ClewBundleReader *bundle, const ClewProcess *process,
                                 const Exception *exception) {
    enum { LONGEST_ENDING = 1000000000 };
    gboolean was_stopped = clew_builder_peek(bundle->builder)->was_stopped && bundle->ended_at;
    gint64 end = was_stopped ? bundle->ended_at : process->exit.seen_until;
    return exception->is_interrupt ? end < exception->time || end - exception->time < LONGEST_ENDING
                                   : was_stopped && end < exception->time;
}

void clew_stream_note_exception(const ClewRankReader *reader, const ClewRecords *records) {
    const ClewStreamEnding *ending = &reader->stream->ending;
    ClewHistory *history = clew_builder_peek(reader->bundle->builder);
    Exception exception;
    if (!ending->exception.next || !read_exception(reader->stream, history->stacks, &exception))
        return;
    ClewProcess *process = clew_builder_process(reader->bundle->builder, reader->rank);
    process->ending = describe(history->stacks, &exception);
    if (was_asked_to_end(reader->bundle, process, &exception)) {
        set_fate(process, records, CLEW_FATE_SIGNALLED);
        return;
    }
    set_fate(process, records, CLEW_FATE_DIED);
    process->exit.seen_until = exception.time;
    process->exit.has_raised = TRUE;
    process->exit.n_calls_before_raising = ending->n_calls_before_exception;
    process->exit.lingers = ending->main_call && ending->abort == CLEW_NONE &&
                            records->header.ending != CLEW_ENDING_EXIT;
    if (exception.stack)
        note_stack(history->thread_stacks, reader->rank, exception.stack);
}
