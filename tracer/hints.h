/* Tells the compiler which paths every MPI call takes. A jump that is taken costs as much as
 * several instructions, and a record makes dozens of choices. */
#pragma once

#define CLEW_USUALLY(condition) __builtin_expect(!!(condition), 1)
#define CLEW_RARELY(condition) __builtin_expect(!!(condition), 0)
#define CLEW_COLD __attribute__((cold, noinline))
#define CLEW_APART __attribute__((noinline))
/* Takes in all that it calls but what is cold or apart: with link-time optimisation, from other
 * files too. */
#define CLEW_FLAT __attribute__((flatten))
#define CLEW_HOT static inline __attribute__((always_inline))
