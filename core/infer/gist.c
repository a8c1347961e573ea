#include "infer/gist.h"

#include "base/text.h"
#include "infer/naming.h"
#include "infer/script-private.h"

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

/* A rule for peers may also fit messages that go nowhere. */
static gboolean only_sends_to_itself(const ClewHistory *history, const ClewPhase *phase) {
    for (guint i = 0; i < phase->terms->len; i++) {
        ClewEvent example = clew_term_at(phase->terms, i)->example;
        if (clew_history_integer(history, CLEW_FIELD_PEER, example) !=
            clew_history_pid(history, example))
            return FALSE;
    }
    return phase->terms->len > 0;
}

static void append_grid(GString *out, const ClewGrid *grid, const ClewPhase *phase) {
    gboolean is_used = FALSE;
    for (guint i = 0; i < phase->terms->len; i++)
        is_used |= clew_term_at(phase->terms, i)->peers.kind == CLEW_PEER_GRID;
    if (!is_used || grid->n_axes < 2)
        return;
    for (guint axis = 0; axis < grid->n_axes; axis++)
        g_string_append_printf(out, "%s%u", axis ? "×" : " on a ", grid->length[axis]);
    g_string_append(out, " grid");
}

static char *describe_messages(const ClewModel *model, const ClewPhase *phase) {
    if (only_sends_to_itself(model->history, phase))
        return g_strdup("messages from a rank to itself");
    for (gsize i = 0; i < G_N_ELEMENTS(patterns); i++) {
        if (g_str_equal(clew_phase_pattern(phase), patterns[i][0])) {
            GString *out = g_string_new(patterns[i][1]);
            append_grid(out, &model->grid, phase);
            return g_string_free(out, FALSE);
        }
    }
    return g_strdup("point-to-point messages");
}

/* NULL for marks, which are no communication. */
static char *describe_phase(const ClewModel *model, const ClewPhase *phase) {
    const ClewDeed *deed = &clew_phase_sort(model, phase)->deed;
    if (clew_type_is_marker(deed->type))
        return NULL;
    if (clew_type_is_message(deed->type))
        return describe_messages(model, phase);
    const char *op = deed->op ? clew_quark_text(deed->op) : "collective";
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

static Part describe_part(const ClewModel *model, const ClewForm *form) {
    if (form->kind == CLEW_FORM_LETTER)
        return (Part){describe_phase(model, clew_model_phase(model, form->letter)), 1, 1};
    if (form->kind == CLEW_FORM_MIX)
        return (Part){describe_parts(model, form, TRUE), 1, 1};
    guint32 least = form->kind == CLEW_FORM_OPTION ? form->n_rounds == form->n_tries : form->least;
    guint32 most = form->kind == CLEW_FORM_OPTION ? 1 : form->most;
    if (form->parts->len > 1)
        return (Part){describe_parts(model, form, TRUE), least, most};
    Part part = describe_part(model, clew_form_part(form, 0));
    return (Part){part.text, part.least * least, part.most * most};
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
    for (guint i = 0; i < form->parts->len; i++)
        add_part(parts, describe_part(model, clew_form_part(form, i)));
    if (parts->len == 0)
        return NULL;
    if (is_inner && parts->len > 2)
        return g_strdup_printf("a stretch of %u phases", parts->len);
    GString *out = g_string_new(NULL);
    const char *joint = is_inner || form->kind == CLEW_FORM_MIX ? " and " : ", then ";
    guint n_said = parts->len > MOST_PARTS ? MOST_PARTS - 1 : parts->len;
    for (guint i = 0; i < n_said; i++)
        append_part(g_string_append(out, i ? joint : ""), &g_array_index(parts, Part, i));
    if (n_said < parts->len)
        g_string_append_printf(out, "%s%u more phases", joint, parts->len - n_said);
    if (form->kind == CLEW_FORM_MIX && parts->len > 1)
        g_string_append(out, ", in no fixed order");
    else if (is_inner && parts->len > 1)
        g_string_prepend(out, "a stretch of ");
    return g_string_free(out, FALSE);
}

/* The events in a round of each phase, on average. */
static void measure_phases(const ClewModel *model, double *sizes) {
    for (guint32 round = 0; round < model->string->len; round++) {
        const ClewRound *own = clew_round_at(&model->rounds, round);
        guint32 letter = clew_ids_get(model->string, round);
        for (guint32 share = own->first; share < own->end; share++)
            sizes[letter] += (double)clew_share_length(clew_share_at(&model->rounds, share)) /
                             clew_model_phase(model, letter)->rounds->len;
    }
}

/* About how many events a part of the form takes, if it is come to so many times. */
static double weigh(const ClewForm *form, const double *sizes, double n_visits) {
    double weight = form->kind == CLEW_FORM_LETTER ? n_visits * sizes[form->letter] : 0;
    double n_rounds = form->kind == CLEW_FORM_SEQUENCE ? n_visits : form->n_rounds;
    for (guint i = 0; i < form->parts->len; i++)
        weight += weigh(clew_form_part(form, i), sizes,
                        form->kind == CLEW_FORM_MIX ? n_rounds / form->parts->len : n_rounds);
    return weight;
}

ClewGist clew_gist_of(const ClewScript *script) {
    const ClewModel *model = script->model;
    double sizes[CLEW_MOST_LETTERS] = {0};
    const ClewForm *loop = NULL;
    measure_phases(model, sizes);
    for (guint i = 0; i < model->form->parts->len; i++) {
        const ClewForm *part = clew_form_part(model->form, i);
        if (part->kind == CLEW_FORM_LOOP && part->n_rounds > 1 &&
            (!loop || weigh(part, sizes, 1) > weigh(loop, sizes, 1)))
            loop = part;
    }
    if (!loop)
        return (ClewGist){.body = describe_parts(model, model->form, FALSE)};
    const ClewForm *phase = clew_script_only_phase(script, loop);
    const char *name =
        phase ? script->names[phase->letter] : g_hash_table_lookup(script->loop_names, loop);
    return (ClewGist){name ? clew_intern(name) : 0, loop->n_rounds,
                      2 * weigh(loop, sizes, 1) >= model->history->n_events,
                      describe_parts(model, loop, FALSE)};
}
