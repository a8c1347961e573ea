#include "infer/model/values.h"

#include "infer/rules/majority.h"

/* It takes three alike to show that a fourth is odd. A round that is meant to differ counts as more
 * misfits than a sound run may have. */
enum { FEWEST_TO_JUDGE = 4, MEANT = 2 };

/* One value of one symbol. */
typedef struct {
    guint32 symbol;
    ClewValueField field;
    guint32 n_slots;
    ClewMajority shift;
    guint32 n_misfits[CLEW_VALUE_FREE]; /* by rule: the rounds that break it */
    guint32 n_odd[CLEW_VALUE_FREE];     /* and its events that do in the round at hand */
} Series;

/* One value of one event of the typical round. */
typedef struct {
    guint32 series;
    guint32 share; /* counted within its round */
    guint32 offset;
    const ClewColumn *column; /* NULL if the value has to be worked out */
    guint64 base;
    guint64 shift;
} Slot;

typedef struct {
    ClewModel *model;
    const ClewPhase *phase;
    GArray *series;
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

static const ClewColumn *column_of(const ClewSpelling *spelling, guint32 position,
                                   ClewValueField field) {
    static const ClewField fields[] = {CLEW_FIELD_TAG, CLEW_FIELD_BYTES, CLEW_FIELD_CAPACITY};
    if (field == CLEW_VALUE_START ||
        (field == CLEW_VALUE_LABEL &&
         !clew_type_is_message(clew_symbol_at(spelling, position)->key.type)))
        return NULL;
    return clew_history_column(spelling->history, fields[field]);
}

guint64 clew_value_at(const ClewSpelling *spelling, guint32 position, ClewValueField field) {
    const ClewColumn *column = column_of(spelling, position, field);
    if (column)
        return (guint64)clew_column_code(column, spelling->rows[position]);
    if (field == CLEW_VALUE_START)
        return clew_symbol_at(spelling, position)->start ? describe_start(spelling, position) : 0;
    ClewEventKey key = clew_key_at(spelling, position);
    return (guint64)key.reduction << 32 | key.peer;
}

static guint64 key_of(guint32 letter, guint32 symbol, ClewValueField field) {
    return clew_hash_mix(clew_hash_pair(letter, symbol), field);
}

/* A value that the whole run has just once needs no slot. */
static void add_slot(const Fit *fit, ClewFlatMap *known, Slot slot, guint32 at,
                     ClewValueField field) {
    const ClewSpelling *spelling = fit->model->spelling;
    guint32 symbol = clew_channel_at(spelling, at)->symbol;
    slot.series = *clew_flat_map_at(known, key_of(0, symbol, field), fit->series->len);
    slot.column = column_of(spelling, at, field);
    slot.base = clew_value_at(spelling, at, field);
    if (slot.series == fit->series->len)
        g_array_append_vals(fit->series, &(Series){symbol, field}, 1);
    g_array_index(fit->series, Series, slot.series).n_slots++;
    if (slot.column ? slot.column->width > 0 || (slot.column->length > 0 &&
                                                 slot.column->length < spelling->history->n_events)
                    : field != CLEW_VALUE_START || clew_symbol(spelling, symbol)->start)
        g_array_append_val(fit->slots, slot);
}

static void lay_out_slots(const Fit *fit, guint32 round) {
    g_auto(ClewFlatMap) known = {0};
    guint32 number = 0;
    g_array_set_size(fit->series, 0);
    g_array_set_size(fit->slots, 0);
    CLEW_FOREACH_SHARE (share, &fit->model->rounds, round) {
        for (guint32 i = 0; i < CLEW_N_VALUES * clew_share_length(share); i++)
            add_slot(fit, &known, (Slot){.share = number, .offset = i / CLEW_N_VALUES},
                     share->start + i / CLEW_N_VALUES, i % CLEW_N_VALUES);
        number++;
    }
}

/* What most ranks do is meant. So, where they are too few to tell, is a first or last round. */
static void count_misfits(const Fit *fit, guint32 round, gboolean is_outermost) {
    Series *all = (Series *)fit->series->data;
    Slot *slots = (Slot *)fit->slots->data;
    guint64 any_shift = 0;
    guint n = fit->slots->len;
    const ClewSpelling *spelling = fit->model->spelling;
    const ClewShare *shares =
        clew_share_at(&fit->model->rounds, clew_round_at(&fit->model->rounds, round)->first);
    for (Slot *slot = slots; slot < slots + n; slot++) {
        guint32 at = shares[slot->share].start + slot->offset;
        guint64 value = slot->column ? (guint64)clew_column_code(slot->column, spelling->rows[at])
                                     : clew_value_at(spelling, at, all[slot->series].field);
        any_shift |= slot->shift = value - slot->base;
    }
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
        clew_flat_map_at(&model->value_rules, key_of(letter, own->symbol, own->field), rule);
        model->has_oddities |= rule != CLEW_VALUE_FREE && own->n_misfits[rule] > 0;
    }
}

ClewValueRule clew_value_rule(const ClewModel *model, guint32 letter, guint32 symbol,
                              ClewValueField field) {
    return MIN(clew_flat_map_get(&model->value_rules, key_of(letter, symbol, field)),
               CLEW_VALUE_FREE);
}
