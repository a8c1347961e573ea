/* Programs that use what a tracer needs too: descriptors, the disk and signals. A test finds the
 * line of an ending by the name in its comment. */
#include "scenario.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { RESULT_BYTES = 100000, N_RESULTS = 20, MANY_CALLS = 60000 };

static int *volatile nowhere;
static char data[RESULT_BYTES];

/* Its data differs each time, so that its trace stays large when it is compressed. */
static void chat(int rounds) {
    for (int i = 0; i < rounds; i++)
        MPI_Sendrecv_replace(&(int){i}, 1, MPI_INT, 0, 0, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
}

/* Between them, the files get the lowest numbers and the tracer's. */
static void write_results(void) {
    for (int i = 0; i < N_RESULTS; i++) {
        char name[32];
        snprintf(name, sizeof name, "result-%d", i);
        int file = open(name, O_WRONLY | O_CREAT | O_TRUNC, 0666);
        if (write(file, data, sizeof data) != sizeof data)
            _exit(1);
        if (i < 4)
            dup2(file, 1000 + i);
    }
}

static void closes_at_end(void) {
    MPI_Finalize();
    closefrom(3);
    write_results();
    exit(0);
}

static void closes_in_mid_run(void) {
    close(STDERR_FILENO);
    closefrom(1000);
    write_results();
    chat(MANY_CALLS);
}

/* Writes as many bytes as SAVE says, or until the disk is full. */
static void saves(void) {
    chat(10 * MANY_CALLS);
    MPI_Barrier(WORLD);
    const char *wanted = getenv("SAVE");
    long left_over = wanted ? strtol(wanted, NULL, 10) : 0;
    int file = rank ? -1 : open("result", O_WRONLY | O_CREAT, 0666);
    for (ssize_t n; file >= 0 && left_over > 0 && (n = write(file, data, 1000)) > 0;)
        left_over -= n;
    if (rank == 0)
        puts(left_over > 0 ? "not saved" : "saved");
    MPI_Barrier(WORLD);
}

static void do_nothing(int number) {
    (void)number;
}

static void print_dispositions(const char *when) {
    stack_t stack;
    sigaltstack(NULL, &stack);
    printf("%s: stack %d %zu\n", when, stack.ss_flags, stack.ss_size);
    for (int number = 1; number < SIGRTMIN + 2; number++) {
        struct sigaction action = {0};
        sigaction(number, NULL, &action);
        printf("%d %s %x %d\n", number,
               action.sa_handler == SIG_DFL      ? "default"
               : action.sa_handler == SIG_IGN    ? "ignored"
               : action.sa_handler == do_nothing ? "own"
                                                 : "other",
               action.sa_flags & (int)(SA_SIGINFO | SA_ONSTACK | SA_RESTART | SA_RESETHAND),
               sigismember(&action.sa_mask, SIGUSR1));
    }
}

static void dispositions(void) {
    struct sigaction action = {.sa_handler = do_nothing, .sa_flags = (int)SA_RESETHAND};
    sigaddset(&action.sa_mask, SIGUSR1);
    print_dispositions("at first");
    printf("%d\n", signal(SIGTERM, do_nothing) == SIG_DFL);
    printf("%d\n", sysv_signal(SIGINT, do_nothing) == SIG_DFL);
    printf("%d\n", signal(SIGQUIT, SIG_IGN) == SIG_DFL);
    sigaction(SIGSEGV, &action, NULL);
    print_dispositions("when set");
    raise(SIGTERM);
    raise(SIGINT);
    raise(SIGQUIT);
    raise(SIGSEGV);
    pid_t child = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork): as Python does
    if (child == 0) {
        signal(SIGTERM, SIG_DFL); // NOLINT(clang-analyzer-unix.Vfork)
        _exit(3);
    }
    waitpid(child, NULL, 0);
    print_dispositions("after each");
}

static sigjmp_buf escape;
static char *page;

static void unprotect(int number) {
    (void)number;
    mprotect(page, 1, PROT_READ | PROT_WRITE); // NOLINT(bugprone-signal-handler)
}

static void jump_out(int number) {
    siglongjmp(escape, number); // NOLINT(bugprone-signal-handler)
}

/* Rank 1 aborts at last, and nothing before that is a death. */
static void survives(void) {
    page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    signal(SIGSEGV, unprotect);
    *page = 1;
    signal(SIGSEGV, jump_out);
    if (!sigsetjmp(escape, 1))
        *nowhere = 1;
    MPI_Barrier(WORLD);
    if (rank == 1)
        MPI_Abort(WORLD, 3); /* survives */
    MPI_Barrier(WORLD);
}

// NOLINTBEGIN(bugprone-signal-handler): real programs do all this
static void raise_again(int number) {
    signal(number, SIG_DFL);
    raise(number);
}

static void exit_at_once(int number) {
    _exit(number);
}

static void abort_mpi(int number) {
    MPI_Abort(WORLD, number);
}

static void abort_process(int number) {
    (void)number;
    abort();
}
// NOLINTEND(bugprone-signal-handler)

static void fault_under(void (*handler)(int), int flags) {
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL);
    MPI_Barrier(WORLD);
    if (rank == 1)
        *nowhere = 1; /* faults */
    MPI_Barrier(WORLD);
}

static void handler_raises(void) {
    fault_under(raise_again, 0);
}

static void handler_raises_within(void) {
    fault_under(raise_again, SA_NODEFER);
}

static void handler_returns(void) {
    fault_under(do_nothing, (int)SA_RESETHAND);
}

static void handler_exits(void) {
    fault_under(exit_at_once, 0);
}

static void handler_aborts_mpi(void) {
    fault_under(abort_mpi, 0);
}

static void handler_aborts(void) {
    fault_under(abort_process, 0);
}

static void abort_is_handled(void) {
    signal(SIGABRT, do_nothing);
    MPI_Barrier(WORLD);
    if (rank == 1)
        abort(); /* aborts */
    MPI_Barrier(WORLD);
}

static void *fault(void *unused) {
    *nowhere = 1; /* thread faults */
    return unused;
}

static void thread_faults(void) {
    pthread_t thread;
    MPI_Barrier(WORLD);
    if (rank == 1 && pthread_create(&thread, NULL, fault, NULL) == 0)
        pthread_join(thread, NULL);
    MPI_Barrier(WORLD);
}

static void overruns(void) {
    volatile char *block = malloc(8);
    MPI_Barrier(WORLD);
    if (rank == 1)
        block[8 * rank] = 1; /* overruns */
    MPI_Barrier(WORLD);
    free((char *)block);
}

/* Says that it is ready, and runs until the test lets it end. */
static void lingers(void) {
    signal(SIGTERM, exit_at_once);
    MPI_Barrier(WORLD); /* lingers */
    close(open("ready", O_WRONLY | O_CREAT, 0666));
    while (access("go", F_OK) != 0)
        usleep(1000);
    chat(MANY_CALLS);
}

static void waits_for_files(void) {
    MPI_File file;
    MPI_Request requests[4];
    MPI_Status statuses[4];
    int count = 0;
    MPI_File_open(WORLD, "io", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_Irecv(&(int){0}, 1, MPI_INT, left, 5, WORLD, &requests[0]);
    MPI_File_iwrite_at(file, rank * RESULT_BYTES, data, RESULT_BYTES, MPI_BYTE, &requests[1]);
    MPI_File_iwrite_at_all(file, (size + rank) * RESULT_BYTES, data, 9, MPI_BYTE, &requests[2]);
    MPI_Isend(&rank, 1, MPI_INT, right, 5, WORLD, &requests[3]);
    MPI_Waitall(4, requests, statuses);
    MPI_Get_count(&statuses[1], MPI_BYTE, &count);
    EXPECT(count == RESULT_BYTES && statuses[0].MPI_SOURCE == left && statuses[0].MPI_TAG == 5);
    EXPECT(requests[1] == MPI_REQUEST_NULL && requests[2] == MPI_REQUEST_NULL);
    MPI_File_close(&file);
}

/* LATE names what happens after many calls. */
static void ends_late(void) {
    const char *how = getenv("LATE");
    MPI_Request request;
    chat(MANY_CALLS);
    MPI_Barrier(WORLD);
    if (!how)
        return;
    if (strcmp(how, "fault") == 0 && rank == 1)
        *nowhere = 1; /* faults late */
    if (strcmp(how, "abort") == 0 && rank == 1)
        MPI_Abort(WORLD, 9); /* aborts late */
    if (strcmp(how, "receive") == 0 || (strcmp(how, "desert") == 0 && rank == 1))
        MPI_Recv(data, 1, MPI_INT, left, 7, WORLD, MPI_STATUS_IGNORE); /* hangs late */
    if (strcmp(how, "wait") == 0) {
        MPI_Irecv(data, 1, MPI_INT, left, 7, WORLD, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE); /* waits late */
    }
    if (strcmp(how, "compute") == 0 && rank == 1)
        pause(); /* computes late */
    if (strcmp(how, "desert") != 0)
        MPI_Barrier(WORLD);
}

int main(int argc, char **argv) {
    static const Scenario scenarios[] = {
        {"closes-at-end", closes_at_end},
        {"closes-in-mid-run", closes_in_mid_run},
        {"saves", saves},
        {"dispositions", dispositions},
        {"survives", survives},
        {"handler-raises", handler_raises},
        {"handler-raises-within", handler_raises_within},
        {"handler-returns", handler_returns},
        {"handler-exits", handler_exits},
        {"handler-aborts-mpi", handler_aborts_mpi},
        {"handler-aborts", handler_aborts},
        {"abort-is-handled", abort_is_handled},
        {"thread-faults", thread_faults},
        {"overruns", overruns},
        {"lingers", lingers},
        {"waits-for-files", waits_for_files},
        {"ends-late", ends_late},
        {0},
    };
    return run_scenario(scenarios, argc, argv);
}
