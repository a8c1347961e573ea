#include "process/other-mpi.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const char *name;
    const char *tracer;
    const char *symbol; /* that only this MPI defines */
} Mpi;

static const Mpi mpich = {"MPICH", "libclew-mpich.so", "MPIR_Dup_fn"};
static const Mpi open_mpi = {"Open MPI", "libclew-openmpi.so", "ompi_mpi_comm_world"};

#ifdef OPEN_MPI
static const Mpi *const own = &open_mpi, *const other = &mpich;
#else
static const Mpi *const own = &mpich, *const other = &open_mpi;
#endif

static int is_other_mpi(struct dl_phdr_info *info, size_t size, void *unused) {
    (void)size;
    (void)unused;
    if (strncmp(basename(info->dlpi_name), "libmpi", strlen("libmpi")) != 0)
        return false;
    void *library = dlopen(info->dlpi_name, RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        return false;
    bool found = dlsym(library, other->symbol);
    dlclose(library);
    return found;
}

/* In the form that LD_PRELOAD takes: a bare name if the path has a space. */
static bool find_other_tracer(char *path, size_t size) {
    Dl_info self;
    if (!dladdr(&mpich, &self))
        return false;
    int folder_length = (int)(basename(self.dli_fname) - self.dli_fname);
    snprintf(path, size, "%.*s%s", folder_length, self.dli_fname, other->tracer);
    bool exists = access(path, R_OK) == 0;
    if (strchr(path, ' '))
        snprintf(path, size, "%s", other->tracer);
    return exists;
}

static bool replace_preload(const char *replacement) {
    const char *old = getenv("LD_PRELOAD");
    const char *name = old ? strstr(old, own->tracer) : NULL;
    if (!name)
        return false;
    const char *start = name;
    while (start > old && !strchr(": ", start[-1]))
        start--;
    char *list;
    if (asprintf(&list, "%.*s%s%s", (int)(start - old), old, replacement,
                 name + strlen(own->tracer)) < 0)
        return false;
    bool done = setenv("LD_PRELOAD", list, true) == 0;
    free(list);
    return done;
}

void clew_leave_other_mpi(char **argv) {
    if (!dlsym(RTLD_DEFAULT, other->symbol))
        return;
    char tracer[PATH_MAX];
    char program[PATH_MAX];
    /* A program with both MPIs would be handed back and forth for ever. */
    const char *switched = getenv("CLEW_SWITCHED");
    bool was_switched = switched && strtol(switched, NULL, 10) == getpid();
    bool has_tracer = !was_switched && find_other_tracer(tracer, sizeof tracer);
    if (!realpath("/proc/self/exe", program) || !replace_preload(has_tracer ? tracer : ""))
        return;
    if (!has_tracer)
        fprintf(stderr,
                "clew: %s uses %s, but this tracer is for %s, so it runs untraced. Build Clew "
                "where %s is installed to get %s\n",
                argv[0], other->name, own->name, other->name, other->tracer);
    char pid[16];
    snprintf(pid, sizeof pid, "%d", getpid());
    setenv("CLEW_SWITCHED", pid, true);
    execv(program, argv);
}

void clew_refuse_other_mpi(void) {
    if (!dl_iterate_phdr(is_other_mpi, NULL))
        return;
    fprintf(stderr,
            "clew: this program loaded %s, but the tracer is for %s. Preload %s instead; `clew "
            "record` does so with --mpi\n",
            other->name, own->name, other->tracer);
    exit(2);
}
