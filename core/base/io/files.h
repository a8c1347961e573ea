/* Reading files and folders, and making folders for a while. */
#pragma once

#include <glib.h>

/* The path of a folder that goes away, with all in it, when it is freed or however its process
 * ends. */
typedef char ClewScratch;

/* Makes a hidden folder in `parent`, or with NULL in the folder for temporary files. Those that
 * ended processes left there are removed. */
ClewScratch *clew_scratch_new(const char *parent, GError **error);
void clew_scratch_free(ClewScratch *scratch);

/* Follows no links and stays on one file system. Goes on after a failure, but then returns
 * FALSE with errno set. */
gboolean clew_remove_tree(const char *path);

/* The names in a folder, sorted. There are none if it cannot be read. */
GPtrArray *clew_list_folder(const char *path);

/* By any of their names. */
gboolean clew_is_same_file(const char *one, const char *other);

/* Whether a regular file has these bytes at `offset`. A pipe is left unread. */
gboolean clew_file_has_magic(const char *path, gsize offset, const char *magic, gsize size);

/* Stops soon after `enough` bytes, so that an endless file can be refused. */
GBytes *clew_file_read(const char *path, guint64 enough, GError **error);

/* Maps a regular file, and reads any other, such as a pipe, if memory allows. */
GBytes *clew_file_load(const char *path, GError **error);

/* Sets an error "path: reason" from errno and returns FALSE. */
gboolean clew_fail_on_file(GError **error, const char *path);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewScratch, clew_scratch_free)
