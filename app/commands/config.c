/* clew config */
#include "instrumentation/config.h"
#include "base/error.h"
#include "base/io/paths.h"
#include "commands/commands.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    char *programs[CLEW_N_PROGRAMS];
    int depth;
    gboolean force;
} Options;

static void clear_options(Options *options) {
    for (int i = 0; i < CLEW_N_PROGRAMS; i++)
        g_free(options->programs[i]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, clear_options)

static int list(void) {
    g_autoptr(GPtrArray) names = clew_config_list();
    g_autoptr(ClewConfig) chosen = clew_config_open(clew_config_chosen_name(), NULL);
    for (guint i = 0; i < names->len; i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(ClewConfig) config = clew_config_open(names->pdata[i], &error);
        gboolean is_chosen = config && chosen && g_str_equal(config->name, chosen->name);
        printf("%c %-32s %s\n", is_chosen ? '*' : ' ', (const char *)names->pdata[i],
               !config        ? error->message
               : config->path ? config->path
                              : "built in");
    }
    printf("\nCLEW_CONFIG chooses one. A name is gcc or clang, then mpi (%s), mpich, openmpi or "
           "shmem,\n"
           "then any of:\n",
           g_str_equal(clew_usual_mpi(), "mpich") ? "MPICH" : "Open MPI");
    for (const ClewModuleRow *row = clew_module_rows; row->name; row++)
        printf("  %-10s%s\n", row->name, row->help);
    return CLEW_EXIT_FINE;
}

static void print_config(const ClewConfig *config) {
    printf("%-10s%s\n%-10s%s\n%-10s%s\n%-10sroutine", "name", config->name, "stored",
           config->path ? config->path : "no", "mpi", config->mpi, "records");
    for (const ClewModuleRow *row = clew_module_rows; row->name; row++)
        if (config->settings.modules & row->bit)
            printf(", %s", row->name);
    putchar('\n');
    if (config->settings.modules & CLEW_MODULE_DEPTH)
        printf("%-10s%u\n", "depth", config->settings.depth);
    for (int i = 0; i < CLEW_N_PROGRAMS; i++) {
        g_autofree char *found = g_find_program_in_path(config->programs[i]);
        printf("%-10s%s%s\n", clew_program_keys[i], config->programs[i],
               found ? "" : " (not installed)");
    }
}

static int show(const char *name) {
    g_autoptr(GError) error = NULL;
    g_autoptr(ClewConfig) config = clew_config_open(name, &error);
    if (!config)
        return clew_print_error(error);
    print_config(config);
    return CLEW_EXIT_FINE;
}

static gboolean apply_options(ClewConfig *config, const Options *options, GError **error) {
    if (options->depth && !g_str_has_suffix(config->name, "-depth") &&
        !strstr(config->name, "-depth-"))
        return clew_fail(error, CLEW_ERROR_INPUT,
                         "--depth goes with a name that has the module depth without a number");
    if (options->depth)
        config->settings.depth = (guint32)options->depth;
    for (int i = 0; i < CLEW_N_PROGRAMS; i++) {
        const char *program = options->programs[i];
        if (!program)
            continue;
        g_autofree char *found = g_find_program_in_path(program);
        if (!found)
            return clew_fail(error, CLEW_ERROR_INPUT, "--%s: there is no program %s",
                             clew_program_keys[i], program);
        g_free(config->programs[i]);
        config->programs[i] =
            strchr(program, '/') ? g_canonicalize_filename(program, NULL) : g_strdup(program);
    }
    return TRUE;
}

static int make(const char *name, const Options *options) {
    if (options->depth < 0 || options->depth > CLEW_MOST_DEPTH)
        return clew_refuse_usage(&clew_config_command, "--depth takes 1 to %d", CLEW_MOST_DEPTH);
    g_autoptr(GError) error = NULL;
    g_autoptr(ClewConfig) config = clew_config_new(name, &error);
    if (!config || !apply_options(config, options, &error) ||
        !clew_config_store(config, options->force, &error))
        return clew_print_error(error);
    print_config(config);
    return CLEW_EXIT_FINE;
}

static gboolean has_any(const Options *options) {
    gboolean found = options->depth || options->force;
    for (int i = 0; i < CLEW_N_PROGRAMS; i++)
        found |= options->programs[i] != NULL;
    return found;
}

static int run(int argc, char **argv) {
    static const char *const helps[CLEW_N_PROGRAMS] = {
        "The C compiler",      "The C++ compiler",      "The Fortran compiler",
        "MPI's wrapper for C", "MPI's wrapper for C++", "MPI's wrapper for Fortran",
    };
    g_auto(Options) options = {0};
    GOptionEntry entries[CLEW_N_PROGRAMS + 3] = {
        {"depth", 0, 0, G_OPTION_ARG_INT, &options.depth, "The limit of the module depth", "N"},
        {"force", 0, 0, G_OPTION_ARG_NONE, &options.force, "Replace a stored configuration", NULL},
    };
    for (int i = 0; i < CLEW_N_PROGRAMS; i++)
        entries[i + 2] =
            (GOptionEntry){clew_program_keys[i], 0,        0,        G_OPTION_ARG_FILENAME,
                           &options.programs[i], helps[i], "PROGRAM"};
    if (!clew_parse_options(&clew_config_command, entries, &argc, &argv))
        return CLEW_EXIT_BAD_INPUT;
    const char *verb = argc > 1 ? argv[1] : "list";
    if (g_str_equal(verb, "make") && argc == 3)
        return make(argv[2], &options);
    if (g_str_equal(verb, "show") && argc <= 3 && !has_any(&options))
        return show(argc == 3 ? argv[2] : clew_config_chosen_name());
    if (g_str_equal(verb, "list") && argc <= 2 && !has_any(&options))
        return list();
    return clew_refuse_usage(&clew_config_command,
                             "say list, show [NAME], or make NAME with any options");
}

const ClewCommand clew_config_command = {
    "clew config",
    "[list | show [NAME] | make NAME]",
    "List, show or make configurations for clew-cc, clew-cxx and clew-fc.",
    "A configuration's name gives the compiler, the MPI and what to measure, and CLEW_CONFIG "
    "chooses one. `make` stores one with its own programs; the options go with that.\n"
    "The manual's page is structure.md.",
    "clew config make gcc-mpi-callpath-memory --cc gcc-12",
    run,
};
