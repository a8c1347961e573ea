/* scripted LOG CALLS...: runs the calls of script.h, and appends a line with its order to LOG. */
#include "script.h"

#include <mpi.h>
#include <stdio.h>

enum { MOST_RANKS = 8, ORDER_LENGTH = 2 * SCRIPT_MOST_CALLS + 1 };

static MPI_Request requests[SCRIPT_MOST_CALLS];
static int data[SCRIPT_MOST_CALLS];

static char *make_call(const char *call, int number, char *order) {
    int peer = call[1] == SCRIPT_ANY ? MPI_ANY_SOURCE : call[1] - '0';
    int tag = call[2] == SCRIPT_ANY ? MPI_ANY_TAG : call[2] - '0';
    int *datum = &data[number];
    MPI_Status status = {.MPI_SOURCE = peer, .MPI_TAG = tag};
    if (*call == SCRIPT_BSEND)
        MPI_Bsend(datum, 1, MPI_INT, peer, tag, MPI_COMM_WORLD);
    if (*call == SCRIPT_IRECV)
        MPI_Irecv(datum, 1, MPI_INT, peer, tag, MPI_COMM_WORLD, &requests[number]);
    if (*call == SCRIPT_BSEND || *call == SCRIPT_IRECV)
        return order;
    if (*call == SCRIPT_PROBE)
        MPI_Probe(peer, tag, MPI_COMM_WORLD, &status);
    if (*call == SCRIPT_WAITANY) {
        MPI_Waitany(SCRIPT_MOST_CALLS, requests, &number, &status);
    } else if (*call == SCRIPT_WAIT) {
        for (number = 0; requests[number] == MPI_REQUEST_NULL; number++)
            continue;
        MPI_Wait(&requests[number], &status);
    } else {
        MPI_Recv(datum, 1, MPI_INT, status.MPI_SOURCE, status.MPI_TAG, MPI_COMM_WORLD, &status);
    }
    return note_completion(order, status.MPI_SOURCE, number);
}

int main(int argc, char **argv) {
    static char room[SCRIPT_MOST_CALLS * (MPI_BSEND_OVERHEAD + 8)];
    char own[ORDER_LENGTH] = "";
    char all[MOST_RANKS][ORDER_LENGTH];
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Buffer_attach(room, sizeof room);
    for (int i = 0; i < SCRIPT_MOST_CALLS; i++)
        requests[i] = MPI_REQUEST_NULL;
    char *next = own;
    int number = 0;
    for (const char *call = argv[2 + rank]; *call; call += SCRIPT_CALL_LENGTH)
        next = make_call(call, number++, next);
    MPI_Gather(own, ORDER_LENGTH, MPI_CHAR, all, ORDER_LENGTH, MPI_CHAR, 0, MPI_COMM_WORLD);
    FILE *log = rank == 0 ? fopen(argv[1], "a") : NULL;
    for (int i = 0; log && i < argc - 2; i++)
        fprintf(log, "%s%s", all[i], i < argc - 3 ? "," : "\n");
    if (log)
        fclose(log);
    return MPI_Finalize();
}
