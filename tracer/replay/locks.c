#include "locks.h"

#include "mpi/yield.h"

void clew_order_lock(const ClewTurn *turn) {
    for (uint32_t i = 1; clew_turn_is_forced(turn) && i < turn->step->n_items; i++) {
        const ClewItem *item = &clew_rank.items[turn->step->first_item + i];
        MPI_Request word;
        if (item->treatment == CLEW_TAKES_OVER)
            clew_yielding_wait(
                PMPI_Irecv(NULL, 0, MPI_BYTE, item->source, item->tag, clew_rank.locks, &word),
                &word, MPI_STATUS_IGNORE);
        else if (PMPI_Isend(NULL, 0, MPI_BYTE, item->source, item->tag, clew_rank.locks, &word) ==
                 MPI_SUCCESS)
            PMPI_Request_free(&word);
    }
}
