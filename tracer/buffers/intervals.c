#include "buffers/intervals.h"

#include "stream/table.h"

static uint64_t priority(const ClewInterval *interval) {
    return clew_hash_word(clew_hash_word(0, (uintptr_t)interval), 0);
}

static int side_of(const ClewInterval *interval, const ClewInterval *root) {
    return interval->buffer.low != root->buffer.low ? interval->buffer.low > root->buffer.low
                                                    : (uintptr_t)interval > (uintptr_t)root;
}

static ClewInterval *mend(ClewInterval *root) {
    root->highest = root->buffer.high;
    for (int side = 0; side < 2; side++)
        if (root->children[side] && root->children[side]->highest > root->highest)
            root->highest = root->children[side]->highest;
    return root;
}

CLEW_APART static ClewInterval *add_below(ClewInterval *root, ClewInterval *interval) {
    int side = side_of(interval, root);
    ClewInterval *child = root->children[side] = clew_intervals_add(root->children[side], interval);
    if (child != interval || priority(child) <= priority(root))
        return mend(root);
    root->children[side] = child->children[!side];
    child->children[!side] = mend(root);
    return mend(child);
}

ClewInterval *clew_intervals_add(ClewInterval *root, ClewInterval *interval) {
    if (root)
        return add_below(root, interval);
    interval->children[0] = interval->children[1] = NULL;
    return mend(interval);
}

CLEW_APART static ClewInterval *join(ClewInterval *lower, ClewInterval *higher) {
    if (!lower || !higher)
        return lower ? lower : higher;
    if (priority(lower) > priority(higher)) {
        lower->children[1] = join(lower->children[1], higher);
        return mend(lower);
    }
    higher->children[0] = join(lower, higher->children[0]);
    return mend(higher);
}

CLEW_APART static ClewInterval *remove_below(ClewInterval *root, ClewInterval *interval) {
    int side = side_of(interval, root);
    root->children[side] = clew_intervals_remove(root->children[side], interval);
    return mend(root);
}

ClewInterval *clew_intervals_remove(ClewInterval *root, ClewInterval *interval) {
    if (root != interval)
        return remove_below(root, interval);
    return root->children[0] || root->children[1] ? join(root->children[0], root->children[1])
                                                  : NULL;
}

CLEW_APART bool clew_intervals_find(ClewInterval *root, uintptr_t low, uintptr_t high,
                                    bool (*visit)(ClewInterval *interval, void *data), void *data) {
    for (; root && root->highest > low; root = root->children[1]) {
        if (clew_intervals_find(root->children[0], low, high, visit, data))
            return true;
        if (root->buffer.low >= high)
            return false;
        if (root->buffer.high > low && visit(root, data))
            return true;
    }
    return false;
}
