#include "history/builder.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/memory.h"
#include "history/attributes.h"
#include "history/details/misuses.h"
#include "history/finish.h"
#include "history/locations.h"

#include <string.h>

static void clear_field(gpointer field) {
    clew_column_clear(&((ClewFieldColumn *)field)->column);
}

static void clear_comm(gpointer comm) {
    g_array_unref(((ClewComm *)comm)->members);
}

static guint add_field(ClewHistory *history, ClewQuark name) {
    ClewFieldColumn field = {.name = name};
    g_array_append_val(history->fields, field);
    return history->fields->len - 1;
}

ClewBuilder *clew_builder_new(const char *path, const char *format) {
    ClewHistory *history = g_atomic_rc_box_new0(ClewHistory);
    history->path = g_strdup(path);
    history->format = format;
    history->fields = g_array_new(FALSE, FALSE, sizeof(ClewFieldColumn));
    g_array_set_clear_func(history->fields, clear_field);
    for (ClewField field = 0; field < CLEW_N_FIELDS; field++)
        add_field(history, clew_intern(clew_field_name(field)));
    history->launches = g_array_new(FALSE, FALSE, sizeof(ClewEdge));
    history->neighbour_edges = g_array_new(FALSE, FALSE, sizeof(ClewEdge));
    history->handovers_out = g_array_new(FALSE, FALSE, sizeof(ClewEdge));
    history->handovers_in = g_array_new(FALSE, FALSE, sizeof(ClewEdge));
    history->pending = clew_ids_new();
    history->gaps = clew_diagnostics_new();
    history->comms = g_array_new(FALSE, FALSE, sizeof(ClewComm));
    g_array_set_clear_func(history->comms, clear_comm);
    history->attribute_sets = g_array_new(FALSE, FALSE, sizeof(ClewAttributes));
    history->signatures = clew_signatures_new();
    history->status = -1;
    history->calls.sites = g_array_new(FALSE, FALSE, sizeof(ClewCallSite));
    history->stacks = clew_stacks_new();
    history->thread_stacks = g_array_new(FALSE, FALSE, sizeof(ClewThreadStack));
    history->misuses = g_array_new(FALSE, FALSE, sizeof(ClewBufferMisuse));
    history->annotations = clew_annotations_new();
    history->type_maps = clew_type_maps_new();
    history->local_accesses = g_array_new(FALSE, FALSE, sizeof(ClewLocalAccess));

    ClewBuilder *builder = g_new0(ClewBuilder, 1);
    builder->history = history;
    builder->processes = g_array_new(FALSE, TRUE, sizeof(ClewProcess));
    builder->neighbours = g_array_new(FALSE, FALSE, sizeof(ClewNeighbour));
    builder->n_calls = g_array_new(FALSE, TRUE, sizeof(guint32));
    builder->call_sites =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    return builder;
}

void clew_builder_free(ClewBuilder *builder) {
    g_clear_pointer(&builder->history, clew_history_unref);
    g_array_unref(builder->processes);
    g_array_unref(builder->neighbours);
    g_array_unref(builder->n_calls);
    g_hash_table_unref(builder->call_sites);
    g_free(builder);
}

ClewHistory *clew_builder_peek(ClewBuilder *builder) {
    return builder->history;
}

ClewProcess *clew_builder_process(ClewBuilder *builder, guint32 pid) {
    if (pid >= builder->processes->len)
        g_array_set_size(builder->processes, pid + 1);
    return &g_array_index(builder->processes, ClewProcess, pid);
}

guint32 clew_builder_count_processes(const ClewBuilder *builder) {
    return builder->processes->len;
}

/* Ordering the rows at the end takes room too. */
static gboolean check_memory(ClewBuilder *builder, guint32 n_rows, GError **error) {
    enum { ROWS_PER_LOOK = 1 << 19, BYTES_PER_NEW_ROW = 100, BYTES_TO_ORDER_A_ROW = 16 };
    enum { USUAL_BYTES_OF_A_ROW = 40 };
    builder->n_affordable = n_rows + ROWS_PER_LOOK;
    guint64 needed = (guint64)ROWS_PER_LOOK * BYTES_PER_NEW_ROW +
                     (guint64)(n_rows - builder->history->n_rows) * USUAL_BYTES_OF_A_ROW +
                     (guint64)n_rows * BYTES_TO_ORDER_A_ROW;
    return n_rows < ROWS_PER_LOOK ||
           clew_check_memory(needed, error, "%s: " CLEW_TOO_BIG ": after %u events",
                             builder->history->path, builder->history->n_rows);
}

static gboolean make_room(ClewBuilder *builder, guint32 n_new, GError **error) {
    ClewHistory *history = builder->history;
    guint32 n_rows = history->n_rows + n_new;
    if (n_rows > CLEW_MAX_EVENTS)
        return clew_fail(error, CLEW_ERROR_LIMIT, "%s: more than the limit of %d events",
                         history->path, CLEW_MAX_EVENTS);
    if (n_rows > builder->n_affordable && !check_memory(builder, n_rows, error))
        return FALSE;
    if (n_rows > builder->capacity) {
        builder->capacity = n_rows + n_rows / 2 + 64;
        history->flags = clew_renew_large(guint8, history->flags, builder->capacity);
        history->link = clew_renew_large(guint32, history->link, builder->capacity);
    }
    return TRUE;
}

guint32 clew_builder_add_rows(ClewBuilder *builder, const guint8 *flags, guint32 count,
                              GError **error) {
    ClewHistory *history = builder->history;
    guint32 first = history->n_rows;
    if (!make_room(builder, count, error))
        return CLEW_NONE;
    if (flags && count > 0)
        memcpy(history->flags + first, flags, count);
    if (count > 0)
        memset(history->link + first, 0xff, count * sizeof *history->link);
    history->n_rows += count;
    return first;
}

void clew_builder_set_rows(ClewBuilder *builder, guint field, guint32 first, ClewCodes values) {
    clew_column_append(clew_history_edit_column(builder->history, field), first, values);
    gint64 highest = 0;
    for (guint32 i = 0; i < values.count && (field == CLEW_FIELD_PID || field == CLEW_FIELD_PEER);
         i++)
        highest = MAX(highest, values.codes[i]);
    clew_builder_process(builder, (guint32)highest);
}

guint32 clew_builder_add(ClewBuilder *builder, guint32 pid, ClewType type, GError **error) {
    ClewHistory *history = builder->history;
    if (!make_room(builder, 1, error))
        return CLEW_NONE;
    guint32 row = history->n_rows++;
    history->flags[row] = (guint8)type;
    history->link[row] = CLEW_NONE;
    clew_builder_process(builder, pid);
    clew_builder_set(builder, CLEW_FIELD_PID, row, clew_int(pid));
    return row;
}

void clew_builder_add_flags(ClewBuilder *builder, guint32 row, guint8 flags) {
    builder->history->flags[row] |= flags;
}

void clew_builder_remove_flags(ClewBuilder *builder, guint32 row, guint8 flags) {
    builder->history->flags[row] &= (guint8)~flags;
}

guint clew_builder_user_field(ClewBuilder *builder, ClewQuark name) {
    guint field = clew_history_find_user_field(builder->history, name);
    return field != CLEW_NONE ? field : add_field(builder->history, name);
}

void clew_builder_use_nanoseconds(ClewBuilder *builder) {
    for (ClewField field = CLEW_FIELD_TIME; field <= CLEW_FIELD_WAIT; field++)
        clew_history_edit_column(builder->history, field)->divisor = 1e9;
}

void clew_builder_link(ClewBuilder *builder, guint32 write_row, guint32 read_row) {
    builder->history->link[write_row] = read_row;
    builder->history->link[read_row] = write_row;
}

guint32 clew_builder_new_group(ClewBuilder *builder) {
    return builder->n_groups++;
}

void clew_builder_join(ClewBuilder *builder, guint32 row, guint32 group) {
    builder->history->flags[row] |= CLEW_FLAG_IN_INSTANCE;
    builder->history->link[row] = group;
}

void clew_builder_add_neighbour(ClewBuilder *builder, guint32 row, guint32 source) {
    ClewNeighbour neighbour = {row, source};
    g_array_append_val(builder->neighbours, neighbour);
}

guint32 clew_builder_call_site(ClewBuilder *builder, ClewCallSite site) {
    g_autoptr(GBytes) key = g_bytes_new(&site, sizeof site);
    guint32 number = GPOINTER_TO_UINT(g_hash_table_lookup(builder->call_sites, key));
    if (!number) {
        number = g_array_append_val(builder->history->calls.sites, site)->len;
        g_hash_table_insert(builder->call_sites, g_bytes_ref(key), GUINT_TO_POINTER(number));
    }
    return number - 1;
}

ClewCall clew_builder_add_calls(ClewBuilder *builder, guint32 pid, guint32 count, GError **error) {
    ClewCalls *calls = &builder->history->calls;
    if (count >= CLEW_NONE - calls->count) {
        clew_fail(error, CLEW_ERROR_LIMIT, "%s: more than the limit of %u calls",
                  builder->history->path, CLEW_NONE - 1);
        return CLEW_NONE;
    }
    clew_builder_process(builder, pid);
    g_array_set_size(builder->n_calls, MAX(builder->n_calls->len, pid + 1));
    g_array_index(builder->n_calls, guint32, pid) += count;
    calls->count += count;
    return calls->count - count;
}

static void place_calls(const ClewBuilder *builder) {
    ClewHistory *history = builder->history;
    ClewCall *first = history->calls.first = g_new0(ClewCall, history->n_procs + 1);
    g_array_set_size(builder->n_calls, history->n_procs);
    for (guint32 pid = 0; pid < history->n_procs; pid++)
        first[pid + 1] = first[pid] + clew_ids_get(builder->n_calls, pid);
}

void clew_builder_add_comm(ClewBuilder *builder, ClewComm comm) {
    g_array_append_val(builder->history->comms, comm);
}

void clew_history_add_gap(ClewHistory *history, const char *reason, guint64 count) {
    ClewDiagnostic *known = clew_diagnostics_find(history->gaps, reason);
    if (known)
        known->count += count;
    else
        g_ptr_array_add(history->gaps, clew_diagnostic_new(CLEW_GAP, CLEW_NONE, reason, count));
}

void clew_builder_add_gap(ClewBuilder *builder, const char *reason, guint64 count) {
    if (count > 0)
        clew_history_add_gap(builder->history, reason, count);
}

static gboolean is_event(const ClewHistory *history, guint32 row) {
    ClewType type = clew_history_type(history, row);
    return !(history->flags[row] & CLEW_FLAG_PENDING) || type == CLEW_WRITE ||
           type == CLEW_MULTICAST;
}

/* Fills `first` and `n_events`. Returns whether the rows already lie in their final order. */
static gboolean count_events(ClewHistory *history) {
    enum { BLOCK = 1024 };
    gint64 pids[BLOCK];
    history->first = g_new0(ClewEvent, history->n_procs + 1);
    gboolean in_order = TRUE;
    gint64 previous = 0; /* beyond all processes, once a row is no event */
    for (guint32 from = 0; from < history->n_rows; from += BLOCK) {
        guint32 count = MIN(BLOCK, history->n_rows - from);
        clew_column_read(clew_history_column(history, CLEW_FIELD_PID), from, count, pids);
        for (guint32 i = 0, run; i < count; i += run) {
            gboolean are_events = is_event(history, from + i);
            for (run = 1; are_events && i + run < count && pids[i + run] == pids[i] &&
                          !(history->flags[from + i + run] & CLEW_FLAG_PENDING);)
                run++;
            history->first[pids[i] + 1] += are_events ? run : 0;
            in_order = in_order && (!are_events || pids[i] >= previous);
            previous = are_events ? pids[i] : G_MAXINT64;
        }
    }
    for (guint32 pid = 0; pid < history->n_procs; pid++)
        history->first[pid + 1] += history->first[pid];
    history->n_events = history->first[history->n_procs];
    return in_order;
}

/* A pending row that is no event was started after the events so far, unless it says otherwise, and
 * has no link. `place` is where it goes. */
static void note_pending(ClewHistory *history, guint32 row, guint32 place, guint32 n_before) {
    ClewColumn *posted = clew_history_edit_column(history, CLEW_FIELD_POSTED);
    clew_ids_add(history->pending, place);
    if (is_event(history, row))
        return;
    if (clew_column_code(posted, row) == CLEW_NIL_CODE)
        clew_column_set(posted, row, clew_int(n_before));
    if (history->flags[row] & CLEW_FLAG_IN_INSTANCE)
        clew_column_set(&history->details[CLEW_DETAIL_INSTANCE], row, clew_int(history->link[row]));
    else if (history->link[row] != CLEW_NONE)
        history->link[history->link[row]] = CLEW_NONE;
    history->flags[row] &= (guint8)~CLEW_FLAG_IN_INSTANCE;
    history->link[row] = CLEW_NONE;
}

static void list_pending(ClewHistory *history) {
    for (guint32 row = 0; row < history->n_rows; row++) {
        if (G_LIKELY(!(history->flags[row] & CLEW_FLAG_PENDING)))
            continue;
        guint32 pid = clew_history_pid(history, row);
        note_pending(history, row, row, history->first[pid + 1] - history->first[pid]);
    }
}

/* Returns the final place of each row, and lists the pending calls by those places. */
static guint32 *place_rows(ClewHistory *history) {
    guint32 *places = g_new(guint32, history->n_rows);
    g_autofree ClewEvent *next = g_memdup2(history->first, history->n_procs * sizeof(ClewEvent));
    guint32 next_pending = history->n_events;
    for (guint32 row = 0; row < history->n_rows; row++) {
        guint32 pid = clew_history_pid(history, row);
        places[row] = is_event(history, row) ? next[pid]++ : next_pending++;
        if (history->flags[row] & CLEW_FLAG_PENDING)
            note_pending(history, row, places[row], next[pid] - history->first[pid]);
    }
    return places;
}

static void move_links(ClewHistory *history, const guint32 *places) {
    guint8 *flags = g_new(guint8, history->n_rows);
    guint32 *links = g_new(guint32, history->n_rows);
    for (guint32 row = 0; row < history->n_rows; row++) {
        guint32 link = history->link[row];
        gboolean is_row = link != CLEW_NONE && !(history->flags[row] & CLEW_FLAG_IN_INSTANCE);
        flags[places[row]] = history->flags[row];
        links[places[row]] = is_row ? places[link] : link;
    }
    g_free(history->flags);
    g_free(history->link);
    history->flags = flags;
    history->link = links;
}

static int compare_by_pid(gconstpointer a, gconstpointer b, gpointer history) {
    return CLEW_COMPARE(clew_history_pid(history, *(const ClewEvent *)a),
                        clew_history_pid(history, *(const ClewEvent *)b));
}

static void sort_rows(ClewBuilder *builder) {
    ClewHistory *history = builder->history;
    g_autofree guint32 *places = place_rows(history);
    move_links(history, places);
    for (guint i = 0; i < builder->neighbours->len; i++) {
        ClewNeighbour *neighbour = &g_array_index(builder->neighbours, ClewNeighbour, i);
        neighbour->row = places[neighbour->row];
    }
    g_autofree guint32 *sources = g_new(guint32, history->n_rows);
    for (guint32 row = 0; row < history->n_rows; row++)
        sources[places[row]] = row;
    for (guint field = 0; field < history->fields->len; field++)
        clew_column_reorder(clew_history_edit_column(history, field), sources, history->n_rows);
    for (ClewDetail detail = 0; detail < CLEW_N_DETAILS; detail++)
        clew_column_reorder(&history->details[detail], sources, history->n_rows);
}

ClewHistory *clew_builder_finish(ClewBuilder *builder, ClewCyclePolicy cycles,
                                 const ClewProgress *progress, GError **error) {
    ClewHistory *history = builder->history;
    history->n_procs = builder->processes->len;
    history->processes = g_array_steal(builder->processes, NULL);
    history->n_operations = history->n_rows;
    history->n_rows -= builder->n_others;
    place_calls(builder);
    clew_history_locate_calls(history);
    if (count_events(history))
        list_pending(history);
    else
        sort_rows(builder);
    g_array_sort_with_data(history->pending, compare_by_pid, history);
    if (!clew_progress_step(progress, "Ordering events", -1, error))
        return NULL;
    clew_history_make_instances(history, builder->n_groups, builder->neighbours);
    if (!clew_history_assign_logical_times(history, cycles, error))
        return NULL;
    return g_steal_pointer(&builder->history);
}
