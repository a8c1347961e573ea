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

/* What a word is for. The value of an option has its role. */
typedef enum {
    CLEW_ROLE_OPTION,
    CLEW_ROLE_SOURCE,
    CLEW_ROLE_INPUT,   /* any other file, or a library */
    CLEW_ROLE_PRODUCT, /* -c, -o and the like */
    CLEW_ROLE_LANGUAGE,
    CLEW_ROLE_DEPENDENCIES,
    CLEW_ROLE_FORCED_INCLUDE,
} ClewRole;

typedef struct {
    char *text;
    ClewRole role;
    char *language; /* of a source, if -x has named it */
} ClewWord;

typedef struct {
    GPtrArray *words; /* all but -show, to pass on */
    GArray *parsed;   /* ClewWord: the same, with those of response files in their place */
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

gboolean clew_compiler_arguments_have(const ClewCompilerArguments *arguments, const char *prefix);
