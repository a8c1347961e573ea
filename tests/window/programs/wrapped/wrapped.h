#pragma once

void net_send(int value, int to);
int net_receive(int from);
void halo_exchange(int rank, int n_ranks);
