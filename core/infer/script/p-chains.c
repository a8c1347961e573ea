/* Each phase as a p-chain, with a way round it for each of its exceptions. */
#include "infer/script/chain-text.h"
#include "infer/script/draft.h"
#include "infer/script/naming.h"

/* Comments are not lined up with code that is as long as LONG_CODE. A row of collectives becomes
 * one p-chain from a length at which their names would tell less than they hide. */
enum { LONG_CODE = 70, FEWEST_MERGED = 3 };

/* The letter that a part is, or that is all of the routine which it calls; else NULL. */
static const ClewForm *leaf_in(const ClewForm *form) {
    while (form->kind == CLEW_FORM_SEQUENCE && form->parts->len == 1)
        form = clew_form_part(form, 0);
    return form->kind == CLEW_FORM_LETTER ? form : NULL;
}

static const ClewOddShare *odd_share_at(const ClewScriptDraft *draft, guint i) {
    const GArray *shares = draft->options->odd_shares;
    return shares && i < shares->len ? &g_array_index(shares, ClewOddShare, i) : NULL;
}

/* The phase of a part, if it may share a p-chain with others; else NULL. */
static const ClewPhase *plain_phase(const ClewScriptDraft *draft, const ClewForm *form, guint i) {
    const ClewForm *leaf = i < form->parts->len ? leaf_in(clew_form_part(form, i)) : NULL;
    if (!leaf || clew_is_ragged(draft->model, leaf))
        return NULL;
    for (guint k = 0; odd_share_at(draft, k); k++)
        if (odd_share_at(draft, k)->letter == leaf->letter)
            return NULL;
    const ClewPhase *phase = clew_phase(draft->model, leaf->letter);
    return phase->regularity == CLEW_IRREGULAR ? NULL : phase;
}

static ClewType type_of(const ClewScriptDraft *draft, const ClewForm *form, guint i) {
    const ClewForm *leaf = i < form->parts->len ? leaf_in(clew_form_part(form, i)) : NULL;
    return leaf ? clew_phase_symbol(draft->model, leaf->letter)->key.type : CLEW_N_TYPES;
}

/* Each rank sends to one and hears from one, or there are just the two. */
static gboolean is_shift(const ClewModel *model, const ClewPhase *phase) {
    const ClewRoundPattern *pattern = phase->patterns->pdata[0];
    const ClewRound *round = clew_round_at(&model->rounds, phase->typical);
    if (pattern->terms->len != 2)
        return FALSE;
    return round->end - round->first == model->history->n_procs &&
           (model->history->n_procs == 2 ||
            (clew_term_at(pattern, 0)->peers.kind > CLEW_PEER_FIXED &&
             !clew_peer_rule_gives_several(&clew_term_at(pattern, 0)->peers) &&
             !clew_peer_rule_gives_several(&clew_term_at(pattern, 1)->peers)));
}

/* Messages belong together if one line makes them, or if each is just one direction of a halo. */
static gboolean goes_with_next(const ClewScriptDraft *draft, const ClewForm *form, guint i) {
    const ClewPhase *a = plain_phase(draft, form, i);
    const ClewPhase *b = plain_phase(draft, form, i + 1);
    ClewType types[] = {type_of(draft, form, i), type_of(draft, form, i + 1)};
    if (!a || !b || clew_form_part(form, i)->kind != CLEW_FORM_LETTER ||
        clew_form_part(form, i + 1)->kind != CLEW_FORM_LETTER || clew_type_is_mark(types[0]) ||
        clew_type_is_mark(types[1]) ||
        clew_type_names_peer(types[0]) != clew_type_names_peer(types[1]))
        return FALSE;
    return !clew_type_names_peer(types[0]) ||
           (is_shift(draft->model, a) && is_shift(draft->model, b)) ||
           (a->path == b->path && draft->model->spelling->grain == CLEW_GRAIN_STACKS);
}

/* A marker joins the phase that it begins. If it begins several, it names their loop instead. */
static guint count_marked(const ClewScriptDraft *draft, const ClewForm *form, guint marker) {
    if (!plain_phase(draft, form, marker) || !plain_phase(draft, form, marker + 1) ||
        type_of(draft, form, marker + 1) == CLEW_PHASE)
        return 0;
    guint count = MAX(clew_count_pchain_parts(draft, form, marker + 1), 1);
    guint next = marker + 1 + count;
    while (next < form->parts->len && clew_form_part(form, next)->kind == CLEW_FORM_OPTION)
        next++;
    return next == form->parts->len || type_of(draft, form, next) == CLEW_PHASE ? count : 0;
}

guint clew_count_pchain_parts(const ClewScriptDraft *draft, const ClewForm *form, guint first) {
    if (clew_form_part(form, first)->kind != CLEW_FORM_LETTER)
        return 0;
    if (type_of(draft, form, first) == CLEW_PHASE)
        return 1 + count_marked(draft, form, first);
    guint count = 1;
    while (goes_with_next(draft, form, first + count - 1))
        count++;
    return clew_type_names_peer(type_of(draft, form, first)) ||
                   type_of(draft, form, first) == CLEW_FILE || count >= FEWEST_MERGED ||
                   (form->routine && count == form->parts->len)
               ? count
               : 1;
}

static void append_definition(GString *out, const GArray *lines, const char *ending) {
    const ClewLine *line = (ClewLine *)lines->data;
    if (lines->len == 1) {
        g_string_append_printf(out, "%s%s%s%s\n", line->code->str, ending,
                               line->comment->len ? "  # " : "", line->comment->str);
        return;
    }
    int width = 0;
    for (guint i = 0; i < lines->len; i++)
        width = line[i].comment->len && line[i].code->len < LONG_CODE
                    ? MAX(width, (int)line[i].code->len)
                    : width;
    g_string_append(out, "(\n");
    for (guint i = 0; i < lines->len; i++) {
        if (line[i].comment->len)
            g_string_append_printf(out, "    %-*s  # %s\n", width, line[i].code->str,
                                   line[i].comment->str);
        else
            g_string_append_printf(out, "    %s\n", line[i].code->str);
    }
    g_string_append_printf(out, ")%s\n", ending);
}

static const char *define(ClewScriptDraft *draft, const char *heading, const char *wish,
                          const GArray *lines, const char *ending) {
    g_autoptr(GString) code = g_string_new(ending);
    gboolean is_new;
    for (guint i = 0; i < lines->len; i++)
        g_string_append(code, g_array_index(lines, ClewLine, i).code->str);
    const char *name = clew_name_definition(draft, wish, code->str, &is_new);
    if (is_new) {
        g_string_append_printf(draft->pchains, "%s %s = ", heading, name);
        append_definition(draft->pchains, lines, ending);
    }
    return name;
}

/* An exception is known by its rank and, unless the rank has it in every round, by its position. */
static void add_exceptions(const ClewScriptDraft *draft, guint32 letter, GArray *lines,
                           GString *ending) {
    const ClewSpelling *spelling = draft->model->spelling;
    const ClewRoundPattern *pattern = clew_phase(draft->model, letter)->patterns->pdata[0];
    g_auto(ClewFlatMap) told = {0};
    for (guint i = 0; odd_share_at(draft, i); i++) {
        ClewShare share = odd_share_at(draft, i)->share;
        guint32 length = clew_share_length(&share);
        gboolean is_always = length == 0 || clew_ids_contain(pattern->misfits, share.pid);
        if (odd_share_at(draft, i)->letter != letter ||
            (is_always && (*clew_flat_map_at(&told, clew_hash_pair(share.pid, length), 0))++))
            continue;
        if (length == 0) {
            g_string_append_printf(ending, " + ANY[0]^(pid != %u)", share.pid);
            continue;
        }
        GString *code = clew_lines_add(lines)->code;
        g_string_printf(code, "exception: (ANY[pid == %u", share.pid);
        if (!is_always)
            g_string_append_printf(
                code, " && posted == %u",
                clew_history_posted(spelling->history, spelling->history->first[share.pid] +
                                                           share.start -
                                                           spelling->first[share.pid]));
        if (length > 2)
            g_string_append_printf(code, "] ANY^%u) +", length - 1);
        else
            g_string_append(code, length == 2 ? "] ANY) +" : "]) +");
    }
}

static void add_roles(ClewScriptDraft *draft, ClewChainWriter writer, const ClewPhase *phase) {
    GString *code = clew_lines_add(writer.lines)->code;
    for (guint i = 0; i < phase->patterns->len; i++) {
        const ClewRoundPattern *pattern = phase->patterns->pdata[i];
        g_autoptr(GArray) own = writer.lines = clew_lines_new();
        clew_write_pattern(&writer, pattern);
        g_string_append_printf(code, "%s%s^(", i ? " " : "",
                               define(draft, "ch", pattern->serves ? "master" : "worker", own, ""));
        clew_rank_rule_append(code, &pattern->ranks);
        g_string_append_c(code, ')');
    }
}

const char *clew_write_pchain(ClewScriptDraft *draft, const ClewForm *form, guint first,
                              guint count, ClewQuark routine) {
    g_autoptr(GArray) lines = clew_lines_new();
    g_autoptr(GArray) letters = clew_ids_new();
    g_autoptr(GString) ending = g_string_new(NULL);
    gboolean is_coarse = FALSE;
    for (guint i = first; i < first + count; i++) {
        const ClewForm *leaf = leaf_in(clew_form_part(form, i));
        const ClewPhase *phase = clew_phase(draft->model, leaf->letter);
        const ClewRoundPattern *pattern = phase->patterns->pdata[0];
        ClewChainWriter writer = {lines, draft->model, leaf->letter, &draft->needs,
                                  g_hash_table_lookup(draft->rivals, leaf)};
        is_coarse |= pattern->form && !pattern->serves;
        clew_ids_add(letters, leaf->letter);
        add_exceptions(draft, leaf->letter, lines, ending);
        if (pattern->serves)
            add_roles(draft, writer, phase);
        else
            clew_write_pattern(&writer, pattern);
    }
    g_autofree char *wish = clew_suggest_name(draft->model, letters, routine);
    const char *name = define(
        draft, is_coarse ? "# This phase is irregular, so its pattern is coarse.\npch" : "pch",
        wish, lines, g_string_append(ending, " onall PROCS")->str);
    for (guint i = 0; i < count; i++)
        clew_flat_map_at(&draft->script->families,
                         clew_hash_pair(clew_intern(name),
                                        clew_phase(draft->model, clew_ids_get(letters, i))->family),
                         0);
    return name;
}
