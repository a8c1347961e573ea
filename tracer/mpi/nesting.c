/* Calls within calls. A thread that enters a call while another is open is either in a callback, or
 * has left that call by a jump or an exception from an error handler. Only the stack can tell. */
#include "mpi/call-records.h"
#include "stream/modules.h"

#include <unwind.h>

typedef struct {
    uintptr_t wanted;
    const ClewModule *tracer;
    bool skips_innermost;
    bool was_in_tracer;
    bool is_found;
    uintptr_t reached;
} Search;

/* The unwinder gives a function's frame together with its caller's address. */
static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *context, void *data) {
    Search *search = data;
    uintptr_t address = _Unwind_GetIP(context);
    bool is_in_tracer = address >= search->tracer->start && address < search->tracer->end;
    search->reached = _Unwind_GetCFA(context);
    if (search->was_in_tracer && !is_in_tracer) {
        search->is_found = !search->skips_innermost && search->reached == search->wanted;
        search->skips_innermost = false;
    }
    search->was_in_tracer = is_in_tracer;
    return search->is_found ? _URC_END_OF_STACK : _URC_NO_REASON;
}

/* A new wrapper may lie just where the abandoned one did. Where the stack cannot be unwound as far
 * as the call, that counts as running. */
static bool is_abandoned(bool is_leaving) {
    static ClewModule tracer;
    if (!tracer.path)
        tracer = clew_find_module(&tracer);
    Search search = {(uintptr_t)clew_thread.open, &tracer, !is_leaving};
    _Unwind_Backtrace(visit_frame, &search);
    return !search.is_found && search.reached >= search.wanted;
}

void clew_end_abandoned_calls(void) {
    while (clew_thread.open && is_abandoned(false))
        clew_leave_abandoned();
}

void clew_end_abandoned_inner_calls(void) {
    while (clew_thread.n_outer && is_abandoned(true))
        clew_leave_abandoned();
}

void clew_nest_call(void) {
    clew_end_abandoned_calls();
    if (!clew_thread.open)
        return;
    if (clew_thread.n_outer < CLEW_MOST_OUTER_CALLS)
        clew_thread.outer[clew_thread.n_outer] = clew_thread.open;
    clew_thread.n_outer++;
    clew_thread.announced = 0;
}

/* A call that was too deep to be remembered lasts as long as the deepest that was. */
const char *clew_unnest_call(void) {
    uint32_t depth = --clew_thread.n_outer;
    return clew_thread.outer[depth < CLEW_MOST_OUTER_CALLS ? depth : CLEW_MOST_OUTER_CALLS - 1];
}
