/* What a run does, as rules: a form whose letters are phases, and for each phase what each rank
 * does in one round of it. */
#pragma once

#include "infer/automaton.h"
#include "infer/count-rule.h"
#include "infer/rounds.h"

typedef enum {
    CLEW_SIZE_VARIES,
    CLEW_SIZE_BY_ROUND,
    CLEW_SIZE_BY_CHANNEL,
    CLEW_SIZE_CONSTANT
} ClewSizeKind;
typedef enum { CLEW_TAG_PLAIN, CLEW_TAG_PID, CLEW_TAG_PEER, CLEW_TAG_BIT } ClewTagKind;

/* One event of a pattern. */
typedef struct {
    guint64 sorts[CLEW_SORT_WORDS];
    const ClewSort *sort; /* the first of those */
    ClewDeed deed;        /* what all its events share, with a constant root and size */
    ClewEvent example;
    ClewPeerRule peers;
    int direction;      /* in which several peers take their turns: 1, -1, or 0 for neither */
    gboolean is_answer; /* it goes to the source of the Read before it */
    ClewTagKind tag_kind;
    gint64 tag_offset; /* from the number of the bit in which the peer differs, or in round 0 */
    gint64 tag_step;   /* from one round to the next, if the tag counts them; else 0 */
    ClewSizeKind size_kind;
    gboolean has_odd_values; /* some size, root or tag breaks its rule */
    ClewCountRule count;
} ClewTerm;

typedef enum {
    CLEW_BLOCK_SINGLE,
    CLEW_BLOCK_CYCLE,   /* its terms in turn; they have the same count */
    CLEW_BLOCK_SHUFFLE, /* in any order */
} ClewBlockKind;

typedef struct {
    ClewBlockKind kind;
    guint first; /* its terms */
    guint end;
} ClewTermBlock;

/* The message with which a server lets a client go. Both ends are CLEW_NONE if there is none. */
typedef struct {
    ClewEvent sent;
    ClewEvent read;
} ClewDismissal;

/* What one class of ranks does in a free phase. Its loops may have no rounds. */
typedef struct {
    ClewRankRule ranks;
    guint32 n_ranks;
    GArray *terms;
    ClewForm *form; /* its letters are terms */
    ClewAutomaton *automaton;
    ClewDismissal dismissal; /* of one of its ranks */
} ClewHabit;

typedef struct {
    GArray *rounds;
    GArray *ranks;          /* that ever take part */
    guint32 *typical;       /* by rank: the share that it usually has, or CLEW_NONE */
    gboolean is_steady;     /* nearly every share has the events of the typical one */
    gboolean is_uniform;    /* every share is the typical one, and keeps the rules for values */
    gboolean keeps_habits;  /* every share keeps its habit and the rules for values */
    gboolean is_racy;       /* timing decides their order */
    gboolean is_repeatable; /* a round has the same events in every run */
    GArray *terms;
    GArray *blocks;
    GPtrArray *habits; /* in the place of terms and blocks, if it is free; else NULL */
} ClewPhase;

typedef struct ClewModel {
    const ClewHistory *history;
    gboolean is_tolerant; /* rules hold in spite of a few exceptions */
    ClewCensus *census;
    ClewFamilies families;
    ClewRounds rounds;
    GArray *string; /* the phase of each round, up to where an unfinished run comes apart */
    GPtrArray *phases;
    ClewGrid grid;
    ClewForm *form;
    ClewAutomaton *automaton;
} ClewModel;

/* The finest model, from `grain` on, that has few enough phases. Fails only if it is cancelled.
 * The history must outlive it. */
ClewModel *clew_model_new(const ClewHistory *history, ClewGrain grain, gboolean is_tolerant,
                          const ClewProgress *progress, GError **error);
void clew_model_free(ClewModel *model);

static inline const ClewPhase *clew_model_phase(const ClewModel *model, guint32 letter) {
    return model->phases->pdata[letter];
}

static inline ClewTerm *clew_term_at(const GArray *terms, guint i) {
    return &g_array_index(terms, ClewTerm, i);
}

/* The outermost loop with the most events, or NULL. */
const ClewForm *clew_model_main_loop(const ClewModel *model);

/* Whether all its peers and counts follow rules, which carry over to other numbers of ranks. */
gboolean clew_model_has_rules(const ClewModel *model);

/* The sort of the first event of its first round. */
const ClewSort *clew_phase_sort(const ClewModel *model, const ClewPhase *phase);

gboolean clew_form_has_answer(const ClewForm *form, const GArray *terms);

static inline gboolean clew_habit_serves(const ClewHabit *habit) {
    return clew_form_has_answer(habit->form, habit->terms);
}

/* The tag that a term has between two ranks, or nil if any will do. */
ClewValue clew_term_label(const ClewTerm *term, guint32 pid, guint32 peer);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewModel, clew_model_free)
