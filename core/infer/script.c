#include "infer/script.h"

#include "base/text.h"
#include "infer/chain-text.h"
#include "infer/naming.h"

#include <string.h>

enum { MOST_EXCEPTIONS_OF_PHASE = 4, WIDTH = 100 };

struct ClewScript {
    const ClewModel *model;
    GHashTable *taken;
    const char *names[CLEW_MOST_LETTERS];
    guint32
        merged_into[CLEW_MOST_LETTERS]; /* the phase that is written as its start, or CLEW_NONE */
    guint64 merged;                     /* those phases */
    GHashTable *loop_names;             /* by ClewForm */
    const char *tail;                   /* the name of what an unfinished run ends in, or NULL */
    GString *pchains;
    guint needs;
    GArray *nodes;
};

static guint count_uses(const ClewForm *form, guint32 letter) {
    guint count = form->kind == CLEW_FORM_LETTER && form->letter == letter;
    for (guint i = 0; i < form->parts->len; i++)
        count += count_uses(clew_form_part(form, i), letter);
    return count;
}

static gboolean is_marker(const ClewModel *model, const ClewForm *form) {
    const ClewPhase *phase =
        form->kind == CLEW_FORM_LETTER ? clew_model_phase(model, form->letter) : NULL;
    return phase && !phase->habits && clew_phase_sort(model, phase)->deed.type == CLEW_PHASE;
}

static gboolean has_exceptions(const ClewWalk *walk, guint32 letter) {
    for (guint i = 0; i < walk->odd_shares->len; i++)
        if (g_array_index(walk->odd_shares, ClewOddShare, i).letter == letter)
            return TRUE;
    return FALSE;
}

static gboolean can_merge(const ClewScript *script, const ClewWalk *walk, const ClewForm *form,
                          guint i) {
    const ClewForm *part = i < form->parts->len ? clew_form_part(form, i) : NULL;
    return part && form->kind != CLEW_FORM_MIX && part->kind == CLEW_FORM_LETTER &&
           count_uses(script->model->form, part->letter) == 1 &&
           !has_exceptions(walk, part->letter);
}

static void merge(ClewScript *script, const ClewForm *form, guint i) {
    script->merged_into[clew_form_part(form, i + 1)->letter] = clew_form_part(form, i)->letter;
    script->merged |= clew_bit(clew_form_part(form, i)->letter);
}

/* A marker that begins several phases names their loop instead. */
static gboolean marks_one_phase(const ClewModel *model, const ClewForm *form, guint marker) {
    guint next = marker + 2;
    while (next < form->parts->len && clew_form_part(form, next)->kind == CLEW_FORM_OPTION)
        next++;
    return !is_marker(model, clew_form_part(form, marker + 1)) &&
           (next == form->parts->len || is_marker(model, clew_form_part(form, next)));
}

static gboolean is_collective(const ClewModel *model, const ClewForm *form) {
    const ClewPhase *phase = clew_model_phase(model, form->letter);
    ClewType type = clew_phase_sort(model, phase)->deed.type;
    return phase->is_steady && (type == CLEW_COLLECTIVE || type == CLEW_MULTICAST);
}

/* A marker joins its phase, and a long row of collectives becomes one p-chain. */
static void merge_phases(ClewScript *script, const ClewWalk *walk, const ClewForm *form) {
    const ClewModel *model = script->model;
    guint n_collectives = 0;
    for (guint i = 0; i <= form->parts->len; i++) {
        if (i < form->parts->len)
            merge_phases(script, walk, clew_form_part(form, i));
        if (can_merge(script, walk, form, i) && is_collective(model, clew_form_part(form, i))) {
            n_collectives++;
            continue;
        }
        for (guint j = i - n_collectives;
             n_collectives > (form == model->form ? 2 : 4) && j + 1 < i; j++)
            merge(script, form, j);
        n_collectives = 0;
        if (can_merge(script, walk, form, i) && can_merge(script, walk, form, i + 1) &&
            is_marker(model, clew_form_part(form, i)) && marks_one_phase(model, form, i))
            merge(script, form, i);
    }
}

static gboolean is_written(const ClewScript *script, const ClewForm *form) {
    return form->kind != CLEW_FORM_LETTER || !(script->merged >> form->letter & 1);
}

/* The part that is all that a loop or option holds, if that is a phase; else NULL. */
static const ClewForm *only_phase(const ClewScript *script, const ClewForm *form) {
    const ClewForm *last = clew_form_part(form, form->parts->len - 1);
    guint n_written = 0;
    for (guint i = 0; i < form->parts->len; i++)
        n_written += is_written(script, clew_form_part(form, i)) ? 1 : 0;
    return n_written == 1 && last->kind == CLEW_FORM_LETTER ? last : NULL;
}

static const char *take_name(ClewScript *script, const char *wish) {
    return clew_make_name(script->taken, script->model->history, wish);
}

static const char *suggest_loop_name(const ClewScript *script, const ClewForm *loop, guint depth) {
    const GPtrArray *parts = script->model->form->parts;
    const ClewForm *main_loop = clew_model_main_loop(script->model);
    if (depth > 0 || loop == main_loop)
        return depth > 0 ? "substep" : "step";
    for (guint i = 0; parts->pdata[i] != main_loop; i++)
        if (parts->pdata[i] == loop)
            return "early_step";
    return "late_step";
}

static void name_loops(ClewScript *script, const ClewForm *form, guint depth) {
    const ClewModel *model = script->model;
    if (form->kind == CLEW_FORM_LOOP && !only_phase(script, form) &&
        !g_hash_table_contains(script->loop_names, form)) {
        const ClewForm *first = clew_form_part(form, 0);
        g_autofree char *wish =
            is_marker(model, first) && is_written(script, first) &&
                    clew_phase_sort(model, clew_model_phase(model, first->letter))
                            ->deed.label.kind != CLEW_NIL
                ? clew_suggest_phase_name(model, clew_model_phase(model, first->letter))
                : g_strdup(suggest_loop_name(script, form, depth));
        const char *name = take_name(script, wish);
        g_hash_table_insert(script->loop_names, (gpointer)form, (gpointer)name);
        clew_ids_add(script->nodes, g_quark_from_string(name));
    }
    for (guint i = 0; i < form->parts->len; i++)
        name_loops(script, clew_form_part(form, i), depth + (form->kind == CLEW_FORM_LOOP));
}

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
        width = line[i].comment->len && line[i].code->len < 70 ? MAX(width, (int)line[i].code->len)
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

/* An exception is known by its rank, and unless that is always odd by where it begins. */
static gboolean add_exceptions(GArray *lines, const ClewWalk *walk, guint32 letter) {
    const ClewOddShare *odds = &g_array_index(walk->odd_shares, ClewOddShare, 0);
    for (guint i = 0; i < walk->odd_shares->len; i++) {
        const ClewShare *share = &odds[i].share;
        guint32 count = 0;
        gboolean is_first = TRUE;
        for (guint j = 0; j < walk->odd_shares->len; j++) {
            gboolean is_alike =
                odds[j].letter == letter && odds[j].share.pid == share->pid &&
                odds[j].share.end - odds[j].share.start == share->end - share->start;
            count += is_alike ? odds[j].count : 0;
            is_first &= !is_alike || j >= i;
        }
        gboolean is_always = count >= clew_model_phase(walk->model, letter)->rounds->len;
        if (odds[i].letter != letter || (is_always && !is_first))
            continue;
        if (lines->len == MOST_EXCEPTIONS_OF_PHASE || (!is_always && odds[i].count > 1))
            return FALSE;
        GString *code = clew_lines_add(lines)->code;
        if (share->start == share->end) {
            g_string_printf(code, "ANY[0]^(pid != %u) +", share->pid);
            continue;
        }
        g_string_printf(code, "exception: (ANY[pid == %u", share->pid);
        if (!is_always)
            g_string_append_printf(code, " && posted == %u",
                                   clew_history_posted(walk->history, share->start));
        if (share->end - share->start > 2)
            g_string_append_printf(code, "] ANY^%u) +", share->end - share->start - 1);
        else
            g_string_append(code, share->end - share->start == 2 ? "] ANY) +" : "]) +");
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
        const char *name = take_name(script, clew_habit_name(phase, i));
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
    while (script->merged_into[first] != CLEW_NONE)
        first = script->merged_into[first];
    const ClewPhase *phase = clew_model_phase(model, first);
    g_autofree char *wish = clew_suggest_phase_name(model, phase);
    if (clew_phase_sort(model, phase)->deed.type == CLEW_PHASE)
        return g_strconcat(
            wish, g_hash_table_contains(script->taken, g_intern_string(wish)) ? "_marker" : "",
            NULL);
    if (first == letter)
        return g_steal_pointer(&wish);
    guint32 last_round = clew_ids_get(clew_model_phase(model, letter)->rounds, 0);
    if (phase->rounds->len == 1 && clew_ids_get(phase->rounds, 0) == 0)
        return g_strdup("set_up");
    return g_strdup(last_round + 1 == model->string->len ? "shut_down" : "collectives");
}

static void add_merged(ClewScript *script, guint32 letter, GArray *lines) {
    if (letter == CLEW_NONE)
        return;
    add_merged(script, script->merged_into[letter], lines);
    clew_add_block_lines(lines, script->model, clew_model_phase(script->model, letter),
                         &script->needs);
}

static gboolean write_phase(ClewScript *script, const ClewWalk *walk, guint32 letter) {
    const ClewModel *model = script->model;
    const ClewPhase *phase = clew_model_phase(model, letter);
    g_autofree char *wish = suggest_name(script, letter);
    g_autoptr(GArray) lines = clew_lines_new();
    script->names[letter] = take_name(script, wish);
    clew_ids_add(script->nodes, g_quark_from_string(script->names[letter]));
    if (!add_exceptions(lines, walk, letter))
        return FALSE;
    if (!is_regular(phase) && (phase->habits || phase->terms->len > 1))
        g_string_append(script->pchains, "# This phase is irregular, so its pattern is coarse.\n");
    add_merged(script, script->merged_into[letter], lines);
    if (phase->habits)
        add_habits(script, phase, lines);
    else
        clew_add_block_lines(lines, model, phase, &script->needs);
    if (lines->len == 0)
        return FALSE;
    write_definition(script->pchains, "pch", script->names[letter], lines, " onall PROCS");
    return TRUE;
}

static gboolean write_phases(ClewScript *script, const ClewWalk *walk, const ClewForm *form) {
    if (form->kind == CLEW_FORM_LETTER && is_written(script, form) && !script->names[form->letter])
        return write_phase(script, walk, form->letter);
    for (guint i = 0; i < form->parts->len; i++)
        if (!write_phases(script, walk, clew_form_part(form, i)))
            return FALSE;
    return TRUE;
}

ClewScript *clew_script_new(const ClewWalk *walk) {
    const ClewModel *model = walk->model;
    g_autoptr(ClewScript) script = g_new(ClewScript, 1);
    *script = (ClewScript){model, g_hash_table_new(NULL, NULL),
                           .loop_names = g_hash_table_new(NULL, NULL),
                           .pchains = g_string_new(NULL), .nodes = clew_ids_new()};
    for (guint i = 0; i < CLEW_MOST_LETTERS; i++)
        script->merged_into[i] = CLEW_NONE;
    merge_phases(script, walk, model->form);
    if (clew_model_main_loop(model))
        name_loops(script, clew_model_main_loop(model), 0);
    name_loops(script, model->form, 0);
    if (!write_phases(script, walk, model->form))
        return NULL;
    if (model->string->len < model->rounds.rounds->len) {
        script->tail = take_name(script, "unfinished");
        clew_ids_add(script->nodes, g_quark_from_string(script->tail));
    }
    return g_steal_pointer(&script);
}

void clew_script_free(ClewScript *script) {
    g_hash_table_unref(script->taken);
    g_hash_table_unref(script->loop_names);
    g_string_free(script->pchains, TRUE);
    g_array_unref(script->nodes);
    g_free(script);
}

GQuark clew_script_tail(const ClewScript *script) {
    return g_quark_from_string(script->tail);
}

/* The tail is no excuse for a loop that stops early. */
static gboolean has_modest_tail(const ClewScript *script, const ClewTree *tree) {
    const ClewModel *model = script->model;
    guint32 tail = clew_id_set_next(clew_tree_named(tree, clew_script_tail(script)), 0);
    guint64 n_allowed = model->history->n_events / 4;
    for (guint32 i = clew_round_at(&model->rounds, model->string->len)->first;
         i < model->rounds.shares->len; i++)
        n_allowed +=
            clew_share_at(&model->rounds, i)->end - clew_share_at(&model->rounds, i)->start;
    return clew_tree_count_leaves(tree, tail) <= n_allowed;
}

gboolean clew_script_confirm(ClewScript *script, const ClewTree *tree) {
    if (script->tail && clew_tree_named(tree, clew_script_tail(script))->count == 0) {
        script->tail = NULL;
        g_array_set_size(script->nodes, script->nodes->len - 1);
    }
    for (guint i = 0; i < script->nodes->len; i++)
        if (clew_tree_named(tree, clew_ids_get(script->nodes, i))->count == 0)
            return FALSE;
    return !script->tail || has_modest_tail(script, tree);
}

const GArray *clew_script_nodes(const ClewScript *script) {
    return script->nodes;
}

/* Of a phase, or of what a loop repeats. */
static const char *name_of(const ClewScript *script, const ClewForm *form) {
    if (form->kind == CLEW_FORM_LETTER)
        return script->names[form->letter];
    const ClewForm *phase = only_phase(script, form);
    return phase ? script->names[phase->letter] : g_hash_table_lookup(script->loop_names, form);
}

GQuark clew_script_busiest(const ClewScript *script) {
    const char *name = script->tail;
    guint64 most = 0;
    for (guint letter = 0; letter < script->model->phases->len; letter++) {
        const ClewPhase *phase = clew_model_phase(script->model, letter);
        guint64 count = (guint64)phase->rounds->len * phase->ranks->len *
                        (phase->habits ? CLEW_MOST_LETTERS : phase->terms->len);
        if (script->names[letter] && count > most) {
            name = script->names[letter];
            most = count;
        }
    }
    return g_quark_from_string(name);
}

typedef struct {
    const ClewScript *script;
    const ClewFlatMap *unordered;
    GString *out;
} Writer;

/* A statement that is being written. */
typedef struct {
    GQuark name;
    gboolean is_ordered;
    GString *code;
    GString *comment;
} Statement;

static gboolean holds(const Writer *writer, GQuark parent, const char *child) {
    return writer->unordered &&
           clew_flat_map_get(writer->unordered,
                             clew_order_key(parent, g_quark_from_string(child))) == CLEW_NONE;
}

static void comment_on_rounds(const Writer *writer, Statement *statement, const ClewForm *form) {
    GString *out = statement->comment;
    const char *name = name_of(writer->script, form);
    g_string_append(out, out->len ? "; " : "");
    if (form->kind == CLEW_FORM_MIX) {
        g_string_append(out, "irregular: these phases come in no fixed order");
        return;
    }
    g_string_append_printf(out, "%s: ", name ? name : "the part in parentheses");
    if (form->kind == CLEW_FORM_OPTION && form->period > 1)
        g_string_append_printf(out, "once in every %u", form->period);
    else if (form->kind == CLEW_FORM_OPTION)
        g_string_append_printf(out, "in %u of %u", form->n_rounds, form->n_tries);
    else if (form->least < form->most)
        g_string_append_printf(out, "%u to %u times", form->least, form->most);
    else
        clew_append_count(out, form->most, "time");
}

static void write_statement(const Writer *writer, const char *keyword, const char *name,
                            const ClewForm *form);

static void append_parts(const Writer *writer, Statement *statement, const ClewForm *form);

static void append_part(const Writer *writer, Statement *statement, const ClewForm *form) {
    const char *name = name_of(writer->script, form);
    GString *code = statement->code;
    if (form->kind == CLEW_FORM_LETTER) {
        g_string_append(code, name);
        return;
    }
    if (form->kind == CLEW_FORM_OPTION && form->parts->len == 1 &&
        clew_form_part(form, 0)->kind == CLEW_FORM_LOOP) {
        append_part(writer, statement, clew_form_part(form, 0));

        if (code->str[code->len - 1] == '+')
            code->str[code->len - 1] = '*';
        else
            g_string_append_c(code, '?');
        return;
    }
    if (form->kind == CLEW_FORM_LOOP) {
        gboolean is_ordered = !statement->is_ordered && holds(writer, statement->name, name);
        if (!only_phase(writer->script, form))
            write_statement(writer, "ptch", name, form);
        g_string_append_printf(code, is_ordered ? "< %s+ >" : "%s+", name);
    } else if (name) {
        g_string_append_printf(code, "%s%c", name, form->kind == CLEW_FORM_MIX ? '+' : '?');
    } else {
        g_string_append_c(code, '(');
        append_parts(writer, statement, form);
        g_string_append(code, form->kind == CLEW_FORM_MIX ? ")+" : ")?");
    }
    if (form->kind != CLEW_FORM_OPTION || form->n_rounds < form->n_tries)
        comment_on_rounds(writer, statement, form);
}

static void append_parts(const Writer *writer, Statement *statement, const ClewForm *form) {
    GString *code = statement->code;
    const char *joint = "";
    for (guint i = 0; i < form->parts->len; i++) {
        if (!is_written(writer->script, clew_form_part(form, i)))
            continue;
        g_string_append(code, joint);
        const char *line = strrchr(code->str, '\n');
        if (*joint && strlen(line ? line : code->str) > WIDTH - 35)
            g_string_append(g_string_truncate(code, code->len - 1), "\n    ");
        append_part(writer, statement, clew_form_part(form, i));
        joint = form->kind == CLEW_FORM_MIX ? " + " : " ";
    }
}

static void write_statement(const Writer *writer, const char *keyword, const char *name,
                            const ClewForm *form) {
    g_autoptr(GString) code = g_string_new(NULL);
    g_autoptr(GString) comment = g_string_new(NULL);
    gboolean is_match = form->kind == CLEW_FORM_SEQUENCE;
    gboolean has_several =
        clew_count_bits(clew_form_alphabet(form) & ~writer->script->merged) > 1 ||
        (form->parts->len > 0 && !only_phase(writer->script, form));
    Statement statement = {g_quark_from_string(name),
                           has_several && holds(writer, g_quark_from_string(name), NULL), code,
                           comment};
    append_parts(writer, &statement, form);
    gboolean is_long = strchr(code->str, '\n') && (form->parts->len > 1 || code->str[0] != '(');
    if (statement.is_ordered || is_long)
        g_string_append(g_string_prepend(code, statement.is_ordered ? "< " : "("),
                        statement.is_ordered ? " >" : ")");
    if (is_match && writer->script->tail)
        g_string_append_printf(code, " %s?", writer->script->tail);
    if (is_match)
        g_string_append(code, code->len ? " END" : "END");
    if (comment->len > 0) {
        clew_shorten(comment, 0, 2 * WIDTH);
        g_string_append_printf(writer->out, "# %s\n", comment->str);
    }
    g_string_append_printf(writer->out, "%s %s = %s\n", keyword, name, code->str);
}

char *clew_script_write(const ClewScript *script, const ClewFlatMap *unordered) {
    Writer writer = {script, unordered, g_string_new(NULL)};
    clew_append_definitions(writer.out, &script->model->grid, script->needs);
    g_string_append_printf(writer.out, "%s%s", writer.out->len ? "\n" : "", script->pchains->str);
    if (script->tail)
        g_string_append_printf(
            writer.out,
            "# The run breaks off, and its last stretch is irregular: any events will do.\n"
            "pch %s = ANY+ onsome PROCS\n",
            script->tail);
    g_string_append(writer.out, writer.out->len ? "\n" : "");
    write_statement(&writer, "match", "run", script->model->form);
    return g_string_free(writer.out, FALSE);
}
