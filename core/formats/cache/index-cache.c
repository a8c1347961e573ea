#include "formats/cache/index-cache.h"

#include "base/io/files.h"
#include "base/io/paths.h"
#include "base/text.h"
#include "formats/bundle/bundle.h"
#include "formats/bundle/thread-stacks.h"
#include "formats/cache/index-file.h"
#include "formats/cache/index-seal.h"
#include "formats/storage/manifest.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/statvfs.h>

#define ENDING ".index"
#define USUAL_SIZE "8G"

enum { LEAST_ROWS = 1000000, LONGEST_PAUSE_OF_A_WRITER = 60 /* seconds */ };

typedef struct {
    char *path;
    guint64 size;
    gint64 used; /* nanoseconds */
} Entry;

static gint64 nanoseconds(struct timespec time) {
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

static void add_file_to_stamp(GChecksum *stamp, const char *path) {
    GStatBuf status = {0};
    g_stat(path, &status);
    gint64 facts[] = {(gint64)status.st_ino, status.st_size, nanoseconds(status.st_mtim),
                      nanoseconds(status.st_ctim)};
    g_checksum_update(stamp, (const guchar *)facts, sizeof facts);
}

static char *make_stamp(const char *bundle, const char *program) {
    g_autoptr(GChecksum) stamp = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *manifest = g_build_filename(bundle, CLEW_MANIFEST, NULL);
    g_autofree char *joined = g_build_filename(bundle, CLEW_JOINED_FILE, NULL);
    g_autoptr(ClewBundle) files = clew_bundle_open(bundle, NULL);
    const GArray *ranks = files ? files->apart : &(GArray){0};
    add_file_to_stamp(stamp, program);
    add_file_to_stamp(stamp, joined);
    add_file_to_stamp(stamp, manifest);
    for (guint i = 0; i < ranks->len; i++) {
        g_autofree char *stream = clew_bundle_stream_path(bundle, clew_ids_get(ranks, i));
        g_autofree char *answer = clew_bundle_answer_path(bundle, clew_ids_get(ranks, i));
        add_file_to_stamp(stamp, stream);
        add_file_to_stamp(stamp, answer);
    }
    return g_strdup(g_checksum_get_string(stamp));
}

static char *index_path_for(const char *bundle) {
    g_autofree char *real = realpath(bundle, NULL);
    g_autofree char *digest =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, real ? real : bundle, -1);
    return g_strconcat(g_get_user_cache_dir(), "/clew/", digest, ENDING, NULL);
}

static guint64 cache_size(void) {
    const char *wish = g_getenv("CLEW_CACHE_SIZE");
    return (guint64)clew_parse_size(wish && *wish ? wish : USUAL_SIZE);
}

static void clear_entry(gpointer entry) {
    g_free(((Entry *)entry)->path);
}

static int compare_newest_first(gconstpointer a, gconstpointer b) {
    return CLEW_COMPARE(((const Entry *)b)->used, ((const Entry *)a)->used);
}

static void remove_index(const char *path) {
    g_autofree char *seal = g_strconcat(path, CLEW_SEAL_ENDING, NULL);
    g_unlink(path);
    g_unlink(seal);
}

/* Those used longest ago go. */
static void keep_at_most(const char *folder, guint64 room) {
    g_autoptr(GPtrArray) names = clew_list_folder(folder);
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    g_array_set_clear_func(entries, clear_entry);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        GStatBuf status;
        if (strstr(names->pdata[i], ENDING) && !g_str_has_suffix(path, CLEW_SEAL_ENDING) &&
            g_lstat(path, &status) == 0)
            g_array_append_vals(entries,
                                &(Entry){g_steal_pointer(&path), (guint64)status.st_size,
                                         nanoseconds(status.st_mtim)},
                                1);
    }
    g_array_sort(entries, compare_newest_first);
    guint64 total = 0;
    for (guint i = 0; i < entries->len; i++) {
        total += g_array_index(entries, Entry, i).size;
        if (total > room)
            remove_index(g_array_index(entries, Entry, i).path);
    }
}

/* An index never takes more than half of what the disk has left. */
static gboolean make_room(const char *index_path, guint64 size) {
    g_autofree char *folder = g_path_get_dirname(index_path);
    struct statvfs disk;
    if (size > cache_size() || g_mkdir_with_parents(folder, 0700) != 0)
        return FALSE;
    keep_at_most(folder, cache_size() - size);
    return statvfs(folder, &disk) == 0 && size < disk.f_bavail * disk.f_frsize / 2;
}

static void remove_abandoned_drafts(const char *index_path) {
    g_autofree char *folder = g_path_get_dirname(index_path);
    g_autoptr(GPtrArray) names = clew_list_folder(folder);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        GStatBuf status;
        if (g_pattern_match_simple("*" ENDING ".??????", names->pdata[i]) &&
            g_lstat(path, &status) == 0 && time(NULL) - status.st_mtime > LONGEST_PAUSE_OF_A_WRITER)
            g_unlink(path);
    }
}

/* A draft without a name goes with its writer. NFS has no such files, so there `name` is set. */
static FILE *open_draft(const char *index_path, char **name) {
    g_autofree char *folder = g_path_get_dirname(index_path);
    int descriptor = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    if (descriptor < 0) {
        *name = g_strconcat(index_path, ".XXXXXX", NULL);
        descriptor = g_mkstemp_full(*name, O_RDWR | O_CLOEXEC, 0600);
    }
    return descriptor < 0 ? NULL : fdopen(descriptor, "w+");
}

static gboolean publish(FILE *draft, const char *name, const char *index_path) {
    if (name)
        return g_rename(name, index_path) == 0;
    g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", fileno(draft));
    return linkat(AT_FDCWD, link, AT_FDCWD, index_path, AT_SYMLINK_FOLLOW) == 0;
}

/* Nothing is synced to the disk: what a crash spoils, the checksum finds. Where the disk promises
 * the room, the history moves into the index and becomes NULL. */
static void save(ClewHistory **history, const char *index_path, const char *stamp) {
    g_autofree char *name = NULL;
    guint64 size = clew_index_measure(*history);
    FILE *draft = make_room(index_path, size) ? open_draft(index_path, &name) : NULL;
    if (!draft)
        return;
    gboolean moves = fallocate(fileno(draft), 0, 0, (off_t)size) == 0;
    gboolean is_saved =
        clew_index_write(*history, moves, stamp, draft) && publish(draft, name, index_path);
    if (moves)
        g_clear_pointer(history, clew_history_unref);
    if (is_saved)
        clew_index_seal(index_path, fileno(draft));
    fclose(draft);
    if (!is_saved && name)
        g_unlink(name);
}

/* Writes to a mapped stream do not show in its times. */
static gboolean is_worth_keeping(const ClewHistory *history) {
    return MAX(history->n_events, history->calls.count) >= LEAST_ROWS &&
           !clew_diagnostics_find(history->gaps, CLEW_GAP_OF_LIVE_RANKS);
}

ClewHistory *clew_bundle_read_cached(const char *path, const ClewProgress *progress,
                                     GError **error) {
    /* Another build may read or lay out a bundle otherwise. `clew` stands for the window and the
     * library too, so a library that was copied out of its install cannot tell its build. */
    g_autofree char *program = clew_own_path(CLEW_FOLDER_PROGRAMS, "clew");
    if (cache_size() == 0 || !g_file_test(program, G_FILE_TEST_EXISTS))
        return clew_bundle_read(path, progress, error);
    g_autofree char *index_path = index_path_for(path);
    g_autofree char *stamp = make_stamp(path, program);
    remove_abandoned_drafts(index_path);
    ClewHistory *mapped = clew_index_map(index_path, stamp, path);
    if (mapped)
        return mapped;
    remove_index(index_path);
    g_autoptr(ClewHistory) history = clew_bundle_read(path, progress, error);
    if (!history || !is_worth_keeping(history))
        return g_steal_pointer(&history);
    if (!clew_progress_step(progress, "Saving an index", -1, error))
        return NULL;
    save(&history, index_path, stamp);
    /* Mapped, the columns that nobody reads take no memory. */
    mapped = clew_index_map(index_path, stamp, path);
    if (mapped)
        return mapped;
    return history ? g_steal_pointer(&history) : clew_bundle_read(path, progress, error);
}
