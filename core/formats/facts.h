/* What a history knows besides its rows, as lines of text that an export can carry:
 *
 *     processes COUNT        command TEXT         cycles break
 *     host RANKS TEXT        ending RANKS TEXT    fate RANKS WORD
 *     comm RANKS NAME        gap COUNT TEXT       intercomm RANKS RANKS NAME
 *
 * RANKS is a list in order, such as 4,0..2. */
#pragma once

#include "formats/rank-budget.h"
#include "history/builder.h"

GPtrArray *clew_facts_list(const ClewHistory *history);

/* The facts read so far. Zeroed at first. */
typedef struct {
    GPtrArray *gaps;
    ClewRankBudget budget;
    gboolean breaks_cycles;
    gboolean any;
} ClewFacts;

void clew_facts_clear(ClewFacts *facts);

/* Returns FALSE for a line that is malformed or past a limit. */
gboolean clew_facts_read(ClewFacts *facts, ClewBuilder *builder, const char *line);

/* Gives the finished history the stated gaps, in place of any found again for the same reason. */
void clew_facts_restore_gaps(const ClewFacts *facts, ClewHistory *history);

/* Gives a row a set, even {}, as its sources. FALSE if that is malformed or past the budget. */
gboolean clew_facts_read_neighbours(ClewFacts *facts, ClewBuilder *builder, guint32 row,
                                    const char *text);

/* Reads a set such as {0,4..6} into `ranks`. Returns FALSE if it is malformed. */
gboolean clew_parse_rank_set(const char *text, GArray *ranks);
