#include "routines/memory.h"

#include "headroom.h"

#include <malloc.h>

/* Reading the system's files takes tens of microseconds, and little changes within this. */
enum { FRESH_NANOSECONDS = 1000000 };

uint64_t clew_heap_in_use(void) {
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

uint64_t clew_headroom(uint64_t now) {
    static __thread uint64_t of_system;
    static __thread uint64_t fresh_until;
    if (now >= fresh_until) {
        of_system = clew_system_headroom("", false);
        fresh_until = now + FRESH_NANOSECONDS;
    }
    uint64_t of_process = clew_process_headroom();
    return of_process < of_system ? of_process : of_system;
}
