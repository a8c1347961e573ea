/* Stops this rank, at the cut or where it departs from the trace, and says where it stands. */
#pragma once

#include "format/plan-format.h"

#include <stdbool.h>

typedef struct {
    ClewOccasion occasion;
    const char *call;           /* or NULL */
    const void *return_address; /* of that call */
    bool is_midway;
    uint32_t signal; /* or 0 */
} ClewStand;

/* Also begins to watch for the process's end, which may come before its next call. */
void clew_halt_prepare(void);

/* Whether the item lies beyond a cut that still holds. CLEW_NO_ITEM is beyond any. */
bool clew_halt_is_due(uint32_t item);

/* With threads, a rank has arrived only when all of them have left the calls within the cut. */
void clew_halt_count_step(const ClewPlanStep *step);

/* Returns once the ranks are continued. */
void clew_halt(const ClewStand *stand);

/* `found` may be NULL. */
_Noreturn void clew_depart(const ClewStand *stand, uint32_t step, const ClewSignature *found);
