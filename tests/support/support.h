/* What the tests share. A helper that cannot do its job fails the test. */
#pragma once

#include "session/session.h"

/* Calls g_test_init() and moves into a scratch folder, which test_run() removes. */
void test_init(int *argc, char ***argv);
int test_run(void);

/* A path in the checkout, or in the build folder. */
char *test_source_path(const char *relative);
char *test_build_path(const char *relative);

void test_write_bytes(const char *path, const void *bytes, gsize size);
void test_write_file(const char *path, const char *text);
char *test_read_file(const char *path);

typedef struct {
    int status; /* as a shell would give it */
    char *out;
    char *err;
} TestResult;

/* Runs a program with `input` on its standard input, and kills it after five minutes. */
TestResult test_spawn(const char *const *argv, const char *input);
TestResult test_spawn_clew(const char *const *arguments, const char *input);
#define test_clew(...) test_spawn_clew((const char *const[]){__VA_ARGS__, NULL}, "")
void test_result_clear(TestResult *result);

/* From the text of an event table, by way of history.csv in the current folder. In the second, a
 * blank stands for a line end. */
ClewHistory *test_open_table(const char *table);
ClewHistory *test_history(const char *table);

/* Returns what the statements print. An error comes last, as "error: LINE:COLUMN: message". */
char *test_query(ClewSession *session, const char *script);
char *test_query_history(const ClewHistory *history, const char *script);

/* Without the lines that start with two spaces. */
char *test_without_detail(const char *text);

#define assert_contains(text, part)                                                                \
    G_STMT_START {                                                                                 \
        if (!strstr(text, part))                                                                   \
            g_assertion_message_cmpstr(G_LOG_DOMAIN, __FILE__, __LINE__, G_STRFUNC,                \
                                       #text " contains " #part, text, "contains", part);          \
    }                                                                                              \
    G_STMT_END

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TestResult, test_result_clear)
