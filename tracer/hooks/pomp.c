/* Turns the calls that opari2 has put into a program into entries and exits of constructs. */
#include "hooks/clew-constructs.h"
#include "hooks/clew-pomp.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* One directive may give several nodes, as `parallel for` does. */
typedef enum {
    PARALLEL,
    FOR,
    WORKSHARE,
    SECTIONS,
    SINGLE,
    MASTER,
    CRITICAL,
    ACQUIRE,
    BARRIER,
    TASK,
    TASKWAIT,
    N_NODES
} Node;

static const char *const node_names[N_NODES] = {
    "parallel", "for",     "workshare", "sections", "single",   "master",
    "critical", "acquire", "barrier",   "task",     "taskwait",
};

enum { LONGEST_PLACE = 280, LONGEST_NAME = 20 };

typedef struct {
    char constructs[N_NODES][LONGEST_NAME + LONGEST_PLACE];
} Region;

/* As in "67*regionType=for*sscl=/src/a.c:7:8*escl=...". Fortran's does not end in a zero. */
static void find_place(const char *description, char place[LONGEST_PLACE]) {
    size_t size = strtoul(description, NULL, 10);
    const char *start = memmem(description, size, "*sscl=", strlen("*sscl="));
    const char *end = memmem(description, size, "*escl=", strlen("*escl="));
    if (start && end > start)
        end = memrchr(start, ':', (size_t)(end - start));
    if (!start || end <= start)
        return;
    const char *slash = memrchr(start, '/', (size_t)(end - start));
    start = slash ? slash + 1 : start + strlen("*sscl=");
    for (const char *last = place + LONGEST_PLACE - 1; start < end && place < last; place++) {
        bool is_escaped = *start == '%' && end - start > 2; /* by the wrappers, as in a URI */
        *place = (char)(is_escaped ? strtol((char[]){start[1], start[2], '\0'}, NULL, 16) : *start);
        start += is_escaped ? 3 : 1;
    }
}

/* Threads may do this side by side. */
static void describe(OPARI2_Region_handle *handle, const char *description) {
    if (__atomic_load_n(handle, __ATOMIC_ACQUIRE))
        return;
    int programs_errno = errno;
    char place[LONGEST_PLACE] = "";
    Region *region = malloc(sizeof *region);
    find_place(description, place);
    for (Node node = 0; region && node < N_NODES; node++)
        snprintf(region->constructs[node], sizeof *region->constructs, "omp_%s %s",
                 node_names[node], place);
    if (!__atomic_compare_exchange_n(handle, &(void *){NULL}, region, false, __ATOMIC_RELEASE,
                                     __ATOMIC_RELAXED))
        free(region);
    errno = programs_errno;
}

static void enter(OPARI2_Region_handle *handle, Node node) {
    const Region *region = __atomic_load_n(handle, __ATOMIC_ACQUIRE);
    if (region)
        clew_enter_construct(region->constructs[node]);
}

static void leave(OPARI2_Region_handle *handle, Node node) {
    const Region *region = __atomic_load_n(handle, __ATOMIC_ACQUIRE);
    if (region)
        clew_leave_construct(&(const char *){region->constructs[node]});
}

/* Fortran passes addresses where C passes values, but only for what is not used here. So one
 * function serves both. */
#define UNUSED __attribute__((unused))
#define FOR_FORTRAN(name, fortran)                                                                 \
    extern __typeof__(POMP2_##name) pomp2_##fortran##_                                             \
        __attribute__((alias("POMP2_" #name), visibility("default")))
#define DEFINE(name, fortran, body, ...)                                                           \
    void POMP2_##name(UNUSED OPARI2_Region_handle *handle, ##__VA_ARGS__) {                        \
        body;                                                                                      \
    }                                                                                              \
    FOR_FORTRAN(name, fortran)

#define TEXT const char *description
#define OLD_TASK UNUSED POMP2_Task_handle task
#define NEW_TASK UNUSED POMP2_Task_handle *task
#define CREATION NEW_TASK, UNUSED POMP2_Task_handle *other, UNUSED int condition, TEXT
#define DESCRIBE describe(handle, description)

// clang-format off
DEFINE(Assign_handle,            assign_handle,            DESCRIBE, TEXT);
DEFINE(Parallel_fork,            parallel_fork,            DESCRIBE, UNUSED int condition, UNUSED int n_threads, NEW_TASK, TEXT);
DEFINE(Parallel_begin,           parallel_begin,           enter(handle, PARALLEL));
DEFINE(Parallel_end,             parallel_end,             leave(handle, PARALLEL));
DEFINE(Parallel_join,            parallel_join,            , OLD_TASK);
DEFINE(For_enter,                do_enter,                 DESCRIBE; enter(handle, FOR), TEXT);
DEFINE(For_exit,                 do_exit,                  leave(handle, FOR));
DEFINE(Workshare_enter,          workshare_enter,          DESCRIBE; enter(handle, WORKSHARE), TEXT);
DEFINE(Workshare_exit,           workshare_exit,           leave(handle, WORKSHARE));
DEFINE(Sections_enter,           sections_enter,           DESCRIBE; enter(handle, SECTIONS), TEXT);
DEFINE(Section_begin,            section_begin,            , UNUSED TEXT);
DEFINE(Section_end,              section_end,              );
DEFINE(Sections_exit,            sections_exit,            leave(handle, SECTIONS));
DEFINE(Single_enter,             single_enter,             DESCRIBE; enter(handle, SINGLE), TEXT);
DEFINE(Single_begin,             single_begin,             );
DEFINE(Single_end,               single_end,               );
DEFINE(Single_exit,              single_exit,              leave(handle, SINGLE));
DEFINE(Master_begin,             master_begin,             DESCRIBE; enter(handle, MASTER), TEXT);
DEFINE(Master_end,               master_end,               leave(handle, MASTER));
DEFINE(Critical_enter,           critical_enter,           DESCRIBE; enter(handle, CRITICAL); enter(handle, ACQUIRE), TEXT);
DEFINE(Critical_begin,           critical_begin,           leave(handle, ACQUIRE));
DEFINE(Critical_end,             critical_end,             );
DEFINE(Critical_exit,            critical_exit,            leave(handle, CRITICAL));
DEFINE(Barrier_enter,            barrier_enter,            DESCRIBE; enter(handle, BARRIER), NEW_TASK, TEXT);
DEFINE(Barrier_exit,             barrier_exit,             leave(handle, BARRIER), OLD_TASK);
DEFINE(Implicit_barrier_enter,   implicit_barrier_enter,   enter(handle, BARRIER), NEW_TASK);
DEFINE(Implicit_barrier_exit,    implicit_barrier_exit,    leave(handle, BARRIER), OLD_TASK);
DEFINE(Task_create_begin,        task_create_begin,        DESCRIBE, CREATION);
DEFINE(Task_create_end,          task_create_end,          , OLD_TASK);
DEFINE(Task_begin,               task_begin,               enter(handle, TASK), OLD_TASK);
DEFINE(Task_end,                 task_end,                 leave(handle, TASK));
DEFINE(Untied_task_create_begin, untied_task_create_begin, DESCRIBE, CREATION);
DEFINE(Untied_task_create_end,   untied_task_create_end,   , OLD_TASK);
DEFINE(Untied_task_begin,        untied_task_begin,        enter(handle, TASK), OLD_TASK);
DEFINE(Untied_task_end,          untied_task_end,          leave(handle, TASK));
DEFINE(Taskwait_begin,           taskwait_begin,           DESCRIBE; enter(handle, TASKWAIT), NEW_TASK, TEXT);
DEFINE(Taskwait_end,             taskwait_end,             leave(handle, TASKWAIT), OLD_TASK);
// clang-format on

/* The program brings its own run time. */
extern int omp_get_max_threads(void) __attribute__((weak));

int POMP2_Lib_get_max_threads(void) {
    return omp_get_max_threads ? omp_get_max_threads() : 1;
}

FOR_FORTRAN(Lib_get_max_threads, lib_get_max_threads);
