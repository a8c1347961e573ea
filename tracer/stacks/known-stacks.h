/* Knows a stack again without unwinding it, by comparing a word or two of each frame.
 *
 * The first stack from a return address and stack pointer is found by those. A later one from there
 * is found by the first word at which it differs from the stack before it, and its own value there.
 */
#pragma once

#include "stacks/unwind.h"
#include "stream/table.h"

typedef struct ClewKnownStack {
    const char *frame;          /* as in ClewCaller */
    const void *return_address; /* above the language bindings */
    uint32_t site;              /* unless it is interpreted: then that depends on Python's frames */
    bool is_interpreted;
    const ClewStackWord *end;
    ClewStackWord words[];
} ClewKnownStack;

extern ClewTable clew_known_stacks __attribute__((visibility("hidden")));

typedef struct {
    uintptr_t key;
    const void *kind;
} ClewStackKey;

/* Returns NULL for a new stack, and then `key` is where it belongs. It calls no function. */
CLEW_HOT const ClewKnownStack *clew_recognise_stack(const ClewCaller *caller, ClewStackKey *key) {
    *key = (ClewStackKey){CLEW_KEY(caller->return_address) ^ CLEW_KEY(caller->frame) << 12,
                          caller->type};
    for (const ClewEntry *entry;
         (entry = clew_table_peek(&clew_known_stacks, key->key, key->kind));) {
        const ClewKnownStack *known = entry->pointer;
        if (CLEW_RARELY(known->frame != caller->frame)) {
            *key = (ClewStackKey){CLEW_KEY(caller->frame), known};
            continue;
        }
        const ClewStackWord *word = known->words;
        while (word != known->end && CLEW_USUALLY(*word->slot == word->value))
            word++;
        if (CLEW_USUALLY(word == known->end))
            return known;
        *key = (ClewStackKey){*word->slot, word};
    }
    return NULL;
}

/* The same once the call has been entered. */
CLEW_HOT const ClewKnownStack *clew_stack_of(const ClewCaller *caller) {
    return CLEW_USUALLY(caller->stack) ? caller->stack
                                       : clew_recognise_stack(caller, &(ClewStackKey){0});
}

/* Returns NULL without the memory or the words for it. */
const ClewKnownStack *clew_remember_stack(ClewStackKey key, const ClewCaller *caller,
                                          const ClewUnwound *stack, uint32_t site);
