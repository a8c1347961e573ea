/* Types at the prompt through a real terminal, and pipes statements into it. */
#include "support.h"

#include <poll.h>
#include <pty.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

enum { PATIENCE_MILLISECONDS = 30000 };

typedef struct {
    int terminal;
    pid_t pid;
    GString *unread;
} Prompt;

static void await(Prompt *prompt, const char *text) {
    while (!strstr(prompt->unread->str, text)) {
        char bytes[4096];
        struct pollfd readable = {prompt->terminal, POLLIN, 0};
        ssize_t n = poll(&readable, 1, PATIENCE_MILLISECONDS) > 0
                        ? read(prompt->terminal, bytes, sizeof bytes)
                        : 0;
        if (n <= 0)
            g_error("never saw '%s' after '%s'", text, prompt->unread->str);
        g_string_append_len(prompt->unread, bytes, n);
    }
    g_string_erase(prompt->unread, 0,
                   strstr(prompt->unread->str, text) - prompt->unread->str + (gssize)strlen(text));
}

static void press(const Prompt *prompt, const char *keys) {
    g_assert_cmpint(write(prompt->terminal, keys, strlen(keys)), ==, (gssize)strlen(keys));
}

/* The editor takes over the terminal just after it prints its prompt. */
static void await_editor(Prompt *prompt, const char *sign) {
    await(prompt, sign);
    gint64 deadline = g_get_monotonic_time() + PATIENCE_MILLISECONDS * G_TIME_SPAN_MILLISECOND;
    for (struct termios modes; tcgetattr(prompt->terminal, &modes) == 0 && modes.c_lflag & ICANON;)
        g_assert_cmpint(g_get_monotonic_time(), <, deadline);
}

static void exchange(Prompt *prompt, const char *keys, const char *answer) {
    press(prompt, keys);
    await(prompt, answer);
    await_editor(prompt, "? ");
}

static Prompt start(const char *trace) {
    g_autofree char *clew = test_build_path("app/clew");
    Prompt prompt = {.unread = g_string_new(NULL)};
    g_setenv("TERM", "xterm", TRUE);
    prompt.pid = forkpty(&prompt.terminal, NULL, NULL, &(struct winsize){24, 200, 0, 0});
    if (prompt.pid == 0) {
        execl(clew, clew, "query", trace, NULL);
        _exit(127);
    }
    await_editor(&prompt, "? ");
    return prompt;
}

static void leave(Prompt *prompt) {
    int status;
    press(prompt, "\x04");
    g_assert_cmpint(waitpid(prompt->pid, &status, 0), ==, prompt->pid);
    g_assert_cmpint(status, ==, 0);
    close(prompt->terminal);
    g_string_free(prompt->unread, TRUE);
}

static void test_editing(void) {
    Prompt prompt = start("t.csv");
    press(&prompt, "pch exchange = W @ R\n");
    await_editor(&prompt, "> ");
    exchange(&prompt, "onsome PROCS\n", "\n");
    exchange(&prompt, "match run = exch\t\n", "Found 1 p-chain on {0}");
    exchange(&prompt, "print nothing\n", "prompt:4:7: unknown name 'nothing'");
    exchange(&prompt, "help wher\t\n", "The nodes at which EXPR holds.");
    exchange(&prompt, "print 6 * 7\n", "42");
    exchange(&prompt, "\x1b[A + 100\n", "142");
    press(&prompt, "print (1 +\n");
    await_editor(&prompt, "> ");
    press(&prompt, "2");
    await(&prompt, "2");
    press(&prompt, "\x03");
    await_editor(&prompt, "? ");
    exchange(&prompt, "print count(leaf) * 111\n", "222");
    leave(&prompt);

    prompt = start("t.csv");
    exchange(&prompt, "\x1b[A + NPROCS\n", "print count(leaf) * 111");
    leave(&prompt);
}

/* Left alone, this statement would take hours. */
static void test_interrupt_ends_only_the_statement(void) {
    g_autoptr(GString) table = g_string_new("pid,type\n");
    for (int i = 0; i < 20000; i++)
        g_string_append(table, "0,U\n");
    test_write_file("long.csv", table->str);
    Prompt prompt = start("long.csv");
    press(&prompt,
          "match m = REMAINDER; print sum(map(leaf, sum(map(sibling, count(sibling)))))\n");
    await(&prompt, "using 1 process.");
    await(&prompt, "\rComputing");
    exchange(&prompt, "\x03", "Interrupted");
    exchange(&prompt, "print count(leaf) + 1\n", "20001");
    leave(&prompt);
}

static void test_piped(void) {
    g_auto(TestResult) result =
        test_spawn_clew((const char *const[]){"query", "t.csv", NULL},
                        "p = W\nonall {0}\nmatch m = p\nprint oops\nprint 2\nprint (");
    g_assert_cmpstr(result.out, ==,
                    "Match succeeded.\nFound 1 p-chain on {0}; using 1 process.\n2\n");
    assert_contains(result.err, "prompt:4:7: unknown name 'oops'");
    assert_contains(result.err, "prompt:6:8: expected a value");
    g_assert_cmpint(result.status, ==, 2);
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    test_write_file("t.csv", "pid,type,peer\n0,W,1\n1,R,0\n");
    g_test_add_func("/prompt/editing", test_editing);
    g_test_add_func("/prompt/interrupt", test_interrupt_ends_only_the_statement);
    g_test_add_func("/prompt/piped", test_piped);
    return test_run();
}
