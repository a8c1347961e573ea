#include "session/files.h"

#include "base/io/paths.h"
#include "base/limits.h"
#include "base/suggestion.h"

#include <string.h>

static char *find_in(const char *folder, const char *name) {
    g_autofree char *path =
        g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(folder, name, NULL);
    g_autofree char *with_ending = g_strconcat(path, ".ari", NULL);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return g_steal_pointer(&path);
    return g_file_test(with_ending, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&with_ending) : NULL;
}

static char *suggest_pattern(const char *folder, const char *name) {
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    g_autofree char *wanted = g_strconcat(name, g_str_has_suffix(name, ".ari") ? "" : ".ari", NULL);
    ClewSuggestion suggestion = {.wanted = wanted};
    for (const char *entry; dir && (entry = g_dir_read_name(dir));)
        clew_suggestion_offer(&suggestion, clew_intern_string(entry));
    return clew_suggestion_format(&suggestion);
}

/* A script named ring.ari that includes "ring.ari" means the ready-made one, not itself. */
static gboolean is_same_file(const char *path, const ClewSource *from) {
    g_autofree char *own = g_canonicalize_filename(from->name, NULL);
    g_autofree char *other = g_canonicalize_filename(path, NULL);
    return from->is_file && g_str_equal(own, other);
}

/* Looks beside the including script, or else in the current folder, and then among Clew's
 * patterns. The ending ".ari" may be left out. */
static ClewSource *load_included(ClewFilePolicy policy, const ClewSource *from, const char *name,
                                 GError **error) {
    g_autofree char *patterns = clew_own_path(CLEW_FOLDER_PATTERNS, NULL);
    g_autofree char *beside = g_path_get_dirname(from->is_file ? from->name : ".");
    g_autofree char *own = policy == CLEW_FILES_TRUSTED ? find_in(beside, name) : NULL;
    g_autofree char *ready_made = strchr(name, '/') ? NULL : find_in(patterns, name);
    if (own || ready_made)
        return clew_source_load(own && !(ready_made && is_same_file(own, from)) ? own : ready_made,
                                error);
    g_autofree char *hint = suggest_pattern(patterns, name);
    if (policy == CLEW_FILES_TRUSTED)
        clew_fail(error, CLEW_ERROR_INPUT, "'%s' is neither in %s nor among Clew's patterns%s",
                  name, g_str_equal(beside, ".") ? "the current folder" : beside, hint);
    else
        clew_fail(error, CLEW_ERROR_INPUT,
                  "a script that came with a trace may include only Clew's patterns, not '%s'",
                  name);
    return NULL;
}

static ClewFileRights rights_of(const ClewRun *run) {
    const ClewRunOptions *options = run->options;
    if (options->rights_of && run->include_depth == 0)
        return options->rights_of(run->statement, options->data);
    return (ClewFileRights){options->files, run->statement->span.source};
}

gboolean clew_run_may_write(const ClewRun *run) {
    return rights_of(run).policy == CLEW_FILES_TRUSTED;
}

gboolean clew_run_include(ClewRun *run) {
    ClewWord file = run->statement->file;
    if (run->include_depth == CLEW_MAX_INCLUDE_DEPTH)
        return clew_fail_at(run->error, file.span, CLEW_ERROR_LIMIT,
                            "includes are nested deeper than the limit of %d; does a file include "
                            "itself?",
                            CLEW_MAX_INCLUDE_DEPTH);
    if (++*run->n_includes > CLEW_MAX_INCLUDES)
        return clew_fail_at(run->error, file.span, CLEW_ERROR_LIMIT,
                            "one include leads to more than the limit of %d", CLEW_MAX_INCLUDES);
    ClewFileRights rights = rights_of(run);
    g_autoptr(ClewSource) source =
        load_included(rights.policy, rights.from, clew_word_text(file), run->error);
    clew_error_point_at(run->error, file.span);
    return source && clew_run_source(run, source);
}
