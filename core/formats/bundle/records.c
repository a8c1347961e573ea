#include "formats/bundle/records.h"

#include "base/error.h"
#include "base/io/files.h"
#include "base/text.h"
#include "process-identity.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* It follows the process record. */
static void read_state(ClewRecords *records) {
    ClewRecords ahead = *records;
    ClewBytes body;
    if (clew_records_next(&ahead, &body) && clew_records_next(&ahead, &body) == CLEW_RECORD_STATE)
        memcpy(&records->state, body.next,
               MIN(sizeof records->state, (gsize)(body.end - body.next)));
}

static gboolean read_opening(ClewRecords *records, const char *path, GError **error) {
    const guint8 *data = (const guint8 *)g_mapped_file_get_contents(records->file);
    gsize size = g_mapped_file_get_length(records->file);
    ClewStreamHeader *header = &records->header;
    if (size >= sizeof *header)
        memcpy(header, data, sizeof *header);
    if (header->version == 0) /* its rank is only beginning, or died as it began */
        return TRUE;
    if (memcmp(header->magic, CLEW_STREAM_MAGIC, sizeof header->magic) != 0)
        return clew_fail(error, CLEW_ERROR_INPUT, "%s: not a stream that Clew recorded", path);
    records->rest = (ClewBytes){data + sizeof *header, data + size, FALSE};
    read_state(records);
    return clew_check_bundle_version(path, header->version, error);
}

static guint64 own_process_space(void) {
    static guint64 space;
    static gsize is_known;
    if (g_once_init_enter(&is_known)) {
        space = clew_process_space();
        g_once_init_leave(&is_known, TRUE);
    }
    return space;
}

/* /proc may hide the processes of other users. */
static ClewPresence look_for_process(const ClewStreamState *state) {
    int pid = (int)MIN(GUINT32_FROM_LE(state->pid), G_MAXINT);
    if (!state->process_space || GUINT64_FROM_LE(state->process_space) != own_process_space())
        return CLEW_PRESENCE_UNKNOWN;
    guint64 start = clew_process_start(pid);
    if (!start && kill(pid, 0) != 0 && errno == EPERM)
        return CLEW_PRESENCE_UNKNOWN;
    return start == GUINT64_FROM_LE(state->process_start) ? CLEW_PRESENCE_RUNNING
                                                          : CLEW_PRESENCE_GONE;
}

/* A lock shows that a rank lives, but the lack of one shows nothing: a file system may have none,
 * or keep them within a node. A stream without a state has no other way to tell. */
static ClewPresence find_presence(const ClewRecords *records, int file) {
    struct flock lock = {.l_type = F_RDLCK};
    if (fcntl(file, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK)
        return CLEW_PRESENCE_RUNNING;
    if (!records->state.pid)
        return CLEW_PRESENCE_ENDED;
    ClewPresence presence = look_for_process(&records->state);
    if (presence == CLEW_PRESENCE_GONE || (presence == CLEW_PRESENCE_RUNNING && !records->is_copy))
        return presence;
    return records->header.ending ? CLEW_PRESENCE_ENDED : CLEW_PRESENCE_UNKNOWN;
}

static gboolean read_file(ClewRecords *records, int file, const char *path, GError **error) {
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode))
        return clew_fail(error, CLEW_ERROR_INPUT, "%s: not a plain file", path);
    records->file = g_mapped_file_new_from_fd(file, FALSE, error);
    if (!records->file || !read_opening(records, path, error))
        return FALSE;
    records->is_copy = status.st_ino != GUINT64_FROM_LE(records->state.inode);
    records->presence = find_presence(records, file);
    return TRUE;
}

gboolean clew_records_open(ClewRecords *records, const char *path, GError **error) {
    *records = (ClewRecords){0};
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return clew_fail_on_file(error, path);
    gboolean is_read = read_file(records, file, path, error);
    close(file);
    return is_read;
}

gboolean clew_check_bundle_version(const char *path, gint64 version, GError **error) {
    return version <= CLEW_STREAM_VERSION ||
           clew_fail(error, CLEW_ERROR_INPUT,
                     "%s: recorded by a newer Clew, in bundle format %" G_GINT64_FORMAT
                     "; this one reads up to format %d",
                     path, version, CLEW_STREAM_VERSION);
}

void clew_records_clear(ClewRecords *records) {
    g_clear_pointer(&records->file, g_mapped_file_unref);
}

ClewRecord clew_records_next(ClewRecords *records, ClewBytes *body) {
    ClewBytes *rest = &records->rest;
    rest->damaged |= rest->next == rest->end;
    ClewRecord type = rest->damaged ? 0 : __atomic_load_n(rest->next, __ATOMIC_ACQUIRE);
    if (type == CLEW_RECORD_END)
        return type;
    rest->next++;
    *body = clew_bytes_part(rest);
    return rest->damaged ? CLEW_RECORD_END : type;
}

guint64 clew_records_checksum(const ClewRecords *records) {
    const char *data = g_mapped_file_get_contents(records->file);
    gsize size = g_mapped_file_get_length(records->file);
    guint64 sum = size;
    for (gsize at = 0; at < size; at += sizeof sum) {
        guint64 word = 0;
        memcpy(&word, data + at, MIN(sizeof word, size - at));
        sum = (sum ^ GUINT64_FROM_LE(word)) * 0x9e3779b97f4a7c15U;
        sum ^= sum >> 32;
    }
    return sum;
}

ClewBytes clew_bytes_part(ClewBytes *bytes) {
    guint64 length = clew_bytes_number(bytes);
    bytes->damaged |= length > (guint64)(bytes->end - bytes->next);
    const guint8 *start = bytes->next;
    if (!bytes->damaged)
        bytes->next += length;
    return (ClewBytes){start, bytes->next, FALSE};
}

guint64 clew_bytes_fixed(ClewBytes *bytes) {
    guint64 number = 0;
    bytes->damaged |= (gsize)(bytes->end - bytes->next) < sizeof number;
    if (bytes->damaged)
        return 0;
    memcpy(&number, bytes->next, sizeof number);
    bytes->next += sizeof number;
    return GUINT64_FROM_LE(number);
}

double clew_bytes_real(ClewBytes *bytes) {
    guint64 bits = clew_bytes_fixed(bytes);
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

char *clew_bytes_text(ClewBytes *bytes) {
    ClewBytes text = clew_bytes_part(bytes);
    return g_strndup((const char *)text.next, (gsize)(text.end - text.next));
}

ClewQuark clew_bytes_quark(ClewBytes *bytes) {
    g_autofree char *text = clew_bytes_text(bytes);
    return clew_intern_text(text, -1);
}
