#include "process.h"

#include "calls.h"
#include "clock.h"
#include "writer.h"

#include <endian.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { LONGEST_COMMAND = 1 << 14, SIGNAL_STACK_BYTES = 1 << 18 };

static struct sigaction programs_actions[NSIG];

size_t clew_read_small_file(const char *path, char *text, size_t size) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? 0 : read(file, text, size - 1);
    if (file >= 0)
        close(file);
    length = length < 0 ? 0 : length;
    text[length] = '\0';
    return (size_t)length;
}

uint64_t clew_hash_text(uint64_t hash, const char *text) {
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3U;
    return hash;
}

/* Equal for processes that share CLOCK_MONOTONIC: those of one boot and one time namespace. */
static uint64_t clock_identity(const char *host) {
    char boot[64];
    char offsets[128];
    clew_read_small_file("/proc/sys/kernel/random/boot_id", boot, sizeof boot);
    clew_read_small_file("/proc/self/timens_offsets", offsets, sizeof offsets);
    return clew_hash_text(clew_hash_text(clew_hash_text(0xcbf29ce484222325U, host), boot), offsets);
}

static int64_t calendar_offset(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec - (int64_t)clew_nanoseconds();
}

void clew_write_process(int rank, int n_ranks) {
    static char command[LONGEST_COMMAND];
    char host[HOST_NAME_MAX + 1] = "";
    char folder[PATH_MAX];
    size_t command_length = clew_read_small_file("/proc/self/cmdline", command, sizeof command);
    gethostname(host, sizeof host - 1);
    if (!getcwd(folder, sizeof folder))
        *folder = '\0';
    uint8_t *out = clew_writer_begin(6 * CLEW_NUMBER_BYTES + clew_text_room(host) +
                                     clew_text_room(folder) + command_length);
    if (!out)
        return;
    out = clew_put(clew_put(clew_put(out, (uint64_t)rank), (uint64_t)n_ranks), (uint64_t)getpid());
    out = clew_put_signed(clew_put(out, clock_identity(host)), calendar_offset());
    out = clew_put_text(clew_put_text(out, host), folder);
    clew_writer_finish(CLEW_RECORD_PROCESS, clew_put_bytes(out, command, command_length));
}

static void note_ending(ClewEnding ending, int code) {
    volatile ClewStreamHeader *header = clew_writer.header;
    if (!header)
        return;
    header->ending_time = htole64(clew_nanoseconds());
    header->ending_code = (uint8_t)code;
    header->ending = (uint8_t)ending;
}

/* The signal then does what it would have done. If the program survives it, exit has the last
 * word. */
static void on_signal(int number, siginfo_t *info, void *context) {
    const struct sigaction *action = &programs_actions[number];
    note_ending(CLEW_ENDING_SIGNAL, number);
    if (action->sa_handler == SIG_DFL) {
        sigaction(number, action, NULL);
        raise(number);
    } else if (action->sa_flags & SA_SIGINFO) {
        action->sa_sigaction(number, info, context);
    } else {
        action->sa_handler(number);
    }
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

/* Without a stack of its own, no handler runs after a stack overflow. */
static void provide_signal_stack(void) {
    static char room[SIGNAL_STACK_BYTES];
    stack_t stack;
    if (sigaltstack(NULL, &stack) == 0 && stack.ss_flags & SS_DISABLE)
        sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof room}, NULL);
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
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    static const int requests[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXCPU};
    provide_signal_stack();
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        watch_signal(faults[i], true);
    for (size_t i = 0; i < sizeof requests / sizeof *requests; i++)
        watch_signal(requests[i], false);
    on_exit(on_process_exit, NULL);
    pthread_atfork(NULL, NULL, clew_writer_abandon);
}
