/* Bounded waits that are safe in a signal handler, and at which no thread is cancelled. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

/* Monotonic. */
uint64_t clew_milliseconds(void);

/* Returns early if the word has another value, or is woken. errno stays as it is. */
void clew_wait_on(_Atomic uint32_t *word, uint32_t value, uint64_t milliseconds);
void clew_wake(_Atomic uint32_t *word);

void clew_nap(uint64_t milliseconds);
