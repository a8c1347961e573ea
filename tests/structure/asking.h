/* Opens traces and asks them things. */
#pragma once

#include "support.h"

ClewHistory *open_trace(const char *path);

/* Compares what the statements print, without detail, the feedback of matches and the last line
 * end. Lines are joined by " | ". */
#define assert_answer(history, statements, expected)                                               \
    G_STMT_START {                                                                                 \
        g_autofree char *answer = ask(history, statements);                                        \
        g_assert_cmpstr(answer, ==, expected);                                                     \
    }                                                                                              \
    G_STMT_END

char *ask(const ClewHistory *history, const char *statements);
double ask_number(const ClewHistory *history, const char *formula);
