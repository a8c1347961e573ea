/* Small random MPI programs, and a naive MPI that runs them with vector clocks. */
#pragma once

#include "support.h"

enum { MOST_RANKS = 5, MOST_CALLS = 24, ANY = -1 };

typedef enum { SEND, RECEIVE, BARRIER } Verb;

typedef struct Call {
    Verb verb;
    int peer;
    int tag;
    int pid;
    int index;
    struct Call *partner;
    int clock[MOST_RANKS]; /* how many calls of each rank it follows, itself included */
} Call;

typedef struct {
    int n_ranks;
    int n_calls[MOST_RANKS];
    int next[MOST_RANKS];
    Call calls[MOST_RANKS][MOST_CALLS];
} Program;

/* A correct program with a few slips. */
Program program_make(GRand *rand, gboolean with_wildcards);

/* Completes one call at random. Returns FALSE if none can be. */
gboolean program_step(Program *program, GRand *rand, gboolean buffers);

/* The ranks that have calls left, as bits. */
guint program_unfinished(const Program *program);

/* As far as it has run, with the ranks of `in_call` in their next receive or barrier. Each call's
 * site is PID:INDEX. */
ClewHistory *program_trace(const Program *program, guint in_call);
