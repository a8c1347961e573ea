/* Random patterns, both as text for Clew and as trees for the naive matcher. */
#pragma once

#include "model.h"

typedef enum {
    /* Of chains. */
    EVENT,
    LABEL,
    FOLLOW,
    SHUFFLE,
    RETURN,
    LAZY,
    /* Of both levels. */
    NAMED,
    SEQUENCE,
    CHOICE,
    STAR,
    PLUS,
    OPTIONAL,
    COUNTED,
    /* Of pt-chains. */
    PCHAIN,
    PRECEDES,
    PARALLELS,
    FIND,
    REMAINDER,
    END,
} Form;

typedef enum { NO_GUARD, PEER_IS_HIGHER, PEER_IS_THAT_OF_Q } Guard;

typedef struct Shape {
    Form form;
    struct Shape *parts[4];
    int n_parts;
    char name[12]; /* of an event class, a label or a definition */
    Guard guard;
    int count;          /* -1 for pid % 2 */
    const char *filter; /* type letters, or NULL */
    gboolean on_all;
    guint ranks;
} Shape;

typedef struct {
    GRand *rand;
    int n_procs;
    GString *definitions;
    int n_names;
    gboolean knows_q; /* the definition being made has the label q */
    ClewArena arena;
} Shaper;

/* Defines a chain or a pt-chain in `shaper->definitions`, and returns its NAMED. */
Shape *shape_chain(Shaper *shaper);
Shape *shape_ptchain(Shaper *shaper);
