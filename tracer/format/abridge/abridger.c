#include "format/abridge/survey.h"

#include <stdlib.h>

#define EACH_LIST(act)                                                                             \
    act(sites), act(datatype_sizes), act(calls), act(operations), act(requests), act(ties),        \
        act(threads), act(visits), act(totals), act(turns), act(sorted_turns), act(handles),       \
        act(newest), act(part_lists)

#define EACH_MAP(abridger)                                                                         \
    {                                                                                              \
        &(abridger)->holds, &(abridger)->thread_index, &(abridger)->open_visits,                   \
            &(abridger)->totals_index, &(abridger)->turns_index, NULL                              \
    }

ClewAbridger *clew_abridger_new(void) {
    return calloc(1, sizeof(ClewAbridger));
}

void clew_abridger_free(ClewAbridger *abridger) {
    if (!abridger)
        return;
#define FREE(list) free(abridger->list.at)
    EACH_LIST(FREE);
    for (int i = 0; i < CLEW_N_REQUEST_ARRAYS; i++)
        FREE(arrays[i]), FREE(written_arrays[i]);
    for (ClewKeyMap **map = (ClewKeyMap *[])EACH_MAP(abridger); *map; map++)
        free((*map)->slots);
    clew_byte_array_clear(&abridger->changes);
    free(abridger);
}

/* Leaves each list with only its element 0. */
static void empty_tables(ClewAbridger *abridger) {
#define EMPTY(list)                                                                                \
    abridger->list.count = 0, (void)CLEW_LIST_EXTEND(abridger->list, &abridger->has_failed),       \
    abridger->list.at ? (void)memset(abridger->list.at, 0, sizeof *abridger->list.at) : (void)0
    EACH_LIST(EMPTY);
    for (int i = 0; i < CLEW_N_REQUEST_ARRAYS; i++) {
        EMPTY(arrays[i]), EMPTY(written_arrays[i]);
        abridger->array_users[i] = 0;
    }
    for (ClewKeyMap **map = (ClewKeyMap *[])EACH_MAP(abridger); *map; map++)
        clew_key_map_empty(*map);
}

static bool lacks_memory(ClewAbridger *abridger) {
    for (ClewKeyMap **map = (ClewKeyMap *[])EACH_MAP(abridger); *map; map++)
        abridger->has_failed |= (*map)->has_failed;
    return abridger->has_failed || abridger->changes.has_failed;
}

static bool survey(ClewAbridger *abridger, const ClewAbridging *wish) {
    abridger->is_in_context = true;
    abridger->gap.first_event = CLEW_LATEST_TIME;
    abridger->bases.thread = CLEW_ADD(abridger, threads, 0);
    *clew_key_map_at(&abridger->thread_index, 0, 0, 0) = abridger->bases.thread;
    if (!clew_survey_records(abridger, wish->context))
        return false;
    abridger->is_in_context = false;
    abridger->n_context_calls = abridger->calls.count;
    abridger->n_context_operations = abridger->operations.count;
    abridger->n_context_visits = abridger->visits.count;
    abridger->gap =
        (ClewGapFacts){abridger->bases.clock.time, .first_event = abridger->gap.first_event};
    return clew_survey_records(abridger, wish->records[0]) &&
           clew_survey_records(abridger, wish->records[1]);
}

bool clew_abridge(ClewAbridger *abridger, const ClewAbridging *wish, ClewByteArray *out) {
    memset(abridger, 0, offsetof(ClewAbridger, sites));
    abridger->wish = wish;
    abridger->free_request = 0;
    empty_tables(abridger);
    bool is_sound = !abridger->has_failed && survey(abridger, wish);
    if (is_sound && !lacks_memory(abridger)) {
        clew_choose_kept(abridger);
        clew_write_abridgement(abridger, out);
    }
    out->has_failed |= lacks_memory(abridger);
    return is_sound && !out->has_failed;
}

int64_t clew_abridger_first_event(const ClewAbridger *abridger) {
    return abridger->gap.first_event;
}
