#include "thread-stacks/watcher.h"

#include "process/signals.h"
#include "process/valgrind.h"
#include "small-file.h"
#include "thread-stacks/answer.h"
#include "thread-stacks/capture.h"
#include "thread-stacks/requests.h"
#include "thread-stacks/scripts.h"
#include "thread-stacks/waiting.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Times are in milliseconds. */
enum {
    /* In a larger run, dying ranks would flood the file server with their looks for answers. */
    MOST_AWAITED_RANKS = 64,
    SHORTEST_HOLD = 2000,
    LONGEST_HOLD = 4000,
    LONGEST_REPORT = LONGEST_HOLD + 2000,
    /* A process may outlive what looked like its end. Its answer is then renewed for some time, and
     * at last withdrawn, so that it is never far from where the process does end. */
    ANSWER_LIFE = 10000,
    MOST_RENEWALS = 12,
    TIME_TO_DIE = 1000,
};

typedef enum { REPORT_NONE, REPORT_BEING_MADE, REPORT_MADE, REPORT_TAKEN } ReportStage;

/* What one of the program's threads tells the watcher. It waits until the stage is none again. */
static struct {
    _Atomic uint32_t stage;
    bool is_death;
    ClewDeath death;
    ClewReporter reporter;
} report;

static _Atomic bool is_watching;
static _Atomic pid_t dying_thread;
static _Atomic uint64_t death_due; /* by when that thread should have ended the process */
static _Atomic bool has_main_left;
static _Atomic pthread_t watcher_thread; /* or 0 */

/* The rest is the watcher's alone. A time of 0 is never. */
static struct {
    char path[PATH_MAX];
    int bundle;
    int rank;
    int n_ranks;
    ClewRequestCounts seen;
    uint64_t stop_seen_at;
    uint64_t signalled_at;
    uint64_t final_at;
    int n_renewals_left;
    bool has_cause;
} watcher;

static bool is_within(uint64_t time, uint64_t span) {
    return time && clew_milliseconds() < time + span;
}

static uint64_t hold_time(void) {
    uint64_t time = SHORTEST_HOLD + clew_look_period((uint64_t)watcher.n_ranks) / 8;
    return time < LONGEST_HOLD ? time : LONGEST_HOLD;
}

static void answer(const ClewReporter *reporter) {
    if (watcher.has_cause || !clew_answer_begin(watcher.bundle, watcher.rank))
        return;
    clew_capture_threads(reporter);
    clew_answer_finish(watcher.seen.n_asks, watcher.final_at);
    watcher.has_cause = reporter->has_faulted;
}

/* Of the things that come together as a run ends, the first finds it least disturbed. */
static void answer_finally(const ClewReporter *reporter) {
    watcher.n_renewals_left = MOST_RENEWALS;
    if (!reporter->has_faulted && is_within(watcher.final_at, LONGEST_REPORT))
        return;
    watcher.final_at = clew_milliseconds();
    answer(reporter);
}

static void renew(void) {
    if (!watcher.final_at || is_within(watcher.final_at, ANSWER_LIFE) || dying_thread)
        return;
    watcher.final_at = watcher.n_renewals_left-- > 0 ? clew_milliseconds() : 0;
    if (watcher.final_at)
        answer(&(ClewReporter){0});
    else
        clew_answer_withdraw(watcher.bundle, watcher.rank);
}

/* Returns the counts as they were. */
static ClewRequestCounts look(void) {
    ClewRequestCounts before = watcher.seen;
    clew_requests_read(watcher.bundle, &watcher.seen);
    if (watcher.seen.n_stops != before.n_stops)
        watcher.stop_seen_at = clew_milliseconds();
    if (watcher.seen.n_stops != before.n_stops || watcher.seen.n_asks != before.n_asks)
        clew_requests_ring_host();
    return before;
}

static void serve_requests(void) {
    ClewRequestCounts before = look();
    if (watcher.seen.n_stops != before.n_stops)
        answer_finally(&(ClewReporter){0});
    else if (watcher.seen.n_asks != before.n_asks)
        answer(&(ClewReporter){0});
}

static bool needs_no_wait(int rank) {
    return rank == watcher.rank ||
           (watcher.n_ranks <= MOST_AWAITED_RANKS &&
            (clew_has_final_answer(watcher.bundle, rank) || clew_has_exited(watcher.bundle, rank)));
}

static void await_other_ranks(void) {
    for (int rank = 0; rank < watcher.n_ranks; rank++) {
        while (is_within(watcher.stop_seen_at, hold_time()) && !needs_no_wait(rank)) {
            clew_nap(10);
            /* This makes a file server's client forget that a name was missing. */
            if (watcher.n_ranks <= MOST_AWAITED_RANKS)
                close(openat(watcher.bundle, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
        }
    }
}

static void serve_death(ClewDeath death, ClewReporter *reporter) {
    look();
    if (!is_within(watcher.stop_seen_at, ANSWER_LIFE)) {
        clew_requests_add_stop(watcher.bundle, &watcher.seen);
        watcher.stop_seen_at = clew_milliseconds();
    }
    bool obeys = death == CLEW_DEATH_BY_CHOICE && watcher.final_at &&
                 (watcher.seen.is_stopped || is_within(watcher.signalled_at, ANSWER_LIFE));
    reporter->has_faulted = death != CLEW_DEATH_ON_REQUEST;
    if (!obeys)
        answer_finally(reporter);
    await_other_ranks();
}

static void serve_report(void) {
    if (!atomic_compare_exchange_strong(&report.stage, &(uint32_t){REPORT_MADE}, REPORT_TAKEN))
        return;
    if (report.is_death) {
        serve_death(report.death, &report.reporter);
    } else {
        watcher.signalled_at = clew_milliseconds();
        answer_finally(&report.reporter);
    }
    report.stage = REPORT_NONE;
    clew_wake(&report.stage);
}

/* Sharing the program's descriptors would change the numbers that it gets, and let each close the
 * other's files. */
static bool leave_programs_descriptors(void) {
#ifdef SYS_close_range
    enum { UNSHARE_FIRST = 2 };
    if (syscall(SYS_close_range, 0, ~0U, UNSHARE_FIRST) == 0)
        return true;
#endif
    char status[4096];
    if (unshare(CLONE_FILES) != 0)
        return false;
    close(STDIN_FILENO); /* which makes room for the next one */
    clew_read_small_file("/proc/thread-self/status", status, sizeof status);
    const char *size = strstr(status, "\nFDSize:");
    long n = size ? strtol(size + strlen("\nFDSize:"), NULL, 10) : sysconf(_SC_OPEN_MAX);
    for (int i = 1; i < n; i++)
        close(i);
    return true;
}

/* The golden ratio spreads the looks of any host's ranks evenly over the period. */
static void watch(void) {
    uint64_t period = clew_look_period((uint64_t)watcher.n_ranks);
    uint64_t phase = (uint32_t)watcher.rank * 0x9e3779b9U * period >> 32;
    while (!has_main_left) {
        serve_report();
        serve_requests();
        renew();
        if (report.stage != REPORT_MADE)
            clew_requests_await(watcher.seen, period - (clew_milliseconds() + phase) % period);
    }
}

static void *run_watcher(void *unused) {
    prctl(PR_SET_NAME, "clew");
    if (leave_programs_descriptors() &&
        (watcher.bundle = open(watcher.path, O_PATH | O_DIRECTORY | O_CLOEXEC)) >= 0) {
        clew_requests_open(watcher.bundle);
        if (watcher.rank == 0)
            clew_link_users_modules(watcher.bundle);
        watch();
    }
    is_watching = false;
    return unused;
}

/* It blocks every signal, so that none meant for the program's threads goes to it. */
void clew_start_watcher(const char *bundle, int rank, int n_ranks) {
    pthread_t thread;
    sigset_t all;
    sigset_t before;
    watcher.rank = rank;
    watcher.n_ranks = n_ranks;
    if (has_main_left || !realpath(bundle, watcher.path))
        return;
    clew_prepare_scripts();
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    is_watching = true;
    if (pthread_create(&thread, NULL, run_watcher, NULL) == 0)
        watcher_thread = thread;
    else
        is_watching = false;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/* After pthread_exit() in main(), the last thread ends the process. That has to be the program's.
 */
static void end_with_main_thread(void *unused) {
    (void)unused;
    has_main_left = true;
    pthread_t thread = atomic_exchange(&watcher_thread, 0);
    if (!thread || !clew_is_watched_process())
        return;
    for (; is_watching; clew_nap(1))
        clew_requests_ring_process();
    pthread_join(thread, NULL);
}

/* Valgrind takes the memory of a thread that still runs for a leak. */
__attribute__((destructor)) static void end_before_leak_check(void) {
    if (clew_is_under_valgrind())
        end_with_main_thread(NULL);
}

__attribute__((constructor)) static void watch_main_thread(void) {
    pthread_key_t key;
    if (gettid() == getpid() && pthread_key_create(&key, end_with_main_thread) == 0)
        pthread_setspecific(key, &watcher);
}

static bool await_turn(uint64_t start) {
    while (!atomic_compare_exchange_strong(&report.stage, &(uint32_t){REPORT_NONE},
                                           REPORT_BEING_MADE)) {
        if (!is_within(start, LONGEST_REPORT))
            return false;
        clew_nap(1);
    }
    return true;
}

/* No handler may run meanwhile, since it could report too. A ring can come just before the watcher
 * waits, so it is repeated. */
static void make_report(bool is_death, ClewDeath death, const ClewStackOrigin *origin) {
    uint64_t start = clew_milliseconds();
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (is_watching && await_turn(start)) {
        report.is_death = is_death;
        report.death = death;
        report.reporter = (ClewReporter){gettid(), false, *origin};
        report.stage = REPORT_MADE;
        for (uint32_t stage; (stage = report.stage) >= REPORT_MADE && is_watching &&
                             is_within(start, LONGEST_REPORT);) {
            if (stage == REPORT_MADE)
                clew_requests_ring_process();
            clew_wait_on(&report.stage, stage, 10);
        }
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void clew_note_request_to_end(const ClewStackOrigin *origin) {
    if (!dying_thread)
        make_report(false, CLEW_DEATH_ON_REQUEST, origin);
}

void clew_hold_death(ClewDeath death, const ClewStackOrigin *origin) {
    if (!atomic_compare_exchange_strong(&dying_thread, &(pid_t){0}, gettid())) {
        clew_await_other_death();
        return;
    }
    make_report(true, death, origin);
    death_due = clew_milliseconds() + TIME_TO_DIE;
}

void clew_await_other_death(void) {
    uint64_t start = clew_milliseconds();
    while (dying_thread && dying_thread != gettid() &&
           (death_due ? clew_milliseconds() < death_due : is_within(start, LONGEST_REPORT)))
        clew_nap(10);
}
