#include "running/caretaker.h"

#include "base/io/files.h"
#include "formats/storage/manifest.h"
#include "symbols/symbols.h"

#include <fcntl.h>
#include <gio/gio.h>
#include <glib/gstdio.h>
#include <sys/statvfs.h>

enum {
    ROUND_MILLISECONDS = 50,
    ROUNDS_BETWEEN_TOUCHES = 40,
    MOST_HELD_ROOM = 1 << 22,
    /* The held room and the copies each get this part of the free room. With the streams' share,
     * that makes at most half. */
    ROOM_DIVISOR = 32,
};

struct ClewCaretaker {
    char *bundle;
    char *modules;
    GThread *thread;
    GCancellable *stop;
    int held_room;
    gint64 room_for_copies;
    GHashTable *files; /* a descriptor for each name under `modules` */
};

static gint64 free_room(const char *path) {
    struct statvfs disk;
    return statvfs(path, &disk) == 0 && disk.f_blocks > 0 ? (gint64)(disk.f_bavail * disk.f_frsize)
                                                          : G_MAXINT64;
}

/* A file without a name goes away however Clew ends. */
static int hold_room(const char *bundle, gint64 size) {
    g_autofree char *path = g_build_filename(bundle, ".room-XXXXXX", NULL);
    int file = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (file >= 0) {
        g_unlink(path);
        posix_fallocate(file, 0, size);
    }
    return file;
}

static void replace_by(const char *link, const char *draft, gboolean is_made) {
    if (!is_made || g_rename(draft, link) != 0)
        g_unlink(draft);
}

/* The time of its last change may be what tells a file from a rebuilt one. */
static gboolean copy(const ClewCaretaker *self, const char *from, const char *to,
                     const GStatBuf *status) {
    g_autoptr(GFile) source = g_file_new_for_path(from);
    g_autoptr(GFile) target = g_file_new_for_path(to);
    return g_file_copy(source, target, G_FILE_COPY_NONE, self->stop, NULL, NULL, NULL) &&
           utimensat(AT_FDCWD, to, (struct timespec[]){status->st_atim, status->st_mtim}, 0) == 0;
}

static gboolean has_lines(const char *path) {
    g_autoptr(ClewSymbols) symbols = clew_symbols_open(path, NULL);
    return symbols && clew_symbols_have_lines(symbols);
}

/* An open file outlasts a rebuild, and a copy outlasts this process too. */
static void keep_module(ClewCaretaker *self, const char *name) {
    g_autofree char *link = g_build_filename(self->modules, name, NULL);
    g_autofree char *draft = g_build_filename(self->modules, ".draft", NULL);
    int file = open(link, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    g_hash_table_insert(self->files, g_strdup(name), GINT_TO_POINTER(file));
    GStatBuf status;
    if (file < 0 || fstat(file, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    g_autofree char *held = g_strdup_printf("/proc/%d/fd/%d", getpid(), file);
    replace_by(link, draft, symlink(held, draft) == 0);
    if (status.st_size <= self->room_for_copies && has_lines(held)) {
        self->room_for_copies -= status.st_size;
        replace_by(link, draft, copy(self, held, draft, &status));
    }
}

static gpointer work(gpointer data) {
    ClewCaretaker *self = data;
    GPollFD stop;
    g_cancellable_make_pollfd(self->stop, &stop);
    for (guint round = 0; g_poll(&stop, 1, ROUND_MILLISECONDS) <= 0; round++) {
        g_autoptr(GPtrArray) names = clew_list_folder(self->modules);
        for (guint i = 0; i < names->len; i++)
            if (!g_hash_table_contains(self->files, names->pdata[i]))
                keep_module(self, names->pdata[i]);
        if (round % ROUNDS_BETWEEN_TOUCHES == 0)
            clew_manifest_touch(self->bundle);
    }
    g_cancellable_release_fd(self->stop);
    return NULL;
}

static void close_file(gpointer file) {
    if (GPOINTER_TO_INT(file) >= 0)
        close(GPOINTER_TO_INT(file));
}

ClewCaretaker *clew_caretaker_start(const char *bundle) {
    gint64 share = free_room(bundle) / ROOM_DIVISOR;
    ClewCaretaker *self = g_new(ClewCaretaker, 1);
    *self = (ClewCaretaker){.bundle = g_strdup(bundle),
                            .modules = g_build_filename(bundle, CLEW_MODULES_FOLDER, NULL),
                            .stop = g_cancellable_new(),
                            .held_room = hold_room(bundle, MIN(share, MOST_HELD_ROOM)),
                            .room_for_copies = share,
                            .files =
                                g_hash_table_new_full(g_str_hash, g_str_equal, g_free, close_file)};
    g_mkdir(self->modules, 0700);
    self->thread = g_thread_new("caretaker", work, self);
    return self;
}

void clew_caretaker_stop(ClewCaretaker *self) {
    g_cancellable_cancel(self->stop);
    g_thread_join(self->thread);
    close_file(GINT_TO_POINTER(self->held_room));
}

void clew_caretaker_free(ClewCaretaker *self) {
    g_hash_table_unref(self->files);
    g_object_unref(self->stop);
    g_free(self->modules);
    g_free(self->bundle);
    g_free(self);
}
