#include "formats/storage/joined.h"

#include "base/containers/ids.h"
#include "base/limits.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAGIC "CLEWJOIN"

/* All numbers are little-endian. */
typedef struct {
    char magic[sizeof MAGIC - 1];
    guint64 n_ranks;
} Header;

/* The answer follows its stream. */
typedef struct {
    guint64 offset;
    guint64 stream_size;
    guint64 answer_size;
    guint64 checksum;
} Entry;

struct ClewJoined {
    ClewFileStretch whole;
    guint32 n_ranks;
};

ClewJoined *clew_joined_open(const char *bundle) {
    g_autofree char *path = g_build_filename(bundle, CLEW_JOINED_FILE, NULL);
    ClewJoined joined = {{open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW)}};
    struct stat status;
    Header header;
    if (joined.whole.descriptor < 0)
        return NULL;
    if (fstat(joined.whole.descriptor, &status) == 0 && S_ISREG(status.st_mode))
        joined.whole.size = (guint64)status.st_size;
    if (clew_stretch_read(joined.whole, 0, &header, sizeof header) == sizeof header &&
        memcmp(header.magic, MAGIC, sizeof header.magic) == 0) {
        joined.n_ranks = (guint32)MIN(le64toh(header.n_ranks), CLEW_MAX_PROCESSES);
        return g_memdup2(&joined, sizeof joined);
    }
    close(joined.whole.descriptor);
    return NULL;
}

void clew_joined_free(ClewJoined *joined) {
    close(joined->whole.descriptor);
    g_free(joined);
}

static gsize read_entries(const ClewJoined *joined, guint32 first, guint32 count, Entry *entries) {
    count = first < joined->n_ranks ? MIN(count, joined->n_ranks - first) : 0;
    return clew_stretch_read(joined->whole, sizeof(Header) + first * sizeof(Entry), entries,
                             count * sizeof(Entry)) /
           sizeof(Entry);
}

void clew_joined_list_ranks(const ClewJoined *joined, GArray *ranks) {
    Entry entries[1024];
    for (guint32 first = 0, n;
         (n = (guint32)read_entries(joined, first, G_N_ELEMENTS(entries), entries)); first += n)
        for (guint32 i = 0; i < n; i++)
            if (entries[i].offset)
                clew_ids_add(ranks, first + i);
}

/* A file that was cut short gives what it has. */
static ClewFileStretch take(const ClewJoined *joined, guint64 offset, guint64 size) {
    offset = MIN(offset, joined->whole.size);
    return (ClewFileStretch){joined->whole.descriptor, offset,
                             MIN(size, joined->whole.size - offset)};
}

gboolean clew_joined_find(const ClewJoined *joined, guint32 rank, ClewJoinedRank *found) {
    Entry entry;
    if (!joined || !read_entries(joined, rank, 1, &entry) || !entry.offset)
        return FALSE;
    found->stream = take(joined, le64toh(entry.offset), le64toh(entry.stream_size));
    found->answer =
        take(joined, found->stream.offset + found->stream.size, le64toh(entry.answer_size));
    found->checksum = le64toh(entry.checksum);
    return TRUE;
}

static gboolean write_table(const ClewJoining *joining) {
    Header header = {MAGIC, htole64(joining->entries->len)};
    return fseeko(joining->file, 0, SEEK_SET) == 0 &&
           fwrite(&header, sizeof header, 1, joining->file) == 1 &&
           fwrite(joining->entries->data, sizeof(Entry), joining->entries->len, joining->file) ==
               joining->entries->len;
}

gboolean clew_joining_begin(ClewJoining *joining, FILE *file, guint32 n_ranks) {
    *joining =
        (ClewJoining){file, g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Entry)), n_ranks)};
    return write_table(joining);
}

gboolean clew_joining_add(ClewJoining *joining, guint32 rank, const ClewJoinedRank *own) {
    g_array_index(joining->entries, Entry, rank) =
        (Entry){htole64((guint64)ftello(joining->file)), htole64(own->stream.size),
                htole64(own->answer.size), htole64(own->checksum)};
    return clew_stretch_copy(own->stream, joining->file) &&
           clew_stretch_copy(own->answer, joining->file);
}

gboolean clew_joining_finish(ClewJoining *joining) {
    return write_table(joining) && fflush(joining->file) == 0 && fsync(fileno(joining->file)) == 0;
}

void clew_joining_clear(ClewJoining *joining) {
    g_clear_pointer(&joining->entries, g_array_unref);
}
