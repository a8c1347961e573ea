/* Opens, compares and checks histories for the tests of formats. */
#pragma once

#include "support.h"

#include <string.h>

ClewHistory *open_history(const char *path);

/* The message with which a file is refused. */
char *refusal_of(const char *path);

/* Everything that a history holds, except where it came from. */
char *dump_history(const ClewHistory *history);
void assert_same_history(const ClewHistory *one, const ClewHistory *other);

/* A line for each call: rank, function, thread, entry and duration. Then one for each row: its
 * type, and the calls that started, ended and probed for it. */
char *list_calls(const ClewHistory *history);

/* That, with the calls' stacks and waits and the operations that are no events. */
void assert_same_calls(const ClewHistory *one, const ClewHistory *other);

/* What `clew check` finds, as JSON. */
char *findings_of(const ClewHistory *history);

/* Of each event in turn, such as "W R C", and of their partners' processes, such as "1 - 0,2". */
char *list_field(const ClewHistory *history, const char *attribute);
char *list_partners(const ClewHistory *history);
guint64 count_gaps(const ClewHistory *history, const char *part_of_reason);

#define assert_field(history, attribute, expected)                                                 \
    G_STMT_START {                                                                                 \
        g_autofree char *listed = list_field(history, attribute);                                  \
        g_assert_cmpstr(listed, ==, expected);                                                     \
    }                                                                                              \
    G_STMT_END

/* Runs `clew export` with these arguments, and expects it to succeed in silence. */
#define assert_exports(...)                                                                        \
    G_STMT_START {                                                                                 \
        g_auto(TestResult) exported = test_clew("export", __VA_ARGS__);                            \
        g_assert_cmpstr(exported.err, ==, "");                                                     \
        g_assert_cmpint(exported.status, ==, 0);                                                   \
    }                                                                                              \
    G_STMT_END

/* Whether the word SECRET is anywhere in an export: in an archive's files, or unpacked. */
void assert_secret(const char *path, gboolean is_there);

/* What otf2-print says of an archive, which it must accept without a warning. */
char *print_otf2(const char *anchor);

guint count_text(const char *text, const char *part);

/* The names in a folder, joined by blanks. */
char *list_folder(const char *path);
