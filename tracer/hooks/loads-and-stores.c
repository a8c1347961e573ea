/* The run time of the module `access`: what code calls that was compiled for ThreadSanitizer. It is
 * a library of its own, so that the tracer never hides the real one from a program. */
#include "format/watch-format.h"
#include "hints.h"
#include "stacks/caller.h"

#include <string.h>

#define VISIBLE __attribute__((visibility("default")))
#define PEEK(variable) __atomic_load_n(&(variable), __ATOMIC_RELAXED)

VISIBLE ClewWatch watch __asm__(CLEW_WATCH_SYMBOL);

CLEW_HOT ClewTouchFunc *watcher(void) {
    ClewTouchFunc *touch = __atomic_load_n(&watch.touch, __ATOMIC_ACQUIRE);
    return touch && (PEEK(*watch.sets[0]) || PEEK(*watch.sets[1]) || PEEK(*watch.sets[2])) ? touch
                                                                                           : NULL;
}

#define TOUCH(address, size, writes)                                                               \
    do {                                                                                           \
        ClewTouchFunc *touch = watcher();                                                          \
        if (touch) {                                                                               \
            CLEW_SAVE_FRAME_POINTER();                                                             \
            touch(address, size, writes, __builtin_return_address(0), __builtin_dwarf_cfa());      \
        }                                                                                          \
    } while (0)

#define HOOK(name, parameters, ...)                                                                \
    VISIBLE void name parameters;                                                                  \
    void name parameters {                                                                         \
        __VA_ARGS__;                                                                               \
    }

#define OF_SIZE(size)                                                                              \
    HOOK(__tsan_read##size, (void *address), TOUCH(address, size, false))                          \
    HOOK(__tsan_write##size, (void *address), TOUCH(address, size, true))                          \
    HOOK(__tsan_unaligned_read##size, (void *address), TOUCH(address, size, false))                \
    HOOK(__tsan_unaligned_write##size, (void *address), TOUCH(address, size, true))

#define IGNORED(name) HOOK(__tsan_##name, (void), )

/* The linker sends the program's own calls to the first name, and newer compilers to the second. */
#define COPY(name, Source, ...)                                                                    \
    VISIBLE void *__wrap_##name(void *to, Source from, size_t size);                               \
    void *__wrap_##name(void *to, Source from, size_t size) {                                      \
        __VA_ARGS__;                                                                               \
        TOUCH(to, size, true);                                                                     \
        return name(to, from, size);                                                               \
    }                                                                                              \
    VISIBLE void *__tsan_##name(void *to, Source from, size_t size)                                \
        __attribute__((alias("__wrap_" #name)));

// The names are the compilers'.
// NOLINTBEGIN(clang-diagnostic-reserved-identifier)
OF_SIZE(1)
OF_SIZE(2)
OF_SIZE(4)
OF_SIZE(8)
OF_SIZE(16)
HOOK(__tsan_read_range, (void *address, size_t size), TOUCH(address, size, false))
HOOK(__tsan_write_range, (void *address, size_t size), TOUCH(address, size, true))
COPY(memcpy, const void *, TOUCH(from, size, false))
COPY(memmove, const void *, TOUCH(from, size, false))
COPY(memset, int, )
IGNORED(init)
IGNORED(func_entry)
IGNORED(func_exit)
IGNORED(vptr_read)
IGNORED(vptr_update)
IGNORED(acquire)
IGNORED(release)
IGNORED(ignore_thread_begin)
IGNORED(ignore_thread_end)
// NOLINTEND(clang-diagnostic-reserved-identifier)
