/* A periodic 3-D field, divided into a block for each rank, and the exchange of its halo. */
#pragma once

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>

enum { MOST_DIRECTIONS = 26 };

typedef struct {
    int low[3];
    int high[3];
} Box;

/* What goes to one side, and comes from the opposite one. */
typedef struct {
    int side[3]; /* each -1, 0 or 1 */
    int destination;
    int source;
    Box sent;
    Box received;
    int count;
    double *outgoing;
    double *incoming;
} Direction;

typedef struct {
    int size[3];  /* of the whole field */
    int ranks[3]; /* along each axis; x varies fastest */
    int place[3]; /* of this rank among them */
    int start[3]; /* of its block */
    int owned[3];
    int halo;
    double *cells; /* with the halo */
    int n_directions;
    Direction directions[MOST_DIRECTIONS];
} Grid;

/* Returns why the field cannot be divided so, or NULL. All ranks get the same answer. */
const char *grid_divide(Grid *grid, const int size[3], int halo);

/* Gives each cell its own value, and plans the faces, or with `full` edges and corners too. */
void grid_fill(Grid *grid, bool full);
void grid_exchange(Grid *grid);

/* The ghost cells that differ from the cell they stand for, or were filled unasked. */
long long grid_count_wrong_ghosts(const Grid *grid, bool full);
void grid_free(Grid *grid);

long long grid_face_ghosts(const Grid *grid);
long long grid_full_ghosts(const Grid *grid);

/* Ends the run if there is no memory. */
void *allocate(long long count, size_t size);
