#include "history/order/flow.h"

#include <stdlib.h>

static int compare_to_end(gconstpointer member, gconstpointer edge) {
    return CLEW_COMPARE(*(const ClewEvent *)member, ((const ClewEdge *)edge)->to);
}

gboolean clew_history_has_list(const ClewHistory *history, const ClewInstance *instance,
                               ClewEvent member) {
    const GArray *edges = history->neighbour_edges;
    return clew_instance_has_only_lists(instance) ||
           (instance->n_lists > 0 &&
            bsearch(&member, edges->data, edges->len, sizeof(ClewEdge), compare_to_end));
}

/* From a member that also receives, edges would chain through one collective, and order ranks that
 * exchange no data. So they leave from here. */
static ClewEvent last_before_start(const ClewHistory *history, ClewEvent member) {
    ClewEvent first = history->first[clew_history_pid(history, member)];
    guint32 posted = MIN(clew_history_posted(history, member), member - first);
    return posted > 0 ? first + posted - 1 : CLEW_NONE;
}

ClewEvent clew_history_slot_departure(const ClewHistory *history, guint32 slot) {
    const ClewInstance *instance = &history->instances[history->instance_of_slot[slot]];
    ClewEvent member = history->members[slot];
    return instance->second != CLEW_NONE && instance->flow == CLEW_FLOW_ALL
               ? last_before_start(history, member)
               : clew_history_flow_source(history, member);
}

ClewEvent clew_history_departure(const ClewHistory *history, ClewEvent member) {
    return clew_history_slot_departure(history, history->link[member]);
}

ClewEvent clew_history_departure_to_list(const ClewHistory *history, ClewEvent member) {
    return clew_history_instance(history, member)->flow == CLEW_FLOW_TO_ROOT
               ? clew_history_flow_source(history, member)
               : last_before_start(history, member);
}
