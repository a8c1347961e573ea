/* Finds out which communicators in different streams are the same. */
#pragma once

#include "formats/bundle/records.h"
#include "formats/rank-budget.h"
#include "history/builder.h"

/* A communicator or window as one rank sees it. */
typedef struct {
    guint32 number; /* the same on all its ranks */
    ClewQuark name;
    const GArray *peers;   /* the world rank, or CLEW_NONE, of each rank that calls can name */
    const GArray *sources; /* its topology's incoming neighbours, as ranks in it */
    guint32 n_persistent;  /* collectives that were prepared on it so far */
    gboolean is_inter;
} ClewRankComm;

typedef struct ClewComms ClewComms;
typedef struct ClewRankComms ClewRankComms;

ClewComms *clew_comms_new(ClewBuilder *builder, ClewRankBudget *budget);
void clew_comms_free(ClewComms *comms);

ClewRankComms *clew_rank_comms_new(ClewComms *comms, guint32 n_procs);
void clew_rank_comms_free(ClewRankComms *own);

/* A record that is past the budget counts as damaged. */
void clew_rank_comms_read(ClewRankComms *own, ClewBytes *body);

guint32 clew_rank_comms_count(const ClewRankComms *own);
ClewRankComm *clew_rank_comms_at(const ClewRankComms *own, guint32 number);

/* Reads a communicator's number. Returns NULL if the body is damaged. */
ClewRankComm *clew_rank_comms_pick(const ClewRankComms *own, ClewBytes *body);

/* Keeps the stream's negative codes. A rank that is not in the world is no process. */
gint32 clew_comm_world_rank(const ClewRankComm *comm, gint64 rank);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewRankComms, clew_rank_comms_free)
