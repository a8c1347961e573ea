#include "infer/model/values.h"

#include "infer/rules/majority.h"

/* It takes three alike to show that a fourth is odd. A round that is meant to differ counts as more
 * misfits than a sound run may have. */
enum { FEWEST_TO_JUDGE = 4, MEANT = 2 };

/* One value of one symbol. */
typedef struct {
    guint32 symbol;
    guint32 n_slots;
    ClewMajority shift;
    guint32 n_misfits[CLEW_VALUE_FREE]; /* by rule: the rounds that break it */
    guint32 n_odd[CLEW_VALUE_FREE];     /* and its events that do in the round at hand */
} Series;

/* One value of one event of the typical round. */
typedef struct {
    guint32 series;
    guint64 base;
    guint64 shift;
} Slot;

typedef struct {
    ClewModel *model;
    const ClewPhase *phase;
    GArray *series; /* CLEW_N_VALUES for each symbol */
    GArray *slots;
} Fit;

/* How many calls before its end, and whether those next to it are alike. */
static guint64 describe_start(const ClewSpelling *spelling, guint32 position) {
    const ClewCalls *calls = &spelling->history->calls;
    ClewCall start = clew_history_start_call(spelling->history, spelling->rows[position]);
    ClewCall end = clew_history_timing_call(spelling->history, spelling->rows[position]);
    gint64 site = clew_call_code(calls, CLEW_CALLS_SITE, start);
    return 4 * (guint64)(end - start) +
           2 * (guint64)(clew_call_code(calls, CLEW_CALLS_SITE, start - 1) == site) +
           (clew_call_code(calls, CLEW_CALLS_SITE, start + 1) == site);
}

guint64 clew_value_at(const ClewSpelling *spelling, guint32 position, ClewValueField field) {
    ClewEvent row = spelling->rows[position];
    if (field == CLEW_VALUE_START)
        return clew_symbol_at(spelling, position)->start ? describe_start(spelling, position) : 0;
    if (field != CLEW_VALUE_LABEL)
        return (guint64)clew_history_code(
            spelling->history, field == CLEW_VALUE_SIZE ? CLEW_FIELD_BYTES : CLEW_FIELD_CAPACITY,
            row);
    if (clew_history_type(spelling->history, row) == CLEW_WRITE ||
        clew_type_is_message(clew_symbol_at(spelling, position)->key.type))
        return (guint64)clew_history_code(spelling->history, CLEW_FIELD_TAG, row);
    ClewEventKey key = clew_key_at(spelling, position);
    return (guint64)key.reduction << 32 | key.peer;
}

static guint64 key_of(guint32 letter, guint32 symbol, ClewValueField field) {
    return clew_hash_mix(clew_hash_pair(letter, symbol), field);
}

static void lay_out_slots(const Fit *fit, guint32 round) {
    const ClewSpelling *spelling = fit->model->spelling;
    g_auto(ClewFlatMap) known = {0};
    g_array_set_size(fit->series, 0);
    g_array_set_size(fit->slots, 0);
    CLEW_FOREACH_SHARE (share, &fit->model->rounds, round)
        for (guint32 i = 0; i < CLEW_N_VALUES * clew_share_length(share); i++) {
            guint32 at = share->start + i / CLEW_N_VALUES;
            guint32 symbol = clew_channel_at(spelling, at)->symbol;
            ClewValueField field = i % CLEW_N_VALUES;
            Slot slot = {*clew_flat_map_at(&known, key_of(0, symbol, field), fit->series->len),
                         clew_value_at(spelling, at, field)};
            if (slot.series == fit->series->len)
                g_array_append_vals(fit->series, &(Series){symbol}, 1);
            g_array_index(fit->series, Series, slot.series).n_slots++;
            g_array_append_val(fit->slots, slot);
        }
}

/* What most ranks do is meant. So, where they are too few to tell, is a first or last round. */
static void count_misfits(const Fit *fit, guint32 round, gboolean is_outermost) {
    Series *all = (Series *)fit->series->data;
    Slot *slots = (Slot *)fit->slots->data;
    guint64 any_shift = 0;
    guint n = 0;
    CLEW_FOREACH_SHARE (share, &fit->model->rounds, round)
        for (guint32 i = 0; i < CLEW_N_VALUES * clew_share_length(share); i++, n++)
            any_shift |= slots[n].shift =
                clew_value_at(fit->model->spelling, share->start + i / CLEW_N_VALUES,
                              i % CLEW_N_VALUES) -
                slots[n].base;
    for (guint i = 0; any_shift && i < fit->series->len; i++)
        all[i].shift = (ClewMajority){0};
    for (guint i = 0; any_shift && i < n; i++)
        clew_majority_vote(&all[slots[i].series].shift, (gint64)slots[i].shift);
    for (guint i = 0; any_shift && i < n; i++) {
        Series *series = &all[slots[i].series];
        series->n_odd[CLEW_VALUE_CONSTANT] += slots[i].shift != 0;
        series->n_odd[CLEW_VALUE_SHIFTING] += (gint64)slots[i].shift != series->shift.value;
    }
    for (guint i = 0; any_shift && i < fit->series->len * CLEW_VALUE_FREE; i++) {
        Series *series = &all[i / CLEW_VALUE_FREE];
        guint32 n_odd = series->n_odd[i % CLEW_VALUE_FREE];
        gboolean is_meant =
            series->n_slots < FEWEST_TO_JUDGE ? is_outermost : 2 * n_odd > series->n_slots;
        series->n_misfits[i % CLEW_VALUE_FREE] += n_odd == 0 ? 0 : is_meant ? MEANT : 1;
        series->n_odd[i % CLEW_VALUE_FREE] = 0;
    }
}

/* One odd round may be a fault. More are the program's own, unless the run went wrong. */
static ClewValueRule choose_rule(const Fit *fit, const Series *series) {
    guint32 n_rounds = fit->phase->rounds->len;
    guint32 n_allowed = fit->model->rigour == CLEW_TOLERANT && n_rounds >= FEWEST_TO_JUDGE;
    if (fit->model->has_symptom)
        n_allowed *= MAX(2, (guint32)clew_few_of(n_rounds));
    if (series->n_misfits[CLEW_VALUE_CONSTANT] <= n_allowed)
        return CLEW_VALUE_CONSTANT;
    return series->n_slots > 1 && series->n_misfits[CLEW_VALUE_SHIFTING] <=
                                      (series->n_slots < FEWEST_TO_JUDGE ? 0 : n_allowed)
               ? CLEW_VALUE_SHIFTING
               : CLEW_VALUE_FREE;
}

/* Holds the first `n_rounds` against one of them, and returns how loose the rules have to be. */
static guint survey(const Fit *fit, guint base, guint n_rounds) {
    const GArray *rounds = fit->phase->rounds;
    guint looseness = 0;
    lay_out_slots(fit, clew_ids_get(rounds, base));
    for (guint i = 0; i < n_rounds && clew_ids_get(rounds, i) < fit->model->n_whole; i++)
        count_misfits(fit, clew_ids_get(rounds, i), i == 0 || i + 1 == rounds->len);
    for (guint i = 0; i < fit->series->len; i++)
        looseness += choose_rule(fit, &g_array_index(fit->series, Series, i));
    return looseness;
}

void clew_fit_values(ClewModel *model, guint32 letter) {
    ClewPhase *phase = model->phases->pdata[letter];
    g_autoptr(GArray) series = g_array_new(FALSE, FALSE, sizeof(Series));
    g_autoptr(GArray) slots = g_array_new(FALSE, FALSE, sizeof(Slot));
    Fit fit = {model, phase, series, slots};
    guint n_rounds = phase->rounds->len;
    guint n_early = MIN(n_rounds, 2 * FEWEST_TO_JUDGE);
    if (phase->regularity == CLEW_IRREGULAR || n_rounds == 0)
        return;
    guint base = n_rounds >= FEWEST_TO_JUDGE && survey(&fit, 1, n_early) < survey(&fit, 0, n_early);
    phase->typical = clew_ids_get(phase->rounds, base);
    survey(&fit, base, n_rounds);
    for (guint i = 0; i < series->len; i++) {
        const Series *own = &g_array_index(series, Series, i);
        ClewValueRule rule = choose_rule(&fit, own);
        clew_flat_map_at(&model->value_rules, key_of(letter, own->symbol, i % CLEW_N_VALUES), rule);
        model->has_oddities |= rule != CLEW_VALUE_FREE && own->n_misfits[rule] > 0;
    }
}

ClewValueRule clew_value_rule(const ClewModel *model, guint32 letter, guint32 symbol,
                              ClewValueField field) {
    return MIN(clew_flat_map_get(&model->value_rules, key_of(letter, symbol, field)),
               CLEW_VALUE_FREE);
}
