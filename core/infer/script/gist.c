#include "infer/script/gist.h"

#include "base/text.h"
#include "history/functions.h"
#include "infer/script/naming.h"

#include <string.h>

enum { MOST_PARTS = 5 };

static const char *const patterns[][2] = {
    {"halo", "a halo exchange"},
    {"shift", "a shift to a neighbour"},
    {"ring", "a shift around a ring"},
    {"transpose", "a transpose"},
    {"gather", "a gather by messages"},
    {"scatter", "a scatter by messages"},
    {"fan_in", "messages up a tree"},
    {"fan_out", "messages down a tree"},
    {"permutation", "a permutation"},
    {"butterfly", "a butterfly exchange"},
    {"all_to_all", "messages from all to all"},
    {"wavefront", "a wavefront"},
    {"pipeline", "a pipeline"},
    {"ping_pong", "a ping-pong"},
    {"farm", "a master serving workers"},
};

static char *describe_grid(const ClewGrid *grid) {
    GString *out = g_string_new(NULL);
    for (guint axis = 0; axis < grid->n_axes; axis++)
        g_string_append_printf(out, "%s%u", axis ? "×" : " on a ", grid->length[axis]);
    return g_string_free(g_string_append(out, " grid"), FALSE);
}

/* A rule for peers may also fit messages that go nowhere. */
static char *describe_messages(const ClewModel *model, guint32 letter) {
    const ClewHistory *history = model->history;
    const ClewRoundPattern *pattern = clew_phase(model, letter)->patterns->pdata[0];
    g_autoptr(GArray) letters = g_array_append_val(clew_ids_new(), letter);
    gboolean stays = pattern->terms->len > 0;
    gboolean has_grid = FALSE;
    for (guint i = 0; i < pattern->terms->len; i++) {
        const ClewTerm *term = clew_term_at(pattern, i);
        stays &= clew_history_integer(history, CLEW_FIELD_PEER, term->example) ==
                 clew_history_pid(history, term->example);
        has_grid |= term->peers.kind == CLEW_PEER_GRID;
    }
    g_autofree char *grid = has_grid ? describe_grid(&model->grid) : NULL;
    for (gsize i = 0; !stays && i < G_N_ELEMENTS(patterns); i++)
        if (g_str_equal(clew_name_pattern(model, letters), patterns[i][0]))
            return g_strconcat(patterns[i][1], grid, NULL);
    return g_strdup(stays ? "messages from a rank to itself" : "point-to-point messages");
}

static char *describe_accesses(const ClewModel *model, guint32 letter) {
    const ClewPhase *phase = clew_phase(model, letter);
    const ClewRoundPattern *pattern = phase->patterns->pdata[0];
    if (model->kin[phase->family].polls)
        return g_strdup(model->kin[phase->family].is_racy ? "atomics on a window"
                                                          : "polling of a window");
    for (guint i = 0; i < pattern->terms->len; i++) {
        const ClewEventKey *key = &clew_term_at(pattern, i)->key;
        if (!clew_key_moves_data(key) || !key->op)
            continue;
        g_autofree char *messages = describe_messages(model, letter);
        g_autofree char *accesses = g_strconcat(clew_quark_text(key->op), "s", NULL);
        GString *out = g_string_new(messages);
        g_string_replace(out, "point-to-point", "one-sided", 1);
        if (g_string_replace(out, "messages", accesses, 1) == 0)
            g_string_append_printf(out, " by %s", accesses);
        return g_string_free(out, FALSE);
    }
    return g_strdup("a synchronisation of a window");
}

/* NULL for marks, which are no communication. */
static char *describe_phase(const ClewModel *model, guint32 letter) {
    const ClewEventKey *key = &clew_phase_symbol(model, letter)->key;
    if (clew_type_is_mark(key->type))
        return NULL;
    if (clew_type_is_message(key->type))
        return describe_messages(model, letter);
    if (key->type == CLEW_ONE_SIDED)
        return describe_accesses(model, letter);
    if (key->type == CLEW_FILE)
        return g_strdup(key->op == clew_intern(CLEW_FILE_READ_OP) ? "a read from a file"
                                                                  : "a write to a file");
    const char *op = key->op ? clew_quark_text(key->op) : "collective";
    op = g_str_equal(op, "bcast") ? "broadcast" : op;
    return g_strconcat(strchr("aeiouAEIOU", *op) ? "an " : "a ", op, NULL);
}

typedef struct {
    char *text;
    guint32 least;
    guint32 most;
} Part;

static void clear_part(gpointer part) {
    g_free(((Part *)part)->text);
}

/* Neighbours that read alike become one. */
static void add_part(GArray *parts, Part part) {
    Part *last = parts->len ? &g_array_index(parts, Part, parts->len - 1) : NULL;
    if (last && g_strcmp0(last->text, part.text) == 0) {
        *last = (Part){last->text, last->least + part.least, last->most + part.most};
        g_free(part.text);
    } else if (part.text) {
        g_array_append_val(parts, part);
    }
}

static char *describe_parts(const ClewModel *model, const ClewForm *form, gboolean is_inner);

/* The routines are left out: a sentence has no room for them. */
static void add_parts(GArray *parts, const ClewModel *model, const ClewForm *form) {
    for (guint i = 0; i < form->parts->len; i++) {
        const ClewForm *part = clew_form_part(form, i);
        if (part->kind == CLEW_FORM_SEQUENCE)
            add_parts(parts, model, part);
        else if (part->kind == CLEW_FORM_LETTER)
            add_part(parts, (Part){describe_phase(model, part->letter), 1, 1});
        else
            add_part(parts, (Part){describe_parts(model, part, TRUE), part->tally.least,
                                   part->tally.most});
    }
}

static void append_part(GString *out, const Part *part) {
    g_string_append_printf(out, "%s%s", part->least == 0 && part->most == 1 ? "sometimes " : "",
                           part->text);
    if (part->most > 1 && part->least < part->most)
        g_string_append_printf(out, " (up to %u times)", part->most);
    else if (part->most == 2)
        g_string_append(out, " (twice)");
    else if (part->most > 2)
        g_string_append_printf(out, " (%u times)", part->most);
}

/* Only the outermost level spells out a sequence. */
static char *describe_parts(const ClewModel *model, const ClewForm *form, gboolean is_inner) {
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(Part));
    g_array_set_clear_func(parts, clear_part);
    add_parts(parts, model, form);
    if (parts->len == 0)
        return NULL;
    if (is_inner && parts->len > 2)
        return g_strdup_printf("a stretch of %u phases", parts->len);
    GString *out = g_string_new(NULL);
    const char *joint = is_inner ? " and " : ", then ";
    guint n_said = parts->len > MOST_PARTS ? MOST_PARTS - 1 : parts->len;
    for (guint i = 0; i < n_said; i++)
        append_part(g_string_append(out, i ? joint : ""), &g_array_index(parts, Part, i));
    if (n_said < parts->len)
        g_string_append_printf(out, "%s%u more phases", joint, parts->len - n_said);
    if (is_inner && parts->len > 1)
        g_string_prepend(out, "a stretch of ");
    return g_string_free(out, FALSE);
}

ClewGist clew_gist_of(const ClewModel *model, ClewQuark loop) {
    const ClewForm *form = model->main_loop;
    if (!form || form->tally.n_rounds < 2)
        return (ClewGist){.body = describe_parts(model, model->form, FALSE)};
    return (ClewGist){loop, form->tally.n_rounds,
                      2 * clew_model_weigh(model, form) >= model->history->n_events,
                      describe_parts(model, form, FALSE)};
}
