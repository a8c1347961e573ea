/* One run of a compiler wrapper. Sources may first be rewritten. MPI's own wrapper compiles with
 * entry and exit hooks and links the tracer, and then the product is marked with what the tracer
 * needs to know. */
#pragma once

#include "arguments.h"
#include "instrumentation/config.h"
#include "instrumentation/selection.h"
#include "options.h"

/* Routines from files with these in their paths are the libraries', and are left out. */
#define CLEW_SYSTEM_HEADERS "/usr/include/,/lib/gcc/,/lib/clang/,/include/c++/"

typedef struct {
    ClewLanguage language;
    ClewConfig *config;
    ClewWrapperOptions options;
    ClewSelectionFile *selection; /* or NULL */
    ClewCompilerArguments arguments;
} ClewWrapper;

/* Returns the exit status. */
int clew_wrap_compiler(ClewLanguage language, char **words);
