/* Watches signals without the program's knowing. It sets and reads its own dispositions as if
 * nothing stood in between, and its handlers run as they would. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* Each may be NULL, and runs in a signal handler. */
typedef struct {
    /* A fault or a request to end has come, and the program's handler has yet to run. */
    void (*arrives)(int number, const ucontext_t *context);
    /* The signal is about to end the process. */
    void (*kills)(int number, const ucontext_t *context);
    /* Whether the tracer has brought the signal about itself. It then goes no further. */
    bool (*claims)(int number, const siginfo_t *info, const ucontext_t *context);
} ClewSignalWatcher;

void clew_watch_signals(ClewSignalWatcher watcher);

/* Whether this is the process that began to watch, and not a child that shares its memory. */
bool clew_is_watched_process(void);

/* Whether the program has no use for a signal, and the watcher would get it. */
bool clew_signal_is_spare(int number);

/* Makes this the thread's stack for signals, unless it has one. The program does not see it. */
bool clew_lend_signal_stack(void *memory, size_t size);

/* Returns false if a handler is still running on it. */
bool clew_take_back_signal_stack(void);

/* Runs something that reads memory which may be gone. A fault ends it, with the result false. */
bool clew_run_guarded(void (*reading)(void *data), void *data);

/* A signal whose handler is running. */
typedef struct {
    uintptr_t frame; /* the canonical address of the frame that called the handler */
    int number;
    uint64_t time; /* monotonic nanoseconds */
    const ucontext_t *context;
} ClewHandledSignal;

/* For an unwinder on this thread: the signal that a frame handles, or NULL. A handler may leave by
 * a long jump, so only the stack can tell that it still runs. */
const ClewHandledSignal *clew_signal_handled_in(uintptr_t function, uintptr_t frame);

/* The same for a fault from `low` up to `high`, at next to no cost. It does not help in a thread
 * that blocks faults. */
bool clew_try_reading(void (*reading)(void *data), void *data, uintptr_t low, uintptr_t high);
