/* The built-in attributes. */
#include "sheet/frame.h"

gboolean clew_leaf_field(const ClewHistory *history, ClewValue node, guint field,
                         ClewValue *value) {
    ClewEvent row = clew_node_row(node);
    if (row == CLEW_NONE)
        return FALSE;
    *value = clew_history_get(history, field, row);
    return clew_history_column(history, field)->length > 0;
}

static gboolean name_of(const ClewHistory *history G_GNUC_UNUSED, ClewValue node,
                        guint field G_GNUC_UNUSED, ClewValue *value) {
    gboolean is_stored = node.kind == CLEW_NODE && node.tree->stored;
    *value = clew_string(is_stored ? clew_stored_node(node.tree->stored, node.id)->name
                                   : clew_node_name(node));
    return TRUE;
}

static gboolean index_of(const ClewHistory *history G_GNUC_UNUSED, ClewValue node,
                         guint field G_GNUC_UNUSED, ClewValue *value) {
    if (node.kind == CLEW_NODE)
        *value = clew_int(clew_tree_index(node.tree, node.id));
    return TRUE;
}

static gboolean shape_of(const ClewHistory *history G_GNUC_UNUSED, ClewValue node,
                         guint field G_GNUC_UNUSED, ClewValue *value) {
    if (node.kind == CLEW_NODE)
        *value = clew_int(clew_tree_shape(node.tree, node.id));
    return TRUE;
}

static gboolean type_of(const ClewHistory *history, ClewValue node, guint field G_GNUC_UNUSED,
                        ClewValue *value) {
    ClewEvent row = clew_node_row(node);
    if (row != CLEW_NONE)
        *value = clew_string(clew_type_name(clew_history_type(history, row)));
    return row != CLEW_NONE;
}

static gboolean posted_of(const ClewHistory *history, ClewValue node, guint field G_GNUC_UNUSED,
                          ClewValue *value) {
    ClewEvent row = clew_node_row(node);
    if (row != CLEW_NONE)
        *value = clew_int(clew_history_posted(history, row));
    return row != CLEW_NONE;
}

static gboolean pid_of(const ClewHistory *history, ClewValue node, guint field G_GNUC_UNUSED,
                       ClewValue *value) {
    guint32 pid = node.kind == CLEW_NODE ? clew_tree_pid(node.tree, node.id)
                                         : clew_history_pid(history, node.id);
    if (pid != CLEW_NONE)
        *value = clew_int(pid);
    return pid != CLEW_NONE;
}

/* `time` or `duration`; above the leaves, from the earliest start to the latest end. */
static gboolean span_of(const ClewHistory *history, ClewValue node, guint field, ClewValue *value) {
    if (clew_node_row(node) != CLEW_NONE)
        return clew_leaf_field(history, node, field, value);
    if (node.tree->stored)
        return FALSE;
    if (clew_history_column(history, CLEW_FIELD_TIME)->length == 0)
        return clew_history_column(history, field)->length > 0;
    double earliest = INFINITY;
    double latest = -INFINITY;
    for (guint32 below = node.id; below < node.tree->end[node.id]; below++) {
        if (!clew_tree_is_leaf(node.tree, below))
            continue;
        ClewValue start = clew_history_get(history, CLEW_FIELD_TIME, node.tree->subject[below]);
        ClewValue length =
            clew_history_get(history, CLEW_FIELD_DURATION, node.tree->subject[below]);
        if (start.kind == CLEW_NIL)
            continue;
        earliest = MIN(earliest, start.real);
        latest = MAX(latest, start.real + (length.kind == CLEW_NIL ? 0 : length.real));
    }
    *value = clew_real(field == CLEW_FIELD_TIME ? earliest : latest - earliest);
    return TRUE;
}

#define ATTRIBUTE(func, field)                                                                     \
    .kind = CLEW_BUILTIN_ATTRIBUTE, .max_args = 1, .attribute = (func), .variant = (field)
#define FIELD(field) ATTRIBUTE(clew_leaf_field, field)

const ClewBuiltin clew_attributes[] = {
    {"name", "name(nodes)", "A node's name; for a leaf, its label or else its type.",
     "name(leaf(first))", "send", ATTRIBUTE(name_of, -1)},
    {"index", "index(nodes)", "The k of name[k].", "index(step)", "[0, 1]",
     ATTRIBUTE(index_of, -1)},
    {"shape", "shape(nodes)",
     "Its class among its siblings, from 0: equal where names and structure are equal.",
     "shape(step)", "[0, 0]", ATTRIBUTE(shape_of, -1)},
    {"pid", "pid(nodes)", "The rank of a leaf or proc; below a proc, that of the first leaf.",
     "pid(proc[6])", "2", ATTRIBUTE(pid_of, CLEW_FIELD_PID)},
    {"time", "time(nodes)",
     "When the call that started a send, or completed any other event, began, in seconds. Above "
     "the leaves, the earliest.",
     "time(step)", "[0, 2]", ATTRIBUTE(span_of, CLEW_FIELD_TIME)},
    {"duration", "duration(nodes)",
     "How long that call took. Above the leaves, from the earliest start to the latest end.",
     "duration(step[0])", "1.5", ATTRIBUTE(span_of, CLEW_FIELD_DURATION)},
    {"wait", "wait(leaves)", "The part of the duration before the last partner's call began.",
     "sum(wait(R))", "0.25", FIELD(CLEW_FIELD_WAIT)},
    {"type", "type(leaves)", "W, R, M, C, P, U, O or F.", "set(type(leaf))", "{R,W}",
     ATTRIBUTE(type_of, -1)},
    {"op", "op(leaves)",
     "The name of a collective, multicast, one-sided or file operation, phase or user event.",
     "op(leaf)", "nil", FIELD(CLEW_FIELD_OP)},
    {"peer", "peer(leaves)", "The destination, source, root or target, as a world rank.",
     "peer(send[3])", "0", FIELD(CLEW_FIELD_PEER)},
    {"tag", "tag(leaves)", "The message's tag.", "set(tag(leaf))", "{7}", FIELD(CLEW_FIELD_TAG)},
    {"bytes", "bytes(leaves)", "The size of the message or access.", "sum(bytes(W))", "96",
     FIELD(CLEW_FIELD_BYTES)},
    {"offset", "offset(leaves)",
     "Where an access begins: a displacement in the window, or bytes into the file.",
     "offset(leaf)", "nil", FIELD(CLEW_FIELD_OFFSET)},
    {"capacity", "capacity(leaves)", "The size of a Read's buffer, in bytes.", "max(capacity(R))",
     "64", FIELD(CLEW_FIELD_CAPACITY)},
    {"wildcard", "wildcard(leaves)", "1 for a Read that was posted with any source or any tag.",
     "any(wildcard(R))", "0", FIELD(CLEW_FIELD_WILDCARD)},
    {"posted", "posted(leaves)", "How many events of its rank came before it was started.",
     "posted(receive[4])", "3", ATTRIBUTE(posted_of, -1)},
    {"comm", "comm(leaves)", "The communicator, window or file.", "comm(send[0])", "world",
     FIELD(CLEW_FIELD_COMM)},
    {"datatype", "datatype(leaves)", "The MPI datatype.", "datatype(send[0])", "MPI_DOUBLE",
     FIELD(CLEW_FIELD_DATATYPE)},
    {"thread", "thread(leaves)", "The thread that made the call, numbered within its rank.",
     "set(thread(leaf))", "{0}", FIELD(CLEW_FIELD_THREAD)},
    {"call", "call(leaves)", "The MPI function.", "call(send[0])", "MPI_Send",
     FIELD(CLEW_FIELD_CALL)},
    {"site", "site(leaves)", "The file and line of the call.", "site(send[0])", "ring.c:12",
     FIELD(CLEW_FIELD_SITE)},
    {"routine", "routine(leaves)", "The routine that made the call.", "routine(leaf)", "nil",
     FIELD(CLEW_FIELD_ROUTINE)},
    {"callpath", "callpath(leaves)", "The routines around the call, as in main => solve => halo.",
     "callpath(leaf)", "nil", FIELD(CLEW_FIELD_CALLPATH)},
    {"digest", "digest(leaves)",
     "A 64-bit hash of the data that a Read got, or that any other event gave.", "digest(leaf)",
     "nil", FIELD(CLEW_FIELD_DIGEST)},
    {"nans", "nans(leaves)",
     "How many NaN an event's data holds; nil if it has no floating-point elements.", "nans(leaf)",
     "nil", FIELD(CLEW_FIELD_NANS)},
    {"infinities", "infinities(leaves)", "How many infinities an event's data holds.",
     "infinities(leaf)", "nil", FIELD(CLEW_FIELD_INFINITIES)},
    {"least", "least(leaves)",
     "The least number in an event's data, in a run recorded with --values.", "least(leaf)", "nil",
     FIELD(CLEW_FIELD_LEAST)},
    {"greatest", "greatest(leaves)", "The greatest number in an event's data, with --values.",
     "greatest(leaf)", "nil", FIELD(CLEW_FIELD_GREATEST)},
    {"total", "total(leaves)",
     "The sum of the numbers in an event's data, without its NaN, with --values.", "total(leaf)",
     "nil", FIELD(CLEW_FIELD_TOTAL)},
    {"address", "address(leaves)", "Where the lowest byte of an event's data lay.", "address(leaf)",
     "nil", FIELD(CLEW_FIELD_ADDRESS)},
    {"got_digest", "got_digest(leaves)", "The digest of the data that a Collective, O or F got.",
     "got_digest(leaf)", "nil", FIELD(CLEW_FIELD_GOT_DIGEST)},
    {"got_nans", "got_nans(leaves)", "How many NaN a Collective got.", "got_nans(leaf)", "nil",
     FIELD(CLEW_FIELD_GOT_NANS)},
    {"got_infinities", "got_infinities(leaves)", "How many infinities a Collective got.",
     "got_infinities(leaf)", "nil", FIELD(CLEW_FIELD_GOT_INFINITIES)},
    {"got_least", "got_least(leaves)", "The least number that a Collective got.", "got_least(leaf)",
     "nil", FIELD(CLEW_FIELD_GOT_LEAST)},
    {"got_greatest", "got_greatest(leaves)", "The greatest number that a Collective got.",
     "got_greatest(leaf)", "nil", FIELD(CLEW_FIELD_GOT_GREATEST)},
    {"got_total", "got_total(leaves)",
     "The sum of the numbers that a Collective got, such as a reduction's result.",
     "got_total(leaf)", "nil", FIELD(CLEW_FIELD_GOT_TOTAL)},
    {"got_address", "got_address(leaves)", "Where a Collective put what it got.",
     "got_address(leaf)", "nil", FIELD(CLEW_FIELD_GOT_ADDRESS)},
    {0},
};
