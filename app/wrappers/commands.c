#include "commands.h"

#include "base/io/paths.h"
#include "base/quoting.h"
#include "common/shell.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { NOT_FOUND_STATUS = 127 };

void clew_wrapper_say(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fprintf(stderr, "%s: %s\n", g_get_prgname(), message);
}

/* MPI's wrappers take their compiler from a variable. `env` makes that show in the command. */
static GStrvBuilder *begin_command(const ClewWrapper *wrapper) {
    static const char *const variables[CLEW_N_LANGUAGES] = {"CC", "CXX", "FC"};
    const ClewConfig *config = wrapper->config;
    g_autofree char *choice =
        g_strdup_printf("%s_%s=%s",
                        config->is_shmem                    ? "OSHMEM"
                        : g_str_equal(config->mpi, "mpich") ? "MPICH"
                                                            : "OMPI",
                        variables[wrapper->language], config->programs[wrapper->language]);
    GStrvBuilder *command = g_strv_builder_new();
    g_strv_builder_add_many(command, "env", choice,
                            config->programs[CLEW_N_LANGUAGES + wrapper->language], NULL);
    return command;
}

/* clew.h is found last, and only where it may be included: a question gets its plain answer. */
static void add_own_words(GStrvBuilder *command, const ClewWrapper *wrapper, char **words) {
    const ClewCompilerArguments *arguments = &wrapper->arguments;
    g_autofree char *folder = clew_own_path(CLEW_FOLDER_HEADERS, NULL);
    g_autofree char *option = g_strconcat("-I", folder, NULL);
    if (words)
        g_strv_builder_addv(command, (const char **)words);
    for (guint i = 0; !words && i < arguments->words->len; i++)
        g_strv_builder_add(command, arguments->words->pdata[i]);
    if (wrapper->language != CLEW_FORTRAN &&
        (arguments->sources->len > 0 || arguments->reads_input || arguments->shows))
        g_strv_builder_add(command, option);
}

GStrv clew_compiler_command(const ClewWrapper *wrapper, char **words) {
    g_autoptr(GStrvBuilder) command = begin_command(wrapper);
    add_own_words(command, wrapper, words);
    return g_strv_builder_end(command);
}

GStrv clew_plain_command(const ClewWrapper *wrapper) {
    return clew_compiler_command(wrapper, NULL);
}

static gboolean has_selected_source(const ClewWrapper *wrapper) {
    const GPtrArray *sources = wrapper->arguments.sources;
    for (guint i = 0; i < sources->len; i++)
        if (!wrapper->selection || clew_selection_takes_file(wrapper->selection, sources->pdata[i]))
            return TRUE;
    return wrapper->arguments.n_inputs == 0;
}

static gboolean watches_accesses(const ClewWrapper *wrapper) {
    return (wrapper->config->settings.modules & CLEW_MODULE_ACCESS) != 0;
}

static gboolean uses_clang(const ClewWrapper *wrapper) {
    return wrapper->config->is_clang && wrapper->language != CLEW_FORTRAN;
}

static void add_specs(GStrvBuilder *command) {
    g_autofree char *specs = clew_own_path(CLEW_FOLDER_TRACERS, "access.specs");
    g_autofree char *option = g_strconcat("-specs=", specs, NULL);
    g_strv_builder_add(command, option);
}

/* A copy that the compiler does by itself would go unseen. So would a local array of Fortran's,
 * once the compiler has concluded that no call keeps its address. */
static void add_access_hooks(GStrvBuilder *command, const ClewWrapper *wrapper) {
    if (uses_clang(wrapper))
        g_strv_builder_add_many(command, "-fsanitize=thread", "-fno-sanitize-link-runtime",
                                "-fno-sanitize-thread-atomics",
                                "-fno-sanitize-thread-func-entry-exit", NULL);
    else
        add_specs(command);
    if (wrapper->language == CLEW_FORTRAN)
        g_strv_builder_add(command, "-fno-tree-pta");
    else
        g_strv_builder_add_many(command, "-fno-builtin-memcpy", "-fno-builtin-memmove",
                                "-fno-builtin-memset", NULL);
}

/* Lines and signatures come from the debugging information; libdw finds it by address ranges. */
static void add_compile_options(GStrvBuilder *command, const ClewWrapper *wrapper) {
    gboolean is_clang = uses_clang(wrapper);
    if (wrapper->arguments.sources->len == 0 && wrapper->arguments.n_inputs > 0) {
        if (watches_accesses(wrapper) && !is_clang)
            add_specs(command); /* for link-time optimisation */
        return;
    }
    g_strv_builder_add_many(command, "-g", is_clang ? "-gdwarf-aranges" : NULL, NULL);
    if (wrapper->options.keeps_files)
        g_strv_builder_add(command, "-save-temps=obj");
    if (!has_selected_source(wrapper))
        return;
    if (watches_accesses(wrapper))
        add_access_hooks(command, wrapper);
    g_strv_builder_add(command, "-finstrument-functions");
    if (!is_clang)
        g_strv_builder_add(command,
                           "-finstrument-functions-exclude-file-list=" CLEW_SYSTEM_HEADERS);
}

/* It has to come before MPI's library, wherever the user names that. */
static void add_tracer(GStrvBuilder *command, const ClewWrapper *wrapper) {
    g_autofree char *folder = clew_own_path(CLEW_FOLDER_TRACERS, NULL);
    g_autofree char *search = g_strconcat("-L", folder, NULL);
    g_autofree char *library = g_strconcat("-lclew-", wrapper->config->mpi, NULL);
    g_strv_builder_add_many(command, search, "-Xlinker", "-rpath", "-Xlinker", folder,
                            "-Wl,--push-state,--no-as-needed", library, NULL);
    if (watches_accesses(wrapper))
        g_strv_builder_add_many(command, "-lclew-access",
                                "-Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset", NULL);
    if (wrapper->config->settings.modules & CLEW_MODULE_OPENMP)
        g_strv_builder_add(command, "-lclew-pomp");
    g_strv_builder_add(command, "-Wl,--pop-state");
}

static gboolean can_link(const ClewWrapper *wrapper, const char *library) {
    g_autofree char *question = g_strdup_printf("-print-file-name=lib%s.so", library);
    g_autofree char *answer = NULL;
    char *command[] = {wrapper->config->programs[wrapper->language], question, NULL};
    return g_spawn_sync(NULL, command, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL,
                        NULL, &answer, NULL, NULL, NULL) &&
           g_path_is_absolute(answer);
}

/* Objects may be in other languages. The linker keeps only the libraries that they use. */
static void add_run_times(GStrvBuilder *command, const ClewWrapper *wrapper) {
    static const struct {
        const char *library;
        ClewLanguage language;
        const char *mpi; /* or NULL for any */
    } run_times[] = {
        {"mpichfort", CLEW_FORTRAN, "mpich"},
        {"mpi_usempif08", CLEW_FORTRAN, "openmpi"},
        {"mpi_mpifh", CLEW_FORTRAN, "openmpi"},
        {"gfortran", CLEW_FORTRAN},
        {"stdc++", CLEW_CXX},
    };
    const ClewCompilerArguments *arguments = &wrapper->arguments;
    if (arguments->n_inputs == arguments->sources->len && arguments->n_inputs == 1)
        return;
    g_strv_builder_add(command, "-Wl,--push-state,--as-needed");
    for (gsize i = 0; i < G_N_ELEMENTS(run_times); i++) {
        g_autofree char *option = g_strconcat("-l", run_times[i].library, NULL);
        if (run_times[i].language != wrapper->language &&
            (!run_times[i].mpi || g_str_equal(run_times[i].mpi, wrapper->config->mpi)) &&
            can_link(wrapper, run_times[i].library))
            g_strv_builder_add(command, option);
    }
    g_strv_builder_add_many(command, "-lm", "-Wl,--pop-state", NULL);
}

gboolean clew_may_fall_back(const ClewWrapper *wrapper) {
    return wrapper->options.falls_back && !wrapper->arguments.reads_input &&
           !wrapper->arguments.shows;
}

GStrv clew_instrumenting_command(const ClewWrapper *wrapper, char **words) {
    g_autoptr(GStrvBuilder) command = begin_command(wrapper);
    gboolean links = wrapper->arguments.goal == CLEW_GOAL_LINK;
    if (clew_may_fall_back(wrapper) && g_log_writer_supports_color(STDERR_FILENO) &&
        g_strcmp0(g_getenv("TERM"), "dumb") != 0)
        g_strv_builder_add(command, "-fdiagnostics-color=always");
    add_compile_options(command, wrapper);
    if (links)
        add_tracer(command, wrapper);
    add_own_words(command, wrapper, words);
    if (links) {
        add_run_times(command, wrapper);
        /* MPI's library follows. It has to stay, though the tracer may define all that is called.
         */
        g_strv_builder_add(command, "-Wl,--no-as-needed");
    }
    return g_strv_builder_end(command);
}

int clew_run_stage(const ClewWrapper *wrapper, char **command, char **messages) {
    g_autofree char *line = clew_quote_command(command);
    if (wrapper->arguments.shows) {
        puts(line);
        return 0;
    }
    if (wrapper->options.is_verbose)
        clew_wrapper_say("%s", line);
    g_autoptr(GError) error = NULL;
    int status;
    /* make's job server is among the open descriptors. */
    GSpawnFlags flags =
        G_SPAWN_SEARCH_PATH | G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_LEAVE_DESCRIPTORS_OPEN;
    if (g_spawn_sync(NULL, command, NULL, flags, NULL, NULL, NULL, messages, &status, &error))
        return clew_shell_status(status);
    clew_wrapper_say("%s", error->message);
    return NOT_FOUND_STATUS;
}

/* The compiler's own headers come last: libclang has its own versions of most. */
GStrv clew_list_include_options(const ClewWrapper *wrapper) {
    char *words[] = {"-E",        "-v", "-x", wrapper->language == CLEW_CXX ? "c++" : "c",
                     "/dev/null", NULL};
    g_auto(GStrv) command = clew_compiler_command(wrapper, words);
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LC_ALL", "C", TRUE);
    g_autofree char *answer = NULL;
    g_spawn_sync(NULL, command, environment, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, NULL,
                 NULL, NULL, &answer, NULL, NULL);
    const char *list = answer ? strstr(answer, "<...> search starts here:\n") : NULL;
    g_auto(GStrv) lines = g_strsplit(list ? strchr(list, '\n') + 1 : "", "\n", -1);
    g_autoptr(GStrvBuilder) options = g_strv_builder_new();
    for (char **line = lines; *line && **line == ' '; line++)
        g_strv_builder_add_many(options, strstr(*line, "/lib/gcc/") ? "-idirafter" : "-isystem",
                                *line + 1, NULL);
    return g_strv_builder_end(options);
}
