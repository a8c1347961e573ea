#include "formats/stream/violations.h"

#include "base/text.h"
#include "history/attributes.h"

enum { LONGEST_NAME = 64 };

/* These follow "gave CALL" or "called CALL". $s is the subject, $v the value, $l the limit, $n the
 * limit as a number of ranks, $r the value as a reduction and $c the limit as a class. */
static const char *const patterns[CLEW_N_RULES] = {
    [CLEW_RULE_BEFORE_INIT] = "before MPI_Init",
    [CLEW_RULE_AFTER_FINALIZE] = "after MPI_Finalize",
    [CLEW_RULE_SECOND_INIT] = "though it had initialised MPI before",
    [CLEW_RULE_OTHER_THREAD] = "on a thread other than the main one",
    [CLEW_RULE_FINALIZING_THREAD] = "on a thread other than the one that initialised MPI",
    [CLEW_RULE_NOT_SERIALIZED] =
        "while another thread was in MPI, which MPI_THREAD_SERIALIZED forbids",
    [CLEW_RULE_SHARED_OBJECT] =
        "while another thread was in a collective on the same communicator, window or file",
    [CLEW_RULE_SHARED_REQUEST] = "while another thread was completing the same request",
    [CLEW_RULE_BUSY_AT_FINALIZE] = "while another thread was still in MPI",
    [CLEW_RULE_NULL_POINTER] = "a null pointer for the $s",
    [CLEW_RULE_NULL_HANDLE] = "a null $s",
    [CLEW_RULE_MALFORMED_HANDLE] = "an invalid $s",
    [CLEW_RULE_UNKNOWN_HANDLE] = "a $s that MPI had not handed out",
    [CLEW_RULE_FREED_HANDLE] = "a $s that had been freed",
    [CLEW_RULE_PREDEFINED] = "a predefined $s, which that call does not take",
    [CLEW_RULE_UNCOMMITTED] = "a datatype that is not committed",
    [CLEW_RULE_TOO_SMALL] = "the $s $v, where the least is $l",
    [CLEW_RULE_TOO_LARGE] = "the $s $v, where the most is $l",
    [CLEW_RULE_NO_SUCH_RANK] = "the $s $v, in a group of $n",
    [CLEW_RULE_ABOVE_TAG_UB] = "the tag $v, where MPI_TAG_UB is $l",
    [CLEW_RULE_NO_SUCH_CONSTANT] = "the $s $v, which that call does not take",
    [CLEW_RULE_REPEATED] = "the $s $v twice",
    [CLEW_RULE_IN_PLACE] = "MPI_IN_PLACE as its $s, where that is not allowed",
    [CLEW_RULE_MISPLACED_REDUCTION] = "$r, which that call does not take",
    [CLEW_RULE_UNSUITED_REDUCTION] = "$r, which is not defined for $c",
    [CLEW_RULE_UNPORTABLE_REDUCTION] = "$r, which the standard does not define for $c",
    [CLEW_RULE_NOT_ATOMIC] = "$c, which that call does not take",
    [CLEW_RULE_MIXED_ELEMENTS] = "a datatype that mixes several predefined ones",
    [CLEW_RULE_INTER] = "an inter-communicator, which that call does not take",
    [CLEW_RULE_INTRA] = "a communicator that is no inter-communicator",
    [CLEW_RULE_NO_TOPOLOGY] = "a communicator without the topology that the call needs",
    [CLEW_RULE_NO_SUBGROUP] = "a group with members that the communicator lacks",
    [CLEW_RULE_GRID_SIZE] = "dimensions whose product is $v, for $n",
    [CLEW_RULE_NO_ROOM] = "$v bytes of data, where the buffer has $l left",
    [CLEW_RULE_NOT_DYNAMIC] = "a window that is not dynamic",
    [CLEW_RULE_CONTRADICTORY_MODE] = "the mode $v, whose flags do not make one way of access",
    [CLEW_RULE_READ_ONLY] = "a file that was opened with MPI_MODE_RDONLY",
    [CLEW_RULE_WRITE_ONLY] = "a file that was opened with MPI_MODE_WRONLY",
    [CLEW_RULE_SEQUENTIAL] = "a file that was opened with MPI_MODE_SEQUENTIAL",
    [CLEW_RULE_PARTIAL_ETYPE] = "data that is no whole number of the view's etypes of $l bytes",
    [CLEW_RULE_ACTIVE] = "a request that is already active",
    [CLEW_RULE_INACTIVE] = "a request that is not active",
    [CLEW_RULE_NOT_PERSISTENT] = "a request that is not persistent, or had been freed",
};

const char *clew_subject_noun(ClewSubject subject) {
#define NOUN(name, noun) noun,
    static const char *const nouns[] = {CLEW_SUBJECTS(NOUN)};
    return nouns[subject];
}

ClewQuark clew_function_name_read(const gint64 *numbers, gsize n, gsize first) {
    char name[LONGEST_NAME] = "";
    for (gsize i = 0; first + i < n && i + 1 < sizeof name; i++)
        name[i] = g_ascii_isalnum((char)numbers[first + i]) ? (char)numbers[first + i] : '_';
    return clew_intern(*name ? name : "a call");
}

ClewViolation clew_violation_read(const gint64 *numbers, gsize n) {
    gint64 head[CLEW_VIOLATION_NAME] = {0};
    for (gsize i = 0; i < MIN(n, G_N_ELEMENTS(head)); i++)
        head[i] = numbers[i];
    ClewRule rule = (ClewRule)MIN((guint64)head[CLEW_VIOLATION_RULE], CLEW_N_RULES);
    guint64 subject = (guint64)head[CLEW_VIOLATION_SUBJECT];
    return (ClewViolation){
        rule,
        head[CLEW_VIOLATION_SERIAL],
        head[CLEW_VIOLATION_VALUE],
        head[CLEW_VIOLATION_LIMIT],
        subject < CLEW_N_SUBJECTS ? (ClewSubject)subject : CLEW_SUBJECT_OTHER,
        head[CLEW_VIOLATION_POSITION],
        head[CLEW_VIOLATION_ELEMENT],
        clew_rule_is_sequel(rule) ? 0 : clew_function_name_read(numbers, n, CLEW_VIOLATION_NAME)};
}

static const char *class_words(gint64 class) {
    static const char *const words[CLEW_N_CLASSES] = {"integers",
                                                      "Fortran's integers or MPI's own",
                                                      "floating-point numbers",
                                                      "truth values",
                                                      "complex numbers",
                                                      "MPI_BYTE",
                                                      "pairs",
                                                      "characters",
                                                      "MPI_PACKED",
                                                      "a derived datatype"};
    return (guint64) class < CLEW_N_CLASSES ? words[class] : "that datatype";
}

static void append_field(GString *text, const ClewViolation *violation, char field) {
    if (field == 's') {
        g_string_append(text, clew_subject_noun(violation->subject));
    } else if (field == 'c') {
        g_string_append(text, class_words(violation->limit));
    } else if (field == 'n') {
        clew_append_count(text, (guint64)violation->limit, "rank");
    } else if (field == 'r') {
        const char *name = clew_reduction_name((guint32)violation->value);
        g_string_append(text, name ? name : "a reduction");
    } else {
        g_string_append_printf(text, "%" G_GINT64_FORMAT,
                               field == 'v' ? violation->value : violation->limit);
    }
}

char *clew_violation_text(const ClewViolation *violation, const char *call) {
    GString *text = g_string_new(clew_rule_is_about_arguments(violation->rule) ? "gave" : "called");
    g_string_append_printf(text, " %s ", call);
    for (const char *next = patterns[violation->rule]; *next; next++) {
        if (*next == '$')
            append_field(text, violation, *++next);
        else
            g_string_append_c(text, *next);
    }
    return g_string_free(text, FALSE);
}
