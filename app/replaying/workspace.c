#include "replaying/workspace.h"

#include "base/error.h"
#include "common/progress-line.h"
#include "replay/plan.h"
#include "replaying/janitor.h"
#include "replaying/mounts.h"
#include "running/preload.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* Ranks on other hosts cannot see this one's temporary files, but saw the bundle's place and the
 * run's. A replay in place needs so little that it may as well try. */
static GStrv list_places(const ClewWorkspaceWish *wish) {
    g_autofree char *bundle = g_canonicalize_filename(wish->bundle, NULL);
    g_autofree char *beside = g_path_get_dirname(bundle);
    g_autoptr(GStrvBuilder) places = g_strv_builder_new();
    if (wish->is_local)
        g_strv_builder_add(places, g_get_tmp_dir());
    g_strv_builder_add_many(places, beside, wish->folder, NULL);
    if (!wish->is_local && wish->is_in_place)
        g_strv_builder_add(places, g_get_tmp_dir());
    return g_strv_builder_end(places);
}

/* Half of the room stays free, for what the program writes and for other jobs. */
static gboolean check_room(const char *place, guint64 needed, GError **error) {
    struct statvfs disk;
    if (statvfs(place, &disk) != 0)
        return clew_fail_on_file(error, place);
    if (needed > 0 && disk.f_flag & ST_NOEXEC)
        return clew_fail(error, CLEW_ERROR_INPUT, "%s: programs may not run there", place);
    guint64 room = (guint64)disk.f_bavail * disk.f_frsize;
    g_autofree char *size = g_format_size(needed);
    g_autofree char *left = g_format_size(room);
    return needed <= room / 2 ||
           clew_fail(error, CLEW_ERROR_INPUT, "%s: %s is more than half of the %s free there",
                     place, size, left);
}

static gboolean make_scratch(ClewWorkspace *workspace, const ClewWorkspaceWish *wish,
                             guint64 needed, GError **error) {
    if (wish->scratch) {
        workspace->scratch = g_strdup(wish->scratch);
        workspace->is_lent = TRUE;
        return TRUE;
    }
    g_auto(GStrv) places = list_places(wish);
    g_autoptr(GString) reasons = g_string_new(NULL);
    for (char **place = places; *place && !workspace->scratch; place++) {
        g_autoptr(GError) reason = NULL;
        g_autofree char *real = realpath(*place, NULL);
        if (check_room(*place, needed, &reason))
            workspace->scratch = clew_scratch_new(real, &reason);
        if (reason && !strstr(reasons->str, reason->message))
            g_string_append_printf(reasons, "\n  %s", reason->message);
    }
    if (!workspace->scratch) {
        clew_fail(error, CLEW_ERROR_INPUT, "there is no place for a scratch folder%s:%s",
                  wish->is_local ? "" : " that all nodes see", reasons->str);
        return FALSE;
    }
    workspace->janitor = clew_janitor_start(workspace->scratch, error);
    return workspace->janitor >= 0;
}

/* Slurm's daemon starts the ranks, even on this host, so they would not see Clew's mounts. */
static gboolean can_use_mounts(const ClewWorkspaceWish *wish) {
    for (char **word = wish->command; *word; word++)
        if (g_regex_match_simple("\\b(srun|salloc|sbatch)\\b", *word, 0, 0))
            return FALSE;
    return wish->is_local && !g_getenv("SLURM_JOB_ID") && clew_mounts_are_possible();
}

static void add_views(const ClewMirror *mirror, const char *scratch) {
    const GArray *files = mirror->originals->files;
    for (guint i = 0; i < files->len; i++) {
        const ClewOriginal *file = &g_array_index(files, ClewOriginal, i);
        g_autofree char *top = g_strndup(file->path, file->top_length);
        if (g_hash_table_contains(mirror->views, top) || !clew_original_is_large(file))
            continue;
        g_autofree char *layer = g_strdup_printf("%s/layer-%u", scratch, i);
        g_hash_table_insert(mirror->views, g_strdup(top), clew_mounts_overlay(top, layer));
    }
}

static gboolean bind_into(const ClewMirror *mirror, const char *scratch) {
    g_autofree char *inner = g_strconcat(mirror->path, scratch, NULL);
    return g_mkdir_with_parents(inner, 0700) == 0 && clew_mounts_bind(scratch, inner);
}

/* For paths that Clew cannot redirect, such as those in a script. A scratch folder within a root
 * has to stay in sight. */
static gboolean cover_originals(const ClewMirror *mirror, const char *scratch) {
    const GPtrArray *roots = mirror->originals->roots;
    if (clew_originals_root_of(mirror->originals, scratch) && !bind_into(mirror, scratch))
        return FALSE;
    gboolean covers = TRUE;
    for (guint i = 0; i < roots->len; i++) {
        g_autofree char *copy = g_strconcat(mirror->path, roots->pdata[i], NULL);
        covers &= clew_mounts_bind(copy, roots->pdata[i]) || errno == ENOENT;
    }
    return covers;
}

static void redirect_all(const ClewMirror *mirror, GStrv texts) {
    for (char **text = texts; *text; text++) {
        g_autofree char *old = *text;
        *text = clew_mirror_redirect(mirror, old);
    }
}

/* By this the replay's library knows a process that has strayed from the mirror. */
static gboolean name_original(const char *scratch, const char *root, GError **error) {
    g_autofree char *link = g_build_filename(scratch, CLEW_ORIGINAL_LINK, NULL);
    return symlink(root, link) == 0 || clew_fail_on_file(error, link);
}

static gboolean fill_mirror(ClewWorkspace *workspace, const ClewOriginals *originals,
                            const char *folder, gboolean has_mounts, GError **error) {
    const char *scratch = workspace->scratch;
    g_autofree char *path = g_build_filename(scratch, CLEW_MIRROR_FOLDER, NULL);
    g_autoptr(GHashTable) views = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    ClewMirror mirror = {originals, path, views};
    if (has_mounts)
        add_views(&mirror, scratch);
    if (!check_room(scratch, clew_mirror_size(&mirror), error) ||
        !clew_mirror_fill(&mirror, &clew_progress_line, error) ||
        !name_original(scratch, clew_originals_root_of(originals, folder), error))
        return FALSE;
    redirect_all(&mirror, workspace->command);
    redirect_all(&mirror, workspace->environment);
    workspace->folder = g_strconcat(path, folder, NULL);
    workspace->covers_originals = has_mounts && cover_originals(&mirror, scratch);
    return TRUE;
}

static gboolean make_mirror(ClewWorkspace *workspace, const ClewWorkspaceWish *wish, gboolean fills,
                            GError **error) {
    g_autofree char *folder = realpath(wish->folder, NULL);
    if (!folder || access(folder, R_OK | X_OK) != 0)
        return clew_fail_on_file(error, wish->folder);
    if (g_str_equal(folder, "/"))
        return clew_fail(error, CLEW_ERROR_INPUT, "that is the whole machine");
    g_autofree char *recorded = wish->recorded ? realpath(wish->recorded, NULL) : NULL;
    g_autoptr(ClewOriginals) originals = clew_originals_survey(folder, recorded);
    gboolean uses_mounts = can_use_mounts(wish);
    guint64 needed = clew_mirror_estimate(originals, uses_mounts);
    return make_scratch(workspace, wish, needed, error) &&
           (!fills ||
            fill_mirror(workspace, originals, folder, uses_mounts && clew_mounts_enter(), error));
}

static gboolean stay_in_place(ClewWorkspace *workspace, const ClewWorkspaceWish *wish,
                              GError **error) {
    workspace->folder = g_strdup(wish->folder);
    return make_scratch(workspace, wish, 0, error);
}

static ClewWorkspace *make(const ClewWorkspaceWish *wish, gboolean fills, GError **error) {
    g_autoptr(ClewWorkspace) workspace = g_new(ClewWorkspace, 1);
    *workspace = (ClewWorkspace){
        .janitor = -1, .command = g_strdupv(wish->command), .environment = g_get_environ()};
    if (wish->is_in_place)
        return stay_in_place(workspace, wish, error) ? g_steal_pointer(&workspace) : NULL;
    g_autoptr(GError) reason = NULL;
    gboolean is_made = make_mirror(workspace, wish, fills, &reason);
    clew_progress_line_clear();
    if (is_made)
        return g_steal_pointer(&workspace);
    clew_fail(error, CLEW_ERROR_INPUT,
              "cannot mirror %s: %s\nNothing was run. With --in-place, the replay runs in the "
              "folder itself and may overwrite its files",
              wish->folder, reason->message);
    return NULL;
}

ClewWorkspace *clew_workspace_new(const ClewWorkspaceWish *wish, GError **error) {
    return make(wish, TRUE, error);
}

ClewWorkspace *clew_workspace_reserve(const ClewWorkspaceWish *wish, GError **error) {
    return make(wish, FALSE, error);
}

GStrv clew_workspace_environment(const ClewWorkspace *workspace, const char *library,
                                 const char *mpi) {
    GStrv own = g_environ_setenv(g_strdupv(workspace->environment), "PWD", workspace->folder, TRUE);
    return clew_environment_preload(
        clew_environment_set_path(own, CLEW_REPLAY_VARIABLE, workspace->scratch), library, mpi);
}

void clew_workspace_free(ClewWorkspace *workspace) {
    if (workspace->janitor >= 0)
        clew_janitor_finish(workspace->janitor);
    if (workspace->is_lent)
        g_free(workspace->scratch);
    else
        g_clear_pointer(&workspace->scratch, clew_scratch_free);
    g_free(workspace->folder);
    g_strfreev(workspace->command);
    g_strfreev(workspace->environment);
    g_free(workspace);
}

guint clew_count_local_ranks(const ClewHistory *history) {
    ClewQuark here = clew_intern(g_get_host_name());
    guint n = 0;
    for (guint32 rank = 0; rank < history->n_procs; rank++)
        n += history->processes[rank].host == here;
    return n;
}
