/* The form of a model as pt-chains and a match, with the order that was seen to hold. */
#include "base/text.h"
#include "infer/script-private.h"

#include <string.h>

/* In characters. A line is broken after the part that takes it beyond the first. */
enum { LONG_LINE = 65, LONGEST_COMMENT = 200 };

/* Of a phase, or of what a loop repeats. */
static const char *name_of(const ClewScript *script, const ClewForm *form) {
    if (form->kind == CLEW_FORM_LETTER)
        return script->names[form->letter];
    const ClewForm *phase = clew_script_only_phase(script, form);
    return phase ? script->names[phase->letter] : g_hash_table_lookup(script->loop_names, form);
}

typedef struct {
    const ClewScript *script;
    const ClewFlatMap *unordered;
    GString *out;
} Writer;

/* A statement that is being written. */
typedef struct {
    ClewQuark name;
    gboolean is_ordered;
    GString *code;
    GString *comment;
} Statement;

/* Whether the children of `parent`, or with `child` those so named, each precede the next. */
static gboolean is_in_order(const Writer *writer, ClewQuark parent, const char *child) {
    return writer->unordered &&
           clew_flat_map_get(writer->unordered, clew_order_key(parent, clew_intern(child))) ==
               CLEW_NONE;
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
        gboolean is_ordered = !statement->is_ordered && is_in_order(writer, statement->name, name);
        if (!clew_script_only_phase(writer->script, form))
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
        if (!clew_script_is_written(writer->script, clew_form_part(form, i)))
            continue;
        g_string_append(code, joint);
        const char *line = strrchr(code->str, '\n');
        if (*joint && strlen(line ? line : code->str) > LONG_LINE)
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
        clew_count_bits(clew_form_alphabet(form) & ~writer->script->prefixes) > 1 ||
        (form->parts->len > 0 && !clew_script_only_phase(writer->script, form));
    Statement statement = {clew_intern(name),
                           has_several && is_in_order(writer, clew_intern(name), NULL), code,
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
        clew_shorten(comment, 0, LONGEST_COMMENT);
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
