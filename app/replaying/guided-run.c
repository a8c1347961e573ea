#include "replaying/guided-run.h"

#include "base/error.h"
#include "common/command.h"
#include "common/output.h"
#include "common/shell.h"
#include "formats/storage/folder.h"
#include "formats/storage/manifest.h"
#include "replay/reports.h"
#include "replaying/workspace.h"
#include "running/preload.h"
#include "running/recording.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>

/* In the run's folder, beside the plan and the mirror. */
#define BUNDLE "run.clew"
#define OUTPUT "output"
#define SETTINGS "settings"
#define GROUP "run"

enum {
    LOOK_MILLISECONDS = 10,
    LOOKS_A_READING = 10,
    /* Within its guide, a run only repeats what took the recorded time. */
    LEAST_PATIENCE_SECONDS = 3,
    PATIENCE_FACTOR = 3,
    AMPLE_FACTOR = 5,
    OUTPUT_BYTES = 2000,
    OUTPUT_LINES = 12,
};

static int record_in(const char *folder, GKeyFile *settings, GError **error) {
    g_autofree char *bundle = g_build_filename(folder, BUNDLE, NULL);
    g_autofree char *recorded = g_key_file_get_string(settings, GROUP, "recorded", NULL);
    g_autofree char *recorded_folder = recorded ? g_uri_unescape_string(recorded, NULL) : NULL;
    json_object *manifest = clew_manifest_load(bundle, NULL, NULL);
    g_autoptr(ClewInvocation) invocation = clew_invocation_read(manifest);
    json_object_put(manifest);
    ClewWorkspaceWish wish = {bundle,
                              invocation->folder,
                              recorded_folder,
                              g_key_file_get_boolean(settings, GROUP, "local", NULL),
                              g_key_file_get_boolean(settings, GROUP, "in-place", NULL),
                              invocation->command,
                              folder};
    g_autofree char *tracer = clew_preload_find(CLEW_PRELOAD_TRACER, invocation->mpi, error);
    g_autoptr(ClewWorkspace) workspace = tracer ? clew_workspace_new(&wish, error) : NULL;
    if (!workspace)
        return -1;
    g_auto(GStrv) environment = clew_environment_set_path(
        clew_workspace_environment(workspace, tracer, invocation->mpi), "CLEW_OUTPUT", bundle);
    /* The replay's library yields for the tracer, whose own polls it would take for the program's.
     */
    environment = g_environ_unsetenv(environment, "CLEW_YIELD");
    if (g_key_file_get_boolean(settings, GROUP, "light", NULL))
        environment = g_environ_setenv(environment, "CLEW_LIGHT", "1", TRUE);
    ClewRecording recording = {bundle,
                               {workspace->command, environment, workspace->folder,
                                g_key_file_get_double(settings, GROUP, "timeout", NULL)},
                               .stops_on_deadlock = TRUE};
    int status;
    return clew_record(&recording, &status, error) ? status : -1;
}

int clew_be_guided_run(const char *folder) {
    g_autoptr(GKeyFile) settings = g_key_file_new();
    g_autofree char *path = g_build_filename(folder, SETTINGS, NULL);
    g_autoptr(GError) error = NULL;
    int status = g_key_file_load_from_file(settings, path, G_KEY_FILE_NONE, &error)
                     ? record_in(folder, settings, &error)
                     : -1;
    return status < 0 ? clew_print_error(error) : status;
}

static gboolean prepare(const ClewGuidedRuns *runs, const ClewPlan *guide, const char *folder,
                        GError **error) {
    g_autofree char *bundle = g_build_filename(folder, BUNDLE, NULL);
    g_autofree char *path = g_build_filename(folder, SETTINGS, NULL);
    g_autoptr(GKeyFile) settings = g_key_file_new();
    g_key_file_set_double(settings, GROUP, "timeout", runs->timeout);
    g_key_file_set_boolean(settings, GROUP, "local", runs->is_local);
    g_key_file_set_boolean(settings, GROUP, "in-place", runs->is_in_place);
    g_key_file_set_boolean(settings, GROUP, "light", runs->is_light);
    if (runs->recorded_folder) {
        g_autofree char *escaped = g_uri_escape_string(runs->recorded_folder, "/", FALSE);
        g_key_file_set_string(settings, GROUP, "recorded", escaped);
    }
    return (g_mkdir_with_parents(bundle, 0777) == 0 || clew_fail_on_file(error, bundle)) &&
           clew_bundle_begin(bundle, runs->invocation, error) &&
           g_key_file_save_to_file(settings, path, error) &&
           clew_plan_write(guide, folder, runs->invocation->yields, error);
}

static void follow_parent(gpointer unused G_GNUC_UNUSED) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

static gboolean start_child(const ClewGuidedRuns *runs, const char *folder, GPid *child,
                            GError **error) {
    g_autofree char *option = g_strconcat("--" CLEW_GUIDED_RUN_OPTION "=", folder, NULL);
    g_autofree char *path = g_build_filename(folder, OUTPUT, NULL);
    char *command[] = {"/proc/self/exe", "explore", option, NULL};
    const char *source = runs->input ? runs->input : "/dev/null";
    int input = open(source, O_RDONLY | O_CLOEXEC);
    int output = input < 0 ? -1 : open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    gboolean has_started =
        output < 0
            ? clew_fail_on_file(error, input < 0 ? source : path)
            : g_spawn_async_with_fds(NULL, command, NULL, G_SPAWN_DO_NOT_REAP_CHILD, follow_parent,
                                     NULL, child, input, output, output, error);
    if (input >= 0)
        close(input);
    if (output >= 0)
        close(output);
    return has_started;
}

static gboolean has_any(GArray *own_ranks) {
    g_autoptr(GArray) ranks = own_ranks;
    return ranks->len > 0;
}

/* Returns whether the run has to be ended. `quiet_since` is monotonic. */
static gboolean watch(const ClewGuidedRuns *runs, ClewReports *reports, gint64 *quiet_since,
                      ClewLaunchEnd *end) {
    gint64 now = g_get_monotonic_time();
    if (clew_reports_update(reports) || has_any(clew_reports_list(reports, CLEW_REPLAY_ABSENT)))
        *quiet_since = now;
    g_autoptr(GArray) departed = clew_reports_list(reports, CLEW_REPLAY_DEPARTED);
    if (departed->len > 0) {
        GString *words = g_string_new(NULL);
        clew_reports_append_departure(reports, clew_ids_get(departed, 0), words);
        end->departure = g_string_free(words, FALSE);
    }
    end->is_stuck = has_any(clew_reports_list_behind(reports)) &&
                    (double)(now - *quiet_since) / G_TIME_SPAN_SECOND >
                        LEAST_PATIENCE_SECONDS + PATIENCE_FACTOR * runs->duration;
    return end->departure || end->is_stuck;
}

static gboolean await_child(const ClewGuidedRuns *runs, GPid child, ClewReports *reports,
                            ClewLaunchEnd *end, GError **error) {
    gint64 quiet_since = g_get_monotonic_time();
    gboolean is_ending = FALSE;
    int wait_status = 0;
    for (guint look = 1; waitpid(child, &wait_status, WNOHANG) == 0; look++) {
        g_usleep(LOOK_MILLISECONDS * G_TIME_SPAN_MILLISECOND);
        if (is_ending || look % LOOKS_A_READING != 0)
            continue;
        is_ending = !clew_progress_step(runs->progress, "Running", -1, NULL) ||
                    watch(runs, reports, &quiet_since, end);
        if (is_ending)
            kill(child, SIGTERM);
    }
    clew_reports_update(reports);
    end->status = clew_shell_status(wait_status);
    end->steps = clew_ids_new();
    for (guint32 rank = 0; rank < reports->plan->history->n_procs; rank++)
        clew_ids_add(end->steps, reports->ranks[rank].report.step);
    return clew_progress_step(runs->progress, "Running", -1, error);
}

/* Its last lines, without Clew's own unless they are all that there is to go by. */
static char *read_output(const char *folder, gboolean keeps_own) {
    g_autofree char *path = g_build_filename(folder, OUTPUT, NULL);
    g_autoptr(GBytes) bytes = clew_file_load(path, NULL);
    gsize size = 0;
    const char *data = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    gsize n = MIN(size, OUTPUT_BYTES);
    g_autofree char *text = g_utf8_make_valid(n ? data + size - n : "", (gssize)n);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    GString *out = g_string_new(NULL);
    for (guint i = g_strv_length(lines), n_kept = 0; i-- > (size > n) && n_kept < OUTPUT_LINES;) {
        if (!*g_strchomp(lines[i]) || (!keeps_own && g_str_has_prefix(lines[i], "clew: ")))
            continue;
        g_string_prepend(g_string_prepend(out, n_kept++ ? "\n" : ""), lines[i]);
    }
    return g_string_free(out, FALSE);
}

static gboolean take_bundle(const char *folder, ClewLaunchEnd *end, GError **error) {
    g_autofree char *bundle = g_build_filename(folder, BUNDLE, NULL);
    g_autoptr(GArray) ranks = clew_bundle_list_ranks(bundle);
    g_autofree char *joined = g_build_filename(bundle, CLEW_JOINED_FILE, NULL);
    gboolean has_run = ranks->len > 0 || g_file_test(joined, G_FILE_TEST_EXISTS);
    end->output = read_output(folder, !has_run);
    end->bundle = g_strconcat(folder, ".clew", NULL);
    if (!has_run)
        return clew_fail(error, CLEW_ERROR_INPUT, "the program did not run:\n%s", end->output);
    return g_rename(bundle, end->bundle) == 0 || clew_fail_on_file(error, bundle);
}

/* The folders' names are of one length, since a program may send its own path. */
gboolean clew_guide_run(ClewGuidedRuns *runs, const ClewPlan *guide, ClewLaunchEnd *end,
                        GError **error) {
    g_autofree char *folder = g_strdup_printf("%s/%07u", runs->scratch, ++runs->n_runs);
    g_autoptr(ClewReports) reports = clew_reports_new(guide, folder);
    GPid child = 0;
    end->had_ample_time = runs->timeout >= LEAST_PATIENCE_SECONDS + AMPLE_FACTOR * runs->duration;
    gboolean has_run =
        prepare(runs, guide, folder, error) && start_child(runs, folder, &child, error) &&
        await_child(runs, child, reports, end, error) && take_bundle(folder, end, error);
    clew_remove_tree(folder);
    return has_run;
}
