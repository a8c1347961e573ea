/* A rank's answer: where its threads were when it was asked, stopped or killed. */
#pragma once

#include "format/thread-stacks-format.h"

#include "base/progress.h"
#include "formats/bundle/reader.h"

/* On a live bundle, asks the ranks and waits a few seconds at most for their answers, which a
 * history that is opened soon after has. It does nothing to any other path. */
gboolean clew_bundle_ask_for_stacks(const char *bundle, const ClewProgress *progress,
                                    GError **error);

/* The same for a run that is about to be stopped. These answers are where the ranks ended. */
void clew_bundle_ask_before_stop(const char *bundle);

/* FALSE if the bundle has none, as after its run. */
gboolean clew_bundle_read_requests(const char *bundle, ClewRequests *requests);

typedef struct {
    GBytes *file;
    ClewAnswerHeader header;
    ClewBytes entries;
    gboolean is_damaged;
} ClewAnswer;

/* Returns FALSE if the rank has none, or it is damaged. */
gboolean clew_answer_open(ClewAnswer *answer, const ClewBundle *bundle, guint32 rank);
void clew_answer_clear(ClewAnswer *answer);

/* Returns 0 at the end. */
ClewAnswerEntry clew_answer_next(ClewAnswer *answer, ClewBytes *body);

/* Only looks up the places that an answer names, so that `sites` knows them. */
void clew_resolve_answer(ClewSites *sites, const ClewBundle *bundle, guint32 rank);

/* Adds to the history's `thread_stacks`, unless the answer is out of date. Returns the stack of the
 * thread that ended the process. */
ClewStack clew_rank_add_thread_stacks(const ClewRankReader *reader, const ClewRecords *records,
                                      ClewFate fate);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewAnswer, clew_answer_clear)
