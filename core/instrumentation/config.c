#include "instrumentation/config.h"

#include "base/error.h"
#include "base/io/encoding.h"
#include "base/io/files.h"
#include "base/suggestion.h"
#include "base/text.h"

#include "base/io/paths.h"
#include <string.h>

#define GROUP "Configuration"
#define ENDING ".conf"

enum { DEFAULT_DEPTH = 8 };

const ClewModuleRow clew_module_rows[] = {
    {"trace", CLEW_MODULE_TRACE, "each entry and exit, with its time"},
    {"profile", CLEW_MODULE_PROFILE, "calls, inclusive and exclusive time of each routine"},
    {"callpath", CLEW_MODULE_CALLPATH, "the same for each path of calls"},
    {"phase", CLEW_MODULE_PHASE, "the same for each phase of clew_phase() or MPI_Pcontrol()"},
    {"depth", CLEW_MODULE_DEPTH, "only the outermost routines; depth3 means three"},
    {"memory", CLEW_MODULE_MEMORY, "the heap in use at entry"},
    {"headroom", CLEW_MODULE_HEADROOM, "the memory still available at entry"},
    {"access", CLEW_MODULE_ACCESS, "loads and stores in active buffers and windows"},
    {"openmp", CLEW_MODULE_OPENMP,
     "paths of calls with OpenMP's constructs, and the time waited in them"},
    {0},
};

const char *const clew_program_keys[CLEW_N_PROGRAMS] = {"cc",    "cxx",    "fc",
                                                        "mpicc", "mpicxx", "mpifc"};

void clew_config_free(ClewConfig *config) {
    for (int i = 0; i < CLEW_N_PROGRAMS; i++)
        g_free(config->programs[i]);
    g_free(config->name);
    g_free(config->path);
    g_free(config);
}

const char *clew_config_chosen_name(void) {
    const char *name = g_getenv("CLEW_CONFIG");
    return name && *name ? name : CLEW_DEFAULT_CONFIG;
}

static gboolean add_module(ClewSettings *settings, const char *name, const char *word,
                           GError **error) {
    guint64 depth;
    if (g_str_has_prefix(word, "depth") &&
        g_ascii_string_to_unsigned(word + strlen("depth"), 10, 1, CLEW_MOST_DEPTH, &depth, NULL)) {
        settings->depth = (guint32)depth;
        word = "depth";
    }
    ClewSuggestion suggestion = {.wanted = word};
    for (const ClewModuleRow *row = clew_module_rows; row->name; row++) {
        if (g_str_equal(word, row->name)) {
            settings->modules |= row->bit;
            return TRUE;
        }
        clew_suggestion_offer(&suggestion, row->name);
    }
    g_autofree char *hint = clew_suggestion_format(&suggestion);
    return clew_fail(error, CLEW_ERROR_INPUT,
                     "unknown configuration '%s': there is no module '%s'%s", name, word,
                     *hint ? hint : "; `clew config` lists them");
}

static char *usual_name(const ClewConfig *config) {
    GString *name = g_string_new(config->is_clang ? "clang" : "gcc");
    g_string_append(name, "-");
    g_string_append(name, config->is_shmem                             ? "shmem"
                          : g_str_equal(config->mpi, clew_usual_mpi()) ? "mpi"
                                                                       : config->mpi);
    for (const ClewModuleRow *row = clew_module_rows; row->name; row++) {
        if (config->settings.modules & row->bit)
            g_string_append_printf(name, "-%s", row->name);
        if (row->bit == CLEW_MODULE_DEPTH && config->settings.depth)
            g_string_append_printf(name, "%u", config->settings.depth);
    }
    return g_string_free(name, FALSE);
}

/* Where several MPIs are installed, plain mpicc may be any of them. */
static void choose_programs(ClewConfig *config) {
    static const char *const compilers[][CLEW_N_LANGUAGES] = {{"gcc", "g++", "gfortran"},
                                                              {"clang", "clang++", "gfortran"}};
    static const char *const wrappers[CLEW_N_LANGUAGES] = {"mpicc", "mpicxx", "mpif90"};
    static const char *const shmem_wrappers[CLEW_N_LANGUAGES] = {"oshcc", "oshc++", "oshfort"};
    for (ClewLanguage language = 0; language < CLEW_N_LANGUAGES; language++) {
        g_autofree char *own = g_strjoin(".", wrappers[language], config->mpi, NULL);
        g_autofree char *found = g_find_program_in_path(own);
        config->programs[language] = g_strdup(compilers[config->is_clang][language]);
        config->programs[CLEW_N_LANGUAGES + language] =
            g_strdup(config->is_shmem ? shmem_wrappers[language]
                     : found          ? own
                                      : wrappers[language]);
    }
}

ClewConfig *clew_config_new(const char *name, GError **error) {
    g_auto(GStrv) words = g_strsplit(name, "-", -1);
    if (g_strv_length(words) < 2 ||
        !g_strv_contains((const char *[]){"gcc", "clang", NULL}, words[0]) ||
        !g_strv_contains((const char *[]){"mpi", "mpich", "openmpi", "shmem", NULL}, words[1])) {
        clew_fail(
            error, CLEW_ERROR_INPUT,
            "unknown configuration '%s': a name is gcc or clang, then mpi, openmpi or shmem, then "
            "modules, as in gcc-mpi-callpath; `clew config` lists them",
            name);
        return NULL;
    }
    g_autoptr(ClewConfig) config = g_new0(ClewConfig, 1);
    config->is_clang = g_str_equal(words[0], "clang");
    config->is_shmem = g_str_equal(words[1], "shmem");
    config->mpi = config->is_shmem               ? "openmpi"
                  : g_str_equal(words[1], "mpi") ? clew_usual_mpi()
                                                 : clew_intern_string(words[1]);
    for (char **word = words + 2; *word; word++)
        if (!add_module(&config->settings, name, *word, error))
            return NULL;
    config->name = usual_name(config);
    if (config->settings.modules & CLEW_MODULE_DEPTH && !config->settings.depth)
        config->settings.depth = DEFAULT_DEPTH;
    choose_programs(config);
    return g_steal_pointer(&config);
}

/* The user's own comes first, and then the site's. */
static GPtrArray *list_folders(void) {
    GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(folders, g_build_filename(g_get_user_config_dir(), "clew", NULL));
    for (const char *const *folder = g_get_system_config_dirs(); *folder; folder++)
        g_ptr_array_add(folders, g_build_filename(*folder, "clew", NULL));
    return folders;
}

static char *path_in(const char *folder, const char *name) {
    return g_strconcat(folder, G_DIR_SEPARATOR_S, name, ENDING, NULL);
}

static char *find_stored(const char *name) {
    g_autoptr(GPtrArray) folders = list_folders();
    for (guint i = 0; i < folders->len; i++) {
        g_autofree char *path = path_in(folders->pdata[i], name);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&path);
    }
    return NULL;
}

static gboolean read_key(ClewConfig *config, const char *key, const char *value, GError **error) {
    guint64 depth;
    if (g_str_equal(key, "depth")) {
        if (!g_ascii_string_to_unsigned(value, 10, 1, CLEW_MOST_DEPTH, &depth, NULL))
            return clew_fail(error, CLEW_ERROR_INPUT, "depth takes 1 to %d", CLEW_MOST_DEPTH);
        config->settings.depth = (guint32)depth;
        return TRUE;
    }
    for (int i = 0; i < CLEW_N_PROGRAMS; i++) {
        if (g_str_equal(key, clew_program_keys[i])) {
            g_free(config->programs[i]);
            config->programs[i] = g_strdup(value);
            return *value || clew_fail(error, CLEW_ERROR_INPUT, "%s names no program", key);
        }
    }
    return clew_fail(error, CLEW_ERROR_INPUT, "unknown key '%s'", key);
}

/* Given a bad escape, GLib 2.74 returns both a value and an error, and given two it warns. */
static gboolean check_escapes(GKeyFile *file, const char *key, GError **error) {
    g_autofree char *raw = g_key_file_get_value(file, GROUP, key, NULL);
    for (const char *c = raw; c && (c = strchr(c, '\\')); c += 2)
        if (!c[1] || !strchr("nrst\\", c[1]))
            return clew_fail(error, CLEW_ERROR_INPUT,
                             "%s has a bad escape; write a backslash as \\\\", key);
    return TRUE;
}

static gboolean read_value(ClewConfig *config, GKeyFile *file, const char *key, GError **error) {
    g_autofree char *value =
        check_escapes(file, key, error) ? g_key_file_get_string(file, GROUP, key, error) : NULL;
    if (!value)
        return FALSE;
    char *comment = strstr(value, " #");
    if (comment)
        *comment = '\0';
    return read_key(config, key, g_strstrip(value), error);
}

static gboolean read_stored(ClewConfig *config, GError **error) {
    g_autofree char *text = clew_read_typed_file(config->path, "a configuration", error);
    if (!text)
        return FALSE;
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_auto(GStrv) keys = g_key_file_load_from_data(file, text, strlen(text), G_KEY_FILE_NONE, error)
                             ? g_key_file_get_keys(file, GROUP, NULL, error)
                             : NULL;
    gboolean is_sound = keys != NULL;
    for (char **key = keys; is_sound && *key; key++)
        is_sound = read_value(config, file, *key, error);
    if (!is_sound)
        g_prefix_error(error, "%s: ", config->path);
    return is_sound;
}

static char *name_of_file(const char *path) {
    char *name = g_path_get_basename(path);
    if (g_str_has_suffix(name, ENDING))
        name[strlen(name) - strlen(ENDING)] = '\0';
    return name;
}

ClewConfig *clew_config_open(const char *name, GError **error) {
    gboolean is_path = strchr(name, G_DIR_SEPARATOR) != NULL;
    g_autofree char *bare = is_path ? name_of_file(name) : g_strdup(name);
    g_autoptr(ClewConfig) config = clew_config_new(bare, error);
    if (!config)
        return NULL;
    config->path = is_path ? g_strdup(name) : find_stored(name);
    if (!config->path)
        config->path = find_stored(config->name);
    return !config->path || read_stored(config, error) ? g_steal_pointer(&config) : NULL;
}

gboolean clew_config_store(ClewConfig *config, gboolean may_replace, GError **error) {
    g_autoptr(GPtrArray) folders = list_folders();
    g_autoptr(GKeyFile) file = g_key_file_new();
    for (int i = 0; i < CLEW_N_PROGRAMS; i++)
        g_key_file_set_string(file, GROUP, clew_program_keys[i], config->programs[i]);
    if (config->settings.modules & CLEW_MODULE_DEPTH)
        g_key_file_set_uint64(file, GROUP, "depth", config->settings.depth);
    g_autofree char *text = g_key_file_to_data(file, NULL, NULL);
    g_autofree char *old = NULL;
    g_free(config->path);
    config->path = path_in(folders->pdata[0], config->name);
    if (!may_replace && g_file_get_contents(config->path, &old, NULL, NULL) &&
        !g_str_equal(old, text))
        return clew_fail(error, CLEW_ERROR_INPUT,
                         "%s exists with other settings, and is left as it is; --force replaces it",
                         config->path);
    if (g_mkdir_with_parents(folders->pdata[0], 0777) != 0)
        return clew_fail_on_file(error, folders->pdata[0]);
    return g_file_set_contents(config->path, text, -1, error);
}

GPtrArray *clew_config_list(void) {
    static const char *const own[] = {
        CLEW_DEFAULT_CONFIG, "gcc-mpi-callpath", "gcc-mpi-callpath-memory", "gcc-mpi-phase",
        "gcc-mpi-profile",   "gcc-mpi-trace",    "gcc-shmem-profile",
    };
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (gsize i = 0; i < G_N_ELEMENTS(own); i++)
        g_ptr_array_add(names, g_strdup(own[i]));
    g_autoptr(GPtrArray) folders = list_folders();
    for (guint i = 0; i < folders->len; i++) {
        g_autoptr(GPtrArray) files = clew_list_folder(folders->pdata[i]);
        for (guint k = 0; k < files->len; k++) {
            g_autofree char *name = name_of_file(files->pdata[k]);
            if (g_str_has_suffix(files->pdata[k], ENDING) &&
                !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
                g_ptr_array_add(names, g_steal_pointer(&name));
        }
    }
    g_ptr_array_sort(names, clew_compare_strings);
    return names;
}
