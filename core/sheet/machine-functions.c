/* Functions about the machine that the run was on. */
#include "sheet/frame.h"
#include "topology/topology.h"

static gboolean need_rank(ClewRowCall *call, ClewValue value, guint32 *rank) {
    guint32 n_procs = call->eval->context.history->n_procs;
    gint64 whole;
    if (!clew_need_integer(call, value, &whole))
        return FALSE;
    if (whole < 0 || whole >= n_procs)
        clew_eval_fail(call->eval, call->expr,
                       "%" G_GINT64_FORMAT " is no rank of this run, which has 0 to %u", whole,
                       n_procs - 1);
    *rank = (guint32)whole;
    return !call->eval->error;
}

static gboolean find_latencies(const ClewHistory *history, ClewStatement *statement, ClewExpr *expr,
                               GError **error) {
    ClewTopology *topology = clew_topology_of_history(history, CLEW_BY_LATENCY, error);
    if (topology)
        clew_statement_keep(statement, topology, (GDestroyNotify)clew_topology_unref);
    expr->data = topology;
    return topology != NULL;
}

static ClewValue latency_of_pair(ClewRowCall *call, const ClewValue *args) {
    guint32 a;
    guint32 b;
    if (!need_rank(call, args[0], &a) || !need_rank(call, args[1], &b))
        return clew_nil();
    return clew_real(clew_topology_distance(call->expr->data, a, b));
}

static ClewValue latency(ClewRowCall *call, const ClewValue *args) {
    return clew_each_pair(call, latency_of_pair, args[0], args[1]);
}

static ClewValue host_of_rank(ClewRowCall *call, const ClewValue *value) {
    guint32 rank;
    return need_rank(call, *value, &rank)
               ? clew_string(call->eval->context.history->processes[rank].host)
               : clew_nil();
}

static ClewValue host(ClewRowCall *call, const ClewValue *args) {
    return clew_each_element(call, host_of_rank, args[0]);
}

const ClewBuiltin clew_machine_functions[] = {
    {"latency", "latency(a, b)",
     "The latency between two ranks in seconds, as measured in the bundle or else estimated from "
     "the run; nil if unknown.",
     "latency(0, PROCS)", "0.25", .min_args = 2, .max_args = 2, .row = latency,
     .prepare = find_latencies},
    {"host", "host(rank)",
     "The name of the host that a rank ran on; nil if the trace does not say.", "host(0)", "nil",
     .min_args = 1, .max_args = 1, .row = host},
    {0},
};
