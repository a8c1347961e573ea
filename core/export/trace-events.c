/* Chrome's trace events, which Perfetto opens: a slice for each call and for each entry of a
 * routine, and a flow for each message. */
#include "export/export.h"
#include "export/literals.h"
#include "export/output.h"
#include "export/time-axis.h"
#include "formats/facts.h"
#include "history/details/contents.h"
#include "history/one-sided/direction.h"
#include "history/stored-tree.h"

/* Times are nanoseconds here, and microseconds in the file. */
enum { MICROSECOND_DIGITS = 3 };

typedef struct {
    GString *out;
    const ClewHistory *history;
    ClewTimeAxis axis;
    GHashTable *quoted;  /* by quark: its text as JSON */
    GHashTable *threads; /* by the value's code: the number of its lane */
} Writer;

static void clear_writer(Writer *writer) {
    clew_time_axis_clear(&writer->axis);
    g_hash_table_unref(writer->quoted);
    g_hash_table_unref(writer->threads);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Writer, clear_writer)

static void add_text(Writer *writer, ClewQuark text) {
    char *quoted = g_hash_table_lookup(writer->quoted, GUINT_TO_POINTER(text));
    if (!quoted) {
        GString *literal = g_string_new(NULL);
        clew_append_json_string(literal, clew_quark_text(text));
        quoted = g_string_free(literal, FALSE);
        g_hash_table_insert(writer->quoted, GUINT_TO_POINTER(text), quoted);
    }
    g_string_append(writer->out, quoted);
}

/* Thread ids start at 1, since viewers take 0 for the kernel's idle task. */
static guint lane_of(Writer *writer, ClewEvent row) {
    gint64 code = clew_history_code(writer->history, CLEW_FIELD_THREAD, row);
    gpointer key = GUINT_TO_POINTER(code);
    if (!g_hash_table_contains(writer->threads, key))
        g_hash_table_insert(writer->threads, key,
                            GUINT_TO_POINTER(g_hash_table_size(writer->threads) + 1));
    return GPOINTER_TO_UINT(g_hash_table_lookup(writer->threads, key));
}

static void begin_event(Writer *writer, const char *members, ClewEvent row, gint64 time) {
    GString *out = g_string_append(g_string_append(writer->out, ",\n{"), members);
    clew_append_integer(g_string_append(out, ",\"pid\":"), clew_history_pid(writer->history, row));
    clew_append_integer(g_string_append(out, ",\"tid\":"), lane_of(writer, row));
    clew_append_decimal(g_string_append(out, ",\"ts\":"), time, MICROSECOND_DIGITS);
}

static void add_value(Writer *writer, guint field, ClewValue value) {
    if (clew_field_is_bits(field)) {
        clew_append_bits(g_string_append_c(writer->out, '"'), value.integer);
        g_string_append_c(writer->out, '"');
    } else if (value.kind == CLEW_INT) {
        clew_append_integer(writer->out, value.integer);
    } else if (value.kind == CLEW_REAL) {
        clew_append_real(writer->out, value.real);
    } else {
        add_text(writer, value.string);
    }
}

static void add_arguments(Writer *writer, ClewEvent row) {
    const ClewHistory *history = writer->history;
    GString *out = g_string_append(writer->out, ",\"args\":{\"type\":");
    add_text(writer, clew_type_name(clew_history_type(history, row)));
    for (guint field = CLEW_FIELD_PID + 1; field < history->fields->len; field++) {
        ClewValue value = clew_history_get(history, field, row);
        if (value.kind == CLEW_NIL || field == CLEW_FIELD_TIME || field == CLEW_FIELD_CALL)
            continue;
        g_string_append_c(out, ',');
        add_text(writer, g_array_index(history->fields, ClewFieldColumn, field).name);
        g_string_append_c(out, ':');
        add_value(writer, field, value);
    }
    g_string_append(out, history->flags[row] & CLEW_FLAG_PENDING ? ",\"pending\":true}" : "}");
}

static void begin_slice(Writer *writer, ClewEvent row, ClewQuark name, gint64 start, gint64 end) {
    begin_event(writer, "\"ph\":\"X\"", row, start);
    clew_append_decimal(g_string_append(writer->out, ",\"dur\":"), end - start, MICROSECOND_DIGITS);
    g_string_append(writer->out, ",\"name\":");
    add_text(writer, name);
}

static void add_slice(Writer *writer, ClewEvent row, ClewQuark name, gint64 start, gint64 end) {
    begin_slice(writer, row, name, start, end);
    add_arguments(writer, row);
    g_string_append_c(writer->out, '}');
}

static void add_flow_end(Writer *writer, const char *members, ClewEvent row, gint64 time,
                         ClewEvent read) {
    begin_event(writer, members, row, time);
    const char *kind = clew_history_type(writer->history, read) == CLEW_ONE_SIDED ? "handover"
                       : clew_history_instance(writer->history, read)             ? "multicast"
                                                                                  : "message";
    g_string_append(g_string_append(writer->out, ",\"cat\":\""), kind);
    g_string_append(g_string_append(writer->out, "\",\"name\":\""), kind);
    g_string_append(writer->out, "\",\"id\":");
    clew_append_integer(writer->out, (gint64)read + 1);
    g_string_append_c(writer->out, '}');
}

/* Where the arrow comes from that ends at a Read or a step of an epoch; else CLEW_NONE. */
static ClewEvent send_of(const ClewHistory *history, ClewEvent read) {
    if (clew_history_type(history, read) != CLEW_READ)
        return clew_history_last_handover(history, read);
    const ClewInstance *instance = clew_history_instance(history, read);
    return instance ? instance->root : history->link[read];
}

/* A viewer draws an arrow to the start of the slice that it ends in. A receive may start before
 * its send, so the arrow ends in a nanosecond's slice at the end of the receive. `end` is the row
 * after its call's last. */
static gint64 arrival_time(const Writer *writer, ClewEvent read, ClewEvent end) {
    ClewEvent send = send_of(writer->history, read);
    gint64 time = writer->axis.end[read] - (end - read);
    return send == CLEW_NONE ? time : MAX(time, writer->axis.start[send] + 1);
}

static void add_flows(Writer *writer, ClewEvent first, ClewEvent end) {
    for (ClewEvent read = first; read < end; read++) {
        ClewEvent send = send_of(writer->history, read);
        if (send == CLEW_NONE)
            continue;
        add_flow_end(writer, "\"ph\":\"s\"", send, writer->axis.start[send], read);
        add_flow_end(writer, "\"ph\":\"f\",\"bp\":\"e\"", read, arrival_time(writer, read, end),
                     read);
    }
}

static void add_call(Writer *writer, ClewEvent first, ClewEvent end) {
    const ClewHistory *history = writer->history;
    const ClewTimeAxis *axis = &writer->axis;
    begin_slice(writer, first, clew_time_axis_call_name(history, first), axis->start[first],
                axis->end[first]);
    if (end - first == 1 || clew_history_type(history, first) != CLEW_READ)
        add_arguments(writer, first);
    g_string_append_c(writer->out, '}');
    for (ClewEvent row = first; row < end; row++) {
        ClewType type = clew_history_type(history, row);
        gboolean is_reached = type == CLEW_READ || send_of(history, row) != CLEW_NONE;
        gint64 time = is_reached ? arrival_time(writer, row, end) : axis->end[row] - (end - row);
        if (is_reached || row > first)
            add_slice(writer, row,
                      clew_intern(type == CLEW_READ ? "received"
                                  : is_reached      ? "handed over"
                                                    : clew_type_noun(type)),
                      time, time + 1);
    }
}

static gboolean add_for_each_call(Writer *writer,
                                  void (*add)(Writer *writer, ClewEvent first, ClewEvent end),
                                  guint pass, ClewOutput *output, GError **error) {
    guint32 n_events = writer->history->n_events;
    for (ClewEvent row = 0, end; row < n_events; row = end) {
        add(writer, row, end = clew_time_axis_end_of_call(writer->history, row));
        if (!clew_output_step(output, pass * n_events + row, 2 * n_events, error))
            return FALSE;
    }
    return TRUE;
}

static void add_preamble(Writer *writer) {
    g_autoptr(GPtrArray) facts = clew_facts_list(writer->history);
    g_string_append(writer->out, "{\"displayTimeUnit\":\"ns\",\"otherData\":{\"clew\":[");
    for (guint i = 0; i < facts->len; i++)
        clew_append_json_string(g_string_append(writer->out, i ? "," : ""), facts->pdata[i]);
    g_string_append(writer->out, "]},\"traceEvents\":[");
    for (guint32 pid = 0; pid < writer->history->n_procs; pid++)
        g_string_append_printf(writer->out,
                               "%s\n{\"ph\":\"M\",\"pid\":%u,\"name\":\"process_name\",\"args\":{"
                               "\"name\":\"rank %u\"}},"
                               "\n{\"ph\":\"M\",\"pid\":%u,\"name\":\"process_sort_index\","
                               "\"args\":{\"sort_index\":%u}}",
                               pid ? "," : "", pid, pid, pid, pid);
}

static gint64 stored_code(const ClewStoredTree *tree, const char *name,
                          const ClewStoredNode *node) {
    const ClewStoredAttribute *attribute = clew_stored_find(tree, clew_quark_find(name));
    return clew_column_code(&attribute->columns[node->tier], node->row);
}

/* Routines have lanes of their own, since calls may have been moved. Viewers drop what begins
 * before 0, so that part is cut off. */
static gboolean add_entries(Writer *writer, ClewOutput *output, GError **error) {
    enum { FIRST_LANE = 1000000 };
    const ClewStoredTree *tree = clew_history_find_tree(writer->history, CLEW_ENTRIES_TREE);
    GString *out = writer->out;
    gint64 lane = 0;
    for (guint32 id = 0; tree && id < tree->nodes->len; id++) {
        const ClewStoredNode *node = clew_stored_node(tree, id);
        if (node->tier == CLEW_TIER_THREAD) {
            lane = FIRST_LANE + stored_code(tree, "thread", node);
            g_string_append_printf(out,
                                   ",\n{\"ph\":\"M\",\"pid\":%u,\"tid\":%" G_GINT64_FORMAT
                                   ",\"name\":\"thread_name\",\"args\":{\"name\":\"routines\"}}",
                                   node->pid, lane);
        }
        if (node->tier != CLEW_TIER_TIMED)
            continue;
        gint64 start = stored_code(tree, "time", node);
        gint64 end = start + stored_code(tree, "inclusive", node);
        if (end <= 0)
            continue;
        clew_append_integer(g_string_append(out, ",\n{\"ph\":\"X\",\"pid\":"), node->pid);
        clew_append_integer(g_string_append(out, ",\"tid\":"), lane);
        clew_append_decimal(g_string_append(out, ",\"ts\":"), MAX(start, 0), MICROSECOND_DIGITS);
        clew_append_decimal(g_string_append(out, ",\"dur\":"), end - MAX(start, 0),
                            MICROSECOND_DIGITS);
        g_string_append(out, ",\"cat\":\"routine\",\"name\":");
        add_text(writer, node->name);
        g_string_append_c(out, '}');
        if (!clew_output_step(output, id, tree->nodes->len, error))
            return FALSE;
    }
    return TRUE;
}

gboolean clew_export_trace_events(const ClewHistory *history, const char *path,
                                  const ClewProgress *progress, GError **error) {
    g_auto(ClewOutput) output = {0};
    if (!clew_output_open(&output, path, progress, error))
        return FALSE;
    g_auto(Writer) writer = {
        output.buffer, history, clew_time_axis_make(history, CLEW_LANES_BY_THREAD),
        g_hash_table_new_full(NULL, NULL, NULL, g_free), g_hash_table_new(NULL, NULL)};
    add_preamble(&writer);
    if (!add_for_each_call(&writer, add_call, 0, &output, error))
        return FALSE;
    /* A pending call lasts to the end of the trace. */
    for (ClewEvent row = history->n_events; row < history->n_rows; row++)
        add_slice(&writer, row, clew_time_axis_call_name(history, row), writer.axis.start[row],
                  writer.axis.length);
    /* A flow is bound to the slice that is open when it is read, and events of one time are read in
     * the file's order. So the flows follow all the calls. */
    if (!add_for_each_call(&writer, add_flows, 1, &output, error) ||
        !add_entries(&writer, &output, error))
        return FALSE;
    g_string_append(output.buffer, "\n]}\n");
    return clew_output_commit(&output, error);
}
