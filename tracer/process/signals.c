/* The functions that set a disposition are interposed. Each lets the real one do its work, puts the
 * program's own action into the answer, and then stands in between again. */
#include "process/signals.h"

#include "format/stream-format.h"
#include "process/interposing.h"

#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>
#include <unwind.h>

/* As large as a main thread's stack usually is, since the program's handlers may run on it. */
enum { SIGNAL_STACK_BYTES = 8 << 20, MOST_NESTED_HANDLERS = 4 };

typedef sighandler_t SetHandler(int number, sighandler_t handler);

static ClewSignalWatcher watcher;
static pid_t watched_process;
static struct sigaction programs_actions[NSIG];
static bool has_programs_stack;

static __thread void *signal_stack __attribute__((tls_model("initial-exec")));
static __thread sigjmp_buf *escape __attribute__((tls_model("initial-exec")));

/* The compiler's own jumps store three words and call nothing. Not all compilers have them
 * elsewhere. */
#ifdef __x86_64__
typedef void *Escape[5];
#define MARK(escape) __builtin_setjmp(escape)
#define JUMP(escape) __builtin_longjmp(escape, 1)
#else
typedef sigjmp_buf Escape;
#define MARK(escape) sigsetjmp(escape, false)
#define JUMP(escape) siglongjmp(escape, 1)
#endif

typedef struct {
    uintptr_t low;
    uintptr_t high;
    Escape escape;
} Attempt;

static __thread Attempt *attempt __attribute__((tls_model("initial-exec")));

static __thread struct {
    ClewHandledSignal ring[MOST_NESTED_HANDLERS];
    unsigned count;
} handled __attribute__((tls_model("initial-exec")));

CLEW_DECLARE_NEXT(sigaction)
CLEW_DECLARE_NEXT(sigaltstack)
CLEW_DECLARE_NEXT(abort)

static void on_signal(int number, siginfo_t *info, void *context);

bool clew_is_watched_process(void) {
    return watched_process && getpid() == watched_process;
}

static bool ends_by_default(int number) {
    return number != SIGKILL && number != SIGSTOP && number != SIGCHLD && number != SIGCONT &&
           number != SIGTSTP && number != SIGTTIN && number != SIGTTOU && number != SIGURG &&
           number != SIGWINCH;
}

/* An ignored signal is left to the kernel, since other programs inherit that. */
static bool needs_watching(int number, const struct sigaction *action) {
    if (action->sa_handler == SIG_DFL)
        return ends_by_default(number);
    return action->sa_handler != SIG_IGN &&
           (clew_signal_is_fault(number) || clew_signal_is_request(number));
}

/* Without a stack of its own, no handler runs after a stack overflow. The program's stack for
 * signals is left to the handlers that it was meant for. */
static void install(int number) {
    struct sigaction own = programs_actions[number];
    if (own.sa_handler == SIG_DFL)
        own.sa_flags = SA_RESTART;
    if (number == SIGSEGV && (own.sa_handler == SIG_DFL || !has_programs_stack))
        own.sa_flags |= SA_ONSTACK;
    own.sa_flags |= SA_SIGINFO;
    own.sa_sigaction = on_signal;
    CLEW_NEXT(sigaction)(number, &own, NULL);
}

static void stand_in(int number) {
    struct sigaction action;
    int programs_errno = errno;
    if (clew_is_watched_process() && CLEW_NEXT(sigaction)(number, NULL, &action) == 0 &&
        action.sa_sigaction != on_signal && needs_watching(number, &action)) {
        programs_actions[number] = action;
        install(number);
    }
    errno = programs_errno;
}

/* The signal is blocked until its handler returns, so the process ends where it was interrupted. */
static void die_of(int number, const ucontext_t *context) {
    if (watcher.kills && clew_is_watched_process())
        watcher.kills(number, context);
    CLEW_NEXT(sigaction)(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    raise(number);
}

/* A library that goes round these functions may have found on_signal(), and chain to it. */
static bool is_installed(int number) {
    struct sigaction action;
    return CLEW_NEXT(sigaction)(number, NULL, &action) == 0 && action.sa_sigaction == on_signal;
}

bool clew_signal_is_spare(int number) {
    return is_installed(number) && programs_actions[number].sa_handler == SIG_DFL;
}

static _Unwind_Reason_Code find_abort(struct _Unwind_Context *context, void *found) {
    *(bool *)found = _Unwind_GetRegionStart(context) == (uintptr_t)CLEW_NEXT(abort);
    return *(bool *)found ? _URC_END_OF_STACK : _URC_NO_REASON;
}

/* Once a handler returns to it, abort() ends the process in a way that cannot be interposed. */
static bool is_within_abort(void) {
    bool found = false;
    _Unwind_Backtrace(find_abort, &found);
    return found;
}

__attribute__((noinline)) static void run_handler(const struct sigaction *action, int number,
                                                  siginfo_t *info, void *context) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    unsigned depth = handled.count++;
    handled.ring[depth % MOST_NESTED_HANDLERS] =
        (ClewHandledSignal){(uintptr_t)__builtin_dwarf_cfa(), number,
                            (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec, context};
    /* The kernel passes all three to any handler, and some read the context without asking for it.
     */
    action->sa_sigaction(number, info, context);
    handled.count = depth;
}

const ClewHandledSignal *clew_signal_handled_in(uintptr_t function, uintptr_t frame) {
    for (unsigned age = 1; function == (uintptr_t)run_handler && age <= MOST_NESTED_HANDLERS;
         age++) {
        const ClewHandledSignal *signal =
            &handled.ring[(handled.count - age) % MOST_NESTED_HANDLERS];
        if (signal->frame == frame)
            return signal;
    }
    return NULL;
}

/* A fault that is blocked would end the process. */
bool clew_run_guarded(void (*reading)(void *data), void *data) {
    sigjmp_buf here;
    sigset_t others;
    sigset_t before;
    sigfillset(&others);
    sigdelset(&others, SIGSEGV);
    pthread_sigmask(SIG_SETMASK, &others, &before);
    volatile bool is_done = false;
    if (!sigsetjmp(here, false)) {
        escape = &here;
        reading(data);
        is_done = true;
    }
    escape = NULL;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return is_done;
}

bool clew_try_reading(void (*reading)(void *data), void *data, uintptr_t low, uintptr_t high) {
    Attempt own;
    own.low = low;
    own.high = high;
    if (MARK(own.escape)) {
        attempt = NULL;
        return false;
    }
    attempt = &own;
    reading(data);
    attempt = NULL;
    return true;
}

static void give_up_reading(void) {
    JUMP(attempt->escape);
}

/* The thread goes on in give_up_reading(), below the red zone, and with its signal mask and
 * floating-point modes as the kernel puts them back. A jump from here would lose those. */
static bool abandons_reading(int number, const siginfo_t *info, ucontext_t *context) {
    enum { RED_ZONE = 256, STACK_ALIGNMENT = 16 };
    uintptr_t address = (uintptr_t)info->si_addr;
    if (!attempt || (number != SIGSEGV && number != SIGBUS) || info->si_code <= 0 ||
        (info->si_code != SI_KERNEL && (address < attempt->low || address >= attempt->high)))
        return false;
    install(number); /* the kernel may have reset it */
#if defined(__x86_64__)
    greg_t *registers = context->uc_mcontext.gregs;
    registers[REG_RSP] =
        ((registers[REG_RSP] - RED_ZONE) & -STACK_ALIGNMENT) - (greg_t)sizeof(void *);
    registers[REG_RIP] = (greg_t)give_up_reading;
#elif defined(__aarch64__)
    context->uc_mcontext.pc = (uintptr_t)give_up_reading;
#else
    pthread_sigmask(SIG_SETMASK, &context->uc_sigmask, NULL);
    give_up_reading();
#endif
    return true;
}

static void on_signal(int number, siginfo_t *info, void *context) {
    /* Through a pointer, so that the compiler makes no copy of it at another address. */
    static __typeof__(run_handler) *volatile run = run_handler;
    struct sigaction action = programs_actions[number];
    int programs_errno = errno;
    if (escape && number == SIGSEGV) {
        install(number); /* the kernel may have reset it */
        siglongjmp(*escape, 1);
    }
    if (abandons_reading(number, info, context) ||
        (watcher.claims && watcher.claims(number, info, context))) {
        errno = programs_errno;
        return;
    }
    if (watcher.arrives && clew_is_watched_process())
        watcher.arrives(number, context);
    if (action.sa_handler == SIG_DFL) {
        if (is_installed(number))
            die_of(number, context);
        return;
    }
    if ((unsigned)action.sa_flags & SA_RESETHAND) {
        struct sigaction reset = action;
        reset.sa_handler = SIG_DFL;
        sigaction(number, &reset, NULL);
    }
    errno = programs_errno;
    run(&action, number, info, context);
    if (number == SIGABRT && is_within_abort())
        die_of(number, context);
}

CLEW_INTERPOSED int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    if (CLEW_NEXT(sigaction)(number, action, old) != 0)
        return -1;
    if (old && old->sa_sigaction == on_signal)
        *old = programs_actions[number];
    if (action)
        stand_in(number);
    return 0;
}

static sighandler_t set_handler(SetHandler *real, int number, sighandler_t handler) {
    struct sigaction old = {.sa_handler = real(number, handler)};
    if (old.sa_sigaction == on_signal)
        old.sa_handler = programs_actions[number].sa_handler;
    stand_in(number);
    return old.sa_handler;
}

/* Within the C library, these reach the kernel without passing through sigaction() above. */
#define INTERPOSE_SETTER(name)                                                                     \
    CLEW_INTERPOSED sighandler_t clew_##name(int number, sighandler_t handler) __asm__(#name);     \
    CLEW_DECLARE_NEXT_AS(name, SetHandler)                                                         \
    sighandler_t clew_##name(int number, sighandler_t handler) {                                   \
        return set_handler(CLEW_NEXT(name), number, handler);                                      \
    }

INTERPOSE_SETTER(signal)
INTERPOSE_SETTER(bsd_signal)
INTERPOSE_SETTER(ssignal)
INTERPOSE_SETTER(sysv_signal)
INTERPOSE_SETTER(__sysv_signal) // NOLINT(clang-diagnostic-reserved-identifier)
INTERPOSE_SETTER(sigset)

CLEW_INTERPOSED int clew_siginterrupt(int number, int interrupts) __asm__("siginterrupt");

int clew_siginterrupt(int number, int interrupts) {
    struct sigaction action;
    if (sigaction(number, NULL, &action) != 0)
        return -1;
    action.sa_flags = interrupts ? action.sa_flags & ~SA_RESTART : action.sa_flags | SA_RESTART;
    return sigaction(number, &action, NULL);
}

bool clew_lend_signal_stack(void *memory, size_t size) {
    stack_t stack;
    if (CLEW_NEXT(sigaltstack)(NULL, &stack) != 0 || !(stack.ss_flags & SS_DISABLE))
        return false;
    signal_stack = memory;
    return CLEW_NEXT(sigaltstack)(&(stack_t){memory, 0, size}, NULL) == 0;
}

bool clew_take_back_signal_stack(void) {
    stack_t stack;
    return CLEW_NEXT(sigaltstack)(NULL, &stack) == 0 &&
           (stack.ss_sp != signal_stack ||
            CLEW_NEXT(sigaltstack)(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0);
}

static void provide_signal_stack(void) {
    stack_t stack;
    has_programs_stack = sigaltstack(NULL, &stack) != 0 || !(stack.ss_flags & SS_DISABLE);
    if (has_programs_stack || signal_stack)
        return;
    void *memory = mmap(NULL, SIGNAL_STACK_BYTES, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (memory != MAP_FAILED)
        clew_lend_signal_stack(memory, SIGNAL_STACK_BYTES);
}

CLEW_INTERPOSED int sigaltstack(const stack_t *stack, stack_t *old) {
    struct sigaction action;
    if (CLEW_NEXT(sigaltstack)(stack, old) != 0)
        return -1;
    if (old && signal_stack && old->ss_sp == signal_stack)
        *old = (stack_t){.ss_flags = SS_DISABLE};
    if (stack && !(stack->ss_flags & SS_DISABLE) && clew_is_watched_process()) {
        has_programs_stack = true;
        sigaction(SIGSEGV, NULL, &action);
        sigaction(SIGSEGV, &action, NULL);
    }
    return 0;
}

void clew_watch_signals(ClewSignalWatcher wanted) {
    watcher = wanted;
    watched_process = getpid();
    provide_signal_stack();
    for (int number = 1; number < NSIG; number++)
        stand_in(number);
}
