#include "replaying/consent.h"

#include "base/error.h"
#include "base/quoting.h"

#include <stdio.h>
#include <unistd.h>

/* Only the manifest counts. What the streams say was run is for people to read. */
gboolean clew_check_invocation(const char *bundle, const ClewInvocation *recorded, GError **error) {
    if (!recorded->command || !recorded->folder)
        return clew_fail(error, CLEW_ERROR_INPUT,
                         "%s: does not say how its run was launched, as a pack made without "
                         "--with-command does not; the replay needs -- COMMAND, as in "
                         "`-- mpiexec -n 4 ./program`",
                         bundle);
    g_autofree char *folder = clew_quote_word(recorded->folder);
    return g_file_test(recorded->folder, G_FILE_TEST_IS_DIR) ||
           clew_fail(error, CLEW_ERROR_INPUT,
                     "%s: its folder %s is not here; give a command after -- to run it elsewhere",
                     bundle, folder);
}

/* A terminal gives one line to a read, so what is typed ahead stays for the replay. */
static gboolean is_answer_yes(void) {
    char line[256] = "";
    if (read(STDIN_FILENO, line, sizeof line - 1) <= 0)
        fputc('\n', stderr);
    g_strstrip(line);
    return g_ascii_strcasecmp(line, "y") == 0 || g_ascii_strcasecmp(line, "yes") == 0;
}

gboolean clew_ask_consent(const char *bundle, const ClewInvocation *invocation, GError **error) {
    if (invocation->is_own)
        return TRUE;
    g_autofree char *command = clew_quote_command(invocation->command);
    g_autofree char *folder = clew_quote_word(invocation->folder);
    g_autofree char *warning =
        g_strdup_printf("%s: nothing shows that you recorded this command, which would run with "
                        "your rights:\n  in %s\n  %s\n",
                        bundle, folder, command);
    if (!isatty(STDIN_FILENO) || !isatty(STDERR_FILENO))
        return clew_fail(error, CLEW_ERROR_INPUT,
                         "%sThere is no terminal to ask on. Add --yes to run it, or give your own "
                         "with -- COMMAND",
                         warning);
    fprintf(stderr, "clew: %sRun it? [y/N] ", warning);
    return is_answer_yes() || clew_fail(error, CLEW_ERROR_INPUT, "nothing was run");
}
