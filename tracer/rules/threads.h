/* Which thread may call MPI when. */
#pragma once

#include "rules/call.h"

/* Whether two threads may not be in such calls on one object or request. */
CLEW_HOT bool clew_is_exclusive(const ClewFunction *function) {
    return function->role == CLEW_CALL_COMPLETION ||
           (function->scope == CLEW_OVER_OBJECT && function->effect != CLEW_EFFECT_FREES);
}

/* A thread that calls MPI. Others read it without the lock, so it outlives its thread. */
typedef struct ClewVisitor {
    struct ClewVisitor *next;
    const ClewThread *thread; /* NULL once that has ended */
    const char *frame;        /* of its exclusive call, or NULL */
    const struct ClewHandle *object;
    const MPI_Request *requests, *requests_end;
} __attribute__((aligned(64))) ClewVisitor;

/* NULL until the thread's first call has been examined. */
extern __thread ClewVisitor *clew_visitor
    __attribute__((visibility("hidden"), tls_model("initial-exec")));

/* Whether a second thread has called MPI. */
extern bool clew_has_company __attribute__((visibility("hidden")));

#define CLEW_PEEK(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)
#define CLEW_POKE(field, value) __atomic_store_n(&(field), value, __ATOMIC_RELAXED)

void clew_look_for_clash(ClewCheckedCall *call);

/* Under MPI_THREAD_MULTIPLE, these bracket an exclusive call. They need no lock. A completion has
 * no `object`, and any other call no `requests`. */
CLEW_HOT void clew_begin_visit(ClewCheckedCall *call, const struct ClewHandle *object,
                               const MPI_Request *requests, int n_requests) {
    ClewVisitor *own = clew_visitor;
    call->is_visiting = true;
    CLEW_POKE(own->object, object);
    CLEW_POKE(own->requests, requests);
    CLEW_POKE(own->requests_end, requests ? requests + n_requests : NULL);
    CLEW_POKE(own->frame, call->caller->frame);
    if (CLEW_PEEK(clew_has_company))
        clew_look_for_clash(call);
}

CLEW_HOT void clew_end_visit(void) {
    CLEW_POKE(clew_visitor->frame, NULL);
}

/* The rest need the lock. MPI_Init makes its thread the main one; a session has none. */
void clew_set_main_thread(void);
void clew_set_thread_level(int level);

bool clew_check_thread(ClewCheckedCall *call);

/* Once MPI_Finalize has run the program's callbacks, which may be what ends its other threads. */
void clew_check_threads_done(ClewCaller *finalize);
