/* Whether the members of a setup agree on the arguments that MPI needs alike. */
#include "base/containers/hash.h"
#include "check/collectives/votes.h"
#include "format/agreement-format.h"

#define NAME(constant) #constant

enum { MOST_VALUES_SAID = 8 };

static gint64 value_at(const ClewHistory *history, const ClewVote *vote, guint32 index) {
    return clew_annotation_value(&history->annotations, vote->argument, index + 1);
}

static guint32 count_values(const ClewVote *vote) {
    return MAX(vote->argument->n_values, 1) - 1;
}

static const char *describe_number(ClewWords *words, const ClewVote *vote,
                                   gboolean is_norm G_GNUC_UNUSED) {
    return clew_words_format(words, "%" G_GINT64_FORMAT, value_at(words->history, vote, 0));
}

static const char *describe_logical(ClewWords *words, const ClewVote *vote,
                                    gboolean is_norm G_GNUC_UNUSED) {
    return value_at(words->history, vote, 0) ? "true" : "false";
}

static const char *describe_array(ClewWords *words, const ClewVote *vote,
                                  gboolean is_norm G_GNUC_UNUSED) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint32 i = 0; i < MIN(count_values(vote), MOST_VALUES_SAID); i++)
        g_string_append_printf(text, "%s%" G_GINT64_FORMAT, i ? ", " : "",
                               value_at(words->history, vote, i));
    return clew_words_format(words, "{%s%s}", text->str,
                             count_values(vote) > MOST_VALUES_SAID ? ", ..." : "");
}

static const char *describe_graph(ClewWords *words, const ClewVote *vote, gboolean is_norm) {
    return clew_words_format(
        words, "%s graph of %s and %s", is_norm ? "another" : "one",
        clew_words_count(words, (guint64)value_at(words->history, vote, 0), "node"),
        clew_words_count(words, (guint64)value_at(words->history, vote, 1), "edge"));
}

static const char *describe_weights(ClewWords *words, const ClewVote *vote,
                                    gboolean is_norm G_GNUC_UNUSED) {
    return value_at(words->history, vote, 0) ? "weights" : "MPI_UNWEIGHTED";
}

/* Without processes of other jobs. */
static GArray *expand_group(const ClewHistory *history, const ClewVote *vote) {
    GArray *ranks = clew_ids_new();
    guint32 n_seen = 0;
    for (guint32 i = 0; i + 2 < count_values(vote); i += 3) {
        guint64 rank = (guint64)value_at(history, vote, i + 1);
        for (gint64 n = value_at(history, vote, i); n > 0 && n_seen < history->n_procs; n--) {
            if (rank < history->n_procs)
                clew_ids_add(ranks, (guint32)rank);
            rank += (guint64)value_at(history, vote, i + 2);
            n_seen++;
        }
    }
    return ranks;
}

static const char *describe_group(ClewWords *words, const ClewVote *vote, gboolean is_norm) {
    g_autoptr(GArray) ranks = expand_group(words->history, vote);
    return ranks->len == 0 ? "the empty group"
                           : clew_words_format(words, "%s group of %s", is_norm ? "another" : "one",
                                               clew_words_ranks(words, ranks));
}

static const char *describe_mode(ClewWords *words, const ClewVote *vote,
                                 gboolean is_norm G_GNUC_UNUSED) {
    static const char *const names[] = {CLEW_FILE_MODES(NAME)};
    g_autoptr(GString) text = g_string_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        if ((guint64)value_at(words->history, vote, 0) >> i & 1)
            g_string_append_printf(text, "%s%s", text->len ? " | " : "", names[i]);
    return clew_words_format(words, "%s", text->len ? text->str : "0");
}

static const char *describe_file(ClewWords *words G_GNUC_UNUSED, const ClewVote *vote G_GNUC_UNUSED,
                                 gboolean is_norm) {
    return is_norm ? "another file" : "one file";
}

static const char *describe_bytes(ClewWords *words, const ClewVote *vote, gboolean is_norm) {
    gint64 bytes = value_at(words->history, vote, 0);
    return bytes < 0 ? describe_number(words, vote, is_norm)
                     : clew_words_count(words, (guint64)bytes, "byte");
}

static const char *describe_whence(ClewWords *words, const ClewVote *vote,
                                   gboolean is_norm G_GNUC_UNUSED) {
    static const char *const names[] = {CLEW_SEEK_ORIGINS(NAME)};
    return names[(guint64)value_at(words->history, vote, 0) % G_N_ELEMENTS(names)];
}

static const char *describe_representation(ClewWords *words, const ClewVote *vote,
                                           gboolean is_norm G_GNUC_UNUSED) {
    static const char *const names[] = {CLEW_REPRESENTATIONS};
    guint64 code = (guint64)value_at(words->history, vote, 0);
    return code < G_N_ELEMENTS(names) ? names[code] : "one of the program's own";
}

#define QUESTION(argument, noun, describe)                                                         \
    [CLEW_COMMON_##argument] = {CLEW_SUBJECT_ARGUMENT, noun, describe}

static const ClewQuestion questions[CLEW_N_COMMON_ARGUMENTS] = {
    QUESTION(DIMS, "dims", describe_array),
    QUESTION(PERIODS, "periods", describe_array),
    QUESTION(REORDER, "reorder flag", describe_logical),
    QUESTION(REMAIN_DIMS, "remain_dims", describe_array),
    QUESTION(GRAPH, "graph", describe_graph),
    QUESTION(WEIGHTED, "weights", describe_weights),
    QUESTION(GROUP, "group", describe_group),
    QUESTION(LEADER, "local leader", describe_number),
    QUESTION(HIGH, "high flag, within one group", describe_logical),
    QUESTION(SPLIT_TYPE, "split type", describe_number),
    QUESTION(MODE, "access mode", describe_mode),
    QUESTION(FILE, "file", describe_file),
    QUESTION(SIZE, "size", describe_bytes),
    QUESTION(ATOMICITY, "flag", describe_logical),
    QUESTION(OFFSET, "offset", describe_number),
    QUESTION(WHENCE, "whence", describe_whence),
    QUESTION(REPRESENTATION, "data representation", describe_representation),
    QUESTION(ETYPE_EXTENT, "etype's extent", describe_bytes),
};

static void add_votes(const ClewHistory *history, const ClewMemberCall *member, GArray **votes) {
    const ClewAnnotations *annotations = &history->annotations;
    const GArray *all = annotations->by_kind[CLEW_ANNOTATION_COMMON];
    for (const ClewAnnotation *argument =
             clew_annotation_of(annotations, CLEW_ANNOTATION_COMMON, member->call);
         argument && argument < (const ClewAnnotation *)all->data + all->len &&
         argument->call == member->call;
         argument++) {
        guint64 which = (guint64)clew_annotation_value(annotations, argument, 0);
        ClewVote vote = {*member, 0, argument};
        if (which >= CLEW_N_COMMON_ARGUMENTS)
            continue;
        for (guint32 i = 0; i < count_values(&vote); i++)
            vote.value = clew_hash_mix(vote.value, (guint64)value_at(history, &vote, i));
        if (!votes[which])
            votes[which] = g_array_new(FALSE, FALSE, sizeof(ClewVote));
        g_array_append_val(votes[which], vote);
    }
}

/* Ranks may give different groups, but each has to be given by all its members. So the groups are
 * disjoint until one is wrong, and the work is linear. */
static ClewDraft *check_groups(const ClewReview *review, const GArray *votes) {
    g_autoptr(GHashTable) by_rank = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GArray) voters = g_array_new(FALSE, FALSE, sizeof(ClewVote));
    for (guint i = 0; i < votes->len; i++)
        g_hash_table_insert(by_rank, GUINT_TO_POINTER(clew_vote_at(votes, i)->member.pid),
                            clew_vote_at(votes, i));
    ClewDraft *draft = NULL;
    for (guint i = 0; !draft && i < votes->len; i++) {
        ClewVote *giver = clew_vote_at(votes, i);
        if (!g_hash_table_add(seen, &giver->value))
            continue;
        g_autoptr(GArray) ranks = expand_group(review->history, giver);
        g_array_set_size(voters, 0);
        if (!clew_ids_contain(ranks, giver->member.pid))
            g_array_append_vals(voters, giver, 1);
        for (guint j = 0; j < ranks->len; j++) {
            gpointer own = g_hash_table_lookup(by_rank, GUINT_TO_POINTER(clew_ids_get(ranks, j)));
            if (own)
                g_array_append_vals(voters, own, 1);
        }
        draft = clew_review_check_votes(review, voters, &questions[CLEW_COMMON_GROUP]);
    }
    return draft;
}

/* One rank may have looked before the file was made or replaced, and another after. */
static gboolean are_different_files(const ClewHistory *history, const ClewVote *a,
                                    const ClewVote *b) {
    gboolean differ = FALSE;
    for (guint32 i = 0; i < 2; i++) {
        gint64 digests[] = {value_at(history, a, i), value_at(history, b, i)};
        if (digests[0] && digests[0] == digests[1])
            return FALSE;
        differ |= digests[0] && digests[1];
    }
    return differ;
}

/* Those that may mean the file of their host's first rank vote alike. */
static void compare_files(const ClewHistory *history, const GArray *votes) {
    g_autoptr(GHashTable) firsts = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < votes->len; i++) {
        ClewVote *vote = clew_vote_at(votes, i);
        gpointer host = GUINT_TO_POINTER(history->processes[vote->member.pid].host);
        const ClewVote *first = g_hash_table_lookup(firsts, host);
        if (!first && host)
            g_hash_table_insert(firsts, host, vote);
        if (!first || !are_different_files(history, first, vote))
            vote->value = 0;
    }
}

static ClewDraft *check_argument(const ClewReview *review, ClewCommonArgument argument,
                                 const GArray *votes) {
    if (argument == CLEW_COMMON_GROUP && !clew_comm_is_inter(review->comm))
        return check_groups(review, votes);
    if (argument == CLEW_COMMON_FILE)
        compare_files(review->history, votes);
    return clew_review_check_votes(review, votes, &questions[argument]);
}

static ClewDraft *check_within(const ClewReview *review, guint32 group) {
    GArray *votes[CLEW_N_COMMON_ARGUMENTS] = {0};
    for (guint i = 0; i < review->calls->len; i++)
        if (clew_review_group(review, clew_review_call(review, i)->pid) == group)
            add_votes(review->history, clew_review_call(review, i), votes);
    ClewDraft *draft = NULL;
    for (ClewCommonArgument argument = 0; argument < CLEW_N_COMMON_ARGUMENTS; argument++) {
        g_autoptr(GArray) own = votes[argument];
        draft = draft || !own ? draft : check_argument(review, argument, own);
    }
    return draft;
}

ClewDraft *clew_review_check_arguments(const ClewReview *review) {
    if (!clew_comm_is_inter(review->comm))
        return check_within(review, CLEW_NONE);
    ClewDraft *draft = check_within(review, 0);
    return draft ? draft : check_within(review, 1);
}
