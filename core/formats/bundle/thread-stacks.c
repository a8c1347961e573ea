#include "formats/bundle/thread-stacks.h"

#include <glib/gstdio.h>
#include <string.h>

/* The tracer writes far fewer. */
enum { MOST_FRAMES = 1024 };

/* For how long an answer passes for where a running rank is. */
#define ANSWER_LIFE (30 * G_TIME_SPAN_SECOND * 1000)

typedef struct {
    ClewAnswerEntry kind;
    ClewBytes body;
} Entry;

typedef struct {
    ClewSites *sites;
    ClewStacks *stacks; /* NULL where places are only looked up */
    GArray *modules;    /* ClewBytes */
    GArray *frames;     /* Entry, of the latest thread */
    GArray *threads;    /* ClewThreadStack, with the kernel's ids */
} Reading;

gboolean clew_answer_open(ClewAnswer *answer, const ClewBundle *bundle, guint32 rank) {
    gsize size;
    *answer = (ClewAnswer){clew_bundle_read_answer(bundle, rank)};
    const char *data = answer->file ? g_bytes_get_data(answer->file, &size) : NULL;
    answer->is_damaged = answer->file != NULL;
    if (!data)
        return FALSE;
    gsize start = MIN(size, sizeof answer->header);
    memcpy(&answer->header, data, start);
    answer->entries = (ClewBytes){(const guint8 *)data + start, (const guint8 *)data + size};
    answer->is_damaged =
        start < sizeof answer->header ||
        memcmp(answer->header.magic, CLEW_ANSWER_MAGIC, sizeof answer->header.magic) != 0 ||
        GUINT64_FROM_LE(answer->header.checksum) !=
            clew_answer_checksum(CLEW_EMPTY_CHECKSUM, answer->entries.next, size - start);
    return !answer->is_damaged;
}

void clew_answer_clear(ClewAnswer *answer) {
    g_clear_pointer(&answer->file, g_bytes_unref);
}

ClewAnswerEntry clew_answer_next(ClewAnswer *answer, ClewBytes *body) {
    ClewAnswerEntry kind = clew_bytes_index(&answer->entries, 0x80);
    *body = clew_bytes_part(&answer->entries);
    return answer->entries.damaged ? 0 : kind;
}

/* A return address lies just after its instruction, so an instruction is looked up a byte later. */
static ClewStack push_address(const Reading *reading, ClewStack caller, Entry entry) {
    guint32 number = clew_bytes_index(&entry.body, reading->modules->len);
    guint64 offset = clew_bytes_number(&entry.body) + (entry.kind == CLEW_ENTRY_INSTRUCTION);
    if (entry.body.damaged)
        return caller;
    ClewBytes module = g_array_index(reading->modules, ClewBytes, number);
    g_autofree char *path = clew_bytes_text(&module);
    g_autofree char *build_id = clew_bytes_text(&module);
    return clew_sites_push(reading->sites, caller, path, build_id, offset);
}

static const char *function_of(const ClewStacks *stacks, ClewStack stack) {
    ClewQuark function = clew_stack_top(stacks, stack)->function;
    return function ? clew_quark_text(function) : "";
}

static gboolean is_wrapped(const char *function) {
    return g_str_has_prefix(function, "MPI_") || g_str_has_prefix(function, "shmem_");
}

/* A wrapper stands for its MPI function, and the tracer's other frames are left out. */
static ClewStack tidy_wrapper(ClewStacks *stacks, ClewStack caller, ClewStack top) {
    ClewQuark name = clew_stack_top(stacks, top)->function;
    if (top == caller || !is_wrapped(function_of(stacks, top)))
        return caller;
    return clew_stacks_push(
        stacks, (ClewStackFrame){caller, name, .place = name, .owner = CLEW_CODE_RUNTIME});
}

/* The function of MPI's own that a wrapper calls would say the same again. */
static ClewStack tidy_callee(const ClewStacks *stacks, ClewStack caller, ClewStack top) {
    const char *name = function_of(stacks, top);
    const char *outer = function_of(stacks, caller);
    return is_wrapped(outer) && g_str_equal(name + (g_ascii_toupper(*name) == 'P'), outer) &&
                   clew_stack_top(stacks, caller)->owner == CLEW_CODE_RUNTIME
               ? caller
               : top;
}

static ClewStack push_entry(const Reading *reading, ClewStack caller, Entry entry) {
    if (entry.kind >= CLEW_ENTRY_RETURN_ADDRESS && entry.kind <= CLEW_ENTRY_WRAPPER) {
        ClewStack top = push_address(reading, caller, entry);
        if (!reading->stacks)
            return top;
        return entry.kind == CLEW_ENTRY_WRAPPER ? tidy_wrapper(reading->stacks, caller, top)
                                                : tidy_callee(reading->stacks, caller, top);
    }
    ClewStackFrame frame = {.place = clew_intern("..."), .owner = CLEW_CODE_RUNTIME};
    if (entry.kind == CLEW_ENTRY_SCRIPT_LINE)
        frame = clew_sites_read_script_frame(reading->sites, &entry.body);
    frame.caller = caller;
    return reading->stacks ? clew_stacks_push(reading->stacks, frame) : caller;
}

static void finish_thread(Reading *reading) {
    for (guint i = reading->frames->len; i > 0 && reading->threads->len > 0; i--) {
        ClewStack *stack =
            &g_array_index(reading->threads, ClewThreadStack, reading->threads->len - 1).stack;
        *stack = push_entry(reading, *stack, g_array_index(reading->frames, Entry, i - 1));
    }
    g_array_set_size(reading->frames, 0);
}

static GArray *read_threads(ClewAnswer *answer, ClewSites *sites, ClewStacks *stacks) {
    g_autoptr(GArray) modules = g_array_new(FALSE, FALSE, sizeof(ClewBytes));
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(Entry));
    Reading reading = {sites, stacks, modules, frames,
                       g_array_new(FALSE, FALSE, sizeof(ClewThreadStack))};
    for (Entry entry; (entry.kind = clew_answer_next(answer, &entry.body));) {
        if (entry.kind == CLEW_ENTRY_MODULE) {
            g_array_append_val(modules, entry.body);
        } else if (entry.kind == CLEW_ENTRY_THREAD || entry.kind == CLEW_ENTRY_FAULTED_THREAD) {
            ClewThreadStack thread = {.thread = (guint32)clew_bytes_number(&entry.body),
                                      .has_faulted = entry.kind == CLEW_ENTRY_FAULTED_THREAD};
            finish_thread(&reading);
            g_array_append_val(reading.threads, thread);
        } else if (entry.kind <= CLEW_ENTRY_FRAMES_LEFT_OUT && frames->len < MOST_FRAMES) {
            g_array_append_val(frames, entry);
        }
    }
    finish_thread(&reading);
    return reading.threads;
}

void clew_resolve_answer(ClewSites *sites, const ClewBundle *bundle, guint32 rank) {
    g_auto(ClewAnswer) answer = {0};
    if (clew_answer_open(&answer, bundle, rank))
        g_array_unref(read_threads(&answer, sites, NULL));
}

/* The tracer keeps a final answer fresh for as long as its process lives. A rank that has gone on
 * to its proper end did not end there, unless the run had been stopped by then. */
static gboolean is_current(const ClewRankReader *reader, const ClewRecords *records,
                           const ClewAnswerHeader *header, const char *bundle) {
    ClewRequests requests;
    if (header->pid != records->state.pid)
        return FALSE;
    if (header->is_final)
        return records->header.ending != CLEW_ENDING_EXIT || records->state.handled_signal ||
               !reader->stream->ending.left_finalize ||
               clew_builder_peek(reader->bundle->builder)->was_stopped;
    return clew_records_may_grow(records) && clew_bundle_read_requests(bundle, &requests) &&
           requests.n_asks == header->n_asks &&
           GUINT64_FROM_LE(requests.asked_at) > (guint64)(reader->bundle->read_at - ANSWER_LIFE);
}

static int compare_threads(gconstpointer a, gconstpointer b) {
    guint32 one = ((const ClewThreadStack *)a)->thread;
    guint32 other = ((const ClewThreadStack *)b)->thread;
    return (one > other) - (one < other);
}

/* The first thread's id is that of the process, and later ones mostly get higher ids. */
static void number_threads(GArray *threads, guint32 process) {
    for (guint i = 0; i < threads->len; i++)
        g_array_index(threads, ClewThreadStack, i).thread -= process;
    g_array_sort(threads, compare_threads);
    guint32 first = threads->len > 0 && g_array_index(threads, ClewThreadStack, 0).thread != 0;
    for (guint i = 0; i < threads->len; i++)
        g_array_index(threads, ClewThreadStack, i).thread = first + i;
}

ClewStack clew_rank_add_thread_stacks(const ClewRankReader *reader, const ClewRecords *records,
                                      ClewFate fate) {
    ClewHistory *history = clew_builder_peek(reader->bundle->builder);
    const ClewBundle *bundle = reader->bundle->files;
    if (records->header.stop == CLEW_STOP_CUT)
        return CLEW_NO_STACK;
    g_auto(ClewAnswer) answer = {0};
    if (!clew_answer_open(&answer, bundle, reader->rank) ||
        !is_current(reader, records, &answer.header, bundle->path)) {
        clew_builder_add_gap(reader->bundle->builder,
                             "files of threads' stacks that are damaged, left out",
                             answer.is_damaged ? 1 : 0);
        return CLEW_NO_STACK;
    }
    g_autoptr(GArray) threads = read_threads(&answer, reader->bundle->sites, history->stacks);
    ClewStack cause = CLEW_NO_STACK;
    number_threads(threads, GUINT32_FROM_LE(answer.header.pid));
    for (guint i = 0; i < threads->len; i++) {
        ClewThreadStack thread = g_array_index(threads, ClewThreadStack, i);
        thread.pid = reader->rank;
        thread.has_faulted &= fate != CLEW_FATE_SIGNALLED && fate != CLEW_FATE_FINISHED;
        cause = thread.has_faulted ? thread.stack : cause;
        if (thread.stack != CLEW_NO_STACK)
            g_array_append_val(history->thread_stacks, thread);
    }
    return cause;
}
