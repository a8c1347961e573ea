#include "diagnostics/words.h"

#include "base/text.h"
#include "history/attributes.h"
#include "history/describe.h"

const char *clew_words_format(ClewWords *words, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(words->texts, text);
    return text;
}

static const char *keep(ClewWords *words, GString *text) {
    g_ptr_array_add(words->texts, g_string_free(text, FALSE));
    return words->texts->pdata[words->texts->len - 1];
}

const char *clew_words_ranks(ClewWords *words, const GArray *ranks) {
    GString *text = g_string_new(NULL);
    clew_describe_ranks(text, "rank", ranks);
    return keep(words, text);
}

/* NULL for no value. */
static const char *value_of(ClewWords *words, ClewField field, ClewEvent row) {
    ClewValue value = clew_history_get(words->history, field, row);
    if (value.kind == CLEW_NIL)
        return NULL;
    GString *text = g_string_new(NULL);
    clew_scalar_append(text, value);
    return keep(words, text);
}

const char *clew_words_call(ClewWords *words, ClewEvent row) {
    GString *text = g_string_new(NULL);
    clew_describe_call(text, words->history, row);
    return keep(words, text);
}

const char *clew_words_call_site(ClewWords *words, ClewCallSite from) {
    return clew_words_format(words, "%s%s", clew_quark_text(from.call),
                             clew_words_at(words, from.location));
}

const char *clew_words_site(ClewWords *words, ClewStack stack) {
    const ClewStacks *stacks = words->history->stacks;
    if (!stack)
        return "a place that the trace does not show";
    GString *text = g_string_new(NULL);
    clew_append_frame(text, clew_stack_top(stacks, clew_stack_site(stacks, stack)));
    return keep(words, text);
}

const char *clew_words_within(ClewWords *words, ClewEvent row) {
    if (clew_history_text(words->history, CLEW_FIELD_CALL, row))
        return clew_words_format(words, " in %s", clew_words_call(words, row));
    return clew_words_at(words, clew_history_location(words->history, row));
}

const char *clew_words_last_call(ClewWords *words, guint32 pid) {
    const ClewHistory *history = words->history;
    ClewCallSite last = clew_history_last_call_site(history, pid);
    if (last.call)
        return clew_words_call_site(words, last);
    return history->first[pid] < history->first[pid + 1]
               ? clew_words_call(words, history->first[pid + 1] - 1)
               : "the start of MPI";
}

const char *clew_words_at(ClewWords *words, ClewQuark site) {
    GString *text = g_string_new(NULL);
    clew_describe_site(text, " at ", site);
    return keep(words, text);
}

const char *clew_words_tag(ClewWords *words, ClewEvent row) {
    const char *tag = value_of(words, CLEW_FIELD_TAG, row);
    if (tag)
        return clew_words_format(words, "tag %s", tag);
    return clew_history_code(words->history, CLEW_FIELD_WILDCARD, row) == 1 ? "any tag" : NULL;
}

const char *clew_words_on(ClewWords *words, ClewEvent row) {
    const char *comm = value_of(words, CLEW_FIELD_COMM, row);
    if (!comm || g_str_equal(comm, "world"))
        return "";
    for (guint i = 0; i < words->history->comms->len; i++) {
        const ClewComm *known = &g_array_index(words->history->comms, ClewComm, i);
        if (g_strcmp0(clew_quark_text(known->name), comm) == 0 && known->members->len > 0)
            return clew_words_format(words, " on %s (%s)", comm,
                                     clew_words_ranks(words, known->members));
    }
    return clew_words_format(words, " on %s", comm);
}

const char *clew_words_envelope(ClewWords *words, ClewEvent row) {
    const char *tag = clew_words_tag(words, row);
    return clew_words_format(words, "%s%s%s", tag ? " with " : "", tag ? tag : "",
                             clew_words_on(words, row));
}

const char *clew_words_count(ClewWords *words, guint64 count, const char *noun) {
    GString *text = g_string_new(NULL);
    clew_append_count(text, count, noun);
    return keep(words, text);
}

const char *clew_words_duration(ClewWords *words, double seconds) {
    if (seconds >= 100)
        return clew_words_format(words, "%.0f s", seconds);
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    gboolean is_short = seconds < 0.9995; /* which three digits would round to 1e+03 ms */
    g_ascii_formatd(digits, sizeof digits, "%.3g", is_short ? seconds * 1000 : seconds);
    return clew_words_format(words, "%s %s", digits, is_short ? "ms" : "s");
}

const char *clew_words_finalize(const ClewHistory *history) {
    return clew_functions[clew_calls_use_shmem(&history->calls) ? CLEW_SHMEM_finalize
                                                                : CLEW_MPI_Finalize]
        .name;
}
