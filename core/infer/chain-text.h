/* The chain of a phase in the language. */
#pragma once

#include "infer/model.h"

/* A line of a definition. */
typedef struct {
    GString *code;
    GString *comment;
} ClewLine;

GArray *clew_lines_new(void);
ClewLine *clew_lines_add(GArray *lines);

/* These add ClewLine, and add to `needs`. */
void clew_add_block_lines(GArray *lines, const ClewModel *model, const ClewPhase *phase,
                          guint *needs);
void clew_add_habit_lines(GArray *lines, const ClewModel *model, const ClewHabit *habit,
                          guint *needs);
