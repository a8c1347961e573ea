/* Counts the turns of dropped operations. A count has to come before each kept operation that it
 * came before in the run, if that could be on its channel.
 *
 * Some programs never use a tag twice. Their tags mostly rise in even steps, so such counts are
 * stored as differences: "one more on every third tag from 100 on", and "one fewer from 400 on". */
#include "format/abridge/survey.h"

#include <stdlib.h>

enum { MOST_SINGLE_TAGS = 32, MOST_TAGS_A_STRIDE = 8 };

/* Sums that overflow come from damage, and need only be harmless. */
static inline int64_t add(int64_t a, int64_t b) {
    return (int64_t)((uint64_t)a + (uint64_t)b);
}

void clew_count_turns(ClewAbridger *abridger, const ClewTurns *turns) {
    uint32_t *index = clew_key_map_at(
        &abridger->turns_index, (uint64_t)turns->site << 32 | turns->object,
        (uint64_t)(uint32_t)turns->peer << 32 | (uint32_t)turns->tag,
        (uint64_t)turns->preparation << 32 | (uint64_t)turns->stride << 8 | turns->kind);
    if (!*index) {
        *index = CLEW_ADD(abridger, turns, 0);
        abridger->turns.at[*index] = *turns;
    } else {
        abridger->turns.at[*index].count = add(abridger->turns.at[*index].count, turns->count);
    }
}

#define COMPARE(field)                                                                             \
    if (a->field != b->field)                                                                      \
    return a->field < b->field ? -1 : 1

static int compare_routes(const ClewTurns *a, const ClewTurns *b) {
    COMPARE(site);
    COMPARE(object);
    COMPARE(kind);
    COMPARE(preparation);
    COMPARE(peer);
    COMPARE(stride);
    return 0;
}

static int compare_turns(const void *one, const void *other) {
    const ClewTurns *a = one;
    const ClewTurns *b = other;
    int by_route = compare_routes(a, b);
    return by_route ? by_route : (a->tag > b->tag) - (a->tag < b->tag);
}

static void add_difference(ClewAbridger *abridger, ClewTurns turns, int64_t tag, int64_t count) {
    uint32_t index = tag <= INT32_MAX ? CLEW_ADD(abridger, sorted_turns, 0) : 0;
    turns.tag = (int32_t)tag;
    turns.count = count;
    abridger->sorted_turns.at[index] = turns;
}

/* How many of these ascending tags have the same count as the tag one stride before. */
static uint32_t count_repeats(const ClewTurns *singles, uint32_t n, int64_t stride) {
    uint32_t n_repeats = 0;
    for (uint32_t i = 0, earlier = 0; i < n; i++) {
        while (singles[earlier].tag + stride < singles[i].tag)
            earlier++;
        n_repeats += singles[earlier].tag + stride == singles[i].tag &&
                     singles[earlier].count == singles[i].count;
    }
    return n_repeats;
}

/* 0 unless one saves most of the counts of a route. */
static uint32_t choose_stride(const ClewTurns *singles, uint32_t n) {
    uint32_t best = 0;
    uint32_t most_repeats = n - n / 4;
    for (uint32_t k = 1; n > MOST_SINGLE_TAGS && k <= MOST_TAGS_A_STRIDE; k++) {
        int64_t stride = (int64_t)singles[n / 2 + k].tag - singles[n / 2].tag;
        uint32_t n_repeats = stride <= UINT16_MAX ? count_repeats(singles, n, stride) : 0;
        if (n_repeats > most_repeats) {
            best = (uint32_t)stride;
            most_repeats = n_repeats;
        }
    }
    return best;
}

static void turn_into_differences(ClewAbridger *abridger) {
    for (uint32_t first = 1, end, n = abridger->sorted_turns.count; first < n; first = end) {
        const ClewTurns *all = abridger->sorted_turns.at;
        for (end = first + 1; end < n && compare_routes(&all[first], &all[end]) == 0;)
            end++;
        uint32_t stride = all[first].stride ? 0 : choose_stride(&all[first], end - first);
        for (uint32_t i = first; stride && i < end; i++) {
            ClewTurns single = abridger->sorted_turns.at[i];
            single.stride = (uint16_t)stride;
            abridger->sorted_turns.at[i] = single;
            add_difference(abridger, single, (int64_t)single.tag + stride, add(~single.count, 1));
        }
    }
}

static void sort(ClewAbridger *abridger) {
    qsort(abridger->sorted_turns.at + 1, abridger->sorted_turns.count - 1, sizeof(ClewTurns),
          compare_turns);
}

static bool may_share_channel(const ClewTurns *dropped, const ClewTurns *kept) {
    return dropped->object == kept->object && dropped->kind == kept->kind &&
           (dropped->peer == kept->peer || kept->peer < 0);
}

void clew_write_turns(ClewAbridger *abridger, const ClewTurns *before, ClewByteArray *out) {
    abridger->sorted_turns.count = 1;
    for (uint32_t i = 1; i < abridger->turns.count; i++) {
        ClewTurns *turns = &abridger->turns.at[i];
        if (turns->count == 0 || (before && !may_share_channel(turns, before)))
            continue;
        add_difference(abridger, *turns, turns->tag, turns->count);
        turns->count = 0;
    }
    uint32_t n_singles = abridger->sorted_turns.count;
    sort(abridger);
    turn_into_differences(abridger);
    if (abridger->sorted_turns.count > n_singles)
        sort(abridger);
    for (uint32_t i = 1; i < abridger->sorted_turns.count;) {
        ClewTurns sum = abridger->sorted_turns.at[i++];
        for (; i < abridger->sorted_turns.count &&
               compare_turns(&sum, &abridger->sorted_turns.at[i]) == 0;
             i++)
            sum.count = add(sum.count, abridger->sorted_turns.at[i].count);
        if (sum.count != 0)
            CLEW_ADD_RECORD(out, CLEW_RECORD_TURNS, CLEW_NO_BYTES, sum.site, sum.object, sum.kind,
                            sum.preparation, (uint64_t)sum.peer, (uint64_t)sum.tag, sum.stride,
                            clew_zigzag(sum.count));
    }
}
