/* The collectives that make no event: those that make and free objects. */
#pragma once

#include "history/history.h"

typedef struct {
    guint32 instance;
    guint32 pid;
    ClewCall start;
    ClewCall end;
} ClewMeetingPart;

/* Both have the ClewMeetingPart of all meetings of several ranks. */
typedef struct {
    GArray *by_call;
    GArray *by_instance; /* and then by rank */
} ClewMeetings;

ClewMeetings clew_list_meetings(const ClewHistory *history);
void clew_meetings_clear(ClewMeetings *meetings);

/* The index in `by_call` of the first that starts at the call or later. */
guint clew_first_meeting_from(const ClewMeetings *meetings, ClewCall call);

/* NULL if the rank is no member. */
const ClewMeetingPart *clew_meeting_part(const ClewMeetings *meetings, guint32 instance,
                                         guint32 pid);
