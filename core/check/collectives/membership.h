/* Who belongs to each communicator, and who has come to each collective. */
#pragma once

#include "history/comm-index.h"

typedef struct ClewMembership ClewMembership;

ClewMembership *clew_membership_new(const ClewHistory *history, const ClewCommIndex *comms);
void clew_membership_free(ClewMembership *membership);

/* The ranks of a row's communicator, as one array for all its rows. Where the trace lists none,
 * they are the world's, or else those that use it. For `self` it is empty. */
const GArray *clew_membership_members(ClewMembership *membership, ClewEvent row);
const GArray *clew_membership_members_of(ClewMembership *membership, const ClewComm *comm);

/* Instances count on past the history's own, for collectives that only pending calls have come to.
 */
guint32 clew_membership_count_instances(const ClewMembership *membership);

/* The instance that a row is in or would join, or CLEW_NONE. */
guint32 clew_membership_instance_of(const ClewMembership *membership, ClewEvent row);

/* Replaces the contents of `rows` with an instance's events, then its pending calls. */
void clew_membership_list_present(const ClewMembership *membership, guint32 instance, GArray *rows);

/* Appends the rows of members that have started the collective, but neither wait for it nor have
 * it as an event. Those of setups are left out. */
void clew_membership_add_starters(const ClewMembership *membership, guint32 instance, GArray *rows);

/* What an exit handler calls after an uncaught exception is not the rank's part in anything. */
gboolean clew_call_follows_death(const ClewHistory *history, guint32 pid, ClewCall call);

/* The members that have not started the collective. `present` is its rows, at least one. */
GArray *clew_membership_list_absent(ClewMembership *membership, guint32 instance,
                                    const GArray *present);
