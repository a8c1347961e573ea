/* What the ranks do in a round of a phase, as formulas that hold for any number of them. */
#pragma once

#include "infer/model/model.h"
#include "infer/rules/count-rule.h"

typedef enum { CLEW_TAG_PLAIN, CLEW_TAG_PID, CLEW_TAG_PEER, CLEW_TAG_BIT } ClewTagKind;

/* One event of a pattern. */
typedef struct {
    guint32 symbol;
    ClewEventKey key; /* what all its events share */
    ClewEvent example;
    ClewPeerRule peers;
    ClewCountRule count;
    ClewTagKind tag_kind;
    gint64 tag_offset;      /* from the number of the bit in which the peer differs */
    gboolean mirrors_sends; /* a receive that each rank makes as often as it sends */
                            /* In an irregular phase: */
    gboolean is_answer;     /* it goes to the source of the Read before it */
    guint32 n_events;
    guint32 head; /* the first term of the outermost loop around it, or CLEW_NONE */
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

typedef struct {
    ClewRankRule ranks;
    GArray *terms;
    /* Of a regular phase. */
    GArray *blocks;
    GArray *misfits; /* the ranks that break its rules even in the typical round */
    /* Of an irregular one, whose loops may have any number of rounds. */
    ClewForm *form; /* its letters are terms */
    gboolean serves;
    ClewFlatMap known; /* terms, by clew_term_key() */
    gboolean has_tags; /* in those keys */
    ClewFlatMap moves; /* how often a term follows another, by clew_hash_pair() */
} ClewRoundPattern;

/* That of the model's busiest exchanges. */
ClewGrid clew_find_grid(const ClewModel *model);

/* The distinct ClewLink of some, which have to be in the order of their ranks. */
GArray *clew_merge_links(const GArray *links);

void clew_fit_patterns(ClewModel *model, guint32 letter);
void clew_round_pattern_free(ClewRoundPattern *pattern);

/* The two ways of that. They add to the phase's patterns. */
void clew_fit_blocks(const ClewModel *model, guint32 letter);
void clew_fit_roles(ClewModel *model, ClewPhase *phase);

ClewRoundPattern *clew_round_pattern_new(ClewPhase *phase);

/* A term that takes any event of the symbol at a position. */
ClewTerm clew_term_at_position(const ClewSpelling *spelling, guint32 position);

/* The tag that a term has between two ranks, or nil if any will do. */
ClewValue clew_term_label(const ClewTerm *term, guint32 pid, guint32 peer);

/* A server's first sends may share a symbol with its answers, but come before it has heard. */
guint64 clew_term_key(const ClewRoundPattern *pattern, guint32 symbol, ClewValue label,
                      gboolean has_heard);

const ClewRoundPattern *clew_pattern_of(const ClewPhase *phase, guint32 pid, guint32 n_procs);

/* Whether it has blocks, and a formula for each count; or with `may_mirror` at least a rule. */
gboolean clew_pattern_is_counted(const ClewRoundPattern *pattern, gboolean may_mirror);

static inline ClewTerm *clew_term_at(const ClewRoundPattern *pattern, guint i) {
    return &g_array_index(pattern->terms, ClewTerm, i);
}
