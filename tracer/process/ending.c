#include "process/ending.h"

#include "mpi/calls.h"
#include "process/interposing.h"
#include "process/signals.h"
#include "stream/clock.h"
#include "stream/modules.h"
#include "thread-stacks/capture.h"
#include "thread-stacks/watcher.h"

#include <endian.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <unwind.h>

/* A stack that has overflowed is far deeper, and any handler is near its top. */
enum { MOST_FRAMES = 256 };

/* The names are the sanitizers' and the C library's. */
// NOLINTBEGIN(clang-diagnostic-reserved-identifier)
__attribute__((weak)) void __sanitizer_set_death_callback(void (*callback)(void));
__attribute__((weak)) int __asan_report_present(void);
__attribute__((weak)) const char *__asan_get_report_description(void);

CLEW_DECLARE_NEXT(exit)
CLEW_DECLARE_NEXT(_exit)
// NOLINTEND(clang-diagnostic-reserved-identifier)

typedef struct {
    ClewStreamState *state;
    bool wants_places;
    int n_places;
    int n_frames;
    uintptr_t callee;
} Search;

static bool has_cause;

/* The outermost signal in whose handler this thread is ending the process, or NULL. */
static __thread const ClewHandledSignal *handled __attribute__((tls_model("initial-exec")));

static void begin_again(Search *search, const ClewHandledSignal *signal) {
    handled = signal;
    search->state->handled_signal = (uint8_t)signal->number;
    search->state->handled_at = htole64(signal->time);
    memset(search->state->cause, 0, sizeof search->state->cause);
    search->n_places = 0;
    search->wants_places = clew_signal_is_fault(signal->number);
}

/* The modules that the stream names are the program's own, so this passes over libc and MPI. A
 * place is a return address, which lies just after its instruction. */
static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *context, void *data) {
    Search *search = data;
    const ClewHandledSignal *signal =
        clew_signal_handled_in(search->callee, _Unwind_GetCFA(context));
    if (signal)
        begin_again(search, signal);
    search->callee = _Unwind_GetRegionStart(context);
    int is_at_instruction = 0;
    uintptr_t address = _Unwind_GetIPInfo(context, &is_at_instruction);
    ClewPlace place = clew_known_place(address + (uintptr_t)is_at_instruction);
    if (place.holder && search->wants_places && search->n_places < CLEW_MOST_CAUSE_PLACES)
        search->state->cause[search->n_places++] =
            (ClewStoredPlace){htole32(place.holder), htole64(place.offset)};
    return ++search->n_frames < MOST_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void search_stack(void *search) {
    _Unwind_Backtrace(visit_frame, search);
}

/* An ending within a handler is caused by the outermost signal that is being handled. The first
 * cause stands. */
static void note_cause(bool is_fault) {
    if (__atomic_exchange_n(&has_cause, true, __ATOMIC_RELAXED))
        return;
    Search search = {clew_writer.state, is_fault};
    clew_run_guarded(search_stack, &search);
    has_cause = is_fault || search.state->handled_signal;
}

static bool has_stream(void) {
    return clew_is_watched_process() && clew_writer.state;
}

/* An exit may still go wrong in a destructor, but any other ending is final. */
static void note_ending(ClewEnding ending, int code) {
    volatile ClewStreamHeader *header = clew_writer.header;
    if (!has_stream() || header->ending > CLEW_ENDING_EXIT)
        return;
    header->ending_time = htole64(clew_nanoseconds());
    header->ending_code = (uint8_t)code;
    header->ending = (uint8_t)ending;
    note_cause(ending == CLEW_ENDING_SANITIZER ||
               (ending == CLEW_ENDING_SIGNAL && clew_signal_is_fault(code)));
}

static void die_of_signal(int number, const ucontext_t *context) {
    clew_hold_death(clew_signal_is_request(number) ? CLEW_DEATH_ON_REQUEST : CLEW_DEATH_BY_FAULT,
                    &(ClewStackOrigin){clew_registers_of(context, true)});
}

/* The stack begins at the caller of `function`, or of the tracer if that is 0. */
static void die_in(uintptr_t function, ClewDeath death) {
    ucontext_t here;
    if (handled)
        die_of_signal(handled->number, handled->context);
    else if (getcontext(&here) == 0)
        clew_hold_death(death, &(ClewStackOrigin){clew_registers_of(&here, false), function});
}

/* Launchers end the other ranks after an exit that comes too early. */
static void die_if_early(uintptr_t function) {
    if (has_stream() && (clew_tracer.has_world || handled))
        die_in(function, CLEW_DEATH_BY_CHOICE);
    else if (has_stream())
        clew_await_other_death();
}

void clew_note_abort(void) {
    if (!has_stream())
        return;
    note_cause(false);
    die_in(0, CLEW_DEATH_BY_CHOICE);
}

static void on_arrival(int number, const ucontext_t *context) {
    if (clew_signal_is_request(number) && context)
        clew_note_request_to_end(&(ClewStackOrigin){clew_registers_of(context, true)});
}

static void on_fatal_signal(int number, const ucontext_t *context) {
    note_ending(CLEW_ENDING_SIGNAL, number);
    if (has_stream())
        die_of_signal(handled ? handled->number : number, handled ? handled->context : context);
}

static void on_process_exit(int status, void *unused) {
    (void)unused;
    note_ending(CLEW_ENDING_EXIT, status);
}

// NOLINTBEGIN(clang-diagnostic-reserved-identifier)
CLEW_INTERPOSED void _exit(int status) {
    note_ending(CLEW_ENDING_EXIT, status);
    die_if_early(0);
    CLEW_NEXT(_exit)(status);
    __builtin_unreachable();
}

CLEW_INTERPOSED void _Exit(int status) {
    _exit(status);
}
// NOLINTEND(clang-diagnostic-reserved-identifier)

/* Leaks are reported after the exit, and have ended nothing. */
static void on_sanitizer_death(void) {
    bool has_report = __asan_report_present && __asan_report_present();
    if (!has_stream() || (clew_writer.header->ending == CLEW_ENDING_EXIT && !has_report))
        return;
    const char *error = has_report ? __asan_get_report_description() : "";
    memcpy(clew_writer.state->sanitizer_error, error, strnlen(error, CLEW_NAME_BYTES));
    note_ending(CLEW_ENDING_SANITIZER, 0);
    die_in(0, CLEW_DEATH_BY_FAULT);
}

/* This comes before main(), so that a callback of the program's own takes its place. */
__attribute__((constructor)) static void watch_sanitizers(void) {
    if (__sanitizer_set_death_callback)
        __sanitizer_set_death_callback(on_sanitizer_death);
}

/* This runs after the program's own exit handlers and destructors, which may still call MPI. */
__attribute__((destructor)) static void close_stream(void) {
    die_if_early((uintptr_t)CLEW_NEXT(exit));
    if (!clew_lock())
        return;
    clew_end_abandoned_calls();
    clew_writer_close();
    clew_unlock();
}

void clew_watch_ending(void) {
    clew_watch_signals((ClewSignalWatcher){on_arrival, on_fatal_signal, clew_answer_timer});
    on_exit(on_process_exit, NULL);
    pthread_atfork(NULL, NULL, clew_writer_abandon);
}
