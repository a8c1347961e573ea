#include "rules/leaks.h"

#include "mpi/annotations.h"
#include "rules/doubts.h"
#include "rules/violations.h"

#include <stdlib.h>

/* MPI may end the run in any call that makes an object, so counts from here on are written as they
 * change. */
enum { NOTABLE = 64 };

struct ClewOrigin {
    ClewOrigin *next;
    const ClewCallType *type;
    ClewSubject kind;
    uint32_t site;
    uint32_t stack;
    bool is_mpis_own; /* it frees what it makes for itself past the wrappers */
    int64_t count;
    int64_t written; /* the count that the stream has */
    int64_t height;
    int64_t n_rounds;
    uint64_t first_call, last_call; /* that reached a new height */
    uint64_t n_others;              /* by then */
};

static ClewOrigin *origins;
static uint64_t n_makings; /* among the recorded calls */

ClewOrigin *clew_origin_of(ClewCaller *caller, ClewSubject kind) {
    static ClewTable by_site;
    uint32_t site = clew_site(caller);
    ClewEntry *entry = clew_table_get(&by_site, site, &by_site);
    if (entry->pointer || !(entry->pointer = malloc(sizeof(ClewOrigin))))
        return entry->pointer;
    ClewOrigin *origin = entry->pointer;
    *origin = (ClewOrigin){origins,
                           caller->type,
                           kind,
                           site,
                           clew_define_stack(caller),
                           clew_is_in_mpi((uintptr_t)caller->return_address)};
    return origins = origin;
}

uint32_t clew_stack_of_origin(const ClewOrigin *origin) {
    return origin->stack;
}

static void write_count(ClewOrigin *origin, bool is_final) {
    int64_t numbers[CLEW_LEAK_NAME + CLEW_LONGEST_FUNCTION_NAME] = {
        [CLEW_LEAK_ORIGIN] = origin->site,
        [CLEW_LEAK_KIND] = origin->kind,
        [CLEW_LEAK_IS_FINAL] = is_final,
        [CLEW_LEAK_COUNT] = origin->count,
        [CLEW_LEAK_ROUNDS] = origin->n_rounds,
        [CLEW_LEAK_SPAN] = (int64_t)(origin->last_call - origin->first_call)};
    origin->written = origin->count;
    if (!clew_sees_all_handles())
        numbers[CLEW_LEAK_COUNT] = 0;
    size_t n = clew_append_name(numbers, CLEW_LEAK_NAME, origin->type->name);
    clew_annotate(&(ClewAnnotation){CLEW_ANNOTATION_LEAK, numbers, n, .caller = origin->stack,
                                    .call = clew_tracer.n_entries});
}

/* Only a new height is written, so a pool that fills and drains in each step costs nothing. */
void clew_count_made(ClewOrigin *origin) {
    if (origin->is_mpis_own)
        return;
    n_makings += origin->type->function->name != NULL;
    if (++origin->count <= origin->height)
        return;
    uint64_t n_others = clew_tracer.n_entries - n_makings;
    origin->n_rounds += origin->height == 0 || n_others != origin->n_others;
    if (origin->height == 0)
        origin->first_call = clew_tracer.n_entries;
    origin->last_call = clew_tracer.n_entries;
    origin->n_others = n_others;
    origin->height = origin->count;
    if (origin->count >= NOTABLE && origin->count >= origin->written + origin->written / 8)
        write_count(origin, false);
}

void clew_count_freed(ClewOrigin *origin) {
    if (!origin->is_mpis_own && --origin->count < origin->written / 2)
        write_count(origin, false);
}

void clew_write_leaks(void) {
    for (ClewOrigin *origin = origins; origin; origin = origin->next)
        if (origin->count > 0 || origin->written > 0)
            write_count(origin, true);
}
