/* Regions go in the order of the rows, with the calls that make no row between them. They cannot
 * overlap, so a call moves later where it must, and an attribute keeps its entry. */
#include "export/otf2/events.h"

#include "export/otf2/records.h"

#include <string.h>

/* It holds rows `first` to `end - 1`. Its call may be CLEW_NONE. */
typedef struct {
    ClewCall call;
    ClewEvent first, end;
} Region;

/* The record of a request that stands apart from its row's, or an operation that is no event. */
typedef struct {
    guint32 number;   /* of the call that holds it; 0 without calls */
    guint32 position; /* how many events precede it; CLEW_NONE for all that are in that call */
    ClewEvent row;
} Request;

typedef struct {
    ClewOtf2Writer writer;
    const ClewTimeAxis *axis;
    GArray *regions;
    GArray *requests;
    guint n_requests;                     /* that are written */
    guint32 n_calls;                      /* the same */
    ClewValue of_call[CLEW_OTF2_N_ROLES]; /* what holds for later calls, by role */
} Rank;

/* Gives each row the region of its call, or without calls one with those that look the same. */
static GArray *group_rows(const ClewHistory *history, guint32 pid) {
    GArray *regions = g_array_new(FALSE, FALSE, sizeof(Region));
    for (ClewEvent row = history->first[pid], end; row < history->first[pid + 1]; row = end) {
        ClewCall call = clew_history_timing_call(history, row);
        end = history->calls.count > 0 ? row + 1 : clew_time_axis_end_of_call(history, row);
        while (call != CLEW_NONE && end < history->first[pid + 1] &&
               clew_history_timing_call(history, end) == call)
            end++;
        g_array_append_vals(regions, &(Region){call, row, end}, 1);
    }
    guint n;
    const ClewEvent *pending = clew_history_pending_of(history, pid, &n);
    for (guint i = 0; i < n; i++)
        if (pending[i] >= history->n_events)
            g_array_append_vals(regions,
                                &(Region){clew_history_timing_call(history, pending[i]), pending[i],
                                          pending[i] + 1},
                                1);
    return regions;
}

static void add_region(Rank *rank, Region region) {
    guint32 *number =
        region.call == CLEW_NONE
            ? NULL
            : &rank->writer
                   .numbers[region.call - rank->writer.history->calls.first[rank->writer.pid]];
    if (number && *number == CLEW_NONE)
        *number = rank->n_calls++;
    g_array_append_val(rank->regions, region);
}

static void plan_regions(Rank *rank) {
    const ClewHistory *history = rank->writer.history;
    g_autoptr(GArray) with_rows = group_rows(history, rank->writer.pid);
    ClewCall first = history->calls.count > 0 ? history->calls.first[rank->writer.pid] : 0;
    ClewCall end = history->calls.count > 0 ? history->calls.first[rank->writer.pid + 1] : 0;
    g_autofree guint64 *has_rows = clew_bits_new(end - first);
    if (history->calls.count > 0)
        rank->writer.numbers =
            memset(g_new(guint32, end - first + 1), 0xff, (end - first) * sizeof(guint32));
    for (guint i = 0; i < with_rows->len; i++)
        if (g_array_index(with_rows, Region, i).call != CLEW_NONE)
            clew_bits_set(has_rows, g_array_index(with_rows, Region, i).call - first);
    for (guint i = 0, next = first; i <= with_rows->len; i++) {
        Region region = i < with_rows->len ? g_array_index(with_rows, Region, i) : (Region){end};
        for (; region.call != CLEW_NONE && next < region.call; next++)
            if (!clew_bits_get(has_rows, next - first))
                add_region(rank, (Region){next});
        if (i < with_rows->len)
            add_region(rank, region);
    }
    rank->n_calls = 0;
}

static int compare_requests(gconstpointer a, gconstpointer b) {
    const Request *one = a;
    const Request *other = b;
    int order = CLEW_COMPARE(one->number, other->number);
    return order ? order : CLEW_COMPARE(one->position, other->position);
}

static void plan_requests(Rank *rank) {
    const ClewOtf2Writer *writer = &rank->writer;
    const ClewHistory *history = writer->history;
    for (ClewEvent row = history->first[writer->pid]; row < history->first[writer->pid + 1];
         row++) {
        gboolean sends = clew_history_type(history, row) == CLEW_WRITE;
        ClewDetail detail = sends ? CLEW_DETAIL_END_CALL : CLEW_DETAIL_START_CALL;
        Request request = {writer->numbers ? clew_otf2_call_number(writer, detail, row) : 0,
                           sends ? CLEW_NONE : clew_history_posted(history, row), row};
        if (request.number != CLEW_NONE && clew_otf2_has_request(writer, row))
            g_array_append_val(rank->requests, request);
    }
    ClewEvent end = clew_history_first_other(history, writer->pid + 1);
    for (ClewEvent row = clew_history_first_other(history, writer->pid);
         writer->numbers && row < end; row++) {
        Request other = {clew_otf2_call_number(writer, CLEW_DETAIL_START_CALL, row), CLEW_NONE,
                         row};
        if (other.number != CLEW_NONE)
            g_array_append_val(rank->requests, other);
    }
    g_array_sort(rank->requests, compare_requests);
}

static void state_lasting(Rank *rank, int role, ClewValue value) {
    clew_otf2_state(&rank->writer, role, value, rank->of_call[role - CLEW_OTF2_FIRST_ROLE]);
    rank->of_call[role - CLEW_OTF2_FIRST_ROLE] = value;
}

static ClewValue call_value(const ClewCalls *calls, ClewCallColumn column, ClewCall call) {
    gint64 code = clew_call_code(calls, column, call);
    return code == CLEW_NIL_CODE ? clew_nil() : clew_int(code);
}

static void place_call(Rank *rank, ClewCall call) {
    ClewOtf2Writer *writer = &rank->writer;
    const ClewCalls *calls = &writer->history->calls;
    const ClewCallSite *from = clew_call_site(calls, call);
    ClewOtf2OpenRegion *open = &writer->region;
    *open = (ClewOtf2OpenRegion){from->call, from->site,
                                 writer->numbers[call - calls->first[writer->pid]],
                                 clew_call_code(calls, CLEW_CALLS_ENTRY, call),
                                 call_value(calls, CLEW_CALLS_DURATION, call)};
    guint64 first_tick = (guint64)(open->entry - clew_catalog_origin(writer->catalog));
    writer->now = MAX(writer->now, first_tick);
    open->last_tick = MAX(writer->now, first_tick + (guint64)MAX(open->duration.integer, 0));
    if (open->number < rank->n_calls)
        return;
    clew_otf2_state(writer, CLEW_OTF2_DURATION, open->duration,
                    clew_int((gint64)(open->last_tick - first_tick)));
    if (from->stack)
        OTF2_AttributeList_AddCallingContextRef(
            writer->attributes,
            clew_catalog_attribute(writer->catalog, CLEW_OTF2_STACK, OTF2_TYPE_CALLING_CONTEXT),
            from->stack - 1);
    state_lasting(rank, CLEW_OTF2_THREAD, call_value(calls, CLEW_CALLS_THREAD, call));
    state_lasting(rank, CLEW_OTF2_OUTCOME, call_value(calls, CLEW_CALLS_OUTCOME, call));
    state_lasting(rank, CLEW_OTF2_MISSES, call_value(calls, CLEW_CALLS_MISSES, call));
    state_lasting(rank, CLEW_OTF2_ROUTINE, clew_string(from->routine));
    state_lasting(rank, CLEW_OTF2_CALLPATH, clew_string(from->callpath));
}

/* For a row without a call. Among rows that have one, it takes no time. */
static void place_row(Rank *rank, ClewEvent row) {
    ClewOtf2Writer *writer = &rank->writer;
    ClewOtf2OpenRegion *open = &writer->region;
    if (!writer->numbers)
        writer->now = (guint64)rank->axis->start[row];
    *open = (ClewOtf2OpenRegion){
        clew_time_axis_call_name(writer->history, row),
        clew_history_quark(writer->history, CLEW_FIELD_SITE, row), CLEW_NONE,
        (gint64)writer->now + clew_catalog_origin(writer->catalog), .last_tick = writer->now};
    if (writer->numbers)
        return;
    open->number = rank->n_calls;
    open->last_tick = (guint64)rank->axis->end[row];
    open->duration = clew_int(rank->axis->end[row] - rank->axis->start[row]);
}

/* Enters a region of the open call, which may stand for a row. */
static OTF2_RegionRef enter(Rank *rank, ClewEvent bare_row) {
    ClewOtf2Writer *writer = &rank->writer;
    const ClewOtf2OpenRegion *open = &writer->region;
    guint32 site = open->site ? clew_catalog_site(writer->catalog, open->site) : CLEW_NONE;
    if (site != CLEW_NONE)
        OTF2_AttributeList_AddSourceCodeLocationRef(
            writer->attributes,
            clew_catalog_attribute(writer->catalog, CLEW_OTF2_SITE, OTF2_TYPE_SOURCE_CODE_LOCATION),
            site);
    else
        clew_otf2_state(writer, CLEW_OTF2_SITE, clew_string(open->site), clew_nil());
    clew_otf2_state(writer, CLEW_OTF2_ENTRY, clew_int(open->entry),
                    clew_int((gint64)writer->now + clew_catalog_origin(writer->catalog)));
    if (open->number == rank->n_calls)
        rank->n_calls++;
    else
        clew_otf2_add_attribute(writer, CLEW_OTF2_CALL,
                                open->number == CLEW_NONE ? clew_nil() : clew_int(open->number));
    if (bare_row != CLEW_NONE)
        clew_otf2_state_bare_row(writer, bare_row);
    OTF2_RegionRef region = clew_catalog_region(writer->catalog, open->name);
    OTF2_EvtWriter_Enter(writer->out, writer->attributes, writer->now, region);
    return region;
}

static void write_bare_row(Rank *rank, ClewEvent row) {
    OTF2_EvtWriter_Leave(rank->writer.out, NULL, rank->writer.now, enter(rank, row));
}

/* A history without calls says after which event a request was started, but not when: here, at
 * once. */
static void write_made_up_start(Rank *rank, ClewEvent row) {
    ClewOtf2Writer *writer = &rank->writer;
    OTF2_RegionRef region =
        clew_catalog_region(writer->catalog, clew_otf2_starting_call(writer, row));
    OTF2_EvtWriter_Enter(writer->out, NULL, writer->now, region);
    rank->n_calls++;
    clew_otf2_write_request(writer, row);
    OTF2_EvtWriter_Leave(writer->out, NULL, writer->now, region);
}

/* Writes those of a call that precede so many events. */
static void write_requests(Rank *rank, guint32 number, guint32 position) {
    ClewOtf2Writer *writer = &rank->writer;
    for (; rank->n_requests < rank->requests->len; rank->n_requests++) {
        Request request = g_array_index(rank->requests, Request, rank->n_requests);
        if (request.number != number || request.position > position)
            return;
        if (request.row >= writer->history->n_rows)
            write_bare_row(rank, request.row);
        else if (writer->numbers)
            clew_otf2_write_request(writer, request.row);
        else
            write_made_up_start(rank, request.row);
    }
}

/* The row that a region itself stands for, or CLEW_NONE. */
static ClewEvent take_bare_row(Rank *rank, Region region) {
    if (region.end > region.first)
        return region.end == region.first + 1 && !clew_otf2_has_record(&rank->writer, region.first)
                   ? region.first
                   : CLEW_NONE;
    const Request *next = rank->n_requests < rank->requests->len
                              ? &g_array_index(rank->requests, Request, rank->n_requests)
                              : NULL;
    if (!next || next->number != rank->writer.region.number ||
        next->row < rank->writer.history->n_rows)
        return CLEW_NONE;
    rank->n_requests++;
    return next->row;
}

static void write_region(Rank *rank, Region region) {
    ClewOtf2Writer *writer = &rank->writer;
    if (!writer->numbers)
        write_requests(rank, 0, writer->position);
    if (region.call == CLEW_NONE)
        place_row(rank, region.first);
    else
        place_call(rank, region.call);
    guint32 number = writer->numbers ? writer->region.number : 0;
    ClewEvent bare_row = take_bare_row(rank, region);
    OTF2_RegionRef id = enter(rank, bare_row);
    for (ClewEvent row = region.first; bare_row == CLEW_NONE && row < region.end; row++) {
        write_requests(rank, number, writer->position);
        if (clew_otf2_has_record(writer, row))
            clew_otf2_write_record(writer, row);
        else
            write_bare_row(rank, row);
    }
    writer->now = writer->region.last_tick;
    if (writer->numbers)
        write_requests(rank, number, CLEW_NONE);
    if (region.first == region.end)
        clew_otf2_stand_by_in(writer, clew_function_of_call(writer->region.name));
    OTF2_EvtWriter_Leave(writer->out, NULL, writer->now, id);
}

/* libotf2's global reader, which most tools use, touches freed memory for an empty location. */
static void write_idle_rank(Rank *rank) {
    ClewOtf2Writer *writer = &rank->writer;
    writer->region = (ClewOtf2OpenRegion){clew_intern("no events"), .number = CLEW_NONE,
                                          .entry = clew_catalog_origin(writer->catalog)};
    OTF2_EvtWriter_Leave(writer->out, NULL, 0, enter(rank, CLEW_NONE));
}

guint64 clew_otf2_write_events(OTF2_EvtWriter *out, ClewCatalog *catalog,
                               const ClewHistory *history, const ClewTimeAxis *axis, guint32 pid) {
    guint32 n_events = history->first[pid + 1] - history->first[pid];
    g_autoptr(GArray) regions = g_array_new(FALSE, FALSE, sizeof(Region));
    g_autoptr(GArray) requests = g_array_new(FALSE, FALSE, sizeof(Request));
    g_autofree guint32 *posted =
        memset(g_new(guint32, n_events + 1), 0xff, n_events * sizeof *posted);
    g_autofree guint32 *n_turns = g_new0(guint32, clew_catalog_inter_comms(catalog)->len);
    Rank rank = {{out, OTF2_AttributeList_New(), catalog, history, pid, NULL, posted, n_turns},
                 axis,
                 regions,
                 requests};
    plan_regions(&rank);
    plan_requests(&rank);
    if (regions->len == 0)
        write_idle_rank(&rank);
    else if (!rank.writer.numbers)
        rank.writer.now = (guint64)axis->start[g_array_index(regions, Region, 0).first];
    for (guint i = 0; i < regions->len; i++)
        write_region(&rank, g_array_index(regions, Region, i));
    clew_otf2_stand_by_to_the_end(&rank.writer);
    OTF2_AttributeList_Delete(rank.writer.attributes);
    g_free(rank.writer.numbers);
    return rank.writer.now;
}
