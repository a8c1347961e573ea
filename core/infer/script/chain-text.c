#include "infer/script/chain-text.h"

#include "base/text.h"
#include "history/one-sided/direction.h"
#include "infer/model/values.h"

#include <string.h>

/* In characters. A name too long even for a guard is left out of the pattern. */
enum { LONGEST_COMMENT = 70, LONG_CODE = 60, LONGEST_SUFFIX = 40, LONGEST_QUOTED_NAME = 199 };

typedef ClewChainWriter Writer;

static void clear_line(gpointer data) {
    ClewLine *line = data;
    g_string_free(line->code, TRUE);
    g_string_free(line->comment, TRUE);
}

GArray *clew_lines_new(void) {
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(ClewLine));
    g_array_set_clear_func(lines, clear_line);
    return lines;
}

ClewLine *clew_lines_add(GArray *lines) {
    g_array_append_vals(lines, &(ClewLine){g_string_new(NULL), g_string_new(NULL)}, 1);
    return &g_array_index(lines, ClewLine, lines->len - 1);
}

static ClewLine *last_line(const Writer *writer) {
    return &g_array_index(writer->lines, ClewLine, writer->lines->len - 1);
}

/* Whether it may follow the `_` of an event type. */
static gboolean is_plain_word(const char *text) {
    gsize length = 0;
    while (g_ascii_isalnum(text[length]) || text[length] == '_')
        length++;
    return length > 0 && length <= LONGEST_SUFFIX && !text[length] && !g_str_equal(text, "p2p");
}

static void add_condition(GString *guard) {
    g_string_append(guard, guard->len ? " && " : "");
}

static void append_quoted(GString *guard, const char *before, const char *text, const char *after) {
    if (strlen(text) > LONGEST_QUOTED_NAME)
        return;
    add_condition(guard);
    g_string_append_printf(guard, "%s\"", before);
    for (; *text; text++)
        g_string_append_printf(guard, "%s%c", strchr("\"\\", *text) ? "\\" : "", *text);
    g_string_append_printf(guard, "\"%s", after);
}

/* As a suffix if it can be one, and else in the guard. */
static void append_name(GString *out, GString *guard, const char *field, ClewValue name) {
    const char *text = name.kind == CLEW_STRING ? clew_quark_text(name.string) : NULL;
    if (name.kind == CLEW_INT && name.integer >= 0) {
        g_string_append_printf(out, "_%" G_GINT64_FORMAT, name.integer);
    } else if (name.kind == CLEW_INT && name.integer > G_MININT64) {
        g_string_append_printf(guard, "%s%" G_GINT64_FORMAT, field, name.integer);
    } else if (text && is_plain_word(text)) {
        g_string_append_printf(out, "_%s", text);
    } else if (text) {
        append_quoted(guard, field, text, "");
    }
}

static gboolean passes_through(const ClewStacks *paths, ClewStack path, ClewQuark routine) {
    while (path && clew_stack_top(paths, path)->function != routine)
        path = clew_stack_caller(paths, path);
    return path != CLEW_NO_STACK;
}

/* The routine that tells a path from another, or else the line at which they part. */
static ClewQuark tell_apart(const ClewSpelling *spelling, ClewStack path, ClewStack rival) {
    const ClewStacks *paths = spelling->paths;
    ClewStack fork = clew_common_routine(spelling, path, rival);
    ClewQuark mark = clew_stack_top(paths, fork)->place;
    for (; path != fork; path = clew_stack_caller(paths, path)) {
        ClewQuark routine = clew_stack_top(paths, path)->function;
        mark = routine && !passes_through(paths, rival, routine) ? routine : mark;
    }
    return mark;
}

static void append_guard(GString *out, const Writer *writer, GString *guard, const ClewTerm *term) {
    const ClewSpelling *spelling = writer->model->spelling;
    ClewStack path = clew_symbol(spelling, term->symbol)->path;
    g_autoptr(GArray) marks = clew_ids_new();
    for (guint i = 0; path && writer->rivals && i < writer->rivals->len; i++)
        if (clew_ids_get(writer->rivals, i) != path)
            clew_ids_add(marks, tell_apart(spelling, path, clew_ids_get(writer->rivals, i)));
    clew_ids_sort_unique(marks);
    for (guint i = 0; i < marks->len; i++)
        if (clew_ids_get(marks, i))
            append_quoted(guard, "within(", clew_quark_text(clew_ids_get(marks, i)), ")");
    if (guard->len > 0)
        g_string_append_printf(out, "[%s]", guard->str);
}

static void append_root(GString *guard, const Writer *writer, const char *field, guint32 root) {
    if (root == CLEW_NONE)
        return;
    add_condition(guard);
    g_string_append_printf(guard, "%s == ", field);
    clew_amount_append(guard, clew_amount_of(root, writer->model->history->n_procs));
}

/* In a table, the Reads of a multicast need not repeat its name and root. */
static void append_multicast(GString *out, const Writer *writer, const ClewTerm *term) {
    const ClewHistory *history = writer->model->history;
    const ClewInstance *instance = clew_history_instance(history, term->example);
    ClewEvent read = term->example;
    if (instance && read == instance->root)
        read = history->members[instance->first + (history->members[instance->first] == read &&
                                                   instance->end > instance->first + 1)];
    g_autoptr(GString) guard = g_string_new(NULL);
    g_string_append(out, "(M");
    append_name(out, guard, "op == ", clew_string(term->key.op));
    append_root(guard, writer, "pid", term->key.peer);
    append_guard(out, writer, guard, term);
    g_string_append(out, " + R");
    g_string_truncate(guard, 0);
    if (clew_history_quark(history, CLEW_FIELD_OP, read) == term->key.op)
        append_name(out, guard, "op == ", clew_string(term->key.op));
    if (clew_history_get(history, CLEW_FIELD_PEER, read).kind != CLEW_NIL)
        append_root(guard, writer, "peer", term->key.peer);
    append_guard(out, writer, guard, term);
    g_string_append_c(out, ')');
}

static void append_tag_rule(GString *guard, const ClewTerm *term) {
    static const char *const rules[] = {"", "tag == pid", "tag == peer",
                                        "tag == log2(xor(pid, peer))"};
    if (term->tag_kind == CLEW_TAG_PLAIN)
        return;
    add_condition(guard);
    g_string_append(guard, rules[term->tag_kind]);
    if (term->tag_kind == CLEW_TAG_BIT && term->tag_offset != 0)
        g_string_append_printf(guard, " %c %" G_GINT64_FORMAT, term->tag_offset < 0 ? '-' : '+',
                               ABS(term->tag_offset));
}

static void append_event(GString *out, const Writer *writer, const ClewTerm *term) {
    const ClewEventKey *key = &term->key;
    const ClewHistory *history = writer->model->history;
    g_autoptr(GString) guard = g_string_new(NULL);
    if (key->type == CLEW_MULTICAST) {
        append_multicast(out, writer, term);
        return;
    }
    gboolean is_named =
        key->type == CLEW_COLLECTIVE || clew_type_is_access(key->type) ||
        (clew_type_is_mark(key->type) && clew_history_quark(history, CLEW_FIELD_OP, term->example));
    g_string_append_c(out, CLEW_TYPE_LETTERS[key->type]);
    append_name(out, guard,
                is_named ? "op == " : "tag == ", key->op ? clew_string(key->op) : key->label);
    if (term->is_answer || term->peers.kind != CLEW_PEER_ANY)
        add_condition(guard);
    if (term->is_answer)
        g_string_append(guard, "peer == peer(request)");
    clew_peer_rule_append_guard(guard, &term->peers, &writer->model->grid, writer->needs);
    append_root(guard, writer, "peer", key->peer);
    append_tag_rule(guard, term);
    append_guard(out, writer, guard, term);
}

static void add_remark(ClewLine *line, const char *remark) {
    const char *known = strstr(line->comment->str, remark);
    if ((known && (!known[strlen(remark)] || known[strlen(remark)] == ',')) ||
        line->comment->len > LONGEST_COMMENT)
        return;
    gsize start = line->comment->len;
    g_string_append_printf(line->comment, "%s%s", start ? ", " : "", remark);
    clew_shorten(line->comment, start, LONGEST_COMMENT);
}

static void comment_on_peers(const Writer *writer, const ClewTerm *term) {
    const ClewPhase *phase = clew_phase(writer->model, writer->letter);
    if (term->key.is_wildcard)
        add_remark(last_line(writer), "by a wildcard");
    else if (term->peers.kind == CLEW_PEER_ANY && term->key.peer == CLEW_NONE && !term->is_answer)
        add_remark(last_line(writer), phase->regularity == CLEW_SAME_PEERS && phase->rounds->len > 1
                                          ? "the same peers in every round"
                                          : "no rule for the peer");
    if (clew_value_rule(writer->model, writer->letter, term->symbol, CLEW_VALUE_LABEL) ==
        CLEW_VALUE_SHIFTING)
        add_remark(last_line(writer), "the tag goes by the round");
}

static void comment_on(const Writer *writer, const ClewTerm *term) {
    const ClewHistory *history = writer->model->history;
    const ClewInstance *instance = clew_history_instance(history, term->example);
    g_autoptr(GString) text = g_string_new(NULL);
    if (term->key.site)
        add_remark(last_line(writer), clew_quark_text(term->key.site));
    if (term->key.size > 0 && term->key.type != CLEW_READ) {
        clew_append_count(text, (guint64)term->key.size, "byte");
        add_remark(last_line(writer), text->str);
    }
    if (instance && instance->end - instance->first < history->n_procs &&
        !clew_comm_is_world(term->key.comm)) {
        g_string_printf(text, "in groups of %u", instance->end - instance->first);
        add_remark(last_line(writer), text->str);
    }
    if (clew_type_is_message(term->key.type) ||
        (term->key.type == CLEW_ONE_SIDED &&
         clew_history_integer(history, CLEW_FIELD_PEER, term->example) >= 0))
        comment_on_peers(writer, term);
}

static void add_event(const Writer *writer, const char *lead, const ClewTerm *term) {
    g_string_append(last_line(writer)->code, lead);
    append_event(last_line(writer)->code, writer, term);
    comment_on(writer, term);
}

static void append_count(const Writer *writer, ClewCountRule count, gboolean with_ranks) {
    if (!with_ranks)
        count.ranks = (ClewRankRule){0};
    /* Its guard and its class leave a rank no choice but to have that peer. */
    if (!with_ranks && count.per.kind == CLEW_PEER_FIXED)
        count.per = (ClewPeerRule){0};
    clew_count_rule_append(last_line(writer)->code, &count, &writer->model->grid, writer->needs);
}

static void add_block(const Writer *writer, const ClewRoundPattern *pattern,
                      const ClewTermBlock *block, gboolean with_ranks) {
    gboolean is_counted = TRUE;
    for (guint i = block->first; i < block->end; i++)
        is_counted &=
            clew_term_at(pattern, i)->count.is_known || clew_term_at(pattern, i)->count.times == 1;
    gboolean is_shuffle = block->kind == CLEW_BLOCK_SHUFFLE;
    const char *joint = !is_shuffle ? "" : is_counted ? " |" : " +";
    for (guint i = block->first; i < block->end; i++) {
        const ClewTerm *term = clew_term_at(pattern, i);
        if (i > block->first)
            g_string_append(last_line(writer)->code, joint);
        clew_lines_add(writer->lines);
        add_event(writer,
                  block->kind == CLEW_BLOCK_SINGLE ? ""
                  : i == block->first              ? "("
                                                   : " ",
                  term);
        if (is_shuffle && is_counted)
            append_count(writer, term->count, with_ranks);
    }
    if (block->kind != CLEW_BLOCK_SINGLE)
        g_string_append(last_line(writer)->code, is_shuffle && !is_counted ? ")*" : ")");
    if (!is_shuffle)
        append_count(writer, clew_term_at(pattern, block->first)->count, with_ranks);
    else
        add_remark(last_line(writer), is_counted ? "in any order" : "in any order and number");
}

/* How many blocks from `first` on are for one class of ranks only. */
static guint count_class_blocks(const ClewRoundPattern *pattern, guint first, guint32 n_procs) {
    const ClewTermBlock *blocks = &g_array_index(pattern->blocks, ClewTermBlock, 0);
    const ClewRankRule *ranks = &clew_term_at(pattern, blocks[first].first)->count.ranks;
    for (guint i = first; i < pattern->blocks->len && ranks->kind != CLEW_RANKS_ALL; i++) {
        for (guint j = blocks[i].first; j < blocks[i].end; j++) {
            const ClewCountRule *count = &clew_term_at(pattern, j)->count;
            if (!clew_rank_rule_equal(&count->ranks, ranks) ||
                (count->per.kind == CLEW_PEER_FIXED &&
                 clew_rank_rule_has(ranks, (guint32)clew_amount_value(count->per.amount, n_procs),
                                    n_procs)))
                return i - first;
        }
    }
    return ranks->kind == CLEW_RANKS_ALL ? 0 : pattern->blocks->len - first;
}

static void add_blocks(const Writer *writer, const ClewRoundPattern *pattern) {
    GArray *lines = writer->lines;
    const ClewTermBlock *blocks = &g_array_index(pattern->blocks, ClewTermBlock, 0);
    for (guint i = 0; i < pattern->blocks->len;) {
        guint n_blocks = count_class_blocks(pattern, i, writer->model->history->n_procs);
        guint first_line = lines->len;
        if (n_blocks < 2) {
            add_block(writer, pattern, &blocks[i++], TRUE);
            continue;
        }
        const ClewRankRule *ranks = &clew_term_at(pattern, blocks[i].first)->count.ranks;
        while (n_blocks-- > 0)
            add_block(writer, pattern, &blocks[i++], FALSE);
        for (guint j = first_line; j < lines->len; j++)
            g_string_prepend(g_array_index(lines, ClewLine, j).code, j == first_line ? "(" : " ");
        g_string_append(last_line(writer)->code, ")^(");
        clew_rank_rule_append(last_line(writer)->code, ranks);
        g_string_append_c(last_line(writer)->code, ')');
    }
}

static gboolean has_answer(const ClewRoundPattern *pattern, const ClewForm *form) {
    for (guint i = 0; i < form->parts->len; i++)
        if (has_answer(pattern, clew_form_part(form, i)))
            return TRUE;
    return form->kind == CLEW_FORM_LETTER && clew_term_at(pattern, form->letter)->is_answer;
}

static void add_form(const Writer *writer, const ClewRoundPattern *pattern, const ClewForm *form,
                     gboolean serves) {
    if (form->kind == CLEW_FORM_LETTER) {
        const ClewTerm *term = clew_term_at(pattern, form->letter);
        add_event(writer, serves && term->key.type == CLEW_READ ? "request: " : "", term);
        return;
    }
    const ClewForm *only = form->parts->len == 1 ? clew_form_part(form, 0) : NULL;
    gboolean is_bare = only && (only->kind == CLEW_FORM_LOOP || !serves);
    g_string_append(last_line(writer)->code, is_bare ? "" : "(");
    for (guint i = 0; i < form->parts->len; i++) {
        if (i > 0)
            g_string_append_c(last_line(writer)->code->len > LONG_CODE
                                  ? clew_lines_add(writer->lines)->code
                                  : last_line(writer)->code,
                              ' ');
        add_form(writer, pattern, clew_form_part(form, i), serves);
    }
    if (!only || only->kind != CLEW_FORM_LOOP)
        g_string_append_printf(last_line(writer)->code, "%s%c", is_bare ? "" : ")",
                               form->kind == CLEW_FORM_OPTION ? '?' : '*');
}

/* The root and the others often call one collective from different lines. */
static gboolean is_one_collective(const Writer *writer, const ClewRoundPattern *pattern) {
    const ClewModel *model = writer->model;
    guint32 n_events = 0;
    CLEW_FOREACH_SHARE (share, &model->rounds, clew_phase(model, writer->letter)->typical)
        n_events += clew_share_length(share) == 1;
    for (guint i = 0; i < pattern->terms->len; i++)
        if (!clew_term_at(pattern, i)->key.op ||
            clew_term_at(pattern, i)->key.type == CLEW_ONE_SIDED ||
            clew_term_at(pattern, i)->key.op != clew_term_at(pattern, 0)->key.op)
            return FALSE;
    return n_events == model->history->n_procs && !writer->rivals && !pattern->form;
}

/* Any rank may be idle in an irregular phase, so each part is optional. */
void clew_write_pattern(const Writer *writer, const ClewRoundPattern *pattern) {
    const ClewForm *form = pattern->form;
    guint last_answer = 0;
    if (is_one_collective(writer, pattern)) {
        clew_lines_add(writer->lines);
        add_event(writer, "", clew_term_at(pattern, 0));
        for (guint i = 1; i < pattern->terms->len; i++)
            comment_on(writer, clew_term_at(pattern, i));
        return;
    }
    add_blocks(writer, pattern);
    for (guint i = 0; form && i < form->parts->len; i++)
        last_answer = has_answer(pattern, clew_form_part(form, i)) ? i + 1 : last_answer;
    for (guint i = 0; form && i < form->parts->len; i++) {
        clew_lines_add(writer->lines);
        add_form(writer, pattern, clew_form_part(form, i), i < last_answer);
        if (clew_form_part(form, i)->kind == CLEW_FORM_LETTER)
            g_string_append_c(last_line(writer)->code, '?');
    }
    if (pattern->terms->len == 0)
        g_string_append(clew_lines_add(writer->lines)->code, "ANY^0");
}
