#include "halt.h"

#include "process/signals.h"
#include "rank.h"
#include "stack.h"
#include "turns.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

/* A halted rank polls MPI in bursts with pauses between them, and looks for Clew's word after some
 * bursts. Once all ranks have halted it only sleeps and looks. */
enum {
    POLLS_A_BURST = 16,
    PAUSE_MICROSECONDS = 1000,
    BURSTS_A_LOOK = 20,
    RESTING_MICROSECONDS = 50000,
};

static _Atomic uint32_t halting_item = CLEW_NO_ITEM;
static _Atomic uint32_t n_steps_to_go;
static _Atomic bool has_reported;

bool clew_halt_is_due(uint32_t item) {
    uint32_t first_beyond = halting_item;
    return first_beyond != CLEW_NO_ITEM && item >= first_beyond;
}

static bool is_within_cut(const ClewPlanStep *step) {
    return !clew_turns_pass_over(step) && !(step->flags & CLEW_STEP_UNFINISHED) &&
           step->first_item + step->n_items <= clew_rank.header->halt;
}

void clew_halt_count_step(const ClewPlanStep *step) {
    if (is_within_cut(step))
        n_steps_to_go--;
}

static void report(const ClewStand *stand, ClewReplayState state) {
    ClewRankReport *own = clew_rank.report;
    own->occasion = stand->occasion;
    own->is_midway = stand->is_midway;
    snprintf(own->call, sizeof own->call, "%s", stand->call ? stand->call : "");
    clew_write_stack(clew_rank.report_file, sizeof *own,
                     clew_rank.header->is_recorded ? NULL : stand->return_address);
    /* Clew reads the stack when one of these two changes. */
    if (stand->signal)
        __atomic_store_n(&own->signal, stand->signal, __ATOMIC_RELEASE);
    __atomic_store_n(&own->state, state, __ATOMIC_RELEASE);
    msync(own, sizeof *own, MS_SYNC);
}

/* The user's own gdb is no ancestor of the rank, which some kernels insist on. */
static void admit_debugger(const ClewStand *stand) {
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    if (stand->occasion != CLEW_AT_SIGNAL) {
        fflush(stdout);
        fflush(stderr);
    }
}

/* Other ranks may need what this one has sent or started, and MPI moves that only within calls. */
static void make_progress(void) {
    for (int burst = 0; burst < BURSTS_A_LOOK; burst++) {
        for (int i = 0; clew_rank.is_live && i < POLLS_A_BURST; i++)
            clew_rank_make_progress();
        usleep(PAUSE_MICROSECONDS);
    }
}

void clew_halt(const ClewStand *stand) {
    admit_debugger(stand);
    while (!clew_rank_is_told(CLEW_CONTINUE_FILE)) {
        if (n_steps_to_go == 0 && !atomic_exchange(&has_reported, true))
            report(stand, CLEW_REPLAY_HALTED);
        if (clew_rank_is_told(CLEW_REST_FILE))
            usleep(RESTING_MICROSECONDS);
        else
            make_progress();
    }
    halting_item = CLEW_NO_ITEM;
}

/* The lock is never given back, which stops the other threads at their next call. */
void clew_depart(const ClewStand *stand, uint32_t step, const ClewSignature *found) {
    pthread_mutex_lock(&clew_rank.lock);
    has_reported = true;
    admit_debugger(stand);
    clew_rank.report->step = step;
    if (found)
        clew_rank.report->found = *found;
    report(stand, CLEW_REPLAY_DEPARTED);
    /* The answer does not matter: asking ends the process once Clew is gone. */
    for (;; usleep(RESTING_MICROSECONDS))
        clew_rank_is_told(CLEW_REST_FILE);
}

static bool is_forked(void) {
    return clew_rank.report->pid != (uint32_t)getpid();
}

/* A rank whose trace ends with its death would take the others with it before they arrive. */
static void on_process_exit(void) {
    ClewStand stand = {CLEW_AT_EXIT};
    if (is_forked() || !clew_rank.is_live)
        return;
    uint32_t step = clew_turns_first_owed();
    if (step != CLEW_NO_ITEM)
        clew_depart(&stand, step, NULL);
    if (clew_halt_is_due(CLEW_NO_ITEM))
        clew_halt(&stand);
}

/* Some runtimes meet faults on purpose, so one that the trace lacks is only noted. */
static void on_signal(int number, const ucontext_t *context) {
    (void)context;
    ClewStand stand = {CLEW_AT_SIGNAL, .signal = (uint32_t)number};
    if (!clew_signal_is_fault(number) || !clew_rank.is_live)
        return;
    if (clew_halt_is_due(CLEW_NO_ITEM) && clew_turns_first_owed() == CLEW_NO_ITEM)
        clew_halt(&stand);
    else if (!has_reported)
        report(&stand, CLEW_REPLAY_RUNNING);
    clew_rank.report->signal = stand.signal;
}

/* MPICH's launcher reports ranks that a signal has ended as a failure of the program, unless one
 * has aborted. What that call prints is no news, and should it get stuck here, SIGKILL follows. */
static void on_fatal_signal(int number, const ucontext_t *context) {
    (void)context;
#ifdef MPICH
    if (number == SIGTERM && clew_rank.is_live && clew_rank_is_told(CLEW_END_FILE)) {
        close(STDERR_FILENO);
        PMPI_Abort(MPI_COMM_WORLD, 0);
    }
#else
    (void)number;
#endif
}

void clew_halt_prepare(void) {
    halting_item = clew_rank.header->halt;
    for (uint32_t i = 0; halting_item != CLEW_NO_ITEM && i < clew_rank.header->n_steps; i++)
        n_steps_to_go += is_within_cut(&clew_rank.steps[i]);
    if (!clew_rank.header->is_recorded)
        clew_watch_signals((ClewSignalWatcher){on_signal, on_fatal_signal});
    atexit(on_process_exit);
}
