/* Functions about the stacks of calls. */
#include "history/locations.h"
#include "sheet/frame.h"

static ClewValue leaf_is_within(ClewRowCall *call, const ClewValue *args) {
    if (!clew_need_node(call, args[0]))
        return clew_nil();
    if (args[1].kind != CLEW_STRING)
        clew_eval_fail(call->eval, call->expr, "within needs the name of a routine, in quotes");
    ClewEvent row = clew_node_row(args[0]);
    if (call->eval->error || row == CLEW_NONE)
        return clew_nil();
    return clew_int(clew_history_is_within(call->eval->context.history, row, args[1].string));
}

static ClewValue within(ClewRowCall *call, const ClewValue *args) {
    return clew_each_pair(call, leaf_is_within, call->expr->n_args > 1 ? args[1] : call->anchor,
                          args[0]);
}

const ClewBuiltin clew_stack_functions[] = {
    {"within", "within(routine, leaves)",
     "1 if a routine, or a line such as halo.c:41, is on the stack of the call. In a guard, the "
     "name alone will do.",
     "within(\"solve\", send[0])", "0", .kind = CLEW_BUILTIN_ANCHORED, .min_args = 1, .max_args = 2,
     .row = within},
    {0},
};
