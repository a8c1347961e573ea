/* The record that says who the process is. */
#pragma once

void clew_write_process(int rank, int n_ranks);
