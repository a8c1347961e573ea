#include "process/guidance.h"

#include "format/plan-format.h"
#include "process/imports.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int (*unguided_inspection)(MPI_Request, int *, MPI_Status *);

static bool redirect(const ClewImport *import, const void *replayer) {
    void *wrapper =
        strncmp(import->name, "PMPI_", 5) == 0 ? dlsym((void *)replayer, import->name + 1) : NULL;
    if (wrapper)
        clew_store_import(import, wrapper);
    return false;
}

static int find_tracer(struct dl_phdr_info *module, size_t size, void *tracer) {
    (void)size;
    if (!clew_segment_at(module, PT_LOAD, (uintptr_t)&unguided_inspection))
        return false;
    *(struct dl_phdr_info *)tracer = *module;
    return true;
}

void clew_accept_guidance(void) {
    const char *folder = getenv(CLEW_REPLAY_VARIABLE);
    struct dl_phdr_info tracer;
    if (!folder || !*folder || unguided_inspection || !dl_iterate_phdr(find_tracer, &tracer))
        return;
    /* The replay's library has the tracer's name, in a folder of its own. */
    char path[PATH_MAX];
    const char *name = basename(tracer.dlpi_name);
    snprintf(path, sizeof path, "%.*sreplay/%s", (int)(name - tracer.dlpi_name), tracer.dlpi_name,
             name);
    void *replayer = dlopen(path, RTLD_LAZY);
    if (!replayer) {
        dprintf(STDERR_FILENO, "clew: cannot guide the run: %s\n", dlerror());
        _exit(2);
    }
    unguided_inspection = dlsym(RTLD_DEFAULT, "PMPI_Request_get_status");
    clew_visit_imports(&tracer, redirect, replayer);
    dlerror(); /* the program is not to see the failed look-ups */
}

int clew_inspect_request(MPI_Request request, int *done, MPI_Status *status) {
    return unguided_inspection ? unguided_inspection(request, done, status)
                               : PMPI_Request_get_status(request, done, status);
}
