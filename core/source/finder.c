#include "source/finder.h"

#include "formats/bundle/bundle.h"
#include "formats/pack/pack.h"
#include "formats/storage/folder.h"
#include "source/moves.h"
#include "source/text.h"
#include "symbols/symbols.h"
#include "view/recorded.h"

#include <glib/gstdio.h>
#include <string.h>

struct ClewSourceFinder {
    ClewHistory *history; /* or NULL */
    char *trace;          /* absolute; "/" without one */
    gboolean has_trace;
    /* These are filled in on first use. */
    char *folder; /* that the run was started in */
    ClewSourcePaths *paths;
    ClewSourcePaths *guesses; /* all the sources of the modules as they are now */
    GBytes *text;             /* the latest */
};

ClewSourceFinder *clew_source_finder_new_for_path(const char *trace) {
    ClewSourceFinder *finder = g_atomic_rc_box_new0(ClewSourceFinder);
    finder->trace = g_canonicalize_filename(trace ? trace : "/", NULL);
    finder->has_trace = trace != NULL;
    return finder;
}

ClewSourceFinder *clew_source_finder_new(const ClewHistory *history, const ClewSourcePaths *paths) {
    ClewSourceFinder *finder = clew_source_finder_new_for_path(history ? history->path : NULL);
    finder->history = history ? clew_history_ref(history) : NULL;
    finder->paths = paths ? clew_source_paths_ref(paths) : NULL;
    return finder;
}

static void clear_finder(gpointer data) {
    ClewSourceFinder *finder = data;
    g_clear_pointer(&finder->history, clew_history_unref);
    g_clear_pointer(&finder->paths, clew_source_paths_unref);
    g_clear_pointer(&finder->guesses, clew_source_paths_unref);
    g_clear_pointer(&finder->text, g_bytes_unref);
    g_free(finder->trace);
    g_free(finder->folder);
}

ClewSourceFinder *clew_source_finder_ref(ClewSourceFinder *finder) {
    return g_atomic_rc_box_acquire(finder);
}

void clew_source_finder_unref(ClewSourceFinder *finder) {
    g_atomic_rc_box_release_full(finder, clear_finder);
}

void clew_source_file_clear(ClewSourceFile *file) {
    g_clear_pointer(&file->origin, g_free);
    g_clear_pointer(&file->path, g_free);
    g_clear_pointer(&file->text, g_bytes_unref);
    g_clear_pointer(&file->problem, g_free);
}

/* A pack that does not tell its run's folder has no other paths either. */
static void list_sources(ClewSourceFinder *finder, gboolean tells_paths) {
    g_autoptr(ClewScratch) unpacked = tells_paths && clew_pack_recognise(finder->trace)
                                          ? clew_pack_unpack(finder->trace, NULL, NULL)
                                          : NULL;
    g_autofree char *trace = unpacked ? clew_pack_find_trace(unpacked) : g_strdup(finder->trace);
    finder->paths = clew_source_paths_new();
    if (finder->has_trace && clew_bundle_recognise(trace))
        clew_bundle_list_sources(trace, finder->paths);
}

static void prepare(ClewSourceFinder *finder) {
    if (finder->folder)
        return;
    g_autoptr(ClewInvocation) run = finder->has_trace ? clew_recorded_read(finder->trace) : NULL;
    gboolean has_folder = run && run->folder && g_path_is_absolute(run->folder);
    finder->folder = has_folder          ? g_strdup(run->folder)
                     : finder->has_trace ? g_path_get_dirname(finder->trace)
                                         : g_get_current_dir();
    if (!finder->paths)
        list_sources(finder, has_folder);
}

/* A program that was rebuilt no longer tells by address, but still knows its files. */
static const GPtrArray *find_namesakes(ClewSourceFinder *finder, ClewQuark name) {
    const GPtrArray *known = clew_source_paths_of_name(finder->paths, name);
    if (known)
        return known;
    const GPtrArray *modules = clew_source_paths_modules(finder->paths);
    gboolean is_listed = finder->guesses != NULL;
    if (!is_listed)
        finder->guesses = clew_source_paths_new();
    for (guint i = 0; !is_listed && i < modules->len; i++) {
        g_autoptr(ClewSymbols) symbols = clew_symbols_open(modules->pdata[i], NULL);
        if (symbols)
            clew_symbols_list_sources(symbols, finder->guesses);
    }
    return clew_source_paths_of_name(finder->guesses, name);
}

char *clew_source_finder_origin(ClewSourceFinder *finder, const ClewStackFrame *frame) {
    prepare(finder);
    const char *place = frame->place ? clew_quark_text(frame->place) : "";
    const char *colon = strrchr(place, ':');
    g_autofree char *written = g_strndup(place, colon ? (gsize)(colon - place) : 0);
    if (strchr(written, '/'))
        return g_canonicalize_filename(written, finder->folder);
    const GPtrArray *exact = clew_source_paths_of_frame(finder->paths, frame);
    const GPtrArray *paths = exact ? exact : find_namesakes(finder, frame->file);
    return exact || (paths && paths->len == 1)
               ? g_canonicalize_filename(paths->pdata[0], finder->folder)
               : NULL;
}

/* Where a file is taken to have been, if the trace does not say. Among namesakes, the user's answer
 * holds for one routine only. */
static char *stand_in(ClewSourceFinder *finder, const ClewStackFrame *frame) {
    const GPtrArray *namesakes = find_namesakes(finder, frame->file);
    const char *routine = frame->function ? clew_quark_text(frame->function) : "";
    return g_strconcat(finder->trace, namesakes && namesakes->len > 1 ? " " : "",
                       namesakes && namesakes->len > 1 ? routine : "", "/",
                       clew_quark_text(frame->file), NULL);
}

static gboolean is_shared(const GPtrArray *namesakes, const char *ending) {
    guint count = 0;
    for (guint i = 0; namesakes && i < namesakes->len; i++)
        count += g_str_has_suffix(namesakes->pdata[i], ending) ? 1 : 0;
    return count > 1;
}

static GPtrArray *list_near_folders(const ClewSourceFinder *finder) {
    GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(folders, g_strdup(finder->folder));
    if (finder->has_trace)
        g_ptr_array_add(folders, g_path_get_dirname(finder->trace));
    const GPtrArray *modules = clew_source_paths_modules(finder->paths);
    for (guint i = 0; i < modules->len; i++)
        g_ptr_array_add(folders, g_path_get_dirname(modules->pdata[i]));
    return folders;
}

/* A program is often built below its sources. The longer the ending, the farther up it is safe to
 * look for it. */
static char *look_above(const char *folder, const char *ending) {
    g_autofree char *above = g_strdup(folder);
    for (const char *part = ending;; part = strchr(part + 1, '/')) {
        g_autofree char *path = g_build_filename(above, ending, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
        char *end = strrchr(above, '/');
        if (!part || !end || end == above)
            return NULL;
        *end = '\0';
    }
}

/* Tries ever shorter endings of the path, for as long as they tell it from its namesakes. */
static char *look_nearby(ClewSourceFinder *finder, const ClewStackFrame *frame, const char *path) {
    const GPtrArray *namesakes = find_namesakes(finder, frame->file);
    g_autoptr(GPtrArray) folders = list_near_folders(finder);
    for (const char *ending = path; ending && !is_shared(namesakes, ending);
         ending = strchr(ending + 1, '/')) {
        for (guint i = 0; i < folders->len; i++) {
            char *near = look_above(folders->pdata[i], ending);
            if (near)
                return near;
        }
    }
    return NULL;
}

static char *locate(ClewSourceFinder *finder, const ClewStackFrame *frame, const char *origin) {
    if (origin && g_file_test(origin, G_FILE_TEST_IS_REGULAR))
        return g_strdup(origin);
    g_autofree char *name = g_strconcat("/", clew_quark_text(frame->file), NULL);
    g_autofree char *made_up = stand_in(finder, frame);
    char *path = origin ? clew_moves_follow(origin) : NULL;
    if (!path && !(origin && is_shared(find_namesakes(finder, frame->file), name)))
        path = clew_moves_follow(made_up);
    return path ? path : look_nearby(finder, frame, origin ? origin : name);
}

char *clew_source_finder_path(ClewSourceFinder *finder, const ClewStackFrame *frame) {
    g_autofree char *origin = clew_source_finder_origin(finder, frame);
    char *path = locate(finder, frame, origin);
    return path ? path : g_steal_pointer(&origin);
}

gboolean clew_source_finder_learn(ClewSourceFinder *finder, const ClewStackFrame *frame,
                                  const char *path, GError **error) {
    g_autofree char *origin = clew_source_finder_origin(finder, frame);
    g_autofree char *made_up = stand_in(finder, frame);
    return (!origin || clew_moves_add(origin, path, error)) && clew_moves_add(made_up, path, error);
}

/* In calendar seconds. A trace without a calendar has only the time of its own file. */
static gint64 find_recording_time(const ClewSourceFinder *finder) {
    gint64 latest = 0;
    for (guint32 rank = 0; rank < finder->history->n_procs; rank++)
        latest = MAX(latest, finder->history->processes[rank].exit.active_until / 1000000000);
    GStatBuf status;
    return latest == 0 && g_stat(finder->trace, &status) == 0 ? status.st_mtime : latest;
}

static guint count_lines(GBytes *text) {
    gsize size;
    const char *bytes = g_bytes_get_data(text, &size);
    guint count = 1;
    for (gsize i = 0; i < size; i++)
        count += bytes[i] == '\n';
    return count;
}

static char *find_doubt(const ClewSourceFinder *finder, const ClewStackFrame *frame,
                        const ClewSourceFile *file) {
    const GPtrArray *exact = clew_source_paths_of_frame(finder->paths, frame);
    GStatBuf status;
    if (frame->line > count_lines(file->text))
        return g_strdup_printf("This file has no line %u, so it is not what ran.", frame->line);
    if (exact && exact->len > 1)
        return g_strdup_printf("The frame may be in %s instead.", (char *)exact->pdata[1]);
    if (finder->history && g_stat(file->path, &status) == 0 &&
        status.st_mtime > find_recording_time(finder))
        return g_strdup("This file is newer than the recording, so lines may have moved.");
    return NULL;
}

static char *explain_absence(ClewSourceFinder *finder, const ClewStackFrame *frame,
                             const char *origin) {
    const GPtrArray *namesakes = find_namesakes(finder, frame->file);
    if (origin)
        return g_strdup_printf("It was at %s, and is not there now.", origin);
    if (namesakes)
        return g_strdup_printf("The program has %u files of this name, and has been rebuilt.",
                               namesakes->len);
    return g_strdup(finder->history ? "The trace does not say, and it is not beside the trace."
                                    : "The stacks have only its name.");
}

static void read_file(ClewSourceFinder *finder, const ClewStackFrame *frame, ClewSourceFile *file) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) text = clew_source_text_read(file->path, &error);
    if (!text) {
        file->problem = g_strconcat(error->message, ".", NULL);
        return;
    }
    if (!finder->text || !g_bytes_equal(text, finder->text)) {
        g_clear_pointer(&finder->text, g_bytes_unref);
        finder->text = g_steal_pointer(&text);
    }
    file->text = g_bytes_ref(finder->text);
    file->problem = find_doubt(finder, frame, file);
}

/* Ranks that still run come to new places. */
static void catch_up(ClewSourceFinder *finder, const ClewStackFrame *frame) {
    if (finder->history && !clew_source_paths_of_frame(finder->paths, frame) &&
        clew_bundle_recognise(finder->trace) && clew_bundle_is_live(finder->trace))
        clew_bundle_list_sources(finder->trace, finder->paths);
}

ClewSourceFile clew_source_finder_open(ClewSourceFinder *finder, const ClewStackFrame *frame) {
    prepare(finder);
    catch_up(finder, frame);
    ClewSourceFile file = {clew_source_finder_origin(finder, frame)};
    file.path = locate(finder, frame, file.origin);
    if (file.path)
        read_file(finder, frame, &file);
    else
        file.problem = explain_absence(finder, frame, file.origin);
    g_autofree char *raw = file.problem;
    file.problem = raw ? g_utf8_make_valid(raw, -1) : NULL;
    return file;
}
