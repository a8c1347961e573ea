#include "formats/stream/state.h"

#include "base/limits.h"
#include "base/text.h"
#include "formats/stream/ledger.h"

#include <string.h>

static ClewQuark describe(ClewSites *sites, ClewStoredPlace place) {
    return clew_sites_describe(sites, GUINT32_FROM_LE(place.holder), GUINT64_FROM_LE(place.offset));
}

/* The innermost frames may be a sanitizer's or a library's, and have no line. */
static ClewQuark find_cause(ClewSites *sites, const ClewStreamState *state) {
    for (int i = 0; i < CLEW_MOST_CAUSE_PLACES; i++) {
        ClewQuark place = describe(sites, state->cause[i]);
        if (place && clew_site_has_line(place))
            return place;
    }
    return describe(sites, state->cause[0]);
}

void clew_resolve_state(ClewSites *sites, const ClewStreamState *state) {
    find_cause(sites, state);
    for (int i = 0; i < CLEW_MOST_LATEST_CALLS; i++)
        describe(sites, state->calls[i].place);
}

static ClewSite site_of(const ClewStream *stream, const ClewLatestCall *latest) {
    g_autofree char *name = g_strndup(latest->name, sizeof latest->name);
    ClewSite site = {describe(stream->bundle->sites, latest->place), clew_intern_text(name, -1), 0,
                     latest->role < CLEW_N_CALL_ROLES ? latest->role : CLEW_CALL_TIMED,
                     latest->form < CLEW_N_FORMS ? latest->form : CLEW_FORM_BLOCKING};
    site.traits = clew_traits_of_site(&site) | CLEW_TRAIT_UNTRACED;
    return site;
}

/* A communicator that was made after the stop is unknown, and so are the ranks in it. */
static ClewMessage envelope_of(const ClewStream *stream, const ClewLatestCall *latest) {
    guint32 comm = GUINT32_FROM_LE(latest->comm) - 1;
    ClewMessage message = {.bytes = -1};
    if (comm >= clew_rank_comms_count(stream->comms))
        return message;
    message.comm = clew_rank_comms_at(stream->comms, comm);
    message.peer = clew_comm_world_rank(message.comm, GINT32_FROM_LE(latest->peer));
    message.tag = GINT32_FROM_LE(latest->tag);
    return message;
}

static void add_pending(ClewStream *stream, const ClewLatestCall *latest, const ClewSite *site,
                        gint64 time) {
    ClewOpenCall call = {{site, GUINT32_FROM_LE(latest->thread), time, -1, stream->n_records++}};
    gboolean receives = site->role >= CLEW_CALL_RECEIVE && site->role <= CLEW_CALL_MATCHING_PROBE;
    *(receives ? &call.arguments.wanted : &call.arguments.sent) = envelope_of(stream, latest);
    ClewOperation *stand_in = clew_call_stand_in(&call);
    clew_steps_start(stream->steps, stand_in);
    clew_steps_end(stream->steps, stand_in, &call.stamp);
    g_rc_box_release(stand_in);
}

static void read_latest(ClewStream *stream, const ClewLatestCall *latest, ClewSite *site) {
    gint64 time = (gint64)MIN(GUINT64_FROM_LE(latest->time), (guint64)CLEW_LATEST_TIME);
    *site = site_of(stream, latest);
    if (time >= stream->time || !(stream->last_site->traits & CLEW_TRAIT_UNTRACED))
        stream->last_site = site;
    stream->time = MAX(stream->time, time);
    if (site->role == CLEW_CALL_ABORT) {
        stream->abort_site = site;
        stream->abort_code = GINT32_FROM_LE(latest->tag);
    } else if (latest->stage == CLEW_LATEST_ENTERED && site->role != CLEW_CALL_FINALIZE) {
        add_pending(stream, latest, site, time);
    }
}

void clew_stream_read_state(ClewStream *stream, const ClewRecords *records) {
    static const ClewSite no_site;
    const ClewStreamState *state = &records->state;
    if (state->cause[0].holder)
        stream->fault_place = find_cause(stream->bundle->sites, state);
    stream->entered_finalize |= state->finalize_stage != CLEW_LATEST_NONE;
    stream->left_finalize |= state->finalize_stage == CLEW_LATEST_RETURNED;
    if (records->header.stop == CLEW_STOP_NONE)
        return;
    stream->last_site = &no_site;
    for (int i = 0; i < CLEW_MOST_LATEST_CALLS; i++)
        if (state->calls[i].stage != CLEW_LATEST_NONE)
            read_latest(stream, &state->calls[i], &stream->latest_sites[i]);
}
