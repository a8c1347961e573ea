#include "ending.h"

#include "calls.h"
#include "clock.h"
#include "signals.h"

#include <endian.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unwind.h>

static struct sigaction programs_actions[NSIG];

static void note_ending(ClewEnding ending, int code) {
    volatile ClewStreamHeader *header = clew_writer.header;
    if (!header)
        return;
    header->ending_time = htole64(clew_nanoseconds());
    header->ending_code = (uint8_t)code;
    header->ending = (uint8_t)ending;
}

/* The modules that the stream names are the program's own, so this passes over libc and MPI. A
 * place is a return address, which lies just after its instruction. */
static _Unwind_Reason_Code find_program(struct _Unwind_Context *context, void *place) {
    int is_at_instruction = 0;
    uintptr_t address = _Unwind_GetIPInfo(context, &is_at_instruction);
    *(ClewPlace *)place = clew_known_place((const char *)address + is_at_instruction);
    return ((ClewPlace *)place)->holder ? _URC_END_OF_STACK : _URC_NO_REASON;
}

/* It gives up where it would have to wait, or might write at once with another thread. */
static void write_fault(void) {
    bool locks = clew_tracer.has_threads;
    if (locks ? pthread_mutex_trylock(&clew_tracer.lock) != 0 : !clew_is_main_thread())
        return;
    ClewPlace place = {0};
    if (clew_writer.next)
        _Unwind_Backtrace(find_program, &place);
    uint8_t *out = place.holder ? clew_writer_begin(2 * CLEW_NUMBER_BYTES) : NULL;
    if (out)
        clew_writer_finish(CLEW_RECORD_FAULT, clew_put(clew_put(out, place.holder), place.offset));
    if (locks)
        pthread_mutex_unlock(&clew_tracer.lock);
}

/* The signal then does what it would have done. If the program survives it, exit has the last
 * word. */
static void on_signal(int number, siginfo_t *info, void *context) {
    note_ending(CLEW_ENDING_SIGNAL, number);
    if (clew_signal_is_fault(number))
        write_fault();
    clew_pass_signal_on(&programs_actions[number], number, info, context);
}

static void watch_signal(int number, bool even_if_handled) {
    struct sigaction *action = &programs_actions[number];
    if (sigaction(number, NULL, action) != 0 || action->sa_handler == SIG_IGN ||
        (action->sa_handler != SIG_DFL && !even_if_handled))
        return;
    struct sigaction own = *action;
    own.sa_sigaction = on_signal;
    own.sa_flags |= SA_SIGINFO | SA_ONSTACK;
    sigaction(number, &own, NULL);
}

static void on_process_exit(int status, void *unused) {
    (void)unused;
    note_ending(CLEW_ENDING_EXIT, status);
}

/* This runs after the program's own exit handlers and destructors, which may still call MPI. */
__attribute__((destructor)) static void close_stream(void) {
    bool locked = clew_lock();
    clew_writer_close();
    if (locked)
        clew_unlock();
}

void clew_watch_ending(void) {
    static const int requests[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXCPU};
    clew_provide_signal_stack(false);
    for (int number = 1; number < NSIG; number++)
        if (clew_signal_is_fault(number))
            watch_signal(number, true);
    for (size_t i = 0; i < sizeof requests / sizeof *requests; i++)
        watch_signal(requests[i], false);
    on_exit(on_process_exit, NULL);
    pthread_atfork(NULL, NULL, clew_writer_abandon);
}
