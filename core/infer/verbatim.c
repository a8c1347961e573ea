#include "infer/verbatim.h"

enum { WINDOW = 32 };

static ClewExpected expect_event(const ClewModel *model, ClewEvent event) {
    ClewExpected expected = {clew_deed_of(model->history, event), .reference = event};
    expected.group = clew_sort_of(model->census, event)->is_racy ? 1 : 0;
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
        /* Receives that race stay in one window. */
        for (g_array_set_size(list, 0);
             event < end && (list->len < WINDOW || clew_sort_of(model->census, event)->is_racy);
             event++) {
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
