#include "export/redaction/program-name.h"

#include "base/text.h"
#include "export/redaction/stream.h"
#include "formats/bundle/bundle.h"
#include "formats/pack/pack.h"

#include <string.h>

enum { START_BYTES = 1 << 16 };

#define LAUNCHERS                                                                                  \
    "^((mpiexec|mpirun)(\\.\\w+)?|orterun|prterun|srun|aprun|jsrun|ibrun|env|timeout|time|nice)$"
#define BARE_OPTIONS "^(--[\\w-]+=.*|-[nNc]?\\d+|--?(oversubscribe|allow-run-as-root|l|genvall))$"
#define OPTIONS_OF_ONE                                                                             \
    "^--?(n|np|N|c|ppn|x|f|hosts?|hostfile|machinefile|wdir|bind-to|map-by|ntasks|nodes|launcher|" \
    "iface)$"
#define OPTIONS_OF_TWO "^(-genv|-env|--?mca)$"

static gboolean fits(const char *pattern, const char *word) {
    return g_regex_match_simple(pattern, word, G_REGEX_RAW, 0);
}

/* How many words from the first on are a launcher's, or -1 if that is not known. */
static int count_launcher_words(char **words) {
    const char *word = *words;
    g_autofree char *name = g_path_get_basename(word);
    if (*word != '-')
        return fits(LAUNCHERS, name) || fits("^(\\w+=|[\\d.]+[smhd]?$)", word) ? 1 : 0;
    if (fits(BARE_OPTIONS, word))
        return 1;
    if (fits(OPTIONS_OF_ONE, word))
        return 2;
    if (!fits(OPTIONS_OF_TWO, word) || !words[1])
        return -1;
    return strchr(words[1], '=') ? 2 : 3;
}

/* Some tools join words without quotes, so a blank may lie within the program's folder. */
static gboolean may_go_on(char **word) {
    for (char **next = word + 1; **word == '/' && *next && !strchr("-/.", **next); next++)
        if (strchr(*next, '/'))
            return TRUE;
    return FALSE;
}

static char *find_in_command(const char *command) {
    g_auto(GStrv) words = NULL;
    int n_words = 0;
    if (!command || !g_shell_parse_argv(command, &n_words, &words, NULL))
        return NULL;
    for (int i = 0, skipped; i < n_words; i += skipped) {
        skipped = count_launcher_words(words + i);
        if (skipped < 0)
            return NULL;
        if (skipped == 0)
            return may_go_on(words + i) ? NULL : g_path_get_basename(words[i]);
    }
    return NULL;
}

/* A history has the launcher's command, but each rank wrote down its own. */
static char *find_in_streams(const char *trace) {
    if (clew_pack_recognise(trace)) {
        g_autoptr(GBytes) start =
            clew_pack_read_start(trace, CLEW_STREAM_PREFIX "*" CLEW_STREAM_ENDING, START_BYTES);
        return start ? clew_stream_program_name(start) : NULL;
    }
    g_autoptr(ClewBundle) bundle = clew_bundle_open(trace, NULL);
    char *name = NULL;
    for (guint i = 0; bundle && i < bundle->ranks->len && !name; i++) {
        g_auto(ClewRecords) records = {0};
        g_autoptr(GBytes) start =
            clew_bundle_open_stream(bundle, clew_ids_get(bundle->ranks, i), &records, NULL)
                ? g_bytes_new(records.file->opening.data, records.file->opening.size)
                : NULL;
        name = start ? clew_stream_program_name(start) : NULL;
    }
    return name;
}

char *clew_find_program_name(const ClewHistory *history) {
    g_autofree char *name = g_str_equal(history->format, "bundle")
                                ? find_in_streams(history->path)
                                : find_in_command(history->command);
    return name ? g_strdup(clew_quark_text(clew_intern_text(name, -1))) : NULL;
}
