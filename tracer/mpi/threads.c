#include "mpi/threads.h"

#include "mpi/call-records.h"

#include <unistd.h>

__thread ClewThread clew_thread __attribute__((tls_model("initial-exec")));
uint32_t clew_writing_thread = 1;
static uint32_t n_threads = 1;
static pthread_key_t ending_key;

static void end_thread(void *unused) {
    (void)unused;
    if (!clew_thread.open || !clew_lock())
        return;
    clew_end_abandoned_calls();
    clew_unlock();
}

void clew_adopt_main_thread(void) {
    clew_thread.number = 1;
    pthread_key_create(&ending_key, end_thread);
}

bool clew_is_main_thread(void) {
    return clew_thread.number == 1;
}

uint32_t clew_number_thread(ClewThread *thread) {
    if (!thread->number)
        thread->number = ++n_threads;
    return thread->number - 1;
}

void clew_forget_writing_thread(void) {
    clew_writing_thread = UINT32_MAX;
}

static void write_thread(void) {
    uint32_t number = clew_number_thread(&clew_thread);
    uint8_t *out = clew_writer_begin(2 * CLEW_NUMBER_BYTES);
    if (!out)
        return;
    out = clew_put(out, number);
    if (!clew_thread.has_appeared) {
        out = clew_put(out, (uint64_t)gettid());
        pthread_setspecific(ending_key, &clew_thread);
        clew_thread.has_appeared = true;
    }
    clew_writer_finish(CLEW_RECORD_THREAD, out);
}

static void write_context(void) {
    uint8_t *out = clew_writer_begin(CLEW_NUMBER_BYTES);
    if (out)
        clew_writer_finish(CLEW_RECORD_WITHIN, clew_put(out, clew_thread.context));
    clew_thread.announced_context = clew_thread.context;
}

void clew_announce_thread(void) {
    if (clew_thread.number != clew_writing_thread)
        write_thread();
    if (clew_thread.context != clew_thread.announced_context)
        write_context();
    clew_writing_thread = clew_thread.number;
    clew_thread.announced = clew_thread.n_outer ? 0 : clew_thread.number;
}
