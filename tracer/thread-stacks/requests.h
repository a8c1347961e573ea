/* The bundle's file of requests. Ranks look at it seldom, and one that finds news wakes the others
 * on its host. The bundle is the thread's own descriptor of its folder. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint16_t n_asks;
    uint16_t n_stops;
    bool is_stopped;
} ClewRequestCounts;

/* Makes the file, unless it is there. */
void clew_requests_open(int bundle);

/* The counts stay as they are if it cannot be read. */
void clew_requests_read(int bundle, ClewRequestCounts *counts);
void clew_requests_add_stop(int bundle, ClewRequestCounts *counts);

/* Returns early on news from this host, or at a ring. */
void clew_requests_await(ClewRequestCounts seen, uint64_t milliseconds);

/* Wakes this host's ranks, or this one and few others. Any thread or signal handler may ring. */
void clew_requests_ring_host(void);
void clew_requests_ring_process(void);
