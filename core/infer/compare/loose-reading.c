/* Where a race or the data decides which events a round has, each can still be held to its term,
 * and a send can be missed between two events that always have one between them. */
#include "infer/compare/reading.h"
#include "infer/rules/majority.h"

typedef struct {
    ClewReading *reading;
    const ClewRoundPattern *pattern;
    guint32 end;
    guint32 previous; /* term */
    gboolean has_heard;
} Reader;

static const ClewPhase *phase_of(const ClewReading *reading) {
    const ClewModel *model = reading->expecter->model;
    return clew_phase(model, clew_letter_of(model, reading->guide.round));
}

/* A message from a line that the model lacks counts as part of the round. */
static guint32 find_end(const ClewReading *reading, guint32 limit) {
    const ClewExpecter *expecter = reading->expecter;
    const ClewModel *model = expecter->model;
    guint32 family = phase_of(reading)->family;
    const ClewCallSymbol *symbol = clew_symbol(model->spelling, family);
    gboolean stands_alone = !model->kin[family].is_uncut && !symbol->is_chosen &&
                            !clew_type_names_peer(symbol->key.type);
    guint32 at = reading->at;
    for (; at < clew_reading_end(reading) &&
           at - reading->at < (stands_alone ? MIN(limit, 1) : limit);
         at++) {
        guint32 twin = clew_twin_at(expecter, at);
        if (twin == CLEW_NONE
                ? stands_alone ||
                      !clew_type_names_peer(clew_symbol_at(expecter->spelling, at)->key.type)
                : model->kin[twin].family != family)
            break;
    }
    return at;
}

/* The commonest term of its symbol, or else of its type; or CLEW_NONE. */
static guint32 find_usual_term(const Reader *reader, guint32 symbol, ClewType type) {
    guint32 best = CLEW_NONE;
    for (guint i = 0; i < reader->pattern->terms->len; i++) {
        const ClewTerm *term = clew_term_at(reader->pattern, i);
        if ((symbol == CLEW_NONE ? term->key.type == type : term->symbol == symbol) &&
            (best == CLEW_NONE || term->n_events > clew_term_at(reader->pattern, best)->n_events))
            best = i;
    }
    return best;
}

/* In the model's own run, a fault has made a term of its own, which shows by its being alone. */
static guint32 find_term(const Reader *reader, guint32 at) {
    const ClewExpecter *expecter = reader->reading->expecter;
    ClewEventKey key = clew_key_at(expecter->spelling, at);
    guint32 symbol = clew_twin_at(expecter, at);
    guint32 usual = find_usual_term(reader, symbol, key.type);
    guint32 term =
        clew_flat_map_get(&reader->pattern->known,
                          clew_term_key(reader->pattern, symbol,
                                        clew_type_is_message(key.type) ? key.label : (ClewValue){0},
                                        reader->has_heard && key.type == CLEW_WRITE));
    if (term == CLEW_NONE || !expecter->is_own || usual == CLEW_NONE)
        return term == CLEW_NONE ? usual : term;
    return clew_term_at(reader->pattern, term)->n_events == 1 &&
                   clew_few_of(clew_term_at(reader->pattern, usual)->n_events) > 0
               ? usual
               : term;
}

static guint32 count_moves(const Reader *reader, guint32 from, guint32 to) {
    guint32 count = clew_flat_map_get(&reader->pattern->moves, clew_hash_pair(from, to));
    return count == CLEW_NONE ? 0 : count;
}

/* The send that is left out before `term`: the next that the rank makes, unless it hangs first. */
static guint32 find_missing_send(const Reader *reader, guint32 term) {
    const ClewSpelling *spelling = reader->reading->expecter->spelling;
    guint32 at = reader->reading->at;
    while (at < reader->end && clew_symbol_at(spelling, at)->key.type != CLEW_WRITE)
        at++;
    gboolean hangs = spelling->rows[reader->reading->at] >= spelling->history->n_events;
    guint32 send = at < reader->end ? find_term(reader, at)
                   : hangs          ? find_usual_term(reader, CLEW_NONE, CLEW_WRITE)
                                    : CLEW_NONE;
    return send != CLEW_NONE && send != term && count_moves(reader, reader->previous, send) > 0 &&
                   count_moves(reader, send, term) > 0
               ? send
               : CLEW_NONE;
}

static ClewExpected expect_term(const Reader *reader, guint32 term) {
    const ClewReading *reading = reader->reading;
    ClewExpected expected = clew_expect_term(clew_term_at(reader->pattern, term));
    if (expected.term->is_answer && reader->previous != CLEW_NONE)
        expected.key.peer = clew_key_at(reading->expecter->spelling, reading->at - 1).peer;
    if (!reading->expecter->has_same_ranks ||
        !clew_phase_is_dynamic(reading->expecter->model, phase_of(reading)))
        expected.key.size = CLEW_NO_SIZE;
    return expected;
}

/* Returns FALSE for an extra event. The own run has counted the move, unless its call hangs. */
static gboolean check_move(const Reader *reader, guint32 term) {
    ClewReading *reading = reader->reading;
    const ClewExpecter *expecter = reading->expecter;
    guint32 n_own = expecter->is_own &&
                    expecter->spelling->rows[reading->at] < expecter->spelling->history->n_events;
    if (reader->previous == CLEW_NONE || count_moves(reader, reader->previous, term) > n_own ||
        clew_few_of(clew_term_at(reader->pattern, reader->previous)->n_events) == 0)
        return TRUE;
    gboolean is_extra = clew_term_at(reader->pattern, term)->key.type == CLEW_WRITE &&
                        clew_is_doubled(expecter->spelling, reading->pid, reading->at);
    guint32 due =
        is_extra ? find_usual_term(reader, CLEW_NONE, CLEW_READ) : find_missing_send(reader, term);
    if (due == CLEW_NONE)
        return TRUE;
    ClewExpected expected = expect_term(reader, due);
    clew_reading_report(reading, is_extra ? CLEW_DEPARTURE_EXTRA : CLEW_DEPARTURE_MISSING,
                        &expected);
    return !is_extra;
}

static void check_event(Reader *reader) {
    ClewReading *reading = reader->reading;
    const ClewExpecter *expecter = reading->expecter;
    ClewEventKey found = clew_key_at(expecter->spelling, reading->at);
    guint32 term = find_term(reader, reading->at);
    if (term == CLEW_NONE || !check_move(reader, term))
        return;
    ClewExpected expected = expect_term(reader, term);
    ClewDiagnosticKind kind = clew_difference(expecter, &expected, reading->pid, &found);
    if (kind != CLEW_NO_DIFFERENCE)
        clew_reading_report(reading, kind, &expected);
    reader->previous = term;
    reader->has_heard |= found.type == CLEW_READ;
}

/* What a rank does before a race can reach it is the same in every run. Without races that is all,
 * but for the length. */
static void read_opening(ClewReading *reading, guint32 end) {
    const ClewModel *model = reading->expecter->model;
    const ClewShare *share = clew_find_share(&model->rounds, reading->guide.round, reading->pid);
    gboolean is_dynamic = clew_phase_is_dynamic(reading->expecter->model, phase_of(reading));
    if (!share)
        return;
    reading->has_raced = is_dynamic && model->kin[phase_of(reading)->family].is_racy &&
                         clew_share_length(share) != end - reading->at;
    guint32 last = is_dynamic ? share->end : MIN(share->end, share->start + end - reading->at);
    guint32 to = share->start;
    while (to < last &&
           (!is_dynamic || clew_symbol_at(model->spelling, to)->key.type == CLEW_WRITE))
        to++;
    reading->guide.is_exact = !is_dynamic;
    clew_expect_exactly(reading->expecter, share->start, to, g_array_set_size(reading->list, 0));
    clew_read_given_list(reading);
}

void clew_read_loosely(ClewReading *reading, guint32 limit) {
    const ClewExpecter *expecter = reading->expecter;
    Reader reader = {reading,
                     clew_pattern_of(phase_of(reading), reading->pid, expecter->grid.n_procs),
                     find_end(reading, limit), CLEW_NONE};
    if (reading->guide.is_exact)
        read_opening(reading, reader.end);
    reading->guide.is_exact = FALSE;
    reading->n_ahead = 0;
    for (; reading->at < reader.end; reading->at++)
        if (reader.pattern->form)
            check_event(&reader);
}
