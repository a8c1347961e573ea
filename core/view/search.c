#include "view/search.h"

#include "history/locations.h"
#include "history/one-sided/direction.h"

enum { MOST_TERMS = 32, ROWS_A_STEP = 1 << 16 };

typedef enum { RANK = 1 << 0, TAG = 1 << 1, LINE = 1 << 2, ANY_NUMBER = RANK | TAG | LINE } Sought;

typedef struct {
    Sought sought; /* 0 for a word */
    gint64 number;
    GRegex *pattern; /* for labels, or NULL */
} Term;

/* A bit for each term that holds. */
typedef guint32 Terms;

static const Term *term_at(const ClewSearch *search, guint i) {
    return &g_array_index(search->terms, Term, i);
}

static Terms all_terms(const ClewSearch *search) {
    return (Terms)(((guint64)1 << search->terms->len) - 1);
}

static void clear_term(gpointer term) {
    g_clear_pointer(&((Term *)term)->pattern, g_regex_unref);
}

static gboolean read_number(const char *word, gint64 *number) {
    return word && g_ascii_string_to_signed(word, 10, 0, G_MAXINT64, number, NULL);
}

static Sought read_keyword(const char *word) {
    return g_ascii_strcasecmp(word, "rank") == 0   ? RANK
           : g_ascii_strcasecmp(word, "tag") == 0  ? TAG
           : g_ascii_strcasecmp(word, "line") == 0 ? LINE
                                                   : 0;
}

/* Line 27 is not line 270. */
static char *write_pattern(const Term *term, const char *word) {
    if (term->sought)
        return term->sought & LINE ? g_strdup_printf(":%" G_GINT64_FORMAT "\\b", term->number)
                                   : NULL;
    g_autofree char *escaped = g_regex_escape_string(word, -1);
    return g_strconcat(escaped, clew_line_of_site(word) ? "\\b" : "", NULL);
}

static GArray *read_terms(const char *text) {
    GArray *terms = g_array_new(FALSE, FALSE, sizeof(Term));
    g_array_set_clear_func(terms, clear_term);
    g_auto(GStrv) words = g_regex_split_simple("[\\s=]+", text, 0, 0);
    for (char **word = words; *word && terms->len < MOST_TERMS; word++) {
        Term term = {0};
        if (!**word)
            continue;
        if (read_keyword(*word) && read_number(word[1], &term.number))
            term.sought = read_keyword(*word++);
        else if (read_number(*word, &term.number))
            term.sought = ANY_NUMBER;
        g_autofree char *pattern = write_pattern(&term, *word);
        term.pattern = pattern ? g_regex_new(pattern, G_REGEX_CASELESS, 0, NULL) : NULL;
        g_array_append_val(terms, term);
    }
    return terms;
}

static Terms terms_of_label(const ClewSearch *search, const char *label) {
    Terms terms = 0;
    for (guint i = 0; label && i < search->terms->len; i++)
        if (term_at(search, i)->pattern &&
            g_regex_match(term_at(search, i)->pattern, label, 0, NULL))
            terms |= 1U << i;
    return terms;
}

static Terms terms_of_number(const ClewSearch *search, Sought sought, gint64 number) {
    Terms terms = 0;
    for (guint i = 0; i < search->terms->len; i++)
        if (term_at(search, i)->sought & sought && term_at(search, i)->number == number)
            terms |= 1U << i;
    return terms;
}

gboolean clew_search_finds(const ClewSearch *search, const char *label, const GArray *ranks) {
    Terms terms = terms_of_label(search, label);
    for (guint i = 0; ranks && i < ranks->len; i++)
        terms |= terms_of_number(search, RANK, clew_ids_get(ranks, i));
    return terms == all_terms(search);
}

typedef struct {
    ClewSearch *search;
    const ClewHistory *history;
    GHashTable *of_quark; /* Terms */
    Terms *of_site;       /* by call site */
    guint64 *rows;
    guint64 *calls;
} Scan;

static Terms terms_of_quark(const Scan *scan, ClewQuark quark) {
    gpointer terms = NULL;
    if (quark &&
        !g_hash_table_lookup_extended(scan->of_quark, GUINT_TO_POINTER(quark), NULL, &terms)) {
        terms = GUINT_TO_POINTER(terms_of_label(scan->search, clew_quark_text(quark)));
        g_hash_table_insert(scan->of_quark, GUINT_TO_POINTER(quark), terms);
    }
    return GPOINTER_TO_UINT(terms);
}

static Terms terms_of_site(const Scan *scan, const ClewCallSite *from) {
    const ClewStacks *stacks = scan->history->stacks;
    Terms terms = terms_of_quark(scan, from->call) | terms_of_quark(scan, from->site) |
                  terms_of_quark(scan, from->routine) | terms_of_quark(scan, from->callpath);
    for (ClewStack at = from->stack; at != CLEW_NO_STACK; at = clew_stack_caller(stacks, at)) {
        const ClewStackFrame *frame = clew_stack_top(stacks, at);
        if (frame->owner != CLEW_CODE_RUNTIME)
            terms |= terms_of_quark(scan, frame->function) | terms_of_quark(scan, frame->place);
    }
    return terms;
}

static Terms terms_of_call(const Scan *scan, ClewCall call) {
    return scan->of_site[clew_call_code(&scan->history->calls, CLEW_CALLS_SITE, call)];
}

/* A message is found by the call that started it, and by the one that ended it. */
static void scan_row(const Scan *scan, ClewEvent row) {
    const ClewHistory *history = scan->history;
    Terms all = all_terms(scan->search);
    Terms terms =
        terms_of_number(scan->search, RANK, clew_history_pid(history, row)) |
        terms_of_number(scan->search, TAG, clew_history_integer(history, CLEW_FIELD_TAG, row));
    if (clew_type_is_access(clew_history_type(history, row)) ||
        clew_history_op(history, row)->object != CLEW_OBJECT_COMM)
        terms |= terms_of_quark(scan, clew_history_quark(history, CLEW_FIELD_COMM, row)) |
                 terms_of_quark(scan, clew_history_quark(history, CLEW_FIELD_OP, row));
    ClewCall calls[] = {clew_history_start_call(history, row),
                        clew_history_call(history, CLEW_DETAIL_END_CALL, row)};
    for (guint i = 0; i < G_N_ELEMENTS(calls); i++) {
        if (calls[i] != CLEW_NONE && (terms | terms_of_call(scan, calls[i])) == all) {
            clew_bits_set(scan->calls, calls[i]);
            clew_bits_set(scan->rows, row);
        }
    }
    if (calls[0] != CLEW_NONE)
        return;
    ClewCallSite from = clew_history_call_site(history, row);
    terms |= terms_of_site(scan, &from) |
             terms_of_quark(scan, clew_history_quark(history, CLEW_FIELD_OP, row));
    if (terms == all)
        clew_bits_set(scan->rows, row);
}

static gboolean scan_run(const Scan *scan, const ClewProgress *progress) {
    const ClewHistory *history = scan->history;
    const ClewCalls *calls = &history->calls;
    for (guint i = 0; i < calls->sites->len; i++)
        scan->of_site[i] = terms_of_site(scan, &g_array_index(calls->sites, ClewCallSite, i));
    for (guint32 rank = 0; calls->count && rank < history->n_procs; rank++) {
        Terms terms = terms_of_number(scan->search, RANK, rank);
        for (ClewCall call = calls->first[rank]; call < calls->first[rank + 1]; call++)
            if ((terms | terms_of_call(scan, call)) == all_terms(scan->search))
                clew_bits_set(scan->calls, call);
    }
    for (ClewEvent row = 0; row < history->n_rows; row++) {
        if (row % ROWS_A_STEP == 0 &&
            !clew_progress_step(progress, "Searching", (double)row / history->n_rows, NULL))
            return FALSE;
        scan_row(scan, row);
    }
    return TRUE;
}

ClewSearch *clew_search_new(const ClewHistory *history, const char *text,
                            const ClewProgress *progress) {
    g_autoptr(ClewSearch) search = g_atomic_rc_box_new0(ClewSearch);
    search->text = g_strdup(text);
    search->terms = read_terms(text);
    g_autoptr(GHashTable) of_quark = g_hash_table_new(NULL, NULL);
    g_autofree Terms *of_site = g_new(Terms, history->calls.sites->len);
    Scan scan = {search,
                 history,
                 of_quark,
                 of_site,
                 clew_bits_new(history->n_rows),
                 clew_bits_new(history->calls.count)};
    gboolean is_whole = scan_run(&scan, progress);
    search->rows = clew_id_set_new(scan.rows, history->n_rows);
    search->calls = clew_id_set_new(scan.calls, history->calls.count);
    return is_whole ? g_steal_pointer(&search) : NULL;
}

ClewIdSet *clew_search_find_nodes(const ClewSearch *search, const ClewTree *tree) {
    g_autoptr(GHashTable) of_quark = g_hash_table_new(NULL, NULL);
    Scan scan = {(ClewSearch *)search, tree->history, of_quark};
    guint64 *bits = clew_bits_new(tree->n_nodes);
    for (guint32 node = 1; node < tree->n_nodes; node++) {
        guint32 rank = clew_tree_pid(tree, node);
        Terms terms = terms_of_quark(&scan, clew_tree_name(tree, node)) |
                      (rank == CLEW_NONE ? 0 : terms_of_number(search, RANK, rank));
        if (terms == all_terms(search))
            clew_bits_set(bits, node);
    }
    return clew_id_set_new(bits, tree->n_nodes);
}

static void clear_search(gpointer data) {
    ClewSearch *search = data;
    g_free(search->text);
    g_array_unref(search->terms);
    clew_id_set_unref(search->rows);
    clew_id_set_unref(search->calls);
}

ClewSearch *clew_search_ref(const ClewSearch *search) {
    return g_atomic_rc_box_acquire((ClewSearch *)search);
}

void clew_search_unref(ClewSearch *search) {
    g_atomic_rc_box_release_full(search, clear_search);
}
