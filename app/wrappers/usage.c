#include "usage.h"

#include "common/help.h"
#include "common/output.h"

#define DETAILS                                                                                    \
    "It takes the place of MPI's own wrapper, and passes its arguments on. The program's trace "   \
    "then "                                                                                        \
    "has routines, call paths and times. It measures nothing unless it runs under `clew "          \
    "record`.\n"                                                                                   \
    "CLEW_CONFIG names the compiler, the MPI and what to measure; `clew config` lists the "        \
    "choices. "                                                                                    \
    "CLEW_OPTIONS may hold --verbose, --quiet, --keep, --select=FILE, --fallback and "             \
    "--no-fallback.\n"                                                                             \
    "The manual's page is structure.md."

#define WRAPPER(name, language, source)                                                            \
    {                                                                                              \
        name, "ARGUMENTS", "Compile " language " with MPI so that Clew sees its routines.",        \
            DETAILS, "CLEW_CONFIG=gcc-mpi-callpath " name " -O2 -o program " source                \
    }

static const ClewCommand wrappers[CLEW_N_LANGUAGES] = {
    [CLEW_C] = WRAPPER("clew-cc", "C", "main.c"),
    [CLEW_CXX] = WRAPPER("clew-cxx", "C++", "main.cpp"),
    [CLEW_FORTRAN] = WRAPPER("clew-fc", "Fortran", "main.f90"),
};

const char *clew_wrapper_name(ClewLanguage language) {
    return wrappers[language].name;
}

int clew_wrapper_print_help(ClewLanguage language) {
    static const GOptionEntry options[] = {
        {"show", .description = "Print the stages without running them; also -show"},
        {"help", .description = "Print this help; with any other argument, the compiler's"},
        {0},
    };
    clew_print_help(&wrappers[language], options);
    return clew_finish_output(CLEW_EXIT_FINE);
}
