/* Programs that hang, die or are asked where they are. Rank 1 is the odd one. A test finds a line
 * by the name in its comment, and knows from the files "ready-*" that each thread has got there. */
#include "scenario.h"

#include <fcntl.h>
#include <link.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <unistd.h>

static int *volatile nowhere;
static volatile int forever = 1;

static void say_ready(const char *who) {
    char name[64];
    snprintf(name, sizeof name, "ready-%s-%d", who, rank);
    int file = open(name, O_WRONLY | O_CREAT, 0666);
    dprintf(file, "%d\n", getpid());
    close(file);
}

static void block_signals(void) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
}

static pthread_t start(void *(*function)(void *)) {
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, function, NULL) == 0);
    return thread;
}

/* On one line, since the rank may be stopped at any of its instructions. */
static void spin(void) {
    // clang-format off
    for (say_ready("spinner"); forever;) continue; /* spins */
    // clang-format on
}

/* Nothing saves the frame pointer on the way to the kernel, and old frames lie in the array. */
static void sleep_deeply(size_t n_bytes) {
    char *volatile unused = __builtin_alloca(n_bytes);
    (void)unused;
    while (forever)
        pause(); /* sleeps */
}

static void *sleeper(void *unused) {
    block_signals();
    say_ready("sleeper");
    sleep_deeply(4000); /* calls sleep */
    return unused;
}

static void *deaf_spinner(void *unused) {
    block_signals();
    for (say_ready("deaf"); forever;)
        continue;
    return unused;
}

static void wait_for_odd_rank(void) {
    if (rank == 1)
        return;
    MPI_Send(&rank, 1, MPI_INT, 1, 0, WORLD);
    say_ready("waiter");
    MPI_Recv(&(int){0}, 1, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE); /* waits */
}

static void await_waiters(void) {
    for (int i = 1; i < size; i++)
        MPI_Recv(&(int){0}, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, MPI_STATUS_IGNORE);
}

static void hangs(void) {
    wait_for_odd_rank(); /* calls wait */
    await_waiters();
    start(sleeper);
    while (access("ready-sleeper-1", F_OK) != 0)
        usleep(1000);
    if (getenv("DEAF"))
        start(deaf_spinner);
    spin(); /* calls spin */
}

static void exit_at_once(int number) {
    _exit(number);
}

static void do_nothing(int number) {
    (void)number;
}

static void exits_when_told(void) {
    signal(SIGTERM, exit_at_once);
    hangs();
}

static void stays_when_told(void) {
    signal(SIGTERM, do_nothing);
    hangs();
}

static int recurse(int depth) {                  // NOLINT(misc-no-recursion)
    return forever ? recurse(depth + 1) + 1 : 0; /* recurses */
}

static void *overflow(void *unused) {
    recurse(0); /* overflows */
    return unused;
}

static int fault_in_loader(struct dl_phdr_info *info, size_t n_bytes, void *unused) {
    (void)info, (void)n_bytes, (void)unused;
    return *nowhere; /* faults in loader */
}

static void wreck_stack(void) {
    memset(__builtin_frame_address(0), 0x55, 2 * sizeof(void *));
    *nowhere = 1; /* wrecks */
}

static bool is_way(const char *way) {
    const char *wanted = getenv("WAY");
    return wanted && strcmp(wanted, way) == 0;
}

static void die(void) {
    if (is_way("handler"))
        signal(SIGSEGV, exit_at_once);
    if (is_way("fault") || is_way("handler"))
        *nowhere = 1; /* faults */
    if (is_way("abort"))
        abort(); /* aborts */
    if (is_way("MPI_Abort"))
        MPI_Abort(WORLD, 5); /* aborts MPI */
    if (is_way("exit"))
        exit(5); /* exits */
    if (is_way("null"))
        ((void (*)(void))nowhere)(); /* calls null */
    if (is_way("overflow"))
        overflow(NULL);
    if (is_way("thread-overflow"))
        pthread_join(start(overflow), NULL);
    if (is_way("loader"))
        dl_iterate_phdr(fault_in_loader, NULL);
    wreck_stack();
}

static void dies(void) {
    wait_for_odd_rank(); /* outlives */
    await_waiters();
    die(); /* dies */
}

static void *fault(void *unused) {
    *nowhere = 1;
    return unused;
}

/* The answer is begun while the death is held. */
static void exits_during_fault(void) {
    MPI_Finalize();
    start(fault);
    while (access("test.clew/rank-0.stacks.part", F_OK) != 0 &&
           access("test.clew/rank-0.stacks", F_OK) != 0)
        continue;
    _exit(0);
}

static int wakening[2];
static pthread_barrier_t all_ready; /* until then, the threads open files of their own */

static void *poller(void *unused) {
    say_ready("poller");
    pthread_barrier_wait(&all_ready);
    EXPECT(poll(&(struct pollfd){wakening[0], POLLIN}, 1, 1000000) == 1); /* polls */
    return unused;
}

/* It is always about to enter a system call that a signal would cut short. */
static void *napper(void *unused) {
    say_ready("napper");
    pthread_barrier_wait(&all_ready);
    while (forever) {
        for (volatile int i = 0; i < 20000; i++)
            continue;
        EXPECT(usleep(20) == 0);
    }
    return unused;
}

static void goes_on(void) {
    sigset_t pending;
    EXPECT(pipe(wakening) == 0);
    pthread_barrier_init(&all_ready, NULL, 3);
    pthread_t threads[] = {start(poller), start(napper)};
    pthread_barrier_wait(&all_ready);
    int lowest = dup(0);
    say_ready("main");
    while (access("go", F_OK) != 0)
        EXPECT(close(lowest) == 0 && dup(0) == lowest && usleep(100) == 0); /* goes on */
    forever = 0;
    EXPECT(write(wakening[1], "", 1) == 1);
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
    EXPECT(sigpending(&pending) == 0 && sigisemptyset(&pending));
}

static void outlives_signal(void) {
    signal(SIGTERM, do_nothing);
    raise(SIGTERM);
    EXPECT(access("test.clew/rank-0.stacks", F_OK) == 0);
}

static void leaves_main_thread(void) {
    MPI_Finalize();
    FILE *file = fopen("unflushed", "w");
    fputs("kept", file);
    pthread_exit(file);
}

int main(int argc, char **argv) {
    static const Scenario scenarios[] = {
        {"hangs", hangs},
        {"exits-when-told", exits_when_told},
        {"stays-when-told", stays_when_told},
        {"dies", dies},
        {"exits-during-fault", exits_during_fault},
        {"goes-on", goes_on},
        {"outlives-signal", outlives_signal},
        {"leaves-main-thread", leaves_main_thread},
        {0},
    };
    return run_scenario(scenarios, argc, argv);
}
