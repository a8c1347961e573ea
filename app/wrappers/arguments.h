/* What a compiler's command line asks for. */
#pragma once

#include <glib.h>

/* Where several are asked for, the compiler stops at the last of these. */
typedef enum {
    CLEW_GOAL_LINK,
    CLEW_GOAL_PARTIAL_LINK,
    CLEW_GOAL_OBJECTS,
    CLEW_GOAL_ASSEMBLY,
    CLEW_GOAL_NO_CODE, /* preprocessing, dependencies, a version or other question */
} ClewGoal;

typedef struct {
    GPtrArray *words; /* all but -show, to pass on */
    ClewGoal goal;
    gboolean shows;
    gboolean reads_input; /* from a pipe, so it cannot be run twice */
    GPtrArray *sources;
    guint n_inputs; /* sources, objects and libraries */
    char *output;   /* or NULL */
} ClewCompilerArguments;

void clew_compiler_arguments_read(ClewCompilerArguments *arguments, char **words);
void clew_compiler_arguments_clear(ClewCompilerArguments *arguments);

/* The file that the command makes of a source, or links. */
char *clew_compiler_arguments_product(const ClewCompilerArguments *arguments, const char *source);
