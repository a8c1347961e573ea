#include "stacks/known-stacks.h"

#include <stdlib.h>
#include <string.h>

ClewTable clew_known_stacks;

const ClewKnownStack *clew_remember_stack(ClewStackKey key, const ClewCaller *caller,
                                          const ClewUnwound *stack, uint32_t site) {
    size_t size = stack->n_words * sizeof *stack->words;
    ClewKnownStack *known = stack->has_words ? malloc(sizeof *known + size) : NULL;
    if (!known)
        return NULL;
    *known = (ClewKnownStack){caller->frame, (const void *)stack->frames[0].return_address, site,
                              stack->is_interpreted, known->words + stack->n_words};
    memcpy(known->words, stack->words, size);
    ClewEntry *entry = clew_table_get(&clew_known_stacks, key.key, key.kind);
    clew_table_define(&clew_known_stacks, entry)->pointer = known;
    return known;
}
