#include "formats/stream/records.h"

#include "base/error.h"
#include "base/io/files.h"
#include "base/memory.h"
#include "base/text.h"
#include "formats/stream/awake-threads.h"
#include "process-identity.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static gboolean read_opening(ClewRecords *records, const char *path, GError **error) {
    ClewBytes rest = clew_byte_array_bytes(&records->file->opening);
    ClewBytes body;
    ClewStreamHeader *header = &records->header;
    if (clew_bytes_length(rest) >= sizeof *header)
        memcpy(header, rest.next, sizeof *header);
    if (header->version == 0) /* its rank is only beginning, or died as it began */
        return TRUE;
    if (memcmp(header->magic, CLEW_STREAM_MAGIC, sizeof header->magic) != 0)
        return clew_fail(error, CLEW_ERROR_INPUT, "%s: not a stream that Clew recorded", path);
    if (!clew_check_bundle_version(path, header->version, error))
        return FALSE;
    rest.next += sizeof *header;
    if (clew_bytes_record(&rest, &body) && clew_bytes_record(&rest, &body) == CLEW_RECORD_STATE)
        memcpy(&records->state, body.next, MIN(sizeof records->state, clew_bytes_length(body)));
    if (header->records_version == 1)
        header->version = 1;
    return TRUE;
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

void clew_records_set_presence(ClewRecords *records, ClewPresence presence) {
    records->presence = presence;
    records->file->may_grow = clew_records_may_grow(records);
}

gboolean clew_records_open(ClewRecords *records, const char *path, GError **error) {
    *records = (ClewRecords){.plain = records->plain};
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (file < 0)
        return clew_fail_on_file(error, path);
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode)) {
        close(file);
        return clew_fail(error, CLEW_ERROR_INPUT, "%s: not a plain file", path);
    }
    records->file = clew_stream_file_new((ClewFileStretch){file, 0, (guint64)status.st_size}, TRUE);
    if (!read_opening(records, path, error))
        return FALSE;
    records->is_copy = status.st_ino != GUINT64_FROM_LE(records->state.inode);
    clew_records_set_presence(records, find_presence(records, file));
    return TRUE;
}

gboolean clew_records_open_stretch(ClewRecords *records, ClewFileStretch stretch, const char *path,
                                   GError **error) {
    *records = (ClewRecords){clew_stream_file_new(stretch, FALSE), .presence = CLEW_PRESENCE_ENDED,
                             .is_copy = TRUE, .plain = records->plain};
    return read_opening(records, path, error);
}

void clew_records_rewind(ClewRecords *records) {
    records->rest =
        records->header.version ? clew_byte_array_bytes(&records->plain) : CLEW_NO_BYTES;
    if (records->rest.next)
        records->rest.next += sizeof records->header;
}

/* An index may claim any size, but no block holds more than so many times its own. */
guint64 clew_records_measure(const ClewRecords *records) {
    guint64 size = records->header.version ? clew_stream_file_measure(records->file) : 0;
    return MIN(size, records->file->stretch.size << 15);
}

gboolean clew_records_load(ClewRecords *records, const char *path, GError **error) {
    enum { WORTH_A_LOOK = 1 << 24 };
    guint64 size = clew_records_measure(records);
    records->plain.size = 0;
    if (size > WORTH_A_LOOK && !clew_check_memory(size, error, "%s: " CLEW_TOO_BIG, path))
        return FALSE;
    if (records->header.version)
        clew_stream_file_load(records->file, &records->plain);
    else
        clew_byte_array_add(&records->plain, records->file->opening.data,
                            records->file->opening.size);
    clew_records_rewind(records);
    return !records->plain.has_failed ||
           clew_fail(error, CLEW_ERROR_LIMIT, "%s: " CLEW_TOO_BIG, path);
}

gboolean clew_check_bundle_version(const char *path, gint64 version, GError **error) {
    return version <= CLEW_STREAM_VERSION ||
           clew_fail(error, CLEW_ERROR_INPUT,
                     "%s: recorded by a newer Clew, in bundle format %" G_GINT64_FORMAT
                     "; this one reads up to format %d",
                     path, version, CLEW_STREAM_VERSION);
}

void clew_records_clear(ClewRecords *records) {
    g_clear_pointer(&records->file, clew_stream_file_free);
    clew_byte_array_clear(&records->plain);
    g_clear_pointer(&records->awake_threads, g_array_unref);
}

void clew_records_look_at_threads(ClewRecords *records) {
    if (records->presence != CLEW_PRESENCE_RUNNING ||
        look_for_process(&records->state) != CLEW_PRESENCE_RUNNING)
        return;
    records->looked_at = g_get_real_time() * 1000;
    records->awake_threads = clew_list_awake_threads(GUINT32_FROM_LE(records->state.pid));
}

int clew_records_signal(const ClewRecords *records) {
    const ClewStreamHeader *header = &records->header;
    if (records->state.handled_signal)
        return records->state.handled_signal;
    return header->ending == CLEW_ENDING_SIGNAL ? header->ending_code : 0;
}

gboolean clew_ended_itself(const ClewRecords *records) {
    int signal = clew_records_signal(records);
    return signal ? clew_signal_is_fault(signal) : records->header.ending != CLEW_ENDING_UNKNOWN;
}

gboolean clew_records_are_unchanged(const ClewRecords *records) {
    return !records->has_checksum ||
           records->checksum == clew_stretch_checksum(records->file->stretch);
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
