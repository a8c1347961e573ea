/* A measurement configuration: the compilers, the MPI and the modules that the wrappers use. Its
 * name says all three, as in gcc-mpi-callpath-memory; a stored one may also name the programs. */
#pragma once

#include "format/settings-format.h"

#include <glib.h>

#define CLEW_DEFAULT_CONFIG "gcc-mpi"

typedef enum { CLEW_C, CLEW_CXX, CLEW_FORTRAN, CLEW_N_LANGUAGES } ClewLanguage;

/* A compiler for each language, and then MPI's wrapper for each. */
enum { CLEW_N_PROGRAMS = 2 * CLEW_N_LANGUAGES };

enum { CLEW_MOST_DEPTH = 1000000 };

typedef struct {
    const char *name;
    guint32 bit;
    const char *help;
} ClewModuleRow;

/* Up to one without a name. */
extern const ClewModuleRow clew_module_rows[];

/* "cc", "mpicc" and so on: keys in a stored configuration, and options of `clew config`. */
extern const char *const clew_program_keys[CLEW_N_PROGRAMS];

typedef struct {
    char *name;      /* with the modules in their usual order */
    char *path;      /* NULL unless it is stored */
    const char *mpi; /* "mpich" or "openmpi" */
    gboolean is_clang;
    gboolean is_shmem; /* the wrappers are those of Open MPI's OpenSHMEM */
    ClewSettings settings;
    char *programs[CLEW_N_PROGRAMS];
} ClewConfig;

/* From the name alone. */
ClewConfig *clew_config_new(const char *name, GError **error);

/* With what is stored under the name. A name with a slash is a file's. */
ClewConfig *clew_config_open(const char *name, GError **error);

/* The value of CLEW_CONFIG, or the default. */
const char *clew_config_chosen_name(void);
void clew_config_free(ClewConfig *config);

/* Stores it among the user's own, and sets `path`. */
gboolean clew_config_store(ClewConfig *config, gboolean may_replace, GError **error);

/* The names of Clew's own configurations and of the stored ones, sorted. */
GPtrArray *clew_config_list(void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewConfig, clew_config_free)
