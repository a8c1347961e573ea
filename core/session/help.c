/* help and completion, made from the tables of statements and built-ins. */
#include "session/help.h"

#include "base/text.h"
#include "session/offered-trees.h"
#include "session/run.h"
#include "sheet/builtins.h"
#include "sheet/names.h"
#include "tree/node.h"

#include <string.h>

enum { LINE_WIDTH = 78 };

typedef struct {
    const char *keywords; /* that lead to it, with a blank after each */
    const char *form;
    const char *help;
} Topic;

static const Topic topics[] = {
    {"set ", "[set] NAME = {0..7, 9}", "Names a set of ranks."},
    {"tag ", "tag NAME = 7", "Lets W_NAME stand for W_7."},
    {"ch wrt ", "[ch] NAME = CHAIN [wrt FILTER]",
     "Names a chain: events W R M C P U O F ANY, with _tag or _op and [guard]; X Y in sequence; X "
     "@ Y along a "
     "message; X + Y either; X | Y interleaved; X* X+ X? X^n repeated; <: X :> and back; label: X. "
     "With wrt {W, R} it sees only those events."},
    {"pch onall onsome ", "[pch] NAME = CHAIN onall|onsome SET [wrt FILTER]",
     "Names a p-chain: the chain from every rank of the set, or from as many as have it."},
    {"ptch FIND REMAINDER END ", "[ptch] NAME = PTCHAIN [wrt FILTER]",
     "Names a pt-chain: p-chains in sequence, with + * ? ^n. In < ... > each precedes the next; in "
     "|[ ... ]| all are parallel. FIND X skips to where X is, REMAINDER takes what is left, and "
     "END fails if anything is."},
    {"match ", "match NAME = PTCHAIN [wrt FILTER]",
     "Matches, names the tree and removes its events from later matches."},
    {"matchchain on ", "matchchain CHAIN on PID [wrt FILTER]",
     "Tries one chain on one rank and says why it fails. Removes nothing."},
    {"restore ", "restore [NAME]", "Puts back the events of one match, or of all."},
    {"cursor reset ",
     "cursor left|right before|after NODE, cursor seconds|ticks A to B [on RANKS], cursor reset",
     "Hides from matches what lies inside a cut (left), outside it (right), or around a range of "
     "time."},
    {"break ", "break before|after NODE", "Finds the consistent cut at which to stop the program."},
    {"compute with foreach ", "with X foreach Y compute NAME = EXPR",
     "Gives each Y in X an attribute. It stays up to date when those it reads change."},
    {"drop ", "drop NAME", "Removes a computed attribute."},
    {"print ", "[with X foreach Y] print EXPR",
     "Prints a value for each Y, or for the latest match."},
    {"assert ", "[with X foreach Y] assert EXPR", "Names the nodes at which EXPR does not hold."},
    {"show as to scatter line bar heatmap histogram ",
     "with X show ATTR(Y) wrt Z [as STYLE] [to \"FILE\"]",
     "Plots an attribute of each Y against the index of its Z, as scatter, line, bar, heatmap or "
     "histogram. Y may be child, and Z child or parent. FILE ends in .png, .svg or .pdf."},
    {"create partition ", "with X foreach Y create partition NAME wrt ATTR",
     "Groups the nodes Y by the value of an attribute."},
    {"view through ", "view X through partition NAME", "Prints the tree with those nodes grouped."},
    {"def ", "def NAME(a, b) = EXPR", "Defines a function; without parentheses, a constant."},
    {"include ", "include \"FILE\"",
     "Runs a script from beside this one, or from Clew's patterns."},
    {"destinations sources owners eventtypes ",
     "destinations|sources|owners|eventtypes(EXPR [wrt {LABEL}])",
     "Sums up the leaves under some nodes: whom they write to, whom they read from, whose they "
     "are, and how many there are of each type."},
    {"help ", "help [NAME]", "Explains a statement, function, attribute or name of your own."},
};

GArray *clew_help_list(void) {
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(ClewHelpEntry));
    for (gsize i = 0; i < G_N_ELEMENTS(topics); i++)
        g_array_append_val(entries,
                           ((ClewHelpEntry){"Statements", topics[i].form, topics[i].help}));
    for (const ClewBuiltinGroup *group = clew_builtin_groups; group->title; group++)
        for (const ClewBuiltin *row = group->rows; row->name; row++)
            g_array_append_val(entries, ((ClewHelpEntry){group->title, row->signature, row->help,
                                                         row->example, row->result}));
    return entries;
}

/* Continues the current line, and indents those that follow. */
static void append_wrapped(GString *out, const char *text, int indent) {
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    for (char **word = words; *word; word++) {
        const char *line = strrchr(out->str, '\n') ? strrchr(out->str, '\n') + 1 : out->str;
        if (strlen(line) + strlen(*word) >= LINE_WIDTH)
            g_string_append_printf(out, "\n%*s", indent, "");
        else if (word != words)
            g_string_append_c(out, ' ');
        g_string_append(out, *word);
    }
    g_string_append_c(out, '\n');
}

static void append_overview(GString *out) {
    for (gsize i = 0; i < G_N_ELEMENTS(topics); i++)
        g_string_append_printf(out, "  %s\n", topics[i].form);
    for (const ClewBuiltinGroup *group = clew_builtin_groups; group->title; group++) {
        g_autoptr(GString) names = g_string_new(NULL);
        for (const ClewBuiltin *builtin = group->rows; builtin->name; builtin++)
            g_string_append_printf(names, "%s%s", names->len ? " " : "", builtin->name);
        g_string_append_printf(out, "  %-12s", group->title);
        append_wrapped(out, names->str, 14);
    }
}

static void append_entry(GString *out, const char *form, const char *help) {
    g_string_append_printf(out, "  %s\n    ", form);
    append_wrapped(out, help, 4);
}

static void append_topics(GString *out, const char *name) {
    for (gsize i = 0; i < G_N_ELEMENTS(topics); i++) {
        g_auto(GStrv) keywords = g_strsplit(topics[i].keywords, " ", -1);
        for (char **keyword = keywords; *keyword; keyword++)
            if (g_ascii_strcasecmp(*keyword, name) == 0)
                append_entry(out, topics[i].form, topics[i].help);
    }
}

static void append_statement(GString *out, const ClewStatement *statement) {
    clew_span_append(g_string_append(out, "  "), statement->span);
    g_string_append_c(out, '\n');
}

static void append_stored(GString *out, const ClewTree *tree, ClewQuark name) {
    const char *root = clew_quark_text(clew_tree_name(tree, 0));
    if (clew_stored_find(tree->stored, name))
        g_string_append_printf(out, "  %s(nodes)\n    An attribute of the ready-made tree %s.\n",
                               clew_quark_text(name), root);
    if (name != clew_tree_name(tree, 0))
        return;
    g_autoptr(GString) text = g_string_new("A ready-made tree, with the attributes pid");
    for (guint i = 0; i < tree->stored->attributes->len; i++) {
        const ClewStoredAttribute *attribute = tree->stored->attributes->pdata[i];
        g_string_append_printf(text, ", %s", clew_quark_text(attribute->name));
    }
    append_entry(out, root, g_string_append_c(text, '.')->str);
}

static void append_own_names(GString *out, const ClewState *state, ClewQuark name) {
    const ClewStatement *definition = clew_find_definition(state->definitions, name);
    const ClewMatch *match = clew_state_find_match(state, name);
    if (definition)
        append_statement(out, definition);
    if (match && !match->tree->stored)
        g_string_append_printf(out, "  A match (%s) with %u events.\n",
                               clew_match_status_name(match->status),
                               clew_tree_count_leaves(match->tree, 0));
    for (guint i = 0; i < state->matches->len; i++) {
        const ClewTree *tree = ((const ClewMatch *)state->matches->pdata[i])->tree;
        if (tree->stored)
            append_stored(out, tree, name);
    }
    for (guint i = 0; i < state->sheet->formulas->len; i++) {
        const ClewFormula *formula = state->sheet->formulas->pdata[i];
        if (formula->name == name)
            append_statement(out, formula->statement);
    }
    if (clew_history_find_user_field(state->history, name) != CLEW_NONE)
        g_string_append_printf(out, "  %s(leaves)\n    A field of this trace.\n",
                               clew_quark_text(name));
}

static GPtrArray *list_vocabulary(const ClewState *state) {
    g_autoptr(GPtrArray) trees = clew_state_list_trees(state);
    ClewScope scope = {.history = state->history,
                       .definitions = state->definitions,
                       .sheet = state->sheet,
                       .trees = trees};
    GPtrArray *names = clew_scope_list_names(&scope, CLEW_NAMES_ALL);
    for (gsize i = 0; i < G_N_ELEMENTS(topics); i++) {
        g_auto(GStrv) keywords = g_strsplit(topics[i].keywords, " ", -1);
        for (char **keyword = keywords; *keyword; keyword++)
            g_ptr_array_add(names, (gpointer)clew_intern_string(*keyword));
    }
    g_ptr_array_extend_and_steal(names, clew_state_list_offers(state));
    for (guint i = 0; i < state->partitions->len; i++) {
        const ClewPartition *partition = &g_array_index(state->partitions, ClewPartition, i);
        g_ptr_array_add(names, (gpointer)clew_word_text(partition->statement->name));
    }
    return names;
}

static gboolean refuse_topic(ClewRun *run, ClewWord name) {
    g_autoptr(GPtrArray) names = list_vocabulary(run->draft);
    g_autofree char *hint = clew_suggest_among(names, name.text);
    return clew_fail_at(run->error, name.span, CLEW_ERROR_SCRIPT, "there is no help on '%s'%s",
                        clew_word_text(name), hint);
}

gboolean clew_run_help(ClewRun *run) {
    ClewWord name = run->statement->name;
    GString *out = run->report.text;
    if (!name.text) {
        append_overview(out);
        return TRUE;
    }
    append_own_names(out, run->draft, name.text);
    gboolean is_event_type = clew_event_class_parse(clew_word_text(name), &(ClewEventClass){0});
    append_topics(out, is_event_type ? "ch" : clew_word_text(name));
    const ClewBuiltin *builtin = clew_builtin_find(clew_word_text(name));
    if (builtin) {
        append_entry(out, builtin->signature, builtin->help);
        g_string_append_printf(out, "    On the manual's ring, %s gives %s\n", builtin->example,
                               builtin->result);
    }
    return out->len > 0 || refuse_topic(run, name);
}

GStrv clew_state_complete(const ClewState *state, const char *prefix) {
    g_autoptr(GPtrArray) names = list_vocabulary(state);
    g_autoptr(GStrvBuilder) found = g_strv_builder_new();
    g_ptr_array_sort(names, clew_compare_strings);
    const char *previous = "";
    for (guint i = 0; i < names->len; previous = names->pdata[i++])
        if (g_str_has_prefix(names->pdata[i], prefix) && !g_str_equal(names->pdata[i], previous))
            g_strv_builder_add(found, names->pdata[i]);
    return g_strv_builder_end(found);
}
