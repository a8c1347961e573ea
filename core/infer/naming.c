#include "infer/naming.h"

#include "history/event-class.h"
#include "sheet/builtins.h"

#include "history/locations.h"

#include <string.h>

enum { LONGEST_NAME = 28 };

static gboolean is_reserved(const ClewHistory *history, const char *name) {
    static const char *const words[] = {"as",          "assert",     "break",
                                        "ch",          "compute",    "create",
                                        "cursor",      "def",        "destinations",
                                        "drop",        "end",        "eventtypes",
                                        "foreach",     "group",      "help",
                                        "include",     "match",      "matchchain",
                                        "on",          "onall",      "onsome",
                                        "owners",      "partition",  "pch",
                                        "print",       "proc",       "ptch",
                                        "remainder",   "reset",      "restore",
                                        "run",         "select",     "show",
                                        "sources",     "through",    "to",
                                        "view",        "with",       "wrt",
                                        "x",           "y",          "z",
                                        "w",           "nx",         "ny",
                                        "nz",          "nw",         "neighbour",
                                        "request",     "exception",  "one_bit_apart",
                                        "total_bytes", "total_wait", NULL};
    g_autofree char *lower = g_ascii_strdown(name, -1);
    return g_strv_contains(words, lower) || clew_builtin_find(name) ||
           g_str_has_suffix(name, "_parent") || g_str_has_suffix(name, "_children") ||
           clew_history_find_user_field(history, clew_intern(name)) != CLEW_NONE;
}

const char *clew_make_name(GHashTable *taken, const ClewHistory *history, const char *wish) {
    g_autoptr(GString) stem = g_string_new(NULL);
    for (const char *c = wish; *c && stem->len < LONGEST_NAME; c++) {
        if (g_ascii_isalnum(*c))
            g_string_append_c(stem, *c);
        else if (stem->len > 0 && stem->str[stem->len - 1] != '_')
            g_string_append_c(stem, '_');
    }
    if (stem->len > 0 && stem->str[stem->len - 1] == '_')
        g_string_truncate(stem, stem->len - 1);
    if (!g_ascii_isalpha(stem->str[0]) || clew_event_class_parse(stem->str, &(ClewEventClass){0}))
        g_string_prepend(stem, stem->len ? "phase_" : "phase");
    if (is_reserved(history, stem->str))
        g_string_append(stem, "_phase");
    for (guint number = 1;; number++) {
        g_autofree char *name =
            number > 1 ? g_strdup_printf("%s_%u", stem->str, number) : g_strdup(stem->str);
        if (!is_reserved(history, name) &&
            g_hash_table_add(taken, (gpointer)clew_intern_string(name)))
            return clew_intern_string(name);
    }
}

gboolean clew_phase_has_master(const ClewPhase *phase) {
    const ClewHabit *first = phase->habits ? phase->habits->pdata[0] : NULL;
    return first && phase->habits->len > 1 && first->n_ranks == 1 && clew_habit_serves(first) &&
           !clew_habit_serves(phase->habits->pdata[1]);
}

const char *clew_habit_name(const ClewPhase *phase, guint habit) {
    if (clew_phase_has_master(phase))
        return habit == 0 ? "master" : "worker";
    return "role";
}

const char *clew_phase_pattern(const ClewPhase *phase) {
    static const char *const words[CLEW_N_PEER_KINDS] = {
        [CLEW_PEER_FIXED] = "send",          [CLEW_PEER_GRID] = "shift",
        [CLEW_PEER_RING] = "ring",           [CLEW_PEER_OFFSET] = "shift",
        [CLEW_PEER_TRANSPOSE] = "transpose", [CLEW_PEER_LEADER] = "gather",
        [CLEW_PEER_PARENT] = "fan_in",       [CLEW_PEER_AFFINE] = "permutation",
        [CLEW_PEER_OTHERS] = "scatter",      [CLEW_PEER_CHILDREN] = "fan_out",
        [CLEW_PEER_FOLLOWERS] = "scatter",   [CLEW_PEER_ONE_BIT] = "butterfly",
    };
    const ClewTerm *write = NULL;
    guint n_rules = 0;
    gboolean all_are_near = TRUE;
    for (guint i = 0; i < phase->terms->len; i++) {
        const ClewTerm *term = clew_term_at(phase->terms, i);
        if (term->deed.type != CLEW_WRITE)
            continue;
        n_rules += !write || !clew_peer_rule_equal(&write->peers, &term->peers);
        all_are_near &= term->peers.kind >= CLEW_PEER_GRID && term->peers.kind <= CLEW_PEER_OFFSET;
        write = term;
    }
    if (!write)
        return phase->habits ? clew_phase_has_master(phase) ? "farm" : "traffic" : "receive";
    if (!phase->is_steady)
        return "exchange";
    if (all_are_near && clew_term_at(phase->terms, 0)->deed.type == CLEW_READ &&
        write->peers.kind != CLEW_PEER_RING &&
        clew_term_at(phase->terms, phase->terms->len / 2 - (phase->terms->len > 1))->deed.type ==
            CLEW_READ)
        return n_rules > 1 ? "wavefront" : "pipeline";
    if (phase->ranks->len == 2 && write->count.ranks.kind != CLEW_RANKS_ALL &&
        phase->terms->len == 4)
        return "ping_pong";
    if (n_rules > 1)
        return all_are_near ? "halo" : "exchange";
    if (write->peers.kind == CLEW_PEER_FIXED && write->count.ranks.kind == CLEW_RANKS_ALL &&
        phase->ranks->len > 2)
        return "gather";
    if (write->peers.kind == CLEW_PEER_OTHERS && write->count.ranks.kind == CLEW_RANKS_ALL)
        return "all_to_all";
    return words[write->peers.kind] ? words[write->peers.kind] : "exchange";
}

/* Without a routine of its own, a site such as "solve+0x1c" names one. */
static char *routine_of(const ClewModel *model, const ClewPhase *phase) {
    const ClewSort *sort = clew_phase_sort(model, phase);
    const char *routine = clew_history_text(model->history, CLEW_FIELD_ROUTINE, sort->example);
    const char *site = sort->deed.site ? clew_quark_text(sort->deed.site) : "";
    if (routine && sort->deed.site)
        return g_strndup(routine, strcspn(routine, "("));
    return strstr(site, "+0x") ? g_strndup(site, (gsize)(strstr(site, "+0x") - site)) : NULL;
}

static gboolean has_own_routine(const ClewModel *model, const ClewPhase *phase,
                                const char *routine) {
    for (guint i = 0; routine && i < model->phases->len; i++) {
        g_autofree char *other = routine_of(model, clew_model_phase(model, i));
        ClewEvent example = clew_phase_sort(model, clew_model_phase(model, i))->example;
        if (clew_model_phase(model, i) != phase &&
            (g_strcmp0(other, routine) == 0 ||
             clew_history_is_within(model->history, example, clew_intern(routine))))
            return FALSE;
    }
    return routine && g_ascii_strncasecmp(routine, "main", 4) != 0 &&
           !g_str_has_prefix(routine, "MPI_");
}

char *clew_suggest_phase_name(const ClewModel *model, const ClewPhase *phase) {
    static const char *const types[] = {"", "", "multicast", "collective", "marker", "event"};
    const ClewDeed *deed = &clew_phase_sort(model, phase)->deed;
    g_autofree char *routine = routine_of(model, phase);
    GString *name = g_string_new(NULL);
    if (!phase->habits && clew_type_is_marker(deed->type) && deed->label.kind != CLEW_NIL) {
        clew_scalar_append(name, deed->label);
        return g_string_free(name, FALSE);
    }
    /* Ranks with different roles are in different routines. */
    if (!(phase->habits && phase->habits->len > 1) && has_own_routine(model, phase, routine))
        return g_string_free(g_string_append(name, routine), FALSE);
    g_string_append(name, phase->habits || clew_type_is_message(deed->type)
                              ? clew_phase_pattern(phase)
                          : deed->op ? clew_quark_text(deed->op)
                                     : types[deed->type]);
    ClewQuark site = phase->terms->len > 0 ? clew_term_at(phase->terms, 0)->deed.site : deed->site;
    const char *line = site ? strrchr(clew_quark_text(site), ':') : NULL;
    if (line && g_ascii_isdigit(line[1]))
        g_string_append_printf(name, "_%s", line + 1);
    return g_string_free(name, FALSE);
}
