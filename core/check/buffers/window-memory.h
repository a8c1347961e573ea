/* What became of a window after its memory had gone. */
#pragma once

#include "history/details/misuses.h"

typedef enum {
    CLEW_WINDOW_ABANDONED,
    CLEW_WINDOW_ONLY_FREED,
    CLEW_WINDOW_ACCESSED,
} ClewWindowFate;

ClewWindowFate clew_fate_of_window(const ClewHistory *history, const ClewBufferMisuse *misuse);
