#include "formats/facts.h"

#include "base/limits.h"
#include "base/text.h"
#include "history/comm-index.h"

#include <string.h>

static void append_ranks(GString *out, const GArray *ranks, guint from, guint to) {
    for (guint i = from; i < to; i++) {
        guint32 first = clew_ids_get(ranks, i);
        g_string_append_c(out, i > from ? ',' : ' ');
        if (first == CLEW_NONE) {
            g_string_append_c(out, '?');
            continue;
        }
        while (i + 1 < to && clew_ids_get(ranks, i + 1) == clew_ids_get(ranks, i) + 1)
            i++;
        g_string_append_printf(out, "%u", first);
        if (clew_ids_get(ranks, i) != first)
            g_string_append_printf(out, "..%u", clew_ids_get(ranks, i));
    }
}

/* The ranks from `split` on are a second list. */
static void add_ranks_fact(GPtrArray *lines, const char *kind, const GArray *ranks, guint split,
                           ClewQuark text) {
    GString *line = g_string_new(kind);
    append_ranks(line, ranks, 0, split);
    append_ranks(line, ranks, split, ranks->len);
    g_string_append_printf(line, " %s", clew_quark_text(text));
    g_ptr_array_add(lines, g_string_free(line, FALSE));
}

static const char *const fate_names[CLEW_N_FATES] = {
    NULL, "finished", "running", "died", "signalled", "cut-off",
};

static ClewQuark host_of(const ClewProcess *process) {
    return process->host;
}

static ClewQuark ending_of(const ClewProcess *process) {
    return process->ending;
}

static ClewQuark fate_of(const ClewProcess *process) {
    return clew_intern(fate_names[process->fate]);
}

static ClewFate fate_named(ClewQuark name) {
    for (ClewFate fate = 0; fate < CLEW_N_FATES; fate++)
        if (g_strcmp0(fate_names[fate], clew_quark_text(name)) == 0)
            return fate;
    return CLEW_FATE_UNKNOWN;
}

static void add_process_facts(GPtrArray *lines, const ClewHistory *history, const char *kind,
                              ClewQuark (*text_of)(const ClewProcess *process)) {
    g_autoptr(GHashTable) ranks_by_text =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(GArray) texts = clew_ids_new();
    for (guint32 pid = 0; pid < history->n_procs; pid++) {
        ClewQuark text = text_of(&history->processes[pid]);
        if (!text)
            continue;
        if (!g_hash_table_contains(ranks_by_text, GUINT_TO_POINTER(text))) {
            g_hash_table_insert(ranks_by_text, GUINT_TO_POINTER(text), clew_ids_new());
            clew_ids_add(texts, text);
        }
        clew_ids_add(g_hash_table_lookup(ranks_by_text, GUINT_TO_POINTER(text)), pid);
    }
    for (guint i = 0; i < texts->len; i++) {
        ClewQuark text = clew_ids_get(texts, i);
        add_ranks_fact(lines, kind, g_hash_table_lookup(ranks_by_text, GUINT_TO_POINTER(text)), 0,
                       text);
    }
}

static gboolean has_dropped_edges(const ClewHistory *history) {
    for (guint32 i = 0; i < history->n_instances; i++)
        if (history->instances[i].flow == CLEW_FLOW_NONE &&
            history->instances[i].end > history->instances[i].first)
            return TRUE;
    return FALSE;
}

GPtrArray *clew_facts_list(const ClewHistory *history) {
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(lines, g_strdup_printf("processes %u", history->n_procs));
    if (history->command)
        g_ptr_array_add(lines, g_strconcat("command ", history->command, NULL));
    if (history->gaps->len > 0 && has_dropped_edges(history))
        g_ptr_array_add(lines, g_strdup("cycles break"));
    for (guint i = 0; i < history->gaps->len; i++) {
        const ClewDiagnostic *gap = history->gaps->pdata[i];
        g_ptr_array_add(lines,
                        g_strdup_printf("gap %" G_GUINT64_FORMAT " %s", gap->count, gap->message));
    }
    add_process_facts(lines, history, "host", host_of);
    add_process_facts(lines, history, "ending", ending_of);
    add_process_facts(lines, history, "fate", fate_of);
    for (guint i = 0; i < history->comms->len; i++) {
        const ClewComm *comm = &g_array_index(history->comms, ClewComm, i);
        if (comm->members->len > 0)
            add_ranks_fact(lines, clew_comm_is_inter(comm) ? "intercomm" : "comm", comm->members,
                           comm->n_first_group, comm->name);
    }
    return lines;
}

void clew_facts_clear(ClewFacts *facts) {
    g_clear_pointer(&facts->gaps, g_ptr_array_unref);
}

static const char *parse_count(const char *text, guint64 max, guint64 *count) {
    char *rest;
    *count = g_ascii_strtoull(text, &rest, 10);
    return g_ascii_isdigit(*text) && *count <= max ? rest : NULL;
}

static const char *parse_run(const char *text, GArray *ranks) {
    if (*text == '?') {
        clew_ids_add(ranks, CLEW_NONE);
        return text + 1;
    }
    guint64 first;
    text = parse_count(text, CLEW_MAX_PROCESSES - 1, &first);
    guint64 last = first;
    if (text && g_str_has_prefix(text, ".."))
        text = parse_count(text + 2, CLEW_MAX_PROCESSES - 1, &last);
    if (!text || last < first || ranks->len + (last - first) >= CLEW_MAX_PROCESSES)
        return NULL;
    for (; first <= last; first++)
        clew_ids_add(ranks, (guint32)first);
    return text;
}

/* Returns the text after the list, or NULL if it is malformed. */
static const char *parse_ranks(const char *text, GArray *ranks) {
    while ((text = parse_run(text, ranks)) && *text == ',')
        text++;
    return text;
}

gboolean clew_parse_rank_set(const char *text, GArray *ranks) {
    const char *rest = *text == '{' ? parse_ranks(text + 1, ranks) : NULL;
    return rest && g_str_equal(rest, "}") && !clew_ids_contain(ranks, CLEW_NONE);
}

gboolean clew_facts_read_neighbours(ClewFacts *facts, ClewBuilder *builder, guint32 row,
                                    const char *text) {
    g_autoptr(GArray) ranks = clew_ids_new();
    if ((!g_str_equal(text, "{}") && !clew_parse_rank_set(text, ranks)) ||
        !clew_rank_budget_spend(&facts->budget, ranks->len))
        return FALSE;
    clew_builder_add_neighbour(builder, row, CLEW_NONE);
    for (guint i = 0; i < ranks->len; i++)
        clew_builder_add_neighbour(builder, row, clew_ids_get(ranks, i));
    return TRUE;
}

/* The text that ends a fact, after its blank, or 0. */
static ClewQuark parse_text(const char *rest) {
    return rest && *rest == ' ' ? clew_intern_text(rest + 1, -1) : 0;
}

static gboolean read_ranks_fact(ClewFacts *facts, ClewBuilder *builder, const char *kind,
                                const char *rest) {
    g_autoptr(GArray) ranks = clew_ids_new();
    rest = parse_ranks(rest, ranks);
    guint32 n_first_group = g_str_equal(kind, "intercomm") ? ranks->len : 0;
    if (n_first_group > 0)
        rest = rest && *rest == ' ' ? parse_ranks(rest + 1, ranks) : NULL;
    ClewQuark text = parse_text(rest);
    if (!text || !clew_rank_budget_spend(&facts->budget, ranks->len))
        return FALSE;
    for (guint i = 0; i < ranks->len; i++) {
        if (clew_ids_get(ranks, i) == CLEW_NONE)
            continue;
        ClewProcess *process = clew_builder_process(builder, clew_ids_get(ranks, i));
        if (g_str_equal(kind, "host"))
            process->host = text;
        else if (g_str_equal(kind, "ending"))
            process->ending = text;
        else if (g_str_equal(kind, "fate"))
            process->fate = fate_named(text);
    }
    if (g_str_equal(kind, "comm") || n_first_group > 0)
        clew_builder_add_comm(builder, (ClewComm){text, g_steal_pointer(&ranks), n_first_group});
    return TRUE;
}

static gboolean read_gap(ClewFacts *facts, const char *rest) {
    guint64 count;
    const char *reason = clew_quark_text(parse_text(parse_count(rest, G_MAXUINT64, &count)));
    if (!facts->gaps)
        facts->gaps = clew_diagnostics_new();
    if (reason)
        g_ptr_array_add(facts->gaps, clew_diagnostic_new(CLEW_GAP, CLEW_NONE, reason, count));
    return reason != NULL;
}

static gboolean read_processes(ClewBuilder *builder, const char *rest) {
    guint64 count;
    rest = parse_count(rest, CLEW_MAX_PROCESSES, &count);
    if (!rest || *rest || count == 0)
        return FALSE;
    clew_builder_process(builder, (guint32)count - 1);
    return TRUE;
}

gboolean clew_facts_read(ClewFacts *facts, ClewBuilder *builder, const char *line) {
    const char *blank = strchr(line, ' ');
    if (!blank)
        return FALSE;
    g_autofree char *kind = g_strndup(line, (gsize)(blank - line));
    facts->any = TRUE;
    if (g_str_equal(kind, "processes"))
        return read_processes(builder, blank + 1);
    if (g_str_equal(kind, "gap"))
        return read_gap(facts, blank + 1);
    if (g_str_equal(line, "cycles break"))
        return facts->breaks_cycles = TRUE;
    if (g_str_equal(kind, "command")) {
        ClewHistory *history = clew_builder_peek(builder);
        g_free(history->command);
        history->command = g_strdup(clew_quark_text(parse_text(blank)));
        return TRUE;
    }
    return g_strv_contains((const char *[]){"host", "ending", "fate", "comm", "intercomm", NULL},
                           kind) &&
           read_ranks_fact(facts, builder, kind, blank + 1);
}

void clew_facts_restore_gaps(const ClewFacts *facts, ClewHistory *history) {
    if (!facts->gaps)
        return;
    for (guint i = history->gaps->len; i-- > 0;)
        if (clew_diagnostics_find(facts->gaps, clew_diagnostics_get(history->gaps, i)->message))
            g_ptr_array_remove_index(history->gaps, i);
    for (guint i = 0; i < facts->gaps->len; i++) {
        const ClewDiagnostic *gap = facts->gaps->pdata[i];
        g_ptr_array_insert(history->gaps, (int)i,
                           clew_diagnostic_new(CLEW_GAP, CLEW_NONE, gap->message, gap->count));
    }
}
