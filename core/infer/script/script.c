/* The form of a model as pt-chains and a match, with the order that was seen to hold. */
#include "base/text.h"
#include "infer/script/draft.h"
#include "infer/script/naming.h"

#include <string.h>

/* In characters. A line is broken after the part that takes it beyond the first. */
enum { LONG_LINE = 65, LONGEST_COMMENT = 200 };

/* One part of a pt-chain. */
typedef struct {
    const char *text; /* interned: a name, or several parts in parentheses */
    char suffix;      /* '+', '*', '?' or 0 */
} Item;

/* A pt-chain that is being written. */
typedef struct {
    GArray *items;
    GString *comment;
} Body;

const char *clew_name_definition(ClewScriptDraft *draft, const char *wish, const char *text,
                                 gboolean *is_new) {
    g_autofree char *key = g_strconcat(wish, "=", text, NULL);
    const char *name = g_hash_table_lookup(draft->defined, key);
    *is_new = !name;
    if (name)
        return name;
    name = clew_make_name(draft->taken, draft->model->history, wish);
    g_hash_table_insert(draft->defined, g_steal_pointer(&key), (gpointer)name);
    clew_ids_add(draft->script->nodes, clew_intern(name));
    return name;
}

/* An irregular pattern takes any beginning of itself, so it can stand for a round that breaks off.
 */
gboolean clew_is_ragged(const ClewModel *model, const ClewForm *form) {
    for (guint i = 0; i < form->parts->len; i++)
        if (!clew_is_ragged(model, clew_form_part(form, i)))
            return FALSE;
    if (form->kind != CLEW_FORM_LETTER || form->tally.onset != model->n_whole)
        return form->kind != CLEW_FORM_LETTER || form->tally.onset > model->n_whole;
    const ClewRoundPattern *pattern = clew_phase(model, form->letter)->patterns->pdata[0];
    return !pattern->form || pattern->terms->len == 0;
}

/* Whether the children of `parent`, or with `child` those so named, each precede the next. */
static gboolean is_in_order(const ClewScriptDraft *draft, const char *parent, const char *child) {
    return parent && draft->options->unordered &&
           clew_flat_map_get(draft->options->unordered,
                             clew_order_key(clew_intern(parent), clew_intern(child))) == CLEW_NONE;
}

/* With a name, it asserts the order that holds in the nodes so named. */
static GString *join_items(const ClewScriptDraft *draft, const GArray *items, const char *name) {
    const Item *all = (Item *)items->data;
    GString *code = g_string_new(NULL);
    gboolean is_ordered =
        items->len > 0 && (items->len > 1 || all->suffix == '+') && is_in_order(draft, name, NULL);
    for (const Item *item = all; item < all + items->len; item++) {
        const char *line = strrchr(code->str, '\n');
        gboolean has_brackets =
            !is_ordered && item->suffix == '+' && is_in_order(draft, name, item->text);
        if (item > all)
            g_string_append(code, strlen(line ? line : code->str) > LONG_LINE ? "\n    " : " ");
        g_string_append_printf(code, has_brackets ? "< %s%.1s >" : "%s%.1s", item->text,
                               &item->suffix);
    }
    if (is_ordered || (name && strchr(code->str, '\n')))
        g_string_append(g_string_prepend(code, is_ordered ? "< " : "("), is_ordered ? " >" : ")");
    return code;
}

static void write_statement(ClewScriptDraft *draft, const char *keyword, const char *name,
                            Body body, const char *ending) {
    g_autoptr(GString) code = join_items(draft, body.items, name);
    clew_shorten(body.comment, 0, LONGEST_COMMENT);
    if (body.comment->len > 0)
        g_string_append_printf(draft->ptchains, "# %s\n", body.comment->str);
    g_string_append_printf(draft->ptchains, "%s %s = %s%s\n", keyword, name, code->str,
                           code->len ? ending : ending + 1);
}

static const char *write_ptchain(ClewScriptDraft *draft, const char *wish, Body body) {
    g_autoptr(GString) plain = join_items(draft, body.items, NULL);
    gboolean is_new;
    const char *name = clew_name_definition(draft, wish, plain->str, &is_new);
    if (is_new)
        write_statement(draft, "ptch", name, body, "");
    return name;
}

static void comment_on_rounds(GString *out, const ClewForm *form, const char *text) {
    const ClewFormTally *tally = &form->tally;
    if (form->kind == CLEW_FORM_OPTION && tally->least > 0)
        return;
    g_string_append_printf(out, "%s%s: ", out->len ? "; " : "",
                           *text == '(' ? "the part in parentheses" : text);
    if (form->kind == CLEW_FORM_OPTION && tally->period > 1)
        g_string_append_printf(out, "once in every %u", tally->period);
    else if (form->kind == CLEW_FORM_OPTION)
        g_string_append_printf(out, "in %u of %u", tally->n_rounds, tally->n_tries);
    else if (tally->least < tally->most)
        g_string_append_printf(out, "%u to %u times", tally->least, tally->most);
    else
        clew_append_count(out, tally->most, "time");
    if (form->kind == CLEW_FORM_LOOP && tally->n_tries > 1)
        g_string_append_printf(out, ", %u in all", tally->n_rounds);
}

/* A loop is called after the marker that begins it, else after a routine that is just that loop. */
static char *wish_for_loop(const ClewScriptDraft *draft, const ClewForm *loop, ClewQuark routine) {
    const ClewModel *model = draft->model;
    const ClewForm *first = clew_form_part(loop, 0);
    const ClewEventKey *key =
        first->kind == CLEW_FORM_LETTER ? &clew_phase_symbol(model, first->letter)->key : NULL;
    if (key && key->type == CLEW_PHASE && key->label.kind == CLEW_STRING &&
        clew_count_pchain_parts(draft, loop, 0) == 1)
        return g_strconcat(clew_quark_text(key->label.string), "_step", NULL);
    const ClewForm *outer = loop->parent;
    while (outer->parent && !outer->routine && outer->kind != CLEW_FORM_LOOP)
        outer = outer->parent;
    g_autofree char *name = clew_routine_name(routine ? routine : outer->routine);
    if (routine || (outer->routine && loop != model->main_loop))
        return g_strconcat(name, "_step", NULL);
    if (loop == model->main_loop || outer->kind == CLEW_FORM_LOOP)
        return g_strdup(loop == model->main_loop ? "step" : "substep");
    return g_strdup(loop->tally.onset < model->main_loop->tally.onset ? "early_step" : "late_step");
}

static void add_parts(ClewScriptDraft *draft, const ClewForm *form, ClewQuark routine, Body body);

/* Several parts become a pt-chain, or for an option stand in parentheses. */
static Item name_body(ClewScriptDraft *draft, const ClewForm *form, ClewQuark routine, Body own,
                      GString *comment) {
    const Item *first = (Item *)own.items->data;
    gboolean is_single = own.items->len == 1 && (form->kind != CLEW_FORM_LOOP || !first->suffix);
    if (!is_single && (routine || form->kind != CLEW_FORM_OPTION)) {
        gboolean is_call = form->kind != CLEW_FORM_LOOP || (routine && form->tally.n_tries > 1);
        g_autofree char *wish =
            is_call ? clew_routine_name(routine) : wish_for_loop(draft, form, routine);
        return (Item){write_ptchain(draft, wish, own)};
    }
    g_autoptr(GString) code = join_items(draft, own.items, NULL);
    g_string_append_printf(comment, "%s%s", comment->len && own.comment->len ? "; " : "",
                           own.comment->str);
    g_string_append_c(g_string_prepend_c(code, '('), ')');
    return is_single ? *first : (Item){clew_intern_string(code->str)};
}

/* `routine` is one that consists of just this form, and so names it. */
static void add_form(ClewScriptDraft *draft, const ClewForm *form, ClewQuark routine, Body body) {
    g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(Item));
    g_autoptr(GString) comment = g_string_new(NULL);
    routine = routine ? routine : form->routine;
    add_parts(draft, form, routine, (Body){items, comment});
    Item item = name_body(draft, form, routine, (Body){items, comment}, body.comment);
    if (form->kind == CLEW_FORM_LOOP || (form->kind == CLEW_FORM_OPTION && !item.suffix))
        comment_on_rounds(body.comment, form, item.text);
    if (form->kind == CLEW_FORM_LOOP)
        item.suffix = '+';
    else if (form->kind == CLEW_FORM_OPTION)
        item.suffix = item.suffix == '+' || item.suffix == '*' ? '*' : '?';
    if (form == draft->model->main_loop)
        draft->script->main_loop = clew_intern(item.text);
    g_array_append_val(body.items, item);
}

static void add_parts(ClewScriptDraft *draft, const ClewForm *form, ClewQuark routine, Body body) {
    for (guint i = 0; i < form->parts->len; i++) {
        const ClewForm *part = clew_form_part(form, i);
        guint count = clew_count_pchain_parts(draft, form, i);
        ClewQuark own = MAX(count, 1) == form->parts->len ? routine : 0;
        if (clew_is_ragged(draft->model, part))
            continue;
        if (count == 0) {
            add_form(draft, part, own, body);
            continue;
        }
        g_array_append_vals(body.items, &(Item){clew_write_pchain(draft, form, i, count, own)}, 1);
        i += count - 1;
    }
}

static void add_rival(const ClewScriptDraft *draft, const ClewForm *leaf, const ClewForm *next) {
    const ClewCallSymbol *own = clew_phase_symbol(draft->model, leaf->letter);
    const ClewCallSymbol *other = clew_phase_symbol(draft->model, next->letter);
    if (leaf->letter == next->letter || own->key.op != other->key.op)
        return;
    if (!g_hash_table_contains(draft->rivals, leaf))
        g_hash_table_insert(draft->rivals, (gpointer)leaf, clew_ids_new());
    clew_ids_add(g_hash_table_lookup(draft->rivals, leaf), other->path);
}

/* Whatever may take more or less must not take what comes after it. */
static void find_rivals(const ClewScriptDraft *draft, const ClewForm *form) {
    g_autoptr(GPtrArray) firsts = g_ptr_array_new();
    g_autoptr(GPtrArray) followers = g_ptr_array_new();
    if (form->kind == CLEW_FORM_LETTER
            ? !clew_pattern_is_counted(clew_phase(draft->model, form->letter)->patterns->pdata[0],
                                       FALSE)
            : form->kind != CLEW_FORM_SEQUENCE) {
        clew_form_add_firsts(form, firsts);
        clew_form_add_followers(form, followers);
    }
    for (guint i = 0; i < firsts->len * followers->len; i++)
        add_rival(draft, firsts->pdata[i / followers->len], followers->pdata[i % followers->len]);
    for (guint i = 0; i < form->parts->len; i++)
        find_rivals(draft, clew_form_part(form, i));
}

static void write_match(ClewScriptDraft *draft) {
    g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(Item));
    g_autoptr(GString) comment = g_string_new(NULL);
    g_autoptr(GString) ending = g_string_new(" END");
    add_parts(draft, draft->model->form, 0, (Body){items, comment});
    if (draft->model->n_whole != CLEW_NONE && draft->model->history->n_events > 0) {
        const char *tail = clew_name_definition(draft, "unfinished", "", &(gboolean){0});
        draft->script->tail = clew_intern(tail);
        g_string_printf(ending, " %s? END", tail);
        g_string_append_printf(draft->pchains,
                               "# The run breaks off, so any events will do for its last stretch.\n"
                               "pch %s = ANY+ onsome PROCS\n",
                               tail);
    }
    write_statement(draft, "match", "run", (Body){items, comment}, ending->str);
}

ClewScript *clew_script_new(const ClewScriptOptions *options) {
    ClewScript *script = g_new0(ClewScript, 1);
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) defined = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) rivals =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(GString) pchains = g_string_new(NULL);
    g_autoptr(GString) ptchains = g_string_new(NULL);
    ClewScriptDraft draft = {script,  options, options->model, taken,
                             defined, rivals,  pchains,        ptchains};
    GString *text = g_string_new(NULL);
    script->nodes = clew_ids_new();
    if (options->is_guarded)
        find_rivals(&draft, options->model->form);
    write_match(&draft);
    clew_append_definitions(text, &options->model->grid, draft.needs);
    g_string_append_printf(text, "%s%s%s%s", text->len ? "\n" : "", pchains->str,
                           pchains->len ? "\n" : "", ptchains->str);
    script->text = g_string_free(text, FALSE);
    return script;
}

void clew_script_free(ClewScript *script) {
    g_free(script->text);
    g_array_unref(script->nodes);
    clew_flat_map_clear(&script->families);
    g_free(script);
}
