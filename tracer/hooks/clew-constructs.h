/* What a rewritten source calls. A construct is a loop or a part of OpenMP, and is known by a text
 * that never moves, such as "loop solver.c:12". It goes through the hooks for routines.
 *
 * This comes before the program's first line, so it may include nothing. */
#ifndef CLEW_CONSTRUCTS_H
#define CLEW_CONSTRUCTS_H

#ifdef __cplusplus
extern "C" {
#endif

/* No routine's address has this bit. */
#define CLEW_CONSTRUCT_BIT ((__UINTPTR_TYPE__)1 << 63)
#define CLEW_CONSTRUCT_HELPER static __inline__ __attribute__((no_instrument_function, unused))

/* NOLINTBEGIN(clang-diagnostic-reserved-identifier,performance-no-int-to-ptr) */
void clew_enter_hook(void *, void *) __asm__("__cyg_profile_func_enter");
void clew_exit_hook(void *, void *) __asm__("__cyg_profile_func_exit");

CLEW_CONSTRUCT_HELPER const char *clew_enter_construct(const char *clew_text) {
    clew_enter_hook((void *)((__UINTPTR_TYPE__)clew_text | CLEW_CONSTRUCT_BIT), 0);
    return clew_text;
}

/* It suits the attribute `cleanup`. */
CLEW_CONSTRUCT_HELPER void clew_leave_construct(const char *const *clew_text) {
    clew_exit_hook((void *)((__UINTPTR_TYPE__)*clew_text | CLEW_CONSTRUCT_BIT), 0);
}
/* NOLINTEND(clang-diagnostic-reserved-identifier,performance-no-int-to-ptr) */

#ifdef __cplusplus
}
#endif

#endif
