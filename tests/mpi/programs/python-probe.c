/* Shows a script the frames that the tracer would see, when called and from a signal handler. */
#include "python/frames.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unwind.h>

enum { MOST_FRAMES = 256 };

int probe_start(void);
int probe_stack(char *text, size_t room);
uint64_t probe_identity(void);
void probe_interrupt(long nanoseconds);

/* Signals so far, and those of them that found the script's outermost frame. */
volatile int n_samples, n_whole_samples;

int probe_start(void) {
    return clew_python_find();
}

static _Unwind_Reason_Code count_evaluator(struct _Unwind_Context *context, void *count) {
    *(int *)count += clew_python_is_evaluator(_Unwind_GetRegionStart(context));
    return _URC_NO_REASON;
}

/* Returns by how many the native calls of the evaluator outnumber the entries. */
static int count_unmatched(const ClewPythonFrame *frames, size_t count) {
    int unmatched = 0;
    _Unwind_Backtrace(count_evaluator, &unmatched);
    for (size_t i = 0; i < count; i++)
        unmatched -= frames[i].is_entry;
    return unmatched;
}

int probe_stack(char *text, size_t room) {
    ClewPythonFrame frames[MOST_FRAMES];
    size_t count = clew_python_frames(frames, MOST_FRAMES);
    size_t used = 0;
    for (size_t i = 0; i < count && used < room; i++) {
        ClewPythonLine line;
        clew_python_describe(&frames[i], &line);
        used += (size_t)snprintf(text + used, room - used, "%s %s:%d\n", line.function, line.file,
                                 line.line);
    }
    return count_unmatched(frames, count);
}

uint64_t probe_identity(void) {
    ClewPythonFrame frame;
    return clew_python_frames(&frame, 1) ? clew_python_identity(&frame) : 0;
}

static timer_t timer;
static struct itimerspec delay;

static void take_sample(int number) {
    (void)number;
    ClewPythonFrame frames[MOST_FRAMES];
    ClewPythonLine line = {0};
    size_t count = clew_python_frames(frames, MOST_FRAMES);
    for (size_t i = 0; i < count; i++) {
        clew_python_identity(&frames[i]);
        clew_python_describe(&frames[i], &line);
    }
    n_samples++;
    n_whole_samples += count == MOST_FRAMES || strcmp(line.function, "<module>") == 0;
    timer_settime(timer, 0, &delay, NULL);
}

/* Goes on until the process ends. */
void probe_interrupt(long nanoseconds) {
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = take_sample, .sa_flags = SA_RESTART},
              NULL);
    timer_create(CLOCK_MONOTONIC,
                 &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGPROF}, &timer);
    delay.it_value.tv_nsec = nanoseconds;
    timer_settime(timer, 0, &delay, NULL);
}
