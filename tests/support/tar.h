/* Archives for packs that Clew would not write. */
#pragma once

#include <archive.h>
#include <archive_entry.h>
#include <glib.h>

/* Fills one block. A `link` makes it a symbolic link or, for a regular file, a hard one. */
static inline void test_tar_header(char block[512], const char *name, guint type, const char *link,
                                   gint64 size) {
    size_t used = 0;
    struct archive *archive = archive_write_new();
    struct archive_entry *entry = archive_entry_new();
    archive_write_set_format_ustar(archive);
    archive_write_set_bytes_per_block(archive, 0);
    archive_write_open_memory(archive, block, 512, &used);
    archive_entry_set_pathname(entry, name);
    archive_entry_set_filetype(entry, type);
    archive_entry_set_size(entry, size);
    if (link)
        (type == AE_IFLNK ? archive_entry_set_symlink : archive_entry_set_hardlink)(entry, link);
    g_assert_cmpint(archive_write_header(archive, entry), ==, ARCHIVE_OK);
    archive_entry_free(entry);
    archive_write_free(archive);
}
