#include "thread-stacks/capture.h"

#include "process/interposing.h"
#include "process/signals.h"
#include "small-file.h"
#include "thread-stacks/answer.h"
#include "thread-stacks/waiting.h"

#include <dirent.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    MOST_THREADS = 2048,
    PATIENCE = 1000,              /* milliseconds */
    PATIENCE_WITHOUT_TIMER = 200, /* for a thread that blocks signals to fall asleep */
    NO_TIMER = -1,
};

/* A slot's word is its thread's id times N_STAGES, plus its stage. */
typedef enum { STAGE_DONE, STAGE_WANTED, STAGE_ARRIVING, STAGE_STANDING, N_STAGES } Stage;

typedef struct {
    _Atomic uint32_t word;
    int timer;
    ClewRegisters registers;
} Slot;

static Slot slots[MOST_THREADS];
static _Atomic size_t n_slots; /* 0 between captures */
static ClewShownStack stack;

CLEW_DECLARE_NEXT(sched_yield)

static uint32_t word_of(pid_t thread, Stage stage) {
    return (uint32_t)thread * N_STAGES + stage;
}

static bool move_on(Slot *slot, pid_t thread, Stage from, Stage to) {
    return atomic_compare_exchange_strong(&slot->word, &(uint32_t){word_of(thread, from)},
                                          word_of(thread, to));
}

static void stand_still(const ucontext_t *context, bool is_at_instruction) {
    pid_t self = gettid();
    Slot *slot = slots;
    const Slot *end = slots + n_slots;
    while (slot < end && slot->word != word_of(self, STAGE_WANTED))
        slot++;
    if (slot == end || !move_on(slot, self, STAGE_WANTED, STAGE_ARRIVING))
        return;
    slot->registers = clew_registers_of(context, is_at_instruction);
    move_on(slot, self, STAGE_ARRIVING, STAGE_STANDING);
    uint64_t deadline = clew_milliseconds() + PATIENCE;
    while (slot->word == word_of(self, STAGE_STANDING) && clew_milliseconds() < deadline)
        clew_wait_on(&slot->word, word_of(self, STAGE_STANDING), PATIENCE);
    move_on(slot, self, STAGE_STANDING, STAGE_DONE);
}

bool clew_answer_timer(int number, const siginfo_t *info, const ucontext_t *context) {
    if (number < SIGRTMIN || !info || info->si_code != SI_TIMER || info->si_ptr != slots)
        return false;
    stand_still(context, true);
    return true;
}

__attribute__((noinline)) static void stand_still_here(void) {
    ucontext_t here;
    if (clew_is_watched_process() && getcontext(&here) == 0)
        stand_still(&here, false);
}

/* A thread that gives way at once may never be running at the clock's tick, when timers expire. */
CLEW_INTERPOSED int sched_yield(void) {
    if (atomic_load_explicit(&n_slots, memory_order_relaxed))
        stand_still_here();
    return CLEW_NEXT(sched_yield)();
}

static bool read_task_file(pid_t thread, const char *name, char *text, size_t size) {
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/%s", thread, name);
    return clew_read_small_file(path, text, size) > 0;
}

/* The file has "running", or else the system call or -1, and at its end the stack pointer and the
 * program counter. Returns a stack pointer of 0 for a thread that does not sleep. */
static ClewRegisters where_asleep(pid_t thread) {
    char text[256];
    ClewRegisters registers = {0};
    char *last = read_task_file(thread, "syscall", text, sizeof text) ? strrchr(text, ' ') : NULL;
    const char *before = last ? memrchr(text, ' ', (size_t)(last - text)) : NULL;
    if (!before)
        return registers;
    registers = (ClewRegisters){strtoull(last, NULL, 16), *text == '-'};
    clew_set_register(&registers, CLEW_STACK_POINTER, strtoull(before, NULL, 16));
    return registers;
}

/* Returns whether it sleeps in the same place afterwards. */
static bool walk_sleeper(pid_t thread, const ClewStackOrigin *origin, ClewShownStack *into) {
    clew_walk_stack(thread, origin, into);
    ClewRegisters after = where_asleep(thread);
    return after.pc == origin->registers.pc &&
           after.values[CLEW_STACK_POINTER] == origin->registers.values[CLEW_STACK_POINTER];
}

/* A thread that woke and changed its stack meanwhile would not give the same one twice. */
static bool take_if_asleep(Slot *slot, pid_t thread, const ClewStackOrigin *origin) {
    static ClewShownStack again;
    return walk_sleeper(thread, origin, &stack) && walk_sleeper(thread, origin, &again) &&
           clew_stacks_are_equal(&stack, &again) && move_on(slot, thread, STAGE_WANTED, STAGE_DONE);
}

/* A signal that the thread blocks would stay pending, where the program could find it. Returns 0 if
 * none will do, and -1 if the thread has ended. */
static int choose_signal(pid_t thread) {
    static char status[1 << 13];
    if (!read_task_file(thread, "status", status, sizeof status) || strstr(status, "\nState:\tZ"))
        return -1;
    const char *mask = strstr(status, "\nSigBlk:");
    uint64_t blocked = mask ? strtoull(mask + strlen("\nSigBlk:"), NULL, 16) : UINT64_MAX;
    for (int number = SIGRTMAX < 64 ? SIGRTMAX : 64; number >= SIGRTMIN; number--)
        if (!(blocked >> (number - 1) & 1) && clew_signal_is_spare(number))
            return number;
    return 0;
}

/* Older C libraries allocate in timer_create(). */
static int start_timer(pid_t thread, int number) {
    enum { SCHEDULER_CLOCK_OF_THREAD = 6 };
    clockid_t clock = (clockid_t)(~(unsigned)thread << 3 | SCHEDULER_CLOCK_OF_THREAD);
    struct sigevent event = {{.sival_ptr = slots}, number, SIGEV_THREAD_ID, {._tid = thread}};
    int timer;
    if (syscall(SYS_timer_create, clock, &event, &timer) != 0)
        return NO_TIMER;
    /* One that has expired by the time it is set would fire from here, at any moment. */
    syscall(SYS_timer_settime, timer, 0, &(struct itimerspec){.it_value.tv_nsec = 100000}, NULL);
    return timer;
}

/* Returns whether `stack` is now the thread's. */
static bool pursue(Slot *slot, pid_t thread, uint64_t waited) {
    if (slot->word == word_of(thread, STAGE_STANDING)) {
        clew_walk_stack(thread, &(ClewStackOrigin){slot->registers}, &stack);
        return move_on(slot, thread, STAGE_STANDING, STAGE_DONE);
    }
    ClewStackOrigin origin = {where_asleep(thread)};
    if (origin.registers.pc && take_if_asleep(slot, thread, &origin))
        return true;
    int number = choose_signal(thread);
    if (number > 0 && slot->timer == NO_TIMER && !origin.registers.pc)
        slot->timer = start_timer(thread, number);
    if (number < 0 || (slot->timer == NO_TIMER && waited > PATIENCE_WITHOUT_TIMER))
        move_on(slot, thread, STAGE_WANTED, STAGE_DONE);
    return false;
}

static void release(Slot *slot) {
    if (slot->timer != NO_TIMER)
        syscall(SYS_timer_delete, slot->timer);
    slot->timer = NO_TIMER;
    if (atomic_exchange(&slot->word, STAGE_DONE) != STAGE_DONE)
        clew_wake(&slot->word);
}

/* Returns whether any thread is still wanted. */
static bool pursue_all(uint64_t waited) {
    bool has_more = false;
    for (Slot *slot = slots; slot < slots + n_slots; slot++) {
        uint32_t word = slot->word;
        pid_t thread = (pid_t)(word / N_STAGES);
        if (word % N_STAGES != STAGE_DONE && pursue(slot, thread, waited))
            clew_answer_add(thread, false, &stack);
        if (slot->word % N_STAGES == STAGE_DONE)
            release(slot);
        else
            has_more = true;
    }
    return has_more;
}

static size_t want_threads(pid_t except) {
    static _Alignas(struct dirent64) char entries[1 << 12];
    int tasks = open("/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    size_t n = 0;
    for (ssize_t size; (size = getdents64(tasks, entries, sizeof entries)) > 0;) {
        for (const char *next = entries; next < entries + size && n < MOST_THREADS;) {
            const struct dirent64 *entry = (const struct dirent64 *)next;
            pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
            next += entry->d_reclen;
            if (thread <= 0 || thread == except || thread == gettid())
                continue;
            slots[n].timer = NO_TIMER;
            slots[n++].word = word_of(thread, STAGE_WANTED);
        }
    }
    close(tasks);
    return n;
}

void clew_capture_threads(const ClewReporter *reporter) {
    if (!clew_unwinding_begin())
        return;
    if (reporter->thread) {
        clew_walk_stack(reporter->thread, &reporter->origin, &stack);
        clew_answer_add(reporter->thread, reporter->has_faulted, &stack);
    }
    n_slots = want_threads(reporter->thread);
    uint64_t start = clew_milliseconds();
    for (uint64_t waited = 0; pursue_all(waited) && waited < PATIENCE;
         waited = clew_milliseconds() - start)
        clew_nap(1);
    for (size_t i = atomic_exchange(&n_slots, 0); i > 0; i--)
        release(&slots[i - 1]);
    clew_unwinding_end();
}
