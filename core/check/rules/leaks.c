/* Objects that are never freed, by the stack that made them. */
#include "check/rules/rules.h"

#include "formats/stream/violations.h"

enum {
    MANY = 1000,      /* MPICH has room for some 2,000 communicators, windows and files */
    MANY_ROUNDS = 32, /* a set-up, or a test, goes through fewer cases */
};

typedef struct {
    const ClewAnnotation *annotation;
    ClewSubject kind;
    gint64 count;
    gboolean is_final;
    gboolean grows;
    ClewCallSite from;
} Leak;

static Leak read_leak(const ClewHistory *history, const ClewAnnotation *annotation) {
    gint64 values[CLEW_LEAK_NAME];
    for (guint32 i = 0; i < CLEW_LEAK_NAME; i++)
        values[i] =
            CLAMP(clew_annotation_value(&history->annotations, annotation, i), 0, G_MAXINT32);
    const ClewCall *first = &history->calls.first[annotation->pid];
    ClewQuark function = clew_function_name_read(clew_numbers_of(history, annotation),
                                                 annotation->n_values, CLEW_LEAK_NAME);
    gboolean is_known = values[CLEW_LEAK_KIND] < CLEW_N_HANDLE_KINDS;
    return (Leak){annotation,
                  is_known ? (ClewSubject)values[CLEW_LEAK_KIND] : CLEW_SUBJECT_OTHER,
                  is_known ? values[CLEW_LEAK_COUNT] : 0,
                  values[CLEW_LEAK_IS_FINAL] != 0,
                  MIN(values[CLEW_LEAK_ROUNDS], values[CLEW_LEAK_COUNT]) >= MANY_ROUNDS &&
                      values[CLEW_LEAK_SPAN] >= (first[1] - first[0]) / 2,
                  clew_site_of_annotation(history, annotation, function)};
}

/* The latest word of each origin, for the ranks from `first_pid` to before `end_pid`. */
static GArray *list_leaks(const ClewHistory *history, guint32 first_pid, guint32 end_pid) {
    const GArray *all = history->annotations.by_kind[CLEW_ANNOTATION_LEAK];
    GArray *leaks = g_array_new(FALSE, FALSE, sizeof(Leak));
    g_autoptr(GHashTable) ranks = g_hash_table_new(NULL, NULL); /* + 1, by origin */
    for (guint i = all->len; i-- > 0;) {
        const ClewAnnotation *annotation = &g_array_index(all, ClewAnnotation, i);
        gpointer rank = GUINT_TO_POINTER(annotation->pid + 1);
        gpointer origin = GUINT_TO_POINTER(
            (guint)clew_annotation_value(&history->annotations, annotation, CLEW_LEAK_ORIGIN));
        if (annotation->pid < first_pid || annotation->pid >= end_pid ||
            g_hash_table_lookup(ranks, origin) == rank)
            continue;
        g_hash_table_insert(ranks, origin, rank);
        Leak leak = read_leak(history, annotation);
        if (leak.count > 0)
            g_array_append_val(leaks, leak);
    }
    return leaks;
}

/* The rank's last call, if it died in that and the call makes what `leak` may have used up; or
 * NULL. Each window and file takes a communicator. */
static const ClewCallSite *find_exhausted(const ClewHistory *history, const Leak *leak) {
    guint32 pid = leak->annotation->pid;
    ClewCall last = history->calls.first[pid + 1] - 1;
    ClewEffect effect = clew_call_function(&history->calls, last)->effect;
    ClewFate fate = clew_end_fate_of(history, pid);
    gboolean takes_comm = leak->kind == CLEW_SUBJECT_COMM || leak->kind == CLEW_SUBJECT_WINDOW ||
                          leak->kind == CLEW_SUBJECT_FILE;
    gboolean has_died = !history->was_stopped && fate != CLEW_FATE_RUNNING &&
                        clew_call_code(&history->calls, CLEW_CALLS_DURATION, last) == CLEW_NIL_CODE;
    return has_died && takes_comm && leak->count >= MANY / 2 && effect >= CLEW_EFFECT_MAKES_COMM &&
                   effect <= CLEW_EFFECT_MAKES_FILE
               ? clew_call_site(&history->calls, last)
               : NULL;
}

static const char *count_words(ClewWords *words, const Leak *leak) {
    const char *noun =
        leak->kind == CLEW_SUBJECT_REQUEST ? "persistent request" : clew_subject_noun(leak->kind);
    return clew_words_format(words, "%s%s", leak->is_final ? "" : "some ",
                             clew_words_count(words, (guint64)leak->count, noun));
}

static void say_leak(ClewDraft *draft, const Leak *leak, const ClewCallSite *exhausted) {
    ClewWords *words = draft->words;
    clew_draft_say(draft, "rank %u %s %s from %s", leak->annotation->pid,
                   leak->is_final ? "never freed" : "had not freed", count_words(words, leak),
                   clew_words_call_site(words, leak->from));
    if (leak->grows)
        clew_draft_say(draft, "their number grew with the run");
    if (exhausted)
        clew_draft_say(draft, "MPI probably had none left for %s, where the run ended",
                       clew_words_call_site(words, *exhausted));
}

/* Before the end of MPI, the program might yet have freed them. */
static void report(ClewCheckContext *context, const Leak *leak) {
    const ClewCallSite *exhausted = find_exhausted(context->history, leak);
    gboolean is_many = leak->count >= MANY;
    gboolean is_grave =
        exhausted || (leak->is_final ? leak->grows || is_many : leak->grows && is_many);
    if (!is_grave && !leak->is_final)
        return;
    ClewDraft *draft = clew_drafts_open(
        context->drafts, (ClewLikeness){CLEW_FINDING_LEAKED_OBJECT,
                                        {is_grave ? leak->from.stack : leak->from.site,
                                         leak->from.call, (guint32)is_grave}});
    draft->finding->severity = is_grave ? CLEW_SEVERITY_WARNING : CLEW_SEVERITY_NOTE;
    if (clew_draft_is_new(draft))
        say_leak(draft, leak, exhausted);
    clew_draft_add_rank(draft, leak->annotation->pid, CLEW_CULPRIT);
    clew_draft_add_site(draft, leak->annotation->pid, leak->from);
}

void clew_check_leaks(ClewCheckContext *context) {
    g_autoptr(GArray) leaks = list_leaks(context->history, 0, context->history->n_procs);
    for (guint i = leaks->len; i-- > 0;)
        report(context, &g_array_index(leaks, Leak, i));
}

void clew_say_exhaustion(const ClewCheckContext *context, ClewDraft *draft, guint32 pid) {
    g_autoptr(GArray) leaks = list_leaks(context->history, pid, pid + 1);
    for (guint i = 0; i < leaks->len; i++) {
        const Leak *leak = &g_array_index(leaks, Leak, i);
        if (!find_exhausted(context->history, leak))
            continue;
        clew_draft_say(
            draft, "MPI had probably run out of communicators: %s from %s were not freed",
            count_words(draft->words, leak), clew_words_call_site(draft->words, leak->from));
        clew_draft_add_site(draft, pid, leak->from);
    }
}
