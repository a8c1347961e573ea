/* Reads the process's own memory through the kernel, so that no address can cause a fault. Like all
 * of this folder, it is for one thread, and neither locks nor allocates. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool clew_memory_open(void);
void clew_memory_close(void);

/* What has been read is remembered until this. */
void clew_memory_forget(void);

bool clew_peek(uintptr_t address, void *bytes, size_t size);

/* Reads DWARF's numbers in turn. After a failure they all come as 0. */
typedef struct {
    uintptr_t next;
    uintptr_t end;
    bool has_failed;
} ClewCursor;

static inline bool clew_cursor_has_more(const ClewCursor *cursor) {
    return !cursor->has_failed && cursor->next < cursor->end;
}

/* `size` is 1, 2, 4 or 8. */
uint64_t clew_take_unsigned(ClewCursor *cursor, size_t size);
int64_t clew_take_signed(ClewCursor *cursor, size_t size);
uint64_t clew_take_uleb(ClewCursor *cursor);
int64_t clew_take_sleb(ClewCursor *cursor);

/* A length and that many bytes. */
ClewCursor clew_take_block(ClewCursor *cursor);
