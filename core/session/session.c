#include "lang/parser.h"
#include "session/json.h"
#include "session/run.h"
#include "tree/node.h"

struct ClewSession {
    GMutex lock; /* of `state` */
    ClewState *state;
};

static gboolean (*const runners[CLEW_N_STATEMENT_KINDS])(ClewRun *run) = {
    [CLEW_STATEMENT_SET] = clew_run_set,
    [CLEW_STATEMENT_TAG] = clew_run_tag,
    [CLEW_STATEMENT_CHAIN] = clew_run_pattern,
    [CLEW_STATEMENT_PCHAIN] = clew_run_pattern,
    [CLEW_STATEMENT_PTCHAIN] = clew_run_pattern,
    [CLEW_STATEMENT_DEF] = clew_run_def,
    [CLEW_STATEMENT_MATCH] = clew_run_match,
    [CLEW_STATEMENT_MATCHCHAIN] = clew_run_matchchain,
    [CLEW_STATEMENT_RESTORE] = clew_run_restore,
    [CLEW_STATEMENT_CURSOR] = clew_run_cursor,
    [CLEW_STATEMENT_BREAK] = clew_run_break,
    [CLEW_STATEMENT_COMPUTE] = clew_run_compute,
    [CLEW_STATEMENT_DROP] = clew_run_drop,
    [CLEW_STATEMENT_PRINT] = clew_run_print,
    [CLEW_STATEMENT_ASSERT] = clew_run_assert,
    [CLEW_STATEMENT_SHOW] = clew_run_show,
    [CLEW_STATEMENT_PARTITION] = clew_run_partition,
    [CLEW_STATEMENT_VIEW] = clew_run_view,
    [CLEW_STATEMENT_DESTINATIONS] = clew_run_summary,
    [CLEW_STATEMENT_SOURCES] = clew_run_summary,
    [CLEW_STATEMENT_OWNERS] = clew_run_summary,
    [CLEW_STATEMENT_EVENTTYPES] = clew_run_summary,
    [CLEW_STATEMENT_INCLUDE] = clew_run_include,
    [CLEW_STATEMENT_HELP] = clew_run_help,
};

ClewSession *clew_session_new(const ClewHistory *history) {
    ClewSession *session = g_new0(ClewSession, 1);
    g_mutex_init(&session->lock);
    session->state = clew_state_new(history);
    for (guint i = 0; history->trees && i < history->trees->len; i++)
        g_ptr_array_add(session->state->matches,
                        clew_match_new_ready_made(history, history->trees->pdata[i]));
    return session;
}

void clew_session_free(ClewSession *session) {
    clew_state_unref(session->state);
    g_mutex_clear(&session->lock);
    g_free(session);
}

ClewState *clew_session_dup_state(ClewSession *session) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&session->lock);
    return clew_state_ref(session->state);
}

void clew_session_set_state(ClewSession *session, const ClewState *state) {
    g_mutex_lock(&session->lock);
    g_autoptr(ClewState) old = session->state;
    session->state = clew_state_ref(state);
    g_mutex_unlock(&session->lock);
}

json_object *clew_run_add_json_array(ClewRun *run, const char *key) {
    json_object *array = run->report.json ? json_object_new_array() : NULL;
    clew_run_add_json(run, key, array);
    return array;
}

void clew_run_add_hints(ClewRun *run, const GPtrArray *hints) {
    for (guint i = 0; i < hints->len; i++)
        g_string_append_printf(run->report.text, "  %s\n", (const char *)hints->pdata[i]);
}

void clew_run_add_eval_hints(ClewRun *run, const ClewEval *eval) {
    g_autoptr(GPtrArray) hints = g_ptr_array_new_with_free_func(g_free);
    clew_eval_add_hints(eval, hints);
    clew_run_add_hints(run, hints);
}

static int compare_spans(gconstpointer a, gconstpointer b) {
    return CLEW_COMPARE(((const ClewSpan *)a)->start, ((const ClewSpan *)b)->start);
}

/* The statement as written, but with each `select` as the node that it meant. */
static char *logged_text(const ClewRun *run) {
    ClewSpan span = run->statement->span;
    GArray *selects = run->scope.selects;
    g_autoptr(GString) text = g_string_new(NULL);
    g_array_sort(selects, compare_spans);
    for (guint i = 0; i < selects->len; i++) {
        ClewSpan select = g_array_index(selects, ClewSpan, i);
        g_string_append_len(text, span.source->text + span.start, select.start - span.start);
        clew_node_append_address(text, run->options->selection);
        span.start = select.end;
    }
    g_string_append_len(text, span.source->text + span.start, span.end - span.start);
    return g_ref_string_new(text->str);
}

/* An error can arise in a guard, function or formula written long before. It is reported at the
 * statement that ran into it. */
static void point_at_statement(const ClewStatement *statement, GError **error) {
    const ClewErrorPlace *place = clew_error_get_place(*error);
    ClewSpan span = statement->span;
    if (!place) {
        clew_error_point_at(error, span);
    } else if (statement->kind != CLEW_STATEMENT_INCLUDE &&
               (place->source != span.source || place->start < span.start)) {
        g_autoptr(GError) earlier = g_steal_pointer(error);
        clew_fail_at(error, span, (ClewError)earlier->code, "%s (at %s:%u:%u)", earlier->message,
                     place->file, place->line, place->column);
    }
}

static void begin_run(ClewRun *run) {
    const ClewState *draft = run->draft;
    const ClewMatch *latest = clew_state_latest_match(draft);
    run->scope = (ClewScope){
        .history = draft->history,
        .definitions = draft->definitions,
        .sheet = clew_sheet_ref(draft->sheet),
        .trees = clew_state_list_trees(draft),
        .tree = latest ? latest->tree : NULL,
        .selection = run->options->selection,
        .selects = g_array_new(FALSE, FALSE, sizeof(ClewSpan)),
    };
    run->report = (ClewReport){.statement = run->statement, .text = g_string_new(NULL)};
    if (run->options->wants_json)
        run->report.json = clew_json_begin_report(run->statement);
}

static void end_run(ClewRun *run) {
    json_object_put(run->report.json);
    g_string_free(run->report.text, TRUE);
    g_array_unref(run->scope.selects);
    g_ptr_array_unref((GPtrArray *)run->scope.trees);
    clew_sheet_unref((ClewSheet *)run->scope.sheet);
}

/* Runs a statement on the draft. With a session, the draft is then published. */
static gboolean run_statement(ClewRun run, ClewStatement *statement, ClewSession *session) {
    if (!clew_progress_step(run.options->progress, "Running", -1, run.error))
        return FALSE;
    run.statement = statement;
    clew_run_offer_trees(&run);
    begin_run(&run);
    clew_run_yield_trees(&run);
    gboolean ran = runners[statement->kind](&run);
    if (ran) {
        g_autoptr(GRefString) text = logged_text(&run);
        run.report.source = text;
        if (run.include_depth == 0 && statement->kind != CLEW_STATEMENT_HELP)
            g_ptr_array_add(run.draft->script, g_ref_string_acquire(text));
        if (session)
            clew_session_set_state(session, run.draft);
        if (run.report.json)
            clew_json_end_report(&run.report);
        if (run.options->on_report)
            run.options->on_report(&run.report, run.options->data);
    } else {
        point_at_statement(statement, run.error);
    }
    end_run(&run);
    return ran;
}

gboolean clew_run_source(ClewRun *run, const ClewSource *source) {
    g_autoptr(ClewParser) parser = clew_parser_new(source);
    ClewRun inner = *run;
    inner.include_depth++;
    while (clew_parser_has_more(parser)) {
        g_autoptr(ClewStatement) statement =
            clew_parser_next(parser, run->draft->definitions, run->error);
        if (!statement || !run_statement(inner, statement, NULL)) {
            /* More typing at a prompt cannot finish a file. */
            if (g_error_matches(*run->error, CLEW_ERROR, CLEW_ERROR_INCOMPLETE))
                (*run->error)->code = CLEW_ERROR_SCRIPT;
            return FALSE;
        }
    }
    return TRUE;
}

static gboolean only_defines(const ClewStatement *statement) {
    gboolean (*runner)(ClewRun *) = runners[statement->kind];
    return runner == clew_run_set || runner == clew_run_tag || runner == clew_run_pattern ||
           runner == clew_run_def;
}

static void publish_definitions(ClewSession *session, ClewState **shared) {
    if (*shared && (*shared)->script->len > session->state->script->len)
        clew_session_set_state(session, *shared);
    g_clear_pointer(shared, clew_state_unref);
}

/* A definition that fails leaves its draft as it was, so definitions in a row share one. A copy for
 * each would make a long script quadratic. */
static gboolean run_next(ClewRun run, ClewParser *parser, ClewSession *session,
                         ClewState **shared) {
    g_autoptr(ClewStatement) statement =
        clew_parser_next(parser, (*shared ? *shared : session->state)->definitions, run.error);
    if (!statement)
        return FALSE;
    if (only_defines(statement)) {
        run.draft = *shared = *shared ? *shared : clew_state_copy(session->state);
        return run_statement(run, statement, NULL);
    }
    publish_definitions(session, shared);
    g_autoptr(ClewState) draft = run.draft = clew_state_copy(session->state);
    return run_statement(run, statement, session);
}

gboolean clew_session_run(ClewSession *session, const ClewSource *source,
                          const ClewRunOptions *options, guint32 *stopped_at, GError **error) {
    g_autoptr(ClewParser) parser = clew_parser_new(source);
    ClewState *shared = NULL;
    while (clew_parser_has_more(parser)) {
        g_autoptr(GError) failure = NULL;
        ClewRun run = {.options = options, .n_includes = &(guint){0}, .error = &failure};
        if (stopped_at)
            *stopped_at = clew_parser_offset(parser);
        if (run_next(run, parser, session, &shared))
            continue;
        publish_definitions(session, &shared);
        if (!options->on_error || failure->domain != CLEW_ERROR ||
            failure->code == CLEW_ERROR_INCOMPLETE) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return FALSE;
        }
        options->on_error(failure, options->data);
    }
    publish_definitions(session, &shared);
    return TRUE;
}
