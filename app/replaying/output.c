#include "replaying/output.h"

#include "base/error.h"
#include "base/quoting.h"
#include "base/text.h"
#include "common/command.h"
#include "common/output.h"
#include "history/describe.h"
#include "session/json.h"

#include <string.h>

enum { MOST_DEPARTURES = 5 };

static json_object *add_array(json_object *object, const char *key) {
    json_object *array = json_object_new_array();
    json_object_object_add(object, key, array);
    return array;
}

static json_object *append_object(json_object *array) {
    json_object *object = json_object_new_object();
    json_object_array_add(array, object);
    return object;
}

static json_object *new_event(const char *name) {
    json_object *event = json_object_new_object();
    clew_json_add_text(event, "event", name);
    return event;
}

/* Takes over the event. `text` may be NULL for one that people need not see. */
static void emit(const ClewTeller *teller, json_object *event, const char *text) {
    if (teller->as_json)
        fprintf(teller->file, "%s\n",
                json_object_to_json_string_ext(event, JSON_C_TO_STRING_NOSLASHESCAPE));
    else if (text)
        fputs(text, teller->file);
    fflush(teller->file);
    json_object_put(event);
}

static void append_extension(GString *out, const ClewHalting *halting) {
    g_string_append(out, "The cut is extended on ");
    clew_append_ids(out, halting->extended);
    g_string_append(out, ", which others need in order to get through:\n");
    for (guint i = 0; i < halting->obstacles->len; i++) {
        const ClewObstacle *obstacle = &g_array_index(halting->obstacles, ClewObstacle, i);
        g_string_append_printf(out, "  %s", clew_quark_text(obstacle->call));
        clew_describe_site(out, " at ", obstacle->place);
        g_string_append_c(out, '\n');
    }
}

void clew_tell_breakpoint(const ClewTeller *teller, const char *statement, const GArray *core,
                          const ClewHalting *halting) {
    g_autoptr(GString) text = g_string_new(statement);
    if (halting->extended->len > 0)
        append_extension(text, halting);
    json_object *event = new_event("breakpoint");
    json_object_object_add(event, "core", clew_json_ids(core));
    json_object_object_add(event, "cut", clew_json_ids(halting->cut));
    json_object_object_add(event, "extended", clew_json_ids(halting->extended));
    clew_json_add_text(event, "message", text->str);
    emit(teller, event, text->str);
}

void clew_tell_start(const ClewTeller *teller, char **command, const char *folder,
                     const char *mirror, guint32 n_ranks) {
    g_autofree char *line = clew_quote_command(command);
    g_autofree char *place = clew_quote_word(folder);
    g_autofree char *copy = mirror ? clew_quote_word(mirror) : NULL;
    fprintf(stderr, "clew: replaying in %s: %s\n", place, line);
    if (copy)
        fprintf(stderr, "clew: the run writes into a mirror of that folder: %s\n", copy);
    json_object *event = new_event("start");
    clew_json_add_text(event, "command", line);
    clew_json_add_text(event, "folder", folder);
    clew_json_add_text(event, "mirror", mirror);
    clew_json_add_int(event, "processes", n_ranks);
    emit(teller, event, NULL);
}

void clew_tell_progress(const ClewTeller *teller, guint n_halted, guint32 n_ranks) {
    json_object *event = new_event("progress");
    clew_json_add_int(event, "halted", n_halted);
    clew_json_add_int(event, "processes", n_ranks);
    emit(teller, event, NULL);
}

static json_object *add_rank(json_object *array, const ClewReports *reports, guint32 rank) {
    const ClewLiveRank *live = &reports->ranks[rank];
    g_autofree char *occasion = clew_live_rank_occasion(live);
    g_autofree char *site = clew_live_rank_site(live);
    json_object *object = append_object(array);
    clew_json_add_int(object, "rank", rank);
    clew_json_add_text(object, "host", live->report.host);
    clew_json_add_int(object, "pid", live->report.pid);
    clew_json_add_text(object, "call", occasion);
    json_object_object_add(object, "midway", json_object_new_boolean(live->report.is_midway != 0));
    clew_json_add_text(object, "site", site);
    json_object *stack = add_array(object, "stack");
    for (guint i = 0; live->stack && i < live->stack->len; i++) {
        const ClewLiveFrame *frame = &g_array_index(live->stack, ClewLiveFrame, i);
        json_object *entry = append_object(stack);
        clew_json_add_text(entry, "function", clew_quark_text(frame->function));
        clew_json_add_text(entry, "file", clew_quark_text(frame->file));
        json_object_object_add(entry, "line",
                               frame->line ? json_object_new_int(frame->line) : NULL);
    }
    return object;
}

static void append_table(GString *out, const ClewReports *reports) {
    guint32 n_ranks = reports->plan->history->n_procs;
    int host_width = (int)strlen("Host");
    int site_width = (int)strlen("Line");
    for (guint32 rank = 0; rank < n_ranks; rank++) {
        g_autofree char *site = clew_live_rank_site(&reports->ranks[rank]);
        host_width = MAX(host_width, (int)strlen(reports->ranks[rank].report.host));
        site_width = MAX(site_width, site ? (int)strlen(site) : 0);
    }
    g_string_append_printf(out, "  %6s  %-*s  %7s  %-*s  %s\n", "Rank", host_width, "Host",
                           "Process", site_width, "Line", "Halted");
    for (guint32 rank = 0; rank < n_ranks; rank++) {
        const ClewRankReport *report = &reports->ranks[rank].report;
        g_autofree char *site = clew_live_rank_site(&reports->ranks[rank]);
        g_autofree char *occasion = clew_live_rank_occasion(&reports->ranks[rank]);
        const char *how = report->occasion != CLEW_AT_CALL ? "at"
                          : report->is_midway              ? "within"
                                                           : "before";
        g_string_append_printf(out, "  %6u  %-*s  %7u  %-*s  %s %s\n", rank, host_width,
                               report->host, report->pid, site_width, site ? site : "?", how,
                               occasion);
    }
}

void clew_tell_halted(const ClewTeller *teller, const ClewReports *reports, gboolean at_end) {
    guint32 n_ranks = reports->plan->history->n_procs;
    g_autoptr(GString) text = g_string_new("Halted ");
    clew_append_count(text, n_ranks, "rank");
    g_string_append(text, at_end ? " where the trace ends.\n" : " at the breakpoint.\n");
    append_table(text, reports);
    json_object *event = new_event("halted");
    clew_json_add_text(event, "reason", at_end ? "end" : "breakpoint");
    json_object *ranks = add_array(event, "ranks");
    for (guint32 rank = 0; teller->as_json && rank < n_ranks; rank++)
        add_rank(ranks, reports, rank);
    emit(teller, event, text->str);
}

void clew_tell_departed(const ClewTeller *teller, const ClewReports *reports, const GArray *ranks) {
    g_autoptr(GString) text = g_string_new(NULL);
    json_object *event = new_event("departed");
    json_object *array = add_array(event, "ranks");
    for (guint i = 0; i < ranks->len; i++) {
        g_autoptr(GString) own = g_string_new(NULL);
        clew_reports_append_departure(reports, clew_ids_get(ranks, i), own);
        clew_json_add_text(add_rank(array, reports, clew_ids_get(ranks, i)), "message", own->str);
        g_string_append(text, i < MOST_DEPARTURES ? own->str : "");
    }
    if (ranks->len > MOST_DEPARTURES) {
        clew_append_ids_briefly(g_string_append(text, "In all, these depart: "), ranks);
        g_string_append(text, ".\n");
    }
    clew_json_add_text(event, "message", text->str);
    emit(teller, event, text->str);
}

static void append_stack(GString *out, const GArray *stack) {
    for (guint i = 0; i < stack->len; i++) {
        const ClewLiveFrame *frame = &g_array_index(stack, ClewLiveFrame, i);
        g_string_append(out, "  ");
        if (frame->line > 0 && frame->function)
            g_string_append_printf(out, "%s at ", clew_quark_text(frame->function));
        clew_append_frame_place(out, frame);
        g_string_append_c(out, '\n');
    }
}

/* Ranks with the same stack come together, in the order of their lowest. */
void clew_tell_stacks(const ClewTeller *teller, const ClewReports *reports, const GArray *ranks) {
    g_autoptr(GArray) stacks = clew_answers_new();
    g_autoptr(GString) text = g_string_new(NULL);
    json_object *event = new_event("stacks");
    json_object *array = add_array(event, "ranks");
    for (guint i = 0; i < ranks->len; i++) {
        const GArray *stack = reports->ranks[clew_ids_get(ranks, i)].stack;
        g_autoptr(GString) own = g_string_new(NULL);
        if (!stack)
            continue;
        append_stack(own, stack);
        clew_answers_add(stacks, own->str, clew_ids_get(ranks, i));
        add_rank(array, reports, clew_ids_get(ranks, i));
    }
    for (guint i = 0; i < stacks->len; i++) {
        clew_append_ids(text, g_array_index(stacks, ClewGdbAnswer, i).ranks);
        g_string_append_printf(text, ":\n%s", g_array_index(stacks, ClewGdbAnswer, i).text);
    }
    emit(teller, event, text->str);
}

static void clear_answer(gpointer answer) {
    g_free(((ClewGdbAnswer *)answer)->text);
    g_array_unref(((ClewGdbAnswer *)answer)->ranks);
}

GArray *clew_answers_new(void) {
    GArray *answers = g_array_new(FALSE, FALSE, sizeof(ClewGdbAnswer));
    g_array_set_clear_func(answers, clear_answer);
    return answers;
}

/* gdb numbers the values that it prints, and an earlier command may have failed on some ranks. */
static const char *without_number(const char *text) {
    return *text == '$' ? text + 1 + strspn(text + 1, "0123456789") : text;
}

void clew_answers_add(GArray *answers, const char *text, guint32 rank) {
    guint i = 0;
    while (i < answers->len &&
           !g_str_equal(without_number(g_array_index(answers, ClewGdbAnswer, i).text),
                        without_number(text)))
        i++;
    if (i == answers->len)
        g_array_append_vals(answers, &(ClewGdbAnswer){g_strdup(text), clew_ids_new()}, 1);
    clew_ids_add(g_array_index(answers, ClewGdbAnswer, i).ranks, rank);
}

void clew_tell_answers(const ClewTeller *teller, const char *command, const GArray *answers) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "(gdb) %s\n", command);
    json_object *event = new_event("gdb");
    clew_json_add_text(event, "command", command);
    json_object *array = add_array(event, "answers");
    for (guint i = 0; i < answers->len; i++) {
        const ClewGdbAnswer *answer = &g_array_index(answers, ClewGdbAnswer, i);
        json_object *object = append_object(array);
        json_object_object_add(object, "ranks", clew_json_ids(answer->ranks));
        clew_json_add_text(object, "text", answer->text);
        g_autoptr(GString) lines = g_string_new(strchr(answer->text, '\n') ? "\n" : " ");
        g_string_append(lines, *answer->text ? answer->text : "(nothing)");
        g_string_replace(lines, "\n", "\n    ", 0);
        clew_append_ids(g_string_append(text, "  "), answer->ranks);
        g_string_append_printf(text, ":%s\n", lines->str);
    }
    emit(teller, event, text->str);
}

void clew_tell_continued(const ClewTeller *teller) {
    emit(teller, new_event("continued"), NULL);
}

void clew_tell_finished(const ClewTeller *teller, const char *reason, int status) {
    json_object *event = new_event("finished");
    clew_json_add_text(event, "reason", reason);
    clew_json_add_int(event, "status", status);
    emit(teller, event, NULL);
}

void clew_tell(const ClewTeller *teller, const char *event, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strchomp(g_strdup_vprintf(format, arguments));
    va_end(arguments);
    fprintf(stderr, "clew: %s\n", message);
    json_object *object = new_event(event);
    clew_json_add_text(object, "message", message);
    emit(teller, object, NULL);
}

int clew_tell_failure(const ClewTeller *teller, const GError *error) {
    g_autofree char *message = clew_error_format(error);
    json_object *event = new_event("error");
    clew_json_add_text(event, "message", message);
    emit(teller, event, NULL);
    clew_tell_finished(teller, "failed", CLEW_EXIT_BAD_INPUT);
    return clew_print_error(error);
}
