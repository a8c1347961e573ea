/* Each row becomes the record that other tools expect. Wherever a reader would make of that record
 * something other than the row, an attribute says what the row holds. */
#include "export/otf2/events.h"

#include "export/columns.h"
#include "formats/collective-ops.h"
#include "formats/table/header.h"

#include <string.h>

/* A tag that is a word gets a number from here on. */
enum { FIRST_WORD_TAG = 1 << 30 };

typedef struct {
    OTF2_EvtWriter *out;
    OTF2_AttributeList *attributes;
    ClewCatalog *catalog;
    const ClewHistory *history;
    const ClewTimeAxis *axis;
    guint32 pid;
    GArray *requests; /* ClewEdge: from how many events precede its start, to its row */
    guint n_started;
    guint64 now;
    ClewValue implied[CLEW_N_FIELDS]; /* by the regions and records written for this row */
} Writer;

static ClewValue field_of(const Writer *writer, guint field, ClewEvent row) {
    if (field >= CLEW_FIELD_TIME && field <= CLEW_FIELD_WAIT)
        return clew_time_axis_nanoseconds(writer->history, field, row);
    if (field == CLEW_FIELD_POSTED)
        return clew_int(clew_history_posted(writer->history, row));
    return clew_history_get(writer->history, field, row);
}

static void add_attribute(Writer *writer, int role, ClewValue value) {
    OTF2_Type type = OTF2_TYPE_UINT8;
    OTF2_AttributeValue content = {.uint64 = 0};
    if (clew_value_is_number(value)) {
        type = value.kind == CLEW_INT ? OTF2_TYPE_INT64 : OTF2_TYPE_DOUBLE;
        content.int64 = value.integer;
    } else if (value.kind == CLEW_STRING) {
        type = OTF2_TYPE_STRING;
        content.stringRef = clew_catalog_string(writer->catalog, value.string);
    }
    OTF2_AttributeList_AddAttribute(
        writer->attributes, clew_catalog_attribute(writer->catalog, role, type), type, content);
}

static void add_attributes(Writer *writer, ClewEvent row) {
    static const int specials[] = {CLEW_COLUMN_ID, CLEW_COLUMN_PENDING, CLEW_COLUMN_UNCERTAIN,
                                   CLEW_COLUMN_NEIGHBOURS};
    for (guint field = CLEW_FIELD_PID + 1; field < writer->history->fields->len; field++) {
        ClewValue value = field_of(writer, field, row);
        ClewValue implied = field < CLEW_N_FIELDS ? writer->implied[field] : clew_nil();
        if (value.kind != implied.kind ||
            (value.kind != CLEW_NIL && !clew_value_equal(&value, &implied)))
            add_attribute(writer, (int)field, value);
    }
    for (gsize i = 0; i < G_N_ELEMENTS(specials); i++) {
        ClewValue value = clew_column_of_row(writer->history, specials[i], row);
        if (value.kind != CLEW_NIL)
            add_attribute(writer, specials[i], value);
    }
}

static gboolean is_in_multicast(const Writer *writer, ClewEvent row) {
    ClewType type = clew_history_type(writer->history, row);
    return type == CLEW_MULTICAST ||
           (type == CLEW_READ && clew_history_instance(writer->history, row));
}

/* The destination, source or root, or CLEW_NONE. */
static guint32 peer_of(const Writer *writer, ClewEvent row) {
    const ClewInstance *instance = clew_history_instance(writer->history, row);
    if (clew_history_type(writer->history, row) == CLEW_MULTICAST)
        return writer->pid;
    if (instance && instance->root != CLEW_NONE)
        return clew_history_pid(writer->history, instance->root);
    ClewValue peer = field_of(writer, CLEW_FIELD_PEER, row);
    return peer.kind == CLEW_INT ? (guint32)peer.integer : CLEW_NONE;
}

/* The nearest that OTF2 has, or -1. */
static int op_of(const Writer *writer, ClewEvent row) {
    const char *name = clew_history_text(writer->history, CLEW_FIELD_OP, row);
    gboolean names_multicast = clew_collective_op_is_multicast(name);
    if (is_in_multicast(writer, row))
        return names_multicast ? clew_collective_op_find(name) : OTF2_COLLECTIVE_OP_BCAST;
    if (!name)
        return OTF2_COLLECTIVE_OP_BARRIER;
    return names_multicast ? -1 : clew_collective_op_find(name);
}

/* Phases, user events, pending calls and the like have no record, just a region. */
static gboolean has_record(const Writer *writer, ClewEvent row) {
    ClewType type = clew_history_type(writer->history, row);
    if (row >= writer->history->n_events || type >= CLEW_PHASE)
        return FALSE;
    if (type == CLEW_COLLECTIVE)
        return op_of(writer, row) >= 0;
    guint32 peer = peer_of(writer, row);
    return peer != CLEW_NONE &&
           !(type == CLEW_READ && is_in_multicast(writer, row) && peer == writer->pid);
}

static gboolean has_request(const Writer *writer, ClewEvent row) {
    const ClewHistory *history = writer->history;
    ClewType type = clew_history_type(history, row);
    if ((type != CLEW_READ && type != CLEW_COLLECTIVE) || !has_record(writer, row))
        return FALSE;
    const char *call = clew_history_text(history, CLEW_FIELD_CALL, row);
    return clew_history_posted(history, row) < row - history->first[writer->pid] ||
           (call && (g_str_has_prefix(call, "MPI_Wait") || g_str_has_prefix(call, "MPI_Test")));
}

static gboolean is_message(const Writer *writer, ClewEvent row) {
    return clew_history_type(writer->history, row) <= CLEW_READ && !is_in_multicast(writer, row);
}

static OTF2_CommRef comm_of(Writer *writer, ClewEvent row, guint32 peer) {
    ClewValue comm = field_of(writer, CLEW_FIELD_COMM, row);
    ClewQuark name = comm.kind == CLEW_STRING ? comm.string : 0;
    if (clew_value_is_number(comm)) {
        g_autoptr(GString) text = g_string_new("comm ");
        clew_scalar_append(text, comm);
        name = clew_intern(text->str);
    }
    const char *text = name ? clew_quark_text(name) : "";
    gboolean is_self = g_str_equal(text, "self") || g_str_equal(text, "MPI_COMM_SELF");
    if (is_self && (peer == CLEW_NONE || peer == writer->pid))
        name = clew_intern("self");
    else if (is_self || g_str_equal(text, "MPI_COMM_WORLD"))
        name = 0;
    writer->implied[CLEW_FIELD_COMM] = clew_string(name ? name : clew_intern("world"));
    OTF2_CommRef id = clew_catalog_comm(writer->catalog, name);
    clew_catalog_rank(writer->catalog, id, writer->pid);
    return id;
}

static guint64 bytes_of(Writer *writer, ClewEvent row) {
    ClewValue bytes = field_of(writer, CLEW_FIELD_BYTES, row);
    writer->implied[CLEW_FIELD_BYTES] = bytes.kind == CLEW_INT ? bytes : clew_int(0);
    return (guint64)writer->implied[CLEW_FIELD_BYTES].integer;
}

static guint32 tag_of(Writer *writer, ClewEvent row) {
    ClewValue tag = field_of(writer, CLEW_FIELD_TAG, row);
    guint32 number = tag.kind == CLEW_INT ? (guint32)tag.integer : 0;
    if (tag.kind == CLEW_STRING)
        number = FIRST_WORD_TAG + clew_catalog_string(writer->catalog, tag.string);
    writer->implied[CLEW_FIELD_TAG] = clew_int(number);
    return number;
}

static void write_message(Writer *writer, ClewEvent row) {
    guint32 peer = peer_of(writer, row);
    OTF2_CommRef comm = comm_of(writer, row, peer);
    guint32 rank = clew_catalog_rank(writer->catalog, comm, peer);
    guint32 tag = tag_of(writer, row);
    guint64 bytes = bytes_of(writer, row);
    writer->implied[CLEW_FIELD_PEER] = clew_int(peer);
    add_attributes(writer, row);
    if (clew_history_type(writer->history, row) == CLEW_WRITE) {
        OTF2_EvtWriter_MpiSend(writer->out, writer->attributes, writer->now, rank, comm, tag,
                               bytes);
        return;
    }
    writer->now = (guint64)writer->axis->end[row];
    if (has_request(writer, row))
        OTF2_EvtWriter_MpiIrecv(writer->out, writer->attributes, writer->now, rank, comm, tag,
                                bytes, row);
    else
        OTF2_EvtWriter_MpiRecv(writer->out, writer->attributes, writer->now, rank, comm, tag,
                               bytes);
}

static void write_collective(Writer *writer, ClewEvent row) {
    OTF2_CollectiveOp op = (OTF2_CollectiveOp)op_of(writer, row);
    guint32 peer = clew_collective_op_has_root(op) ? peer_of(writer, row) : CLEW_NONE;
    OTF2_CommRef comm = comm_of(writer, row, peer);
    guint32 root = peer == CLEW_NONE ? OTF2_COLLECTIVE_ROOT_NONE
                                     : clew_catalog_rank(writer->catalog, comm, peer);
    guint64 bytes = bytes_of(writer, row);
    guint64 sent = clew_history_type(writer->history, row) == CLEW_READ ? 0 : bytes;
    writer->implied[CLEW_FIELD_PEER] = peer == CLEW_NONE ? clew_nil() : clew_int(peer);
    writer->implied[CLEW_FIELD_OP] = clew_string(clew_intern(clew_collective_op_name(op)));
    add_attributes(writer, row);
    if (!has_request(writer, row))
        OTF2_EvtWriter_MpiCollectiveBegin(writer->out, NULL, writer->now);
    writer->now = (guint64)writer->axis->end[row];
    if (has_request(writer, row))
        OTF2_EvtWriter_NonBlockingCollectiveComplete(writer->out, writer->attributes, writer->now,
                                                     op, comm, root, sent, bytes, row);
    else
        OTF2_EvtWriter_MpiCollectiveEnd(writer->out, writer->attributes, writer->now, op, comm,
                                        root, sent, bytes);
}

static OTF2_RegionRef starting_region(const Writer *writer, ClewEvent row) {
    g_autofree char *name =
        is_message(writer, row)
            ? NULL
            : g_strconcat("MPI_I", clew_collective_op_name((guint)op_of(writer, row)), NULL);
    return clew_catalog_region(writer->catalog, clew_intern(name ? name : "MPI_Irecv"));
}

/* A history says after which event a request was started, but not when: here, at once. */
static void start_requests(Writer *writer, ClewEvent before) {
    guint32 position = before - writer->history->first[writer->pid];
    for (; writer->n_started < writer->requests->len; writer->n_started++) {
        ClewEdge request = g_array_index(writer->requests, ClewEdge, writer->n_started);
        if (request.from > position)
            return;
        OTF2_RegionRef region = starting_region(writer, request.to);
        OTF2_EvtWriter_Enter(writer->out, NULL, writer->now, region);
        if (is_message(writer, request.to))
            OTF2_EvtWriter_MpiIrecvRequest(writer->out, NULL, writer->now, request.to);
        else
            OTF2_EvtWriter_NonBlockingCollectiveRequest(writer->out, NULL, writer->now, request.to);
        OTF2_EvtWriter_Leave(writer->out, NULL, writer->now, region);
    }
}

/* Whether a reader takes a region of this name for a call, and spells it the same. */
static gboolean is_plain_call(const char *name) {
    if (!g_str_has_prefix(name, "MPI_") || !g_ascii_isupper(name[strlen("MPI_")]))
        return FALSE;
    const char *rest = name + strlen("MPI_") + 1;
    return !rest[strspn(rest, "abcdefghijklmnopqrstuvwxyz_")] && !g_str_has_suffix(name, "_");
}

static void imply_call(Writer *writer, ClewEvent row, ClewQuark name, gboolean has_site) {
    const ClewHistory *history = writer->history;
    ClewValue *implied = memset(writer->implied, 0, sizeof writer->implied);
    gint64 start = writer->axis->start[row];
    guint32 position = MIN(row, history->first[writer->pid + 1]) - history->first[writer->pid];
    implied[CLEW_FIELD_POSTED] =
        has_request(writer, row) ? field_of(writer, CLEW_FIELD_POSTED, row) : clew_int(position);
    implied[CLEW_FIELD_SITE] = has_site ? field_of(writer, CLEW_FIELD_SITE, row) : clew_nil();
    if (!has_record(writer, row) || !is_plain_call(clew_quark_text(name))) {
        /* No field holds a list, so these differ from every value and are always stated. */
        implied[CLEW_FIELD_CALL].kind = implied[CLEW_FIELD_TIME].kind = CLEW_LIST;
        implied[CLEW_FIELD_DURATION].kind = CLEW_LIST;
        return;
    }
    implied[CLEW_FIELD_CALL] = clew_string(name);
    implied[CLEW_FIELD_TIME] = clew_int(start);
    if (!(history->flags[row] & CLEW_FLAG_PENDING))
        implied[CLEW_FIELD_DURATION] = clew_int(writer->axis->end[row] - start);
}

static gboolean add_site(Writer *writer, ClewEvent row) {
    ClewValue site = field_of(writer, CLEW_FIELD_SITE, row);
    guint32 id =
        site.kind == CLEW_STRING ? clew_catalog_site(writer->catalog, site.string) : CLEW_NONE;
    if (id != CLEW_NONE)
        OTF2_AttributeList_AddSourceCodeLocationRef(
            writer->attributes,
            clew_catalog_attribute(writer->catalog, CLEW_FIELD_SITE,
                                   OTF2_TYPE_SOURCE_CODE_LOCATION),
            id);
    return id != CLEW_NONE;
}

/* Leaves the region open. */
static void write_bare_row(Writer *writer, ClewEvent row, ClewQuark name) {
    imply_call(writer, row, name, add_site(writer, row));
    add_attribute(writer, CLEW_COLUMN_TYPE, clew_int(clew_history_type(writer->history, row)));
    add_attributes(writer, row);
    OTF2_EvtWriter_Enter(writer->out, writer->attributes, writer->now,
                         clew_catalog_region(writer->catalog, name));
}

static void write_call(Writer *writer, ClewEvent first, ClewEvent end) {
    ClewQuark name = clew_time_axis_call_name(writer->history, first);
    OTF2_RegionRef region = clew_catalog_region(writer->catalog, name);
    gboolean is_bare = end == first + 1 && !has_record(writer, first);
    gboolean has_site = !is_bare && add_site(writer, first);
    writer->now = (guint64)writer->axis->start[first];
    if (is_bare)
        write_bare_row(writer, first, name);
    else
        OTF2_EvtWriter_Enter(writer->out, writer->attributes, writer->now, region);
    for (ClewEvent row = first; !is_bare && row < end; row++) {
        start_requests(writer, row);
        if (!has_record(writer, row)) {
            write_bare_row(writer, row, name);
            OTF2_EvtWriter_Leave(writer->out, NULL, writer->now, region);
            continue;
        }
        imply_call(writer, row, name, has_site);
        (is_message(writer, row) ? write_message : write_collective)(writer, row);
    }
    writer->now = (guint64)writer->axis->end[first];
    OTF2_EvtWriter_Leave(writer->out, NULL, writer->now, region);
}

/* libotf2's global reader, which most tools use, touches freed memory for an empty location. */
static void write_idle_rank(Writer *writer) {
    OTF2_RegionRef region = clew_catalog_region(writer->catalog, clew_intern("no events"));
    OTF2_EvtWriter_Enter(writer->out, NULL, 0, region);
    OTF2_EvtWriter_Leave(writer->out, NULL, 0, region);
}

static int compare_starts(gconstpointer a, gconstpointer b) {
    return CLEW_COMPARE(((const ClewEdge *)a)->from, ((const ClewEdge *)b)->from);
}

void clew_otf2_write_events(OTF2_EvtWriter *out, ClewCatalog *catalog, const ClewHistory *history,
                            const ClewTimeAxis *axis, guint32 pid) {
    g_autoptr(GArray) requests = g_array_new(FALSE, FALSE, sizeof(ClewEdge));
    Writer writer = {out, OTF2_AttributeList_New(), catalog, history, axis, pid, requests};
    for (ClewEvent row = history->first[pid]; row < history->first[pid + 1]; row++)
        if (has_request(&writer, row))
            g_array_append_vals(requests, &(ClewEdge){clew_history_posted(history, row), row}, 1);
    g_array_sort(requests, compare_starts);
    writer.now = (guint64)axis->start[history->first[pid]];
    for (ClewEvent row = history->first[pid], end; row < history->first[pid + 1]; row = end) {
        start_requests(&writer, row);
        write_call(&writer, row, end = clew_time_axis_end_of_call(history, row));
    }
    guint n;
    const ClewEvent *pending = clew_history_pending_of(history, pid, &n);
    for (guint i = 0; i < n; i++)
        if (pending[i] >= history->n_events)
            write_call(&writer, pending[i], pending[i] + 1);
    if (n == 0 && history->first[pid] == history->first[pid + 1])
        write_idle_rank(&writer);
    OTF2_AttributeList_Delete(writer.attributes);
}
