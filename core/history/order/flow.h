/* Who follows whom within a multicast or collective.
 *
 * A member with a list follows its sources, by an edge from each. Any other follows a range of
 * slots, so that its edges take no memory. */
#pragma once

#include "history/history.h"

typedef struct {
    guint32 first;
    guint32 end;
} ClewSlots;

/* 1 for the second group of an instance between two, else 0. */
static inline guint32 clew_instance_side(const ClewInstance *instance, guint32 slot) {
    return slot >= instance->second;
}

/* Numbers the groups of all instances, below twice their count. */
static inline gsize clew_history_group_of_slot(const ClewHistory *history, guint32 slot) {
    guint32 index = history->instance_of_slot[slot];
    return 2 * (gsize)index + clew_instance_side(&history->instances[index], slot);
}

static inline ClewSlots clew_instance_group(const ClewInstance *instance, guint32 side) {
    return side ? (ClewSlots){instance->second, instance->end}
                : (ClewSlots){instance->first, MIN(instance->second, instance->end)};
}

/* Those that a slot's member may exchange data with: the other group, or else its own. */
static inline ClewSlots clew_instance_peers(const ClewInstance *instance, guint32 slot) {
    return clew_instance_group(instance, instance->second != CLEW_NONE && slot < instance->second);
}

/* Whether a member of the instance receives only from clew_history_neighbours_to(). */
gboolean clew_history_has_list(const ClewHistory *history, const ClewInstance *instance,
                               ClewEvent member);

static inline gboolean clew_instance_has_only_lists(const ClewInstance *instance) {
    return instance->flow == CLEW_FLOW_NEIGHBOURS ||
           instance->n_lists == instance->end - instance->first;
}

/* Where a member's edges leave from, or CLEW_NONE: those to members without a list, and those to
 * members with one. */
ClewEvent clew_history_departure(const ClewHistory *history, ClewEvent member);
ClewEvent clew_history_departure_to_list(const ClewHistory *history, ClewEvent member);

/* The first of those, for the member in a slot. It is quicker on a walk through the slots. */
ClewEvent clew_history_slot_departure(const ClewHistory *history, guint32 slot);

/* Whether one of `launches` is an edge to a member with a list, and not a member's own start. */
static inline gboolean clew_history_launches_to_list(const ClewHistory *history, ClewEdge launch) {
    return clew_history_pid(history, launch.from) != clew_history_pid(history, launch.to);
}
