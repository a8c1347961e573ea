#include "infer/verbatim.h"

enum { WINDOW = 32 };

static gboolean may_move(const ClewModel *model, ClewEvent event) {
    return clew_sort_of(model->census, event)->is_racy || clew_is_chosen(model->history, event);
}

static ClewExpected expect_event(const ClewModel *model, ClewEvent event) {
    ClewExpected expected = {clew_deed_of(model->history, event), .reference = event};
    expected.group = may_move(model, event) ? 1 : 0;
    if (model->families.answers[clew_channel_of(model->census, event)->sort])
        expected.deed.peer = CLEW_NONE;
    return expected;
}

static void compare_rank(ClewReading *reading, GArray *list) {
    const ClewModel *model = reading->expecter->model;
    const ClewHistory *history = reading->expecter->history;
    ClewEvent end = model->history->first[reading->pid + 1];
    guint n_before = reading->lapses->len;
    for (ClewEvent event = model->history->first[reading->pid];
         event < end && reading->lapses->len == n_before;) {
        /* Events that race stay in one window. */
        for (g_array_set_size(list, 0);
             event < end && (list->len < WINDOW || may_move(model, event)); event++) {
            ClewExpected expected = expect_event(model, event);
            g_array_append_val(list, expected);
        }
        clew_compare_list(reading, &g_array_index(list, ClewExpected, 0), list->len);
    }
    if (reading->lapses->len == n_before)
        clew_reading_report_leftover(reading);
    g_array_set_size(reading->lapses, MIN(reading->lapses->len, n_before + 1));
    if (reading->lapses->len == n_before)
        return;
    ClewLapse *lapse = &g_array_index(reading->lapses, ClewLapse, n_before);
    lapse->is_verbatim = TRUE;
    lapse->spot.state = CLEW_START;
    lapse->overall = CLEW_NONE;
    lapse->step =
        lapse->position > history->first[reading->pid] ? history->logical[lapse->position - 1] : 0;
}

void clew_compare_verbatim(ClewExpecter *expecter, GArray *lapses) {
    const ClewHistory *history = expecter->history;
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(ClewExpected));
    for (guint32 pid = 0; pid < history->n_procs; pid++)
        compare_rank(
            &(ClewReading){expecter, NULL, pid, history->first[pid], history->first[pid], lapses},
            list);
}

gboolean clew_has_floating_collective(const ClewHistory *history) {
    for (guint32 pid = 0; pid < history->n_procs; pid++) {
        ClewEvent first = history->first[pid];
        for (ClewEvent event = first; event + 1 < history->first[pid + 1]; event++)
            if (clew_history_instance(history, event) &&
                clew_history_posted(history, event + 1) <= event - first &&
                clew_is_chosen(history, event) && clew_is_chosen(history, event + 1))
                return TRUE;
    }
    return FALSE;
}
