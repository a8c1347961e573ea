/* The faces of a grid lie within each other's bounds, so their pieces have to be compared. A loop
 * brings the same pairs again, and the answers are remembered. */
#include "buffers/sharing.h"

#include "buffers/settings.h"
#include "stream/table.h"

#include <stdlib.h>

enum { MOST_PIECES = 1 << 20, N_ANSWERS = 1 << 12 };

typedef struct {
    uintptr_t start;
    uintptr_t end;
    int64_t before; /* bytes of data */
} Piece;

typedef struct {
    Piece *at;
    size_t count;
    size_t capacity;
    int64_t size;
} Pieces;

static struct {
    uint64_t question;
    ClewSharing sharing;
} answers[N_ANSWERS];

static bool grow(Pieces *pieces) {
    size_t capacity = pieces->capacity ? 2 * pieces->capacity : 64;
    Piece *more = capacity <= MOST_PIECES ? realloc(pieces->at, capacity * sizeof *more) : NULL;
    if (more)
        *pieces = (Pieces){more, pieces->count, capacity, pieces->size};
    return more;
}

static bool add_runs(const ClewRuns *runs, void *data) {
    Pieces *pieces = data;
    for (int64_t i = 0; i < runs->repeats; i++, pieces->size += runs->size) {
        uintptr_t start = runs->start + (uintptr_t)(i * runs->stride);
        if (pieces->count > 0 && pieces->at[pieces->count - 1].end == start)
            pieces->at[pieces->count - 1].end += (uintptr_t)runs->size;
        else if (pieces->count < pieces->capacity || grow(pieces))
            pieces->at[pieces->count++] =
                (Piece){start, start + (uintptr_t)runs->size, pieces->size};
        else
            return false;
    }
    return true;
}

static int compare_pieces(const void *a, const void *b) {
    uintptr_t x = ((const Piece *)a)->start;
    uintptr_t y = ((const Piece *)b)->start;
    return (x > y) - (x < y);
}

/* Ascending. Of too many it has the first. */
static Pieces list_pieces(const ClewBuffer *buffer) {
    Pieces pieces = {0};
    clew_walk_buffer(buffer, buffer->size, add_runs, &pieces);
    if (pieces.count > 1 && !clew_copies_are_ordered(buffer->layout, buffer->count))
        qsort(pieces.at, pieces.count, sizeof *pieces.at, compare_pieces);
    return pieces;
}

static void compare(ClewSharing *sharing, const Piece *one, const Piece *other) {
    uintptr_t start = one->start > other->start ? one->start : other->start;
    if (start >= one->end || start >= other->end)
        return;
    const int64_t before[] = {one->before + (int64_t)(start - one->start),
                              other->before + (int64_t)(start - other->start)};
    for (int i = 0; i < 2; i++)
        if (!sharing->is_shared || before[i] < sharing->before[i])
            sharing->before[i] = before[i];
    sharing->is_shared = true;
}

/* A byte is written twice only once the data reaches its second piece. */
static ClewSharing compare_with_itself(const Pieces *pieces) {
    ClewSharing first = {0};
    for (size_t i = 1, farthest = 0; i < pieces->count; i++) {
        ClewSharing pair = {0};
        compare(&pair, &pieces->at[farthest], &pieces->at[i]);
        int64_t second = pair.before[pair.before[1] > pair.before[0]];
        if (pair.is_shared && (!first.is_shared || second < first.before[0]))
            first = (ClewSharing){true, {second, second}};
        farthest = pieces->at[i].end > pieces->at[farthest].end ? i : farthest;
    }
    return first;
}

static ClewSharing work_out(const ClewBuffer *one, const ClewBuffer *other) {
    Pieces ours = list_pieces(one);
    Pieces theirs = other ? list_pieces(other) : (Pieces){0};
    ClewSharing sharing = other ? (ClewSharing){0} : compare_with_itself(&ours);
    for (size_t i = 0, j = 0; i < ours.count && j < theirs.count;) {
        compare(&sharing, &ours.at[i], &theirs.at[j]);
        ++*(ours.at[i].end < theirs.at[j].end ? &i : &j);
    }
    free(ours.at);
    free(theirs.at);
    return sharing;
}

static uint64_t hash_buffer(uint64_t hash, const ClewBuffer *buffer) {
    return clew_hash_word(clew_hash_word(hash, buffer->layout->id), (uint64_t)buffer->count);
}

ClewSharing clew_find_sharing(const ClewBuffer *one, const ClewBuffer *other) {
    ClewSharing sharing = {0};
    if (other ? one->low >= other->high || other->low >= one->high
              : clew_copies_are_ordered(one->layout, one->count))
        return sharing;
    if (other && clew_copies_are_dense(one->layout, one->count) &&
        clew_copies_are_dense(other->layout, other->count)) {
        compare(&sharing, &(Piece){one->low, one->high}, &(Piece){other->low, other->high});
        return sharing;
    }
    uint64_t question = hash_buffer(1, one);
    if (other)
        question = clew_hash_word(hash_buffer(question, other), other->base - one->base);
    size_t place = question % N_ANSWERS;
    if (answers[place].question == question)
        return answers[place].sharing;
    uint64_t began = clew_begin_slow_work();
    if (!began)
        return sharing;
    answers[place].question = question;
    answers[place].sharing = work_out(one, other);
    clew_end_slow_work(began);
    return answers[place].sharing;
}
