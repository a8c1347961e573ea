#include "check/one-sided/meetings.h"

#include <stdlib.h>

static int compare_parts(gconstpointer a, gconstpointer b) {
    const ClewMeetingPart *x = a;
    const ClewMeetingPart *y = b;
    return CLEW_COMPARE((guint64)x->instance << 32 | x->pid, (guint64)y->instance << 32 | y->pid);
}

ClewMeetings clew_list_meetings(const ClewHistory *history) {
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(ClewMeetingPart));
    g_autofree guint32 *sizes = g_new0(guint32, history->n_instances + 1);
    for (ClewEvent row = history->n_rows; row < history->n_operations; row++)
        sizes[MIN(clew_history_instance_index(history, row), history->n_instances)]++;
    for (ClewEvent row = history->n_rows; row < history->n_operations; row++) {
        ClewMeetingPart part = {clew_history_instance_index(history, row),
                                clew_history_pid(history, row),
                                clew_history_start_call(history, row),
                                clew_history_call(history, CLEW_DETAIL_END_CALL, row)};
        if (part.instance < history->n_instances && sizes[part.instance] > 1 &&
            part.end != CLEW_NONE)
            g_array_append_val(parts, part);
    }
    ClewMeetings meetings = {parts, g_array_copy(parts)};
    g_array_sort(meetings.by_instance, compare_parts);
    return meetings;
}

void clew_meetings_clear(ClewMeetings *meetings) {
    g_array_unref(meetings->by_call);
    g_array_unref(meetings->by_instance);
}

guint clew_first_meeting_from(const ClewMeetings *meetings, ClewCall call) {
    guint low = 0;
    for (guint high = meetings->by_call->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(meetings->by_call, ClewMeetingPart, middle).start < call)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const ClewMeetingPart *clew_meeting_part(const ClewMeetings *meetings, guint32 instance,
                                         guint32 pid) {
    return bsearch(&(ClewMeetingPart){instance, pid}, meetings->by_instance->data,
                   meetings->by_instance->len, sizeof(ClewMeetingPart), compare_parts);
}
