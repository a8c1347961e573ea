/* The arguments and results of calls as the program saw them, which only a replay needs. */
#pragma once

#include "base/containers/ids.h"
#include "history/calls.h"

typedef struct {
    gint32 rank; /* in the communicator, or one of the stream's negative codes */
    gint32 tag;
    gint32 world_rank;
    guint32 operation; /* its event, or CLEW_NONE. Within the decoder, any operation. */
} ClewEnvelope;

static const ClewEnvelope clew_no_envelope = {CLEW_STREAM_NO_ROOT, CLEW_STREAM_ANY,
                                              CLEW_STREAM_NO_ROOT, CLEW_NONE};

/* A request or matched message that a call started, completed, cancelled, freed or received. */
typedef struct {
    guint32 index;   /* in the call's array */
    guint32 request; /* they count from 1 on each process; 0 if no traced call gave it out */
    gboolean is_null;
    ClewEnvelope got; /* its status, if the call gave one, but for the world rank */
    guint32 instance; /* or CLEW_NONE */
} ClewRequestUse;

/* A request that a test, Waitany or Waitsome was given, and so could have completed. */
typedef struct {
    guint32 index;
    guint32 request;
} ClewOffer;

/* Of one call. So many have more orders than could ever be tried. */
enum { CLEW_MOST_OFFERS = 64 };

typedef struct {
    ClewEnvelope sent; /* of a collective too, with its root as the rank */
    ClewEnvelope wanted;
    ClewEnvelope got;
    gint64 bytes;   /* that it sends */
    ClewQuark comm; /* these three may be 0 */
    ClewQuark made;
    ClewQuark mark;
    guint32 instance;      /* or CLEW_NONE */
    GArray *neighbours;    /* the world ranks that a neighbourhood collective gets data from */
    guint32 n_left_before; /* among its process's calls; CLEW_NONE if it never returned */
    guint32 n_requests;    /* that it was given */
    guint32 request;       /* that it gave out, or 0 */
    guint32 first_use;
    guint32 n_uses;
    guint32 first_offer;
    guint32 n_offers;
} ClewCallArguments;

typedef struct {
    GArray *calls;  /* ClewCallArguments, by ClewCall */
    GArray *uses;   /* ClewRequestUse */
    GArray *offers; /* ClewOffer */
} ClewArguments;

ClewArguments *clew_arguments_new(void);
void clew_arguments_free(ClewArguments *arguments);

/* For the next call. */
void clew_arguments_add(ClewArguments *arguments);

static inline ClewCallArguments *clew_arguments_of(const ClewArguments *arguments, ClewCall call) {
    return &g_array_index(arguments->calls, ClewCallArguments, call);
}

static inline ClewRequestUse *clew_use_of(const ClewArguments *arguments,
                                          const ClewCallArguments *call, guint32 i) {
    return &g_array_index(arguments->uses, ClewRequestUse, call->first_use + i);
}

static inline ClewOffer clew_offer_of(const ClewArguments *arguments, const ClewCallArguments *call,
                                      guint32 i) {
    return g_array_index(arguments->offers, ClewOffer, call->first_offer + i);
}
