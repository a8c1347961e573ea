/* Numbers the sites of calls. A site is a function with the stack from which it is called. */
#pragma once

#include "stacks/known-stacks.h"

/* Call this before the first site. Under --light, a stack has only its innermost frame. */
void clew_choose_stack_depth(void);

/* With the lock held. */
uint32_t clew_site(ClewCaller *caller);

/* The return address above MPI's language bindings. */
const void *clew_program_address(const ClewCaller *caller);

/* The same if nothing has to be worked out, else NULL. It calls no function. */
CLEW_HOT const uint32_t *clew_known_site(ClewCaller *caller) {
    ClewStackKey key;
    const ClewKnownStack *known = caller->stack = clew_recognise_stack(caller, &key);
    return CLEW_USUALLY(known && !known->is_interpreted) ? &known->site : NULL;
}
