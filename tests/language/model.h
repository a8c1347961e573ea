/* A small random history, with happened-before worked out naively from the manual's words.
 * Sets of events are bit masks, and events are numbered as in a ClewHistory. */
#pragma once

#include "support.h"

enum { MODEL_MOST_EVENTS = 64, MODEL_MOST_PROCS = 5 };

typedef guint64 Mask;

#define BIT(event) ((Mask)1 << (event) % MODEL_MOST_EVENTS)

typedef struct {
    char type;
    int pid;
    int peer; /* or -1 */
    int tag;  /* or -1 */
    const char *op;
    int party;  /* its message, multicast or collective; or -1 */
    int posted; /* or -1 */
    gboolean in_multicast;
    int second_group; /* on the inter-communicator, a bit for each of those ranks; else 0 */
    gboolean has_list;
    int sources; /* a bit for each rank */
} ModelEvent;

typedef struct {
    int n_procs;
    int n_events;
    int first[MODEL_MOST_PROCS + 1];
    ModelEvent events[MODEL_MOST_EVENTS];
    Mask crossings[MODEL_MOST_EVENTS]; /* the ends of its edges, but for program order */
    Mask future[MODEL_MOST_EVENTS];
    char *table;
    ClewHistory *history;
} Model;

/* About `n_steps` things happen. */
Model *model_new(GRand *rand, int n_steps);
void model_free(Model *model);

Mask model_future(const Model *model, Mask events);
ClewRelation model_relate(const Model *model, Mask a, Mask b);

/* The Reads of a W or M. */
Mask model_receivers(const Model *model, int event);

Mask mask_of_events(const GArray *events);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Model, model_free)
