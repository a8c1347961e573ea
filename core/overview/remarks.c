#include "base/text.h"
#include "overview/remarks-private.h"

enum { MOST_RANKS_NAMED = 4 };

static void free_remark(gpointer data) {
    ClewRemark *remark = data;
    g_free(remark->text);
    g_string_free(remark->detail, TRUE);
    g_array_unref(remark->rows);
    g_free(remark);
}

GPtrArray *clew_remarks_new(void) {
    return g_ptr_array_new_with_free_func(free_remark);
}

ClewRemark *clew_remark_add(GPtrArray *remarks, ClewLead lead, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    ClewRemark remark = {g_strdup_vprintf(format, arguments), g_string_new(NULL), .lead = lead,
                         .rows = clew_ids_new(), .call = CLEW_NONE};
    va_end(arguments);
    remark.text[0] = g_ascii_toupper(remark.text[0]);
    g_ptr_array_add(remarks, g_memdup2(&remark, sizeof remark));
    return remarks->pdata[remarks->len - 1];
}

void clew_remark_say(ClewRemark *remark, const char *format, ...) {
    GString *detail = g_string_append(remark->detail, remark->detail->len ? " " : "");
    gsize start = detail->len;
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(detail, format, arguments);
    va_end(arguments);
    detail->str[start] = g_ascii_toupper(detail->str[start]);
}

gboolean clew_remark_is_found(const ClewRemark *remark, const ClewHistory *history,
                              const ClewSearch *search) {
    const ClewIdSet *calls = history->calls.count > 0 ? search->calls : search->rows;
    g_autofree char *words = g_strconcat(remark->text, " ", remark->detail->str, NULL);
    return (remark->call != CLEW_NONE && clew_id_set_has(calls, remark->call)) ||
           clew_search_finds(search, words, remark->finding ? remark->finding->ranks : NULL);
}

const char *clew_say_quantity(ClewWords *words, double value, ClewUnit unit) {
    g_autofree char *text = clew_quantity_text(value, unit);
    return clew_words_format(words, "%s", text);
}

const char *clew_say_count(ClewWords *words, guint64 count, const char *noun) {
    return clew_words_format(words, "%s %s%s",
                             clew_say_quantity(words, (double)count, CLEW_UNIT_NONE), noun,
                             clew_plural(count));
}

const char *clew_say_ranks(ClewWords *words, const GArray *ranks) {
    guint32 first = clew_ids_get(ranks, 0);
    guint32 last = clew_ids_get(ranks, ranks->len - 1);
    if (ranks->len > 2 && last - first + 1 == ranks->len)
        return clew_words_format(words, "ranks %u to %u", first, last);
    if (ranks->len > MOST_RANKS_NAMED)
        return clew_say_count(words, ranks->len, "rank");
    const char *text = clew_words_format(words, "rank%s %u", clew_plural(ranks->len), first);
    for (guint i = 1; i < ranks->len; i++)
        text = clew_words_format(words, "%s%s %u", text, i + 1 < ranks->len ? "," : " and",
                                 clew_ids_get(ranks, i));
    return text;
}

ClewSurvey *clew_survey_new(const ClewHistory *history) {
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(ClewCosts) costs = clew_costs_new(history, NULL, NULL);
    ClewWords words = {history, texts};
    ClewSurvey *survey = g_new(ClewSurvey, 1);
    *survey = (ClewSurvey){clew_remarks_new(), clew_remarks_new(), clew_remarks_new(),
                           clew_remarks_new()};
    clew_survey_size(survey, &words, costs->profile);
    clew_survey_ending(survey, &words);
    clew_survey_time(survey, &words, costs->profile);
    clew_survey_frames(survey, &words);
    if (survey->size->len == 0)
        clew_remark_add(survey->size, CLEW_LEAD_NOWHERE, "The trace has %s and no events",
                        clew_say_count(&words, history->n_procs, "rank"));
    if (survey->time->len == 0)
        clew_remark_add(survey->time, CLEW_LEAD_NOWHERE, "The trace has no times of MPI calls")
            ->mood = CLEW_MOOD_UNSURE;
    return survey;
}

void clew_survey_free(ClewSurvey *survey) {
    g_ptr_array_unref(survey->size);
    g_ptr_array_unref(survey->calls);
    g_ptr_array_unref(survey->ending);
    g_ptr_array_unref(survey->time);
    g_free(survey);
}
