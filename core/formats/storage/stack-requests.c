/* Asks a live bundle's ranks for their stacks. */
#include "base/error.h"
#include "base/io/files.h"
#include "formats/bundle/bundle.h"
#include "formats/bundle/thread-stacks.h"
#include "formats/json-walk.h"
#include "formats/storage/manifest.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* In milliseconds. A host on which few ranks of a large run lie is slow to see a request. */
enum { LEAST_PATIENCE = 3000, MOST_PATIENCE = 12000, PAUSE = 10 };

typedef struct {
    const char *bundle;
    gboolean is_stop;
    guint16 n_asks;
    const ClewBundle *files;
} Request;

static int open_requests(const char *bundle, int flags) {
    g_autofree char *path = g_build_filename(bundle, CLEW_REQUESTS_FILE, NULL);
    return open(path, flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
}

gboolean clew_bundle_read_requests(const char *bundle, ClewRequests *requests) {
    int file = open_requests(bundle, O_RDONLY);
    if (file < 0)
        return FALSE;
    gboolean is_read = read(file, requests, sizeof *requests) == sizeof *requests;
    close(file);
    return is_read;
}

static void wake_this_host(int file) {
    void *bell = mmap(NULL, sizeof(ClewRequests), PROT_READ, MAP_SHARED, file, 0);
    if (bell == MAP_FAILED)
        return;
    syscall(SYS_futex, bell, FUTEX_WAKE, G_MAXINT);
    munmap(bell, sizeof(ClewRequests));
}

#define WRITE_FIELD(file, requests, field)                                                         \
    (pwrite(file, &(requests).field, sizeof(requests).field, offsetof(ClewRequests, field)) > 0)

/* A rank may be writing the other count. The count comes last, since it is what ranks act on. */
static gboolean post(Request *request, ClewRequests old, GError **error) {
    request->n_asks = GUINT16_FROM_LE(old.n_asks) + 1;
    ClewRequests new = {GUINT16_TO_LE(request->n_asks),
                        GUINT16_TO_LE(GUINT16_FROM_LE(old.n_stops) + 1), TRUE,
                        .asked_at = GUINT64_TO_LE(g_get_real_time() * 1000)};
    int file = open_requests(request->bundle, O_RDWR);
    gboolean is_posted =
        file >= 0 &&
        (request->is_stop ? WRITE_FIELD(file, new, is_stopped) && WRITE_FIELD(file, new, n_stops)
                          : WRITE_FIELD(file, new, asked_at) && WRITE_FIELD(file, new, n_asks));
    if (is_posted)
        wake_this_host(file);
    else
        clew_fail(error, CLEW_ERROR_INPUT, "%s: cannot ask the ranks for their stacks: %s",
                  request->bundle, g_strerror(errno));
    if (file >= 0)
        close(file);
    return is_posted;
}

static gboolean has_answered(const Request *request, guint32 rank) {
    g_auto(ClewAnswer) answer = {0};
    if (!clew_answer_open(&answer, request->files, rank))
        return FALSE;
    return request->is_stop
               ? answer.header.is_final
               : (gint16)(GUINT16_FROM_LE(answer.header.n_asks) - request->n_asks) >= 0;
}

/* A stream that cannot be opened may lie on another node's own disk. */
static gboolean may_be_running(const Request *request, guint32 rank) {
    g_autofree char *path = clew_bundle_stream_path(request->bundle, rank);
    g_auto(ClewRecords) records = {0};
    return !clew_records_open(&records, path, NULL) || clew_records_may_grow(&records);
}

/* Opening the folder makes a file server's client forget that a name was missing. */
static void pause_for(const char *bundle) {
    g_usleep(PAUSE * G_TIME_SPAN_MILLISECOND);
    g_autoptr(GDir) dir = g_dir_open(bundle, 0, NULL);
}

/* Only one rank is looked at again and again, so a large run costs the file server no more. */
static gboolean ask(Request *request, const ClewProgress *progress, GError **error) {
    ClewRequests old;
    if (!clew_bundle_read_requests(request->bundle, &old))
        return TRUE;
    g_autoptr(ClewBundle) files = clew_bundle_open(request->bundle, NULL);
    if (!(request->files = files))
        return TRUE;
    const GArray *ranks = files->ranks;
    guint first = 0;
    while (first < ranks->len && !may_be_running(request, clew_ids_get(ranks, first)))
        first++;
    if (first < ranks->len && !post(request, old, error))
        return FALSE;
    gint64 patience = (gint64)MIN(LEAST_PATIENCE + clew_look_period(ranks->len), MOST_PATIENCE);
    gint64 deadline = g_get_monotonic_time() + patience * G_TIME_SPAN_MILLISECOND;
    for (guint i = first; i < ranks->len && g_get_monotonic_time() < deadline;) {
        guint32 rank = clew_ids_get(ranks, i);
        if (!clew_progress_step(progress, "Asking the ranks", (double)i / ranks->len, error))
            return FALSE;
        if (has_answered(request, rank) || !may_be_running(request, rank))
            i++;
        else
            pause_for(request->bundle);
    }
    return TRUE;
}

gboolean clew_bundle_ask_for_stacks(const char *bundle, const ClewProgress *progress,
                                    GError **error) {
    g_autoptr(json_object) manifest = clew_manifest_load(bundle, NULL, NULL);
    return !manifest || clew_manifest_run_end(manifest).time != 0 ||
           ask(&(Request){bundle}, progress, error);
}

void clew_bundle_ask_before_stop(const char *bundle) {
    ask(&(Request){bundle, TRUE}, NULL, NULL);
}
