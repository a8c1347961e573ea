#include "rules/threads.h"

#include "rules/handles.h"
#include "rules/rules.h"
#include "rules/violations.h"

#include <stdlib.h>

__thread ClewVisitor *clew_visitor __attribute__((tls_model("initial-exec")));
bool clew_has_company;

static ClewVisitor *visitors;
static __thread bool is_main __attribute__((tls_model("initial-exec")));
static pthread_key_t ending_key;
static int thread_level;

static void end_thread(void *visitor) {
    if (!clew_lock())
        return;
    CLEW_POKE(clew_visitor->frame, NULL);
    clew_visitor = NULL;
    ((ClewVisitor *)visitor)->thread = NULL;
    if (clew_rules.owner == &clew_thread)
        CLEW_POKE(clew_rules.owner, NULL);
    clew_unlock();
}

static ClewVisitor *vacant_visitor(void) {
    for (ClewVisitor *visitor = visitors; visitor; visitor = visitor->next)
        if (!visitor->thread)
            return visitor;
    ClewVisitor *visitor = aligned_alloc(_Alignof(ClewVisitor), sizeof *visitor);
    if (!visitor)
        return NULL;
    if (!visitors)
        pthread_key_create(&ending_key, end_thread);
    *visitor = (ClewVisitor){visitors};
    __atomic_store_n(&visitors, visitor, __ATOMIC_RELEASE);
    return visitor;
}

static bool enrol(void) {
    clew_visitor = vacant_visitor();
    if (!clew_visitor)
        return false;
    clew_visitor->thread = &clew_thread;
    pthread_setspecific(ending_key, clew_visitor);
    CLEW_POKE(clew_has_company, visitors->next != NULL);
    return true;
}

/* One handle may stand for several requests, so a request is known by its variable. */
static bool shares_request(const ClewVisitor *other) {
    const MPI_Request *first = CLEW_PEEK(other->requests);
    const MPI_Request *end = CLEW_PEEK(other->requests_end);
    first = first > clew_visitor->requests ? first : clew_visitor->requests;
    end = end < clew_visitor->requests_end ? end : clew_visitor->requests_end;
    for (; first < end; first++)
        if (*first != MPI_REQUEST_NULL)
            return true;
    return false;
}

static bool clashes(const ClewVisitor *other) {
    return other != clew_visitor && CLEW_PEEK(other->frame) &&
           (clew_visitor->object ? CLEW_PEEK(other->object) == clew_visitor->object
                                 : shares_request(other));
}

/* Under the lock, the stream tells for certain whether the other thread is within its call. */
CLEW_COLD static void confirm_clash(ClewCheckedCall *call, const ClewVisitor *other) {
    if (!clew_lock())
        return;
    const char *open = other->thread ? other->thread->open : NULL;
    if (open && open == CLEW_PEEK(other->frame) && clashes(other))
        clew_violate_beside(
            call, clew_visitor->object ? CLEW_RULE_SHARED_OBJECT : CLEW_RULE_SHARED_REQUEST,
            other->thread);
    clew_unlock();
}

/* The collectives of a single process have no order to get wrong. */
void clew_look_for_clash(ClewCheckedCall *call) {
    const ClewHandle *object = clew_visitor->object;
    if (object && object->size == 1 && !object->is_inter)
        return;
    for (const ClewVisitor *other = __atomic_load_n(&visitors, __ATOMIC_ACQUIRE); other;
         other = other->next)
        if (CLEW_RARELY(clashes(other)))
            confirm_clash(call, other);
}

void clew_set_main_thread(void) {
    is_main = true;
}

void clew_set_thread_level(int level) {
    thread_level = level > thread_level ? level : thread_level;
    clew_rules.admits_all = thread_level == MPI_THREAD_MULTIPLE;
    clew_rules.owner = NULL;
}

static bool check_alone(ClewCheckedCall *call, ClewRule rule) {
    for (const ClewVisitor *other = visitors; other; other = other->next)
        if (other != clew_visitor && other->thread && other->thread->open)
            return clew_violate_beside(call, rule, other->thread);
    return true;
}

bool clew_check_thread(ClewCheckedCall *call) {
    if (!clew_visitor && !enrol())
        return true;
    if (thread_level < MPI_THREAD_SERIALIZED && !is_main)
        return clew_violate(call, (ClewBreach){CLEW_RULE_OTHER_THREAD,
                                               .value = thread_level == MPI_THREAD_FUNNELED});
    if (IS(Finalize) && !is_main)
        return clew_violate(call, (ClewBreach){CLEW_RULE_FINALIZING_THREAD});
    if (clew_rules.admits_all || clew_rules.owner == &clew_thread)
        return true;
    CLEW_POKE(clew_rules.owner, &clew_thread);
    return thread_level != MPI_THREAD_SERIALIZED || check_alone(call, CLEW_RULE_NOT_SERIALIZED);
}

void clew_check_threads_done(ClewCaller *finalize) {
    if (clew_has_company)
        check_alone(&(ClewCheckedCall){.caller = finalize}, CLEW_RULE_BUSY_AT_FINALIZE);
}
