/* A program whose calls are known. Its argument names what it does. */
#include "clew.h"

#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define UNSEEN __attribute__((no_instrument_function))

static volatile long sink;
static void *volatile block;
static jmp_buf escape;

UNSEEN static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/* Returns how long it really took. */
static double work(double seconds) {
    double start = now();
    double end = start;
    while (end < start + seconds)
        end = now();
    return end - start;
}

static void swap(int *value, int tag) {
    int rank;
    int size;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Sendrecv_replace(value, 1, MPI_INT, (rank + 1) % size, tag, (rank + size - 1) % size, tag,
                         MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void descend(int levels) {
    if (levels > 1)
        descend(levels - 1);
    sink++;
}

/* The times that it reports bound those of `work` from within and from without. */
static void step(void) {
    for (int i = 0; i < 2; i++) {
        double start = now();
        double inner = work(0.002);
        double outer = now() - start;
        clew_event("worked", CLEW_REAL("inside", inner), CLEW_REAL("outside", outer));
    }
    swap(&(int){0}, 1);
}

static void prepare(void) {
    errno = EDOM;
}

static void run_steps(void) {
    for (int i = 0; i < 3; i++)
        step();
    swap(&(int){0}, 2);
    descend(4);
}

static void tiny(int i) {
    if (i == 200000)
        clew_event("late");
}

static void brief(void) {
    sink++;
}

static void run_often(void) {
    for (int i = 0; i < 250000; i++)
        tiny(i);
    for (int i = 0; i < 100000; i++)
        brief();
    descend(20000);
}

static void go_right(int depth);

/* Each call has a path of its own. */
static void go_left(int depth) {
    if (depth > 0) {
        go_left(depth - 1);
        go_right(depth - 1);
    }
}

static void go_right(int depth) {
    go_left(depth);
}

static void run_branching(void) {
    go_left(18);
}

static void slow(void) {
    for (double end = now() + 11e-6; now() < end;)
        continue;
}

static void run_slowly(void) {
    for (int i = 0; i < 100500; i++)
        slow();
}

static void share(int thread) {
    for (int i = 0; i < 1000 * (thread + 1); i++)
        brief();
    clew_event("shared", CLEW_INT("n", 1000 * (thread + 1)));
}

static void *run_apart(void *unused) {
    work(0.001);
    pthread_exit(unused);
}

static void run_threads(void) {
#pragma omp parallel for num_threads(3) schedule(static, 1)
    for (int thread = 0; thread < 3; thread++)
        share(thread);
    pthread_t thread;
    pthread_create(&thread, NULL, run_apart, NULL);
    pthread_join(thread, NULL);
}

static void run_phases(void) {
    for (int round = 0; round < 2; round++) {
        clew_phase("assemble");
        work(0.001);
        MPI_Pcontrol(7);
        work(0.001);
        work(0.001);
    }
}

static void light(void) {
    sink++;
}

static void heavy(void) {
    sink++;
}

static void run_memory(void) {
    struct rlimit limit;
    getrlimit(RLIMIT_DATA, &limit);
    limit.rlim_cur = 256 << 20;
    setrlimit(RLIMIT_DATA, &limit);
    light();
    block = malloc(64 << 20);
    heavy();
    free(block);
}

static void jump(void) {
    longjmp(escape, 1);
}

static void land(void) {
    if (!setjmp(escape))
        jump();
}

static void die(void) {
    work(0.002);
    raise(SIGKILL);
}

static void run_badly(void) {
    pid_t child = fork();
    brief();
    if (child == 0)
        _exit(0);
    waitpid(child, NULL, 0);
    land();
    die();
}

static void tick(int number) {
    sink += number;
}

/* The handler is first met here, since the tracer allocates then. */
static void run_interrupted(void) {
    tick(0);
    signal(SIGALRM, tick);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 50}, {0, 50}}, NULL);
    for (int i = 0; i < 100000; i++)
        MPI_Barrier(MPI_COMM_WORLD);
    signal(SIGALRM, SIG_IGN);
}

static void run_frames(void) {
    clew_region_begin("around");
    for (int i = 0; i < 2; i++) {
        clew_frame_begin(10 + i);
        for (int k = 0; k < 2; k++) {
            clew_region_begin("solve");
            work(0.001);
            clew_region_begin("halo swap");
            work(0.002);
            clew_region_end();
            clew_region_end();
        }
        swap(&(int){0}, i);
        clew_frame_scalar("rss_bytes", 4096 * i);
        if (i == 1)
            clew_frame_scalar("residual", 0.25);
        clew_frame_end();
    }
    clew_region_end();
    clew_region_end();
    clew_frame_begin(12);
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {
        {"steps", run_steps},         {"often", run_often},   {"slowly", run_slowly},
        {"threads", run_threads},     {"phases", run_phases}, {"memory", run_memory},
        {"badly", run_badly},         {"frames", run_frames}, {"interrupted", run_interrupted},
        {"branching", run_branching},
    };
    prepare();
    if (errno != EDOM)
        return 1;
    MPI_Init(&argc, &argv);
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++)
        if (strcmp(argv[1], scenarios[i].name) == 0)
            scenarios[i].run();
    MPI_Finalize();
    return 0;
}
