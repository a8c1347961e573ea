#include "session/event-totals.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "formats/parts/parts.h"
#include "history/dropped.h"
#include "history/one-sided/direction.h"

typedef struct {
    const ClewHistory *history;
    ClewEventTotals totals;
    GMutex lock;
} Adding;

enum { BLOCK = 1024 };

CLEW_VECTORISED static guint32 count_flags(const guint8 *flags, gsize count, guint8 mask,
                                           guint8 wanted) {
    guint16 total = 0;
#pragma omp simd reduction(+ : total)
    for (gsize i = 0; i < count; i++)
        total = (guint16)(total + ((flags[i] & mask) == wanted));
    return total;
}

/* Returns whether any event may lack a partner, as a loose message end or an access does. */
CLEW_VECTORISED static gboolean add_block(const ClewHistory *history, ClewEvent from, gsize count,
                                          ClewEventTotals *totals) {
    const guint8 *flags = history->flags + from;
    const guint32 *links = history->link + from;
    gint64 sizes[BLOCK];
    guint64 written = 0;
    guint32 n_loose = count_flags(flags, count, CLEW_FLAG_TYPE | CLEW_FLAG_IN_INSTANCE,
                                  CLEW_READ | CLEW_FLAG_IN_INSTANCE);
    clew_column_read(clew_history_column(history, CLEW_FIELD_BYTES), from, (guint32)count, sizes);
#pragma omp simd reduction(+ : written, n_loose)
    for (gsize i = 0; i < count; i++) {
        written +=
            (guint64)MAX(sizes[i], 0) & -(guint64)((flags[i] & CLEW_FLAG_TYPE) == CLEW_WRITE);
        n_loose += links[i] == CLEW_NONE;
    }
    totals->bytes_written += written;
    totals->uncertain += count_flags(flags, count, CLEW_FLAG_UNCERTAIN, CLEW_FLAG_UNCERTAIN);
    for (ClewType type = 0; type < CLEW_N_TYPES; type++)
        totals->events[type] += count_flags(flags, count, CLEW_FLAG_TYPE, (guint8)type);
    return n_loose > 0;
}

static void add_access(const ClewHistory *history, ClewEvent event, ClewEventTotals *totals) {
    guint64 bytes = (guint64)MAX(clew_history_integer(history, CLEW_FIELD_BYTES, event), 0);
    gboolean reads = clew_history_direction(history, event) == CLEW_INWARD;
    if (clew_history_type(history, event) == CLEW_FILE)
        *(reads ? &totals->file_bytes_read : &totals->file_bytes_written) += bytes;
    else
        *(reads ? &totals->bytes_fetched : &totals->bytes_written) += bytes;
}

static ClewEventTotals count_range(const ClewHistory *history, guint32 from, guint32 to) {
    ClewEventTotals own = {0};
    for (guint32 count; (count = MIN(BLOCK, to - from)) > 0; from += count) {
        gboolean has_loose_ends = add_block(history, from, count, &own);
        for (ClewEvent event = from; has_loose_ends && event < from + count; event++) {
            ClewType type = clew_history_type(history, event);
            if (type <= CLEW_READ && !(history->flags[event] & CLEW_FLAG_UNCERTAIN))
                own.unpaired[type] += !clew_history_has_partner(history, event);
            else if (clew_type_is_access(type))
                add_access(history, event, &own);
        }
    }
    return own;
}

/* A factor of G_MAXUINT64 subtracts. */
static void add_totals(ClewEventTotals *sum, ClewEventTotals more, guint64 factor) {
    for (ClewType type = 0; type < CLEW_N_TYPES; type++) {
        sum->events[type] += factor * more.events[type];
        sum->unpaired[type] += factor * more.unpaired[type];
    }
    sum->uncertain += factor * more.uncertain;
    sum->bytes_written += factor * more.bytes_written;
    sum->bytes_fetched += factor * more.bytes_fetched;
    sum->file_bytes_written += factor * more.file_bytes_written;
    sum->file_bytes_read += factor * more.file_bytes_read;
}

static void add_range(gpointer data, guint32 from, guint32 to) {
    Adding *adding = data;
    ClewEventTotals own = count_range(adding->history, from, to);
    g_mutex_lock(&adding->lock);
    add_totals(&adding->totals, own, 1);
    g_mutex_unlock(&adding->lock);
}

ClewEventTotals clew_count_events(const ClewHistory *history) {
    Adding adding = {history};
    g_mutex_init(&adding.lock);
    clew_for_ranges(history->n_events, add_range, &adding);
    g_mutex_clear(&adding.lock);
    return adding.totals;
}

/* Whether an event has a partner shows only in the last part, which has all that still lack one. */
static void add_unseen(ClewEventTotals *sum, const ClewHistory *part, gboolean is_last) {
    ClewEventTotals own = clew_count_events(part);
    for (guint32 pid = 0; part->dropped && pid < part->n_procs; pid++) {
        ClewEvent end = part->first[pid];
        while (end < part->first[pid + 1] && clew_history_has_seen(part, end))
            end++;
        ClewEventTotals seen = count_range(part, part->first[pid], end);
        memset(seen.unpaired, 0, sizeof seen.unpaired);
        seen.uncertain = 0;
        for (ClewEvent event = part->first[pid]; event < end; event++)
            seen.uncertain += clew_history_is_severed(part, event) != FALSE;
        add_totals(&own, seen, G_MAXUINT64);
    }
    if (!is_last) {
        memset(own.unpaired, 0, sizeof own.unpaired);
        own.uncertain = 0;
        CLEW_FOREACH_DROPPED(ClewEvent, event, part, severed)
        own.uncertain += *event < part->n_events && !clew_history_has_seen(part, *event);
    }
    add_totals(sum, own, 1);
}

static void add_part(gpointer totals, const ClewHistory *part) {
    add_unseen(totals, part, FALSE);
}

ClewHistory *clew_count_events_of_trace(const char *path, ClewEventTotals *totals,
                                        const ClewProgress *progress, GError **error) {
    *totals = (ClewEventTotals){0};
    ClewHistory *last =
        clew_trace_read_in_parts(path, &(ClewPartsWish){add_part, totals}, progress, error);
    if (last)
        add_unseen(totals, last, TRUE);
    return last;
}
