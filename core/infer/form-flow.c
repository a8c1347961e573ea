/* Letters on a cycle of the flow graph are a loop. Cut at its first letter, the loop falls into
 * rounds, whose own flow graph gives its body. */
#include "base/hash.h"
#include "infer/form-finders.h"
#include "infer/precedence.h"

static void add_parts(ClewForm *parent, const GArray *strings);

static GArray *new_strings(void) {
    return g_array_new(FALSE, FALSE, sizeof(ClewLetters));
}

/* The runs of a group's letters, cut before each `head`. `presence` hashes which strings have any.
 */
static GArray *cut_rounds(const GArray *strings, guint64 group, guint64 *presence,
                          guint *n_present) {
    GArray *rounds = new_strings();
    guint32 head = CLEW_NONE;
    for (guint i = 0; i < strings->len; i++) {
        ClewLetters string = g_array_index(strings, ClewLetters, i);
        guint n_before = rounds->len;
        for (guint32 at = 0; at < string.length; at++) {
            if (!(group >> string.letters[at] & 1))
                continue;
            head = head == CLEW_NONE ? string.letters[at] : head;
            ClewLetters round = {string.letters + at, 0};
            if (rounds->len == n_before || string.letters[at] == head)
                g_array_append_val(rounds, round);
            g_array_index(rounds, ClewLetters, rounds->len - 1).length++;
        }
        if (rounds->len > n_before) {
            *presence = clew_hash_mix(*presence, i);
            ++*n_present;
        }
    }
    return rounds;
}

static ClewForm *form_of_group(const ClewPrecedence *graph, guint64 group, const GArray *rounds) {
    guint32 letter = clew_lowest_bit(group);
    if (!(graph->after[letter] & group))
        return clew_form_new(CLEW_FORM_LETTER, letter);
    ClewForm *loop = clew_form_new(CLEW_FORM_LOOP, 0);
    add_parts(loop, rounds);
    return loop;
}

static void add_parts(ClewForm *parent, const GArray *strings) {
    ClewPrecedence graph = {0};
    for (guint i = 0; i < strings->len; i++) {
        ClewLetters string = g_array_index(strings, ClewLetters, i);
        for (guint32 at = 0; at < string.length; at++)
            clew_precedence_add(&graph, at ? string.letters[at - 1] : CLEW_NONE,
                                string.letters[at]);
    }
    guint64 groups[64];
    guint n_groups = clew_precedence_sort(&graph, groups);
    ClewForm *holder = parent;
    guint64 last_presence = 0;
    for (guint i = 0; i < n_groups; i++) {
        guint64 presence = 0;
        guint n_present = 0;
        g_autoptr(GArray) rounds = cut_rounds(strings, groups[i], &presence, &n_present);
        if (n_present == strings->len) {
            holder = parent;
        } else if (presence != last_presence) {
            holder = clew_form_new(CLEW_FORM_OPTION, 0);
            g_ptr_array_add(parent->parts, holder);
        }
        last_presence = presence;
        g_ptr_array_add(holder->parts, form_of_group(&graph, groups[i], rounds));
    }
}

ClewForm *clew_form_from_flow(ClewLetters string) {
    ClewForm *sequence = clew_form_new(CLEW_FORM_SEQUENCE, 0);
    g_autoptr(GArray) strings = new_strings();
    add_parts(sequence, g_array_append_val(strings, string));
    return sequence;
}
