#include "stack.h"

#include "process/bindings.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <unwind.h>

enum { MOST_FRAMES = 200 };

typedef struct {
    int file;
    off_t at;
    const void *first; /* or NULL */
    int n_frames;
} Walk;

static bool is_runtime(const char *path) {
    static const char *const prefixes[] = {
        "libclew-", "libc.",    "libpthread.", "libgcc_s.", "libstdc++.", "libgfortran.",
        "libmpi.",  "libmpich", "libmpi_",     "libopen-",  "libucs.",    "linux-vdso.",
    };
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (strncmp(basename(path), prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

static _Unwind_Reason_Code write_frame(struct _Unwind_Context *context, void *data) {
    Walk *walk = data;
    int is_exact = 0; /* the address of a fault, not one to return to */
    uintptr_t address = _Unwind_GetIPInfo(context, &is_exact);
    struct link_map *module = NULL;
    if (!dladdr1((void *)address, &(Dl_info){0}, (void **)&module, RTLD_DL_LINKMAP))
        return _URC_NO_REASON;
    bool is_first = walk->first ? (void *)address == walk->first : !is_runtime(module->l_name);
    if (walk->n_frames == 0 && !is_first)
        return _URC_NO_REASON;
    char path[PATH_MAX];
    char line[PATH_MAX + 64];
    if (!realpath(*module->l_name ? module->l_name : "/proc/self/exe", path))
        *path = '\0';
    int length = snprintf(line, sizeof line, "%" PRIxPTR " %" PRIxPTR " %s\n", address,
                          address - module->l_addr - !is_exact, path);
    if (pwrite(walk->file, line, (size_t)length, walk->at) != length)
        return _URC_END_OF_STACK;
    walk->at += length;
    return ++walk->n_frames < MOST_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void clew_write_stack(int file, off_t at, const void *return_address) {
    Walk walk = {file, at};
    if (return_address)
        walk.first = clew_address_above_bindings(return_address);
    _Unwind_Backtrace(write_frame, &walk);
    if (ftruncate(file, walk.at) == 0)
        fdatasync(file);
}
