/* The command line that the examples share: [--bug] [--by-chance] [--bits N]. */
#pragma once

#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    int rank;
    int size;
    bool bug;
    bool by_chance; /* a race falls as it will */
    int bits;       /* of the integer that is too narrow; by default one too few */
} Options;

static inline Options start(int argc, char **argv) {
    Options options = {0};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &options.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &options.size);
    while (2 << options.bits < options.size)
        options.bits++;
    for (int i = 1; i < argc; i++) {
        char *rest = "";
        if (strcmp(argv[i], "--bug") == 0)
            options.bug = true;
        else if (strcmp(argv[i], "--by-chance") == 0)
            options.by_chance = true;
        else if (strcmp(argv[i], "--bits") == 0 && i + 1 < argc)
            options.bits = (int)strtol(argv[++i], &rest, 10);
        else
            rest = argv[i];
        if (*rest || options.bits < 0 || options.bits > 30) {
            if (options.rank == 0)
                fprintf(stderr, "usage: %s [--bug] [--by-chance] [--bits 0..30]\n", argv[0]);
            MPI_Finalize();
            exit(2);
        }
    }
    return options;
}

/* What is left of a rank once it has been kept in a bit field. */
static inline int narrowed(const Options *options, int rank) {
    return options->bug ? rank & ((1 << options->bits) - 1) : rank;
}
