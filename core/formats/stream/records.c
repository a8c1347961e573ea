#include "formats/stream/records.h"

#include "base/error.h"
#include "base/io/files.h"
#include "base/text.h"
#include "formats/stream/awake-threads.h"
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

static inline guint64 mix_word(guint64 sum, guint64 word) {
    sum = (sum ^ GUINT64_FROM_LE(word)) * 0x9e3779b97f4a7c15U;
    return sum ^ sum >> 32;
}

guint64 clew_records_checksum(const ClewRecords *records) {
    const char *data = g_mapped_file_get_contents(records->file);
    gsize size = g_mapped_file_get_length(records->file);
    gsize n_whole = size - size % sizeof(guint64);
    guint64 sum = size;
    guint64 word;
    for (gsize at = 0; at < n_whole; at += sizeof word) {
        memcpy(&word, data + at, sizeof word);
        sum = mix_word(sum, word);
    }
    if (n_whole == size)
        return sum;
    word = 0;
    memcpy(&word, data + n_whole, size - n_whole);
    return mix_word(sum, word);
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
