/* Each phase as a p-chain, with a way round it for each of its exceptions. */
#include "infer/chain-text.h"
#include "infer/naming.h"
#include "infer/script-private.h"

/* Comments are not lined up with code that is as long as LONG_CODE. */
enum { MOST_EXCEPTIONS_OF_PHASE = 4, LONG_CODE = 70 };

static void write_definition(GString *out, const char *keyword, const char *name,
                             const GArray *lines, const char *ending) {
    const ClewLine *line = &g_array_index(lines, ClewLine, 0);
    if (lines->len == 1) {
        g_string_append_printf(out, "%s %s = %s%s%s%s\n", keyword, name, line->code->str, ending,
                               line->comment->len ? "  # " : "", line->comment->str);
        return;
    }
    int width = 0;
    for (guint i = 0; i < lines->len; i++)
        width = line[i].comment->len && line[i].code->len < LONG_CODE
                    ? MAX(width, (int)line[i].code->len)
                    : width;
    g_string_append_printf(out, "%s %s = (\n", keyword, name);
    for (guint i = 0; i < lines->len; i++) {
        if (line[i].comment->len)
            g_string_append_printf(out, "    %-*s  # %s\n", width, line[i].code->str,
                                   line[i].comment->str);
        else
            g_string_append_printf(out, "    %s\n", line[i].code->str);
    }
    g_string_append_printf(out, ")%s\n", ending);
}

/* How many odd shares are like the one at `index`. `first` gets the index of the first of them. */
static guint32 count_alike(const ClewWalk *walk, guint index, guint *first) {
    const ClewOddShare *odds = &g_array_index(walk->odd_shares, ClewOddShare, 0);
    guint32 count = 0;
    *first = index;
    for (guint i = 0; i < walk->odd_shares->len; i++) {
        if (clew_odd_shares_are_alike(&odds[i], &odds[index])) {
            count += odds[i].count;
            *first = MIN(*first, i);
        }
    }
    return count;
}

/* An exception is known by its rank and, unless the rank has it in every round, by its position. */
static void append_exception(GString *code, const ClewHistory *history, const ClewShare *share,
                             gboolean is_always) {
    guint32 length = clew_share_length(share);
    if (length == 0) {
        g_string_append_printf(code, "ANY[0]^(pid != %u) +", share->pid);
        return;
    }
    g_string_append_printf(code, "exception: (ANY[pid == %u", share->pid);
    if (!is_always)
        g_string_append_printf(code, " && posted == %u",
                               clew_history_posted(history, share->start));
    if (length > 2)
        g_string_append_printf(code, "] ANY^%u) +", length - 1);
    else
        g_string_append(code, length == 2 ? "] ANY) +" : "]) +");
}

static gboolean add_exceptions(GArray *lines, const ClewWalk *walk, guint32 letter) {
    for (guint i = 0; i < walk->odd_shares->len; i++) {
        const ClewOddShare *odd = &g_array_index(walk->odd_shares, ClewOddShare, i);
        if (odd->letter != letter)
            continue;
        guint first;
        gboolean is_always =
            count_alike(walk, i, &first) >= clew_model_phase(walk->model, letter)->rounds->len;
        if (is_always && first < i)
            continue;
        if (lines->len == MOST_EXCEPTIONS_OF_PHASE || (!is_always && odd->count > 1))
            return FALSE;
        append_exception(clew_lines_add(lines)->code, walk->history, &odd->share, is_always);
    }
    return TRUE;
}

static void add_habits(ClewScript *script, const ClewPhase *phase, GArray *lines) {
    const ClewHabit *first = phase->habits->pdata[0];
    if (phase->habits->len == 1 && first->ranks.kind == CLEW_RANKS_ALL) {
        clew_add_habit_lines(lines, script->model, first, &script->needs);
        return;
    }
    GString *code = clew_lines_add(lines)->code;
    for (guint i = 0; i < phase->habits->len; i++) {
        const ClewHabit *habit = phase->habits->pdata[i];
        g_autoptr(GArray) own = clew_lines_new();
        const char *name = clew_script_take_name(script, clew_habit_name(phase, i));
        clew_add_habit_lines(own, script->model, habit, &script->needs);
        write_definition(script->pchains, "ch", name, own, "");
        g_string_append_printf(code, "%s%s^(", i ? " " : "", name);
        clew_rank_rule_append(code, &habit->ranks);
        g_string_append_c(code, ')');
    }
}

static gboolean is_regular(const ClewPhase *phase) {
    for (guint i = 0; i < phase->terms->len; i++)
        if (!clew_term_at(phase->terms, i)->count.is_known && !phase->is_steady)
            return FALSE;
    return !phase->habits || phase->is_racy;
}

static char *suggest_name(const ClewScript *script, guint32 letter) {
    const ClewModel *model = script->model;
    guint32 first = letter;
    while (script->prefix_of[first] != CLEW_NONE)
        first = script->prefix_of[first];
    const ClewPhase *phase = clew_model_phase(model, first);
    g_autofree char *wish = clew_suggest_phase_name(model, phase);
    if (clew_phase_sort(model, phase)->deed.type == CLEW_PHASE)
        return g_strconcat(
            wish, g_hash_table_contains(script->taken, clew_intern_string(wish)) ? "_marker" : "",
            NULL);
    if (first == letter)
        return g_steal_pointer(&wish);
    guint32 last_round = clew_ids_get(clew_model_phase(model, letter)->rounds, 0);
    if (phase->rounds->len == 1 && clew_ids_get(phase->rounds, 0) == 0)
        return g_strdup("set_up");
    return g_strdup(last_round + 1 == model->string->len ? "shut_down" : "collectives");
}

static void add_prefixes(ClewScript *script, guint32 letter, GArray *lines) {
    if (letter == CLEW_NONE)
        return;
    add_prefixes(script, script->prefix_of[letter], lines);
    clew_add_block_lines(lines, script->model, clew_model_phase(script->model, letter),
                         &script->needs);
}

static gboolean write_phase(ClewScript *script, const ClewWalk *walk, guint32 letter) {
    const ClewModel *model = script->model;
    const ClewPhase *phase = clew_model_phase(model, letter);
    g_autofree char *wish = suggest_name(script, letter);
    g_autoptr(GArray) lines = clew_lines_new();
    script->names[letter] = clew_script_take_name(script, wish);
    clew_ids_add(script->nodes, clew_intern(script->names[letter]));
    if (!add_exceptions(lines, walk, letter))
        return FALSE;
    if (!is_regular(phase) && (phase->habits || phase->terms->len > 1))
        g_string_append(script->pchains, "# This phase is irregular, so its pattern is coarse.\n");
    add_prefixes(script, script->prefix_of[letter], lines);
    if (phase->habits)
        add_habits(script, phase, lines);
    else
        clew_add_block_lines(lines, model, phase, &script->needs);
    if (lines->len == 0)
        return FALSE;
    write_definition(script->pchains, "pch", script->names[letter], lines, " onall PROCS");
    return TRUE;
}

gboolean clew_script_write_phases(ClewScript *script, const ClewWalk *walk, const ClewForm *form) {
    if (form->kind == CLEW_FORM_LETTER && clew_script_is_written(script, form) &&
        !script->names[form->letter])
        return write_phase(script, walk, form->letter);
    for (guint i = 0; i < form->parts->len; i++)
        if (!clew_script_write_phases(script, walk, clew_form_part(form, i)))
            return FALSE;
    return TRUE;
}
