#include "dispatch/mpi-library.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const char *name, *title;
    const char *symbol; /* that only this MPI defines, and those that share its binary interface */
} Mpi;

static const Mpi mpis[] = {
    {"mpich", "MPICH", "MPIR_Dup_fn"},
    {"openmpi", "Open MPI", "ompi_mpi_comm_world"},
};

enum { N_MPIS = sizeof mpis / sizeof *mpis };

typedef struct {
    int to_skip;
    char path[PATH_MAX];
} Module;

static int copy_path(struct dl_phdr_info *info, size_t size, void *data) {
    (void)size;
    Module *module = data;
    if (module->to_skip-- > 0)
        return false;
    snprintf(module->path, sizeof module->path, "%s", info->dlpi_name);
    return true;
}

static const char *path_of(const void *address) {
    Dl_info info;
    return address && dladdr(address, &info) ? info.dli_fname : NULL;
}

/* One module at a time, since dlopen() within dl_iterate_phdr() could deadlock. */
void *clew_find_definition(const char *name) {
    for (int i = 0;; i++) {
        Module module = {.to_skip = i};
        if (!dl_iterate_phdr(copy_path, &module))
            return NULL;
        void *handle = dlopen(*module.path ? module.path : NULL, RTLD_LAZY | RTLD_NOLOAD);
        if (!handle)
            continue;
        void *definition = dlsym(handle, name);
        dlclose(handle);
        const char *path = path_of(definition);
        if (path && strncmp(basename(path), "libclew-", strlen("libclew-")) != 0)
            return definition;
    }
}

void *clew_open_library_with(const char *name) {
    const char *path = path_of(clew_find_definition(name));
    if (!path)
        return NULL;
    void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
    return library ? library : dlopen(NULL, RTLD_LAZY);
}

static const Mpi *recognise(void *library) {
    const char *named = getenv("CLEW_MPI");
    for (int i = 0; i < N_MPIS; i++)
        if (dlsym(library, mpis[i].symbol))
            return &mpis[i];
    for (int i = 0; named && i < N_MPIS; i++)
        if (strcmp(named, mpis[i].name) == 0)
            return &mpis[i];
    return NULL;
}

void *clew_open_tracer(void *library, const char *folder) {
    const char *program = program_invocation_name;
    const Mpi *mpi = recognise(library);
    if (!mpi) {
        dprintf(STDERR_FILENO,
                "clew: %s uses %s, which is neither MPICH nor Open MPI, so it runs untraced. If "
                "it has the binary interface of one of them, say which with --mpi\n",
                program, path_of(dlsym(library, "PMPI_Init")));
        return NULL;
    }
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/libclew-tracer-%s.so", folder, mpi->name);
    void *tracer = dlopen(path, RTLD_LAZY);
    if (!tracer && access(path, F_OK) == 0)
        dprintf(STDERR_FILENO, "clew: %s runs untraced: %s\n", program, dlerror());
    else if (!tracer)
        dprintf(STDERR_FILENO,
                "clew: %s uses %s, so it runs untraced: there is no %s. Install the package "
                "clew-%s, or build Clew where %s is "
                "installed\n",
                program, mpi->title, path, mpi->name, mpi->title);
    return tracer;
}
