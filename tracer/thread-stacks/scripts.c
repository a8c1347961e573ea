#include "thread-stacks/scripts.h"

#include "process/signals.h"
#include "python/interpreter.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_THREADS = 4096, WORDS_BEFORE_THREAD_ID = 32 };

static struct {
    const void *(*main_interpreter)(void);
    const uintptr_t *(*first_thread)(const void *interpreter);
    const uintptr_t *(*next_thread)(const uintptr_t *thread);
} api;

void clew_prepare_scripts(void) {
    if (!clew_python_find())
        return;
    api.main_interpreter = dlsym(clew_python()->library, "PyInterpreterState_Main");
    api.first_thread = dlsym(clew_python()->library, "PyInterpreterState_ThreadHead");
    api.next_thread = dlsym(clew_python()->library, "PyThreadState_Next");
}

static uintptr_t robust_list_of(pid_t thread) {
    uintptr_t list = 0;
    syscall(SYS_get_robust_list, thread, &list, &(size_t){0});
    return list;
}

/* The kernel knows where each thread's list of robust mutexes is, which is part of what a pthread_t
 * points to. Where that is refused, the result is this thread, which runs no Python. */
static uintptr_t pthread_of(pid_t thread) {
    return (uintptr_t)pthread_self() + (robust_list_of(thread) - robust_list_of(0));
}

/* Every version has the pthread_t near the start of the state. */
static const void *find_state(uintptr_t pthread) {
    const void *interpreter = api.main_interpreter();
    const uintptr_t *state = interpreter ? api.first_thread(interpreter) : NULL;
    const void *oldest = NULL;
    for (int n = 0; state && n < MOST_THREADS; n++, state = api.next_thread(state))
        for (int i = 0; i < WORDS_BEFORE_THREAD_ID; i++)
            if (state[i] == pthread)
                oldest = state; /* that of a thread about to start has its maker's at first */
    return oldest;
}

typedef struct {
    pid_t thread;
    ClewPythonFrame *frames;
    size_t count; /* the room, at first */
} Frames;

static void read_frames(void *data) {
    Frames *wanted = data;
    const void *state = find_state(pthread_of(wanted->thread));
    wanted->count = state ? clew_python_frames_of(state, wanted->frames, wanted->count) : 0;
}

size_t clew_read_script_frames(pid_t thread, ClewPythonFrame *frames, size_t room) {
    Frames wanted = {thread, frames, room};
    bool can_read = api.main_interpreter && api.first_thread && api.next_thread;
    return can_read && clew_run_guarded(read_frames, &wanted) ? wanted.count : 0;
}

typedef struct {
    const ClewPythonFrame *frame;
    ClewPythonLine *line;
} Line;

static void read_line(void *data) {
    clew_python_describe(((Line *)data)->frame, ((Line *)data)->line);
}

bool clew_read_script_line(const ClewPythonFrame *frame, ClewPythonLine *line) {
    return clew_run_guarded(read_line, &(Line){frame, line});
}
