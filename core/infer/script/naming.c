#include "infer/script/naming.h"

#include "history/event-class.h"
#include "sheet/builtins.h"

#include <string.h>

enum { LONGEST_NAME = 28 };

static gboolean is_reserved(const ClewHistory *history, const char *name) {
    static const char words[] =
        " as assert break ch compute create cursor def destinations drop end eventtypes exception"
        " find foreach group help include match matchchain neighbour nw nx ny nz on onall"
        " one_bit_apart onsome owners partition pch print proc ptch remainder request reset restore"
        " run select show sources through to total_bytes total_wait view w with wrt x y z ";
    g_autofree char *lower = g_ascii_strdown(name, -1);
    g_autofree char *word = g_strconcat(" ", lower, " ", NULL);
    return strstr(words, word) || clew_builtin_find(name) || g_str_has_suffix(name, "_parent") ||
           g_str_has_suffix(name, "_children") ||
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

char *clew_routine_name(ClewQuark routine) {
    const char *text = routine ? clew_quark_text(routine) : "";
    char *name = g_strndup(text, *text == '(' ? strlen(text) : strcspn(text, "(<"));
    for (const char *scope;
         (scope = strstr(name, "::")) && (strlen(name) > LONGEST_NAME || strstr(scope + 2, "::"));)
        memmove(name, scope + 2, strlen(scope + 2) + 1);
    return name;
}

static GPtrArray *list_terms(const ClewModel *model, const GArray *letters) {
    GPtrArray *terms = g_ptr_array_new();
    for (guint i = 0; i < letters->len; i++) {
        const ClewRoundPattern *pattern =
            clew_phase(model, clew_ids_get(letters, i))->patterns->pdata[0];
        for (guint k = 0; k < pattern->terms->len; k++)
            g_ptr_array_add(terms, clew_term_at(pattern, k));
    }
    return terms;
}

static const char *name_sends(const ClewTerm *write, guint32 n_procs) {
    static const char *const words[CLEW_N_PEER_KINDS] = {
        [CLEW_PEER_FIXED] = "send",          [CLEW_PEER_GRID] = "shift",
        [CLEW_PEER_RING] = "ring",           [CLEW_PEER_OFFSET] = "shift",
        [CLEW_PEER_TRANSPOSE] = "transpose", [CLEW_PEER_LEADER] = "gather",
        [CLEW_PEER_PARENT] = "fan_in",       [CLEW_PEER_AFFINE] = "permutation",
        [CLEW_PEER_OTHERS] = "scatter",      [CLEW_PEER_CHILDREN] = "fan_out",
        [CLEW_PEER_FOLLOWERS] = "scatter",   [CLEW_PEER_ONE_BIT] = "butterfly",
    };
    gboolean is_on_all = write->count.ranks.kind == CLEW_RANKS_ALL;
    if (is_on_all && write->peers.kind == CLEW_PEER_FIXED && n_procs > 2)
        return "gather";
    if (is_on_all && write->peers.kind == CLEW_PEER_OTHERS)
        return "all_to_all";
    return words[write->peers.kind] ? words[write->peers.kind] : "exchange";
}

const char *clew_name_pattern(const ClewModel *model, const GArray *letters) {
    const ClewPhase *phase = clew_phase(model, clew_ids_get(letters, 0));
    const ClewRound *round = clew_round_at(&model->rounds, phase->typical);
    g_autoptr(GPtrArray) terms = list_terms(model, letters);
    const ClewTerm *write = NULL;
    guint n_rules = 0;
    guint n_early_reads = 0;
    gboolean all_are_near = TRUE;
    if (model->kin[phase->family].polls)
        return model->kin[phase->family].is_racy ? "atomics" : "polling";
    if (phase->regularity == CLEW_IRREGULAR)
        return phase->patterns->len > 1 ? "farm" : "traffic";
    for (guint i = 0; i < terms->len; i++) {
        const ClewTerm *term = terms->pdata[i];
        n_early_reads += !write && term->key.type == CLEW_READ;
        if (!clew_key_moves_data(&term->key))
            continue;
        n_rules += !write || !clew_peer_rule_equal(&write->peers, &term->peers);
        all_are_near &= term->peers.kind >= CLEW_PEER_GRID && term->peers.kind <= CLEW_PEER_OFFSET;
        write = term;
    }
    if (!write) {
        const ClewEventKey *key = &clew_phase_symbol(model, clew_ids_get(letters, 0))->key;
        return key->op ? clew_quark_text(key->op) : "receive";
    }
    if (all_are_near && 2 * n_early_reads >= terms->len && write->peers.kind != CLEW_PEER_RING)
        return n_rules > 1 ? "wavefront" : "pipeline";
    if (round->end - round->first == 2 && terms->len == 4 && write->key.type == CLEW_WRITE &&
        (write->count.ranks.kind != CLEW_RANKS_ALL || write->peers.kind == CLEW_PEER_FIXED))
        return "ping_pong";
    if (n_rules > 1)
        return all_are_near ? "halo" : "exchange";
    return name_sends(write, round->end - round->first);
}

/* The routine that the phase's own calls on the way to a symbol, or 0. */
static ClewQuark find_callee(const ClewModel *model, const ClewPhase *phase, guint32 symbol) {
    const ClewStacks *paths = model->spelling->paths;
    ClewQuark callee = 0;
    for (ClewStack at = clew_symbol(model->spelling, symbol)->path;
         at && clew_stack_caller(paths, at) != clew_stack_caller(paths, phase->path);
         at = clew_stack_caller(paths, at))
        callee = clew_stack_top(paths, at)->function;
    return callee;
}

static gboolean is_used_elsewhere(const ClewModel *model, guint32 family, ClewQuark routine) {
    const ClewStacks *paths = model->spelling->paths;
    for (guint32 symbol = 0; symbol < model->spelling->symbols->len; symbol++)
        for (ClewStack at = clew_symbol(model->spelling, symbol)->path;
             at && model->kin[symbol].family != family; at = clew_stack_caller(paths, at))
            if (clew_stack_top(paths, at)->function == routine)
                return TRUE;
    return FALSE;
}

char *clew_suggest_name(const ClewModel *model, const GArray *letters, ClewQuark routine) {
    static const char *const types[CLEW_N_TYPES] = {"",       "",      "multicast", "collective",
                                                    "marker", "event", "",          "file"};
    const ClewPhase *phase = clew_phase(model, clew_ids_get(letters, 0));
    const ClewEventKey *key = &clew_phase_symbol(model, clew_ids_get(letters, 0))->key;
    g_autoptr(GPtrArray) terms = list_terms(model, letters);
    gboolean is_message = clew_type_names_peer(key->type);
    gboolean is_marked = clew_type_is_mark(key->type) && key->label.kind != CLEW_NIL;
    if (!routine && terms->len > 0 && phase->patterns->len == 1) {
        routine = find_callee(model, phase, ((ClewTerm *)terms->pdata[terms->len - 1])->symbol);
        routine = routine && !is_used_elsewhere(model, phase->family, routine) ? routine : 0;
    }
    if (routine && !is_marked)
        return clew_routine_name(routine);
    GString *name = g_string_new(NULL);
    if (is_marked) {
        clew_scalar_append(name, key->label);
        return g_string_free(name, FALSE);
    }
    g_string_append(name, is_message ? clew_name_pattern(model, letters)
                          : letters->len > 1 && key->type != CLEW_FILE ? "collectives"
                          : key->op                                    ? clew_quark_text(key->op)
                                                                       : types[key->type]);
    guint32 line = clew_stack_top(model->spelling->paths, phase->path)->line;
    if (line > 0)
        g_string_append_printf(name, "_%u", line);
    return g_string_free(name, FALSE);
}
