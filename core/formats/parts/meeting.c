#include "formats/parts/meeting.h"

#include "formats/bundle/rows.h"
#include "history/attributes.h"
#include "history/dropped.h"
#include "history/identities.h"

ClewMeeting *clew_meeting_new(ClewReel *reel, ClewExchange *exchange) {
    const GArray *all = reel->ranks;
    ClewMeeting meeting = {reel,
                           exchange,
                           clew_ids_new(),
                           g_new0(guint32, exchange->count + 1),
                           g_array_new(FALSE, FALSE, sizeof(ClewTurnTaken)),
                           g_array_new(FALSE, FALSE, sizeof(ClewMessageEnd))};
    for (guint i = 1; i <= exchange->count; i++) {
        guint64 first = ((guint64)all->len * i + exchange->count - 1) / exchange->count;
        meeting.bounds[i] = first < all->len ? clew_ids_get(all, first) : CLEW_NONE;
    }
    for (guint i = 0; i < all->len; i++)
        if (clew_ids_get(all, i) >= meeting.bounds[exchange->index] &&
            clew_ids_get(all, i) < meeting.bounds[exchange->index + 1])
            clew_ids_add(meeting.share, clew_ids_get(all, i));
    reel->ranks = meeting.share;
    return g_memdup2(&meeting, sizeof meeting);
}

static void forget_part(ClewMeeting *meeting) {
    g_free(g_array_steal(meeting->outbox, NULL));
    g_free(g_array_steal(meeting->met, NULL));
    g_clear_pointer(&meeting->told, g_ptr_array_unref);
    g_clear_pointer(&meeting->partners, g_free);
    g_clear_pointer(&meeting->sites, g_free);
    g_clear_pointer(&meeting->signatures, g_free);
}

void clew_meeting_free(ClewMeeting *meeting) {
    forget_part(meeting);
    g_array_unref(meeting->outbox);
    g_array_unref(meeting->met);
    g_array_unref(meeting->share);
    g_free(meeting->bounds);
    g_free(meeting);
}

static guint find_process(const ClewMeeting *meeting, guint32 rank) {
    guint low = 0;
    for (guint high = meeting->exchange->count; high - low > 1;) {
        guint middle = low + (high - low) / 2;
        *(meeting->bounds[middle] <= rank ? &low : &high) = middle;
    }
    return low;
}

static void take_turn(const ClewMeeting *meeting, ClewPairing *pairing, const ClewTurnTaken *turn,
                      guint process) {
    if (turn->count != 0) {
        clew_pairing_skip_messages(pairing, &turn->channel, turn->sends, turn->stride, turn->count,
                                   CLEW_NONE);
        return;
    }
    ClewMessageEnd end = {turn->row, clew_pairing_meet_remote(pairing, &turn->channel, turn->sends),
                          process};
    if (end.own_row != CLEW_NONE && end.row != CLEW_NONE)
        g_array_append_val(meeting->met, end);
}

/* Both sides see a channel's turns in the same order, and so make the same pairs. */
static gboolean meet(gpointer context, const ClewBundleReader *reader, GError **error) {
    const ClewMeeting *meeting = context;
    g_autoptr(GPtrArray) parcels = clew_parcels_new(meeting->exchange);
    for (guint i = 0; i < meeting->outbox->len; i++) {
        const ClewTurnTaken *turn = &g_array_index(meeting->outbox, ClewTurnTaken, i);
        guint32 peer = turn->sends ? turn->channel.destination : turn->channel.source;
        clew_parcels_add(parcels, find_process(meeting, peer), turn, sizeof *turn);
    }
    g_free(g_array_steal(meeting->outbox, NULL));
    if (!clew_exchange_parcels(meeting->exchange, parcels, error))
        return FALSE;
    for (guint i = 0; i < parcels->len; i++)
        CLEW_FOREACH_IN_PARCEL(const ClewTurnTaken, turn, parcels->pdata[i])
    take_turn(meeting, clew_rows_pairing(reader->rows), turn, i);
    return TRUE;
}

ClewReading clew_meeting_begin(ClewMeeting *meeting) {
    const guint32 *bounds = meeting->bounds + meeting->exchange->index;
    forget_part(meeting);
    return (ClewReading){.keeps_turns = TRUE,
                         .first_rank = bounds[0],
                         .end_rank = bounds[1],
                         .outbox = meeting->outbox,
                         .meet = meet,
                         .context = meeting};
}

static gint64 offset_of(const ClewMeeting *meeting, const ClewHistory *part, ClewEvent row) {
    const ClewTape *tape = meeting->reel->tapes->pdata[clew_history_pid(part, row)];
    return tape->place.calendar_offset;
}

static gint64 entry_of(const ClewMeeting *meeting, const ClewHistory *part, ClewEvent row) {
    return clew_call_code(&part->calls, CLEW_CALLS_ENTRY, clew_history_start_call(part, row)) +
           offset_of(meeting, part, row);
}

ClewMessageEnd clew_meeting_describe(const ClewMeeting *meeting, const ClewHistory *part,
                                     ClewEvent event) {
    const ClewAttributes *attributes = clew_history_attributes(part, event);
    ClewCall call = clew_history_start_call(part, event);
    return (ClewMessageEnd){CLEW_NONE,
                            event,
                            meeting->exchange->index,
                            clew_is_unfinished_send(part, event) != FALSE,
                            entry_of(meeting, part, event),
                            meeting->sites[clew_call_code(&part->calls, CLEW_CALLS_SITE, call)],
                            attributes ? meeting->signatures[attributes->signature] : 0,
                            clew_history_code(part, CLEW_FIELD_BYTES, event)};
}

gboolean clew_meeting_tell_ends(ClewMeeting *meeting, const ClewHistory *part, GError **error) {
    meeting->sites = clew_list_site_identities(part);
    meeting->signatures = clew_list_signature_identities(part);
    meeting->partners = g_malloc0(part->n_events + 1);
    meeting->told = clew_parcels_new(meeting->exchange);
    for (guint i = 0; i < meeting->met->len; i++) {
        const ClewMessageEnd *met = &g_array_index(meeting->met, ClewMessageEnd, i);
        ClewMessageEnd end = clew_meeting_describe(meeting, part, met->own_row);
        end.row = met->row;
        clew_parcels_add(meeting->told, met->process, &end, sizeof end);
    }
    g_free(g_array_steal(meeting->met, NULL));
    if (!clew_exchange_parcels(meeting->exchange, meeting->told, error))
        return FALSE;
    for (guint i = 0; i < meeting->told->len; i++)
        CLEW_FOREACH_IN_PARCEL(const ClewMessageEnd, end, meeting->told->pdata[i])
    meeting->partners[end->row] = end->is_unfinished ? CLEW_PARTNER_UNFINISHED : CLEW_PARTNER_DONE;
    return TRUE;
}

/* When the members of a collective began it, in calendar time. */
typedef struct {
    ClewExchangeKey key;
    gint64 last;
    gint64 root;
} Entries;

static void merge_entries(gpointer sum, gconstpointer item) {
    Entries *entries = sum;
    entries->last = MAX(entries->last, ((const Entries *)item)->last);
    entries->root = MAX(entries->root, ((const Entries *)item)->root);
}

static GArray *list_entries(const ClewMeeting *meeting, const ClewHistory *part) {
    GArray *all = g_array_new(FALSE, FALSE, sizeof(Entries));
    CLEW_FOREACH_DROPPED(ClewInstanceTurn, own, part, instance_turns)
    g_array_append_vals(all, &(Entries){{{own->lane, own->turn}}, CLEW_NIL_CODE, CLEW_NIL_CODE}, 1);
    for (ClewEvent row = 0; row < part->n_operations; row++) {
        guint32 instance = clew_history_instance_index(part, row);
        if (instance >= all->len)
            continue;
        gint64 entry = entry_of(meeting, part, row);
        gboolean is_root = clew_history_type(part, row) == CLEW_MULTICAST;
        merge_entries(&g_array_index(all, Entries, instance),
                      &(Entries){.last = entry, .root = is_root ? entry : CLEW_NIL_CODE});
    }
    return all;
}

static gint64 find_arrival(const ClewMeeting *meeting, const ClewHistory *part,
                           const GArray *entries, ClewEvent row) {
    guint32 instance = clew_history_instance_index(part, row);
    if (instance < entries->len)
        return clew_history_type(part, row) == CLEW_READ
                   ? g_array_index(entries, Entries, instance).root
                   : g_array_index(entries, Entries, instance).last;
    return row < part->n_events && clew_history_other_end(part, row) != CLEW_NONE
               ? entry_of(meeting, part, part->link[row])
               : CLEW_NIL_CODE;
}

gboolean clew_meeting_add_arrivals(const ClewMeeting *meeting, ClewHistory *part, GError **error) {
    g_autoptr(GArray) entries = list_entries(meeting, part);
    if (!clew_exchange_sum(meeting->exchange, entries, merge_entries, error))
        return FALSE;
    g_autofree gint64 *arrivals = g_new(gint64, part->n_operations + 1);
    for (ClewEvent row = 0; row < part->n_operations; row++)
        arrivals[row] = find_arrival(meeting, part, entries, row);
    for (guint i = 0; i < meeting->told->len; i++)
        CLEW_FOREACH_IN_PARCEL(const ClewMessageEnd, end, meeting->told->pdata[i])
    arrivals[end->row] = end->entry;
    for (ClewEvent row = 0; row < part->n_operations; row++)
        if (arrivals[row] != CLEW_NIL_CODE)
            arrivals[row] -= offset_of(meeting, part, row);
    clew_column_append_codes(&part->arrivals, 0, arrivals, part->n_operations, CLEW_INT);
    return TRUE;
}

gboolean clew_meeting_gather(ClewMeeting *meeting, const GArray *ranks, GError **error) {
    g_autoptr(GArray) bytes = g_array_new(FALSE, FALSE, 1);
    ClewReel *reel = meeting->reel;
    forget_part(meeting);
    for (guint i = 0; meeting->exchange->index > 0 && i < meeting->share->len; i++) {
        clew_tape_pack(clew_reel_tape(reel, clew_ids_get(meeting->share, i)), bytes);
        clew_reel_put(reel, clew_ids_get(meeting->share, i), NULL);
    }
    if (!clew_exchange_gather(meeting->exchange, bytes, error))
        return FALSE;
    const guint8 *data = (const guint8 *)bytes->data;
    for (ClewBytes rest = {data, data ? data + bytes->len : NULL}; rest.next < rest.end;) {
        ClewTape *tape = clew_tape_unpack(&rest);
        clew_reel_put(reel, tape->place.rank, tape);
    }
    reel->ranks = ranks;
    return TRUE;
}
