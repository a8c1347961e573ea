/* This file has the same name as the one that it calls. */
#include "../wrapped.h"

void halo_exchange(int rank, int n_ranks) {
    net_send(rank, (rank + 1) % n_ranks);
    net_receive((rank + n_ranks - 1) % n_ranks);
}
