/* The stacks that regions and calling contexts make, in one worker's own table. */
#pragma once

#include "formats/otf2/definitions.h"

typedef struct ClewOtf2Stacks ClewOtf2Stacks;

ClewOtf2Stacks *clew_otf2_stacks_new(ClewOtf2Definitions *definitions, ClewStacks *table);
void clew_otf2_stacks_free(ClewOtf2Stacks *stacks);

ClewStack clew_otf2_enter_routine(ClewOtf2Stacks *stacks, ClewStack caller,
                                  const ClewOtf2Region *routine);

/* The same stack, with its innermost frame at another line. */
ClewStack clew_otf2_move_to_site(ClewOtf2Stacks *stacks, ClewStack stack, ClewQuark site);

ClewStack clew_otf2_stack_of_context(ClewOtf2Stacks *stacks, OTF2_CallingContextRef id);

ClewQuark clew_otf2_callpath(const ClewOtf2Stacks *stacks, ClewStack stack);
