/* The library that is preloaded into every process of a run. It has a stub for each function of the
 * tracers, and loads one of them once the process has an MPI: at its start, or at its first call.
 * The modules that are loaded by then are pointed past the stubs. */
#include "dispatch/dispatcher.h"

#include "dispatch/mpi-library.h"
#include "format/stream-format.h"
#include "process/imports.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define VISIBLE __attribute__((visibility("default")))

/* Where a stub ends in a jump, it names all that registers can hold, and leaves the stack alone.
 * Elsewhere it passes on as many integers as any function has. MPI_Pcontrol may get reals. */
#if defined __x86_64__
#define MORE_INTEGERS(type) type f
#elif defined __aarch64__ || defined __riscv
#define MORE_INTEGERS(type) type f, type g, type h
#else
#define MORE_INTEGERS(type) type f, type g, type h, type i, type j, type k, type l, type m
#endif
#if defined __x86_64__ || defined __aarch64__
#define REALS(type) , type s, type t, type u, type v, type w, type x, type y, type z
#else
#define REALS(type)
#endif
#define INTEGERS(type) type a, type b, type c, type d, type e, MORE_INTEGERS(type)
#define PARAMETERS INTEGERS(long) REALS(double)
#define ARGUMENTS INTEGERS() REALS()

typedef long Function(PARAMETERS);
typedef long Variadic(long first, ...);

/* As a variadic function, which on x86-64 has to be told that there may be reals. */
#define JUMP(function) return ((Variadic *)(void *)(function))(ARGUMENTS)

/* A call of any but the last kind is a sign that MPI may be there. */
typedef enum { MPI_FUNCTION, SHMEM_FUNCTION, FORTRAN_FUNCTION, HOOK, LIBC_FUNCTION } Kind;

typedef struct {
    const char *name;
    Function *stub, *first_call;
    Function *target; /* of the stub */
    Kind kind;
    bool is_wrapped;  /* `target` is the tracer's */
    bool is_shadowed; /* the program finds another definition before the stub */
    bool is_missing;  /* only the other MPI has it, or OpenSHMEM is not loaded */
} Export;

static Function *settle(Export *export);

// NOLINTBEGIN(clang-diagnostic-reserved-identifier)
enum {
#define EXPORT(name, kind) INDEX_##name,
#include "exports.def"
#undef EXPORT
    N_EXPORTS
};

#define EXPORT(name, kind) static Function stub_##name, first_call_##name;
#include "exports.def"
#undef EXPORT

static Export exports[N_EXPORTS] = {
#define EXPORT(name, kind) {#name, stub_##name, first_call_##name, first_call_##name, kind},
#include "exports.def"
#undef EXPORT
};

#define EXPORT(name, kind)                                                                         \
    static long stub_##name(PARAMETERS) {                                                          \
        JUMP(__atomic_load_n(&exports[INDEX_##name].target, __ATOMIC_ACQUIRE));                    \
    }                                                                                              \
    static long first_call_##name(PARAMETERS) {                                                    \
        JUMP(settle(&exports[INDEX_##name]));                                                      \
    }                                                                                              \
    VISIBLE Function exported_##name __asm__(#name) __attribute__((alias("stub_" #name)));
#include "exports.def"
#undef EXPORT

/* Its runtime wants to be the first library, so that none hides its functions. Those that the
 * tracer interposes go on to it. */
VISIBLE const char *__asan_default_options(void);

const char *__asan_default_options(void) {
    return CLEW_ASAN_OPTION;
}
// NOLINTEND(clang-diagnostic-reserved-identifier)

static bool has_chosen;

static int compare_names(const void *name, const void *export) {
    return strcmp(name, ((const Export *)export)->name);
}

static Export *export_named(const char *name) {
    return bsearch(name, exports, N_EXPORTS, sizeof *exports, compare_names);
}

/* dlsym() goes by its caller's address, so it must not be jumped to. */
void *clew_next_definition(const char *name) {
    void *volatile function = dlsym(RTLD_NEXT, name);
    return function;
}

void *clew_wrapper_of(const char *name) {
    const Export *export = export_named(name);
    return export && export->is_wrapped && !export->is_shadowed ? export->target : NULL;
}

/* A weak import is how a program asks whether its MPI has a function. A slot that is not yet filled
 * is safe to write only while no other thread can be loading its module. */
static bool bypass_stub(const ClewImport *import, const void *is_starting) {
    const Export *export = export_named(import->name);
    if (!export || export->is_shadowed)
        return false;
    bool is_bound = *import->slot == export->stub;
    if (export->is_missing && import->is_weak && is_bound)
        clew_store_import(import, NULL);
    if (export->is_wrapped && (is_bound || (import->may_be_lazy && *(const bool *)is_starting)))
        clew_store_import(import, export->target);
    return false;
}

static int bypass_stubs(struct dl_phdr_info *module, size_t size, void *is_starting) {
    (void)size;
    return clew_visit_imports(module, bypass_stub, is_starting);
}

static void aim_stubs(void *program, void *mpi, void *shmem, void *tracer) {
    for (Export *export = exports; export < exports + N_EXPORTS; export ++) {
        export->is_shadowed = dlsym(program, export->name) != export->stub;
        export->is_missing = export->kind == SHMEM_FUNCTION
                                 ? !shmem || !dlsym(shmem, export->name)
                                 : export->kind == MPI_FUNCTION && !dlsym(mpi, export->name);
        Function *wrapper = tracer && !export->is_missing ? dlsym(tracer, export->name) : NULL;
        if (wrapper)
            __atomic_store_n(&export->target, wrapper, __ATOMIC_RELEASE);
        __atomic_store_n(&export->is_wrapped, wrapper != NULL, __ATOMIC_RELEASE);
    }
}

/* Found at the start, since a relative path may later lead elsewhere. */
static const char *own_folder(void) {
    static char folder[PATH_MAX];
    Dl_info self;
    if (*folder || !dladdr(exports, &self))
        return folder;
    if (realpath(self.dli_fname, folder))
        *strrchr(folder, '/') = '\0';
    return folder;
}

/* Threads may do this side by side, with the same result. A lock could deadlock with the loader's.
 * Of two dispatchers, as when a program is linked to one, the second only passes calls on. */
static void load_tracer(bool is_starting) {
    if (__atomic_load_n(&has_chosen, __ATOMIC_ACQUIRE))
        return;
    void *program = dlopen(NULL, RTLD_LAZY);
    if (dlsym(program, "clew_wrapper_of") != clew_wrapper_of)
        return;
    const char *folder = own_folder();
    void *mpi =
        !is_starting || dlsym(program, "PMPI_Init") ? clew_open_library_with("PMPI_Init") : NULL;
    if (!mpi)
        return;
    void *shmem = clew_open_library_with("pshmem_init");
    void *tracer = clew_open_tracer(mpi, folder);
    aim_stubs(program, mpi, shmem, tracer);
    dl_iterate_phdr(bypass_stubs, &is_starting);
    void (*redirect_bindings)(void) = tracer ? dlsym(tracer, "clew_redirect_bindings") : NULL;
    if (redirect_bindings)
        redirect_bindings();
    __atomic_store_n(&has_chosen, true, __ATOMIC_RELEASE);
}

/* Unless the tracer has come first. */
static Function *pass_on(Export *export, Function *function) {
    Function *expected = export->first_call;
    return __atomic_compare_exchange_n(&export->target, &expected, function, false,
                                       __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)
               ? function
               : expected;
}

static Function *settle(Export *export) {
    int programs_errno = errno;
    if (export->kind != LIBC_FUNCTION)
        load_tracer(false);
    Function *function = export->target;
    if (function == export->first_call)
        function = clew_next_definition(export->name);
    if (!function)
        function = clew_find_definition(export->name);
    if (!function) {
        dprintf(STDERR_FILENO, "clew: %s calls %s, which none of its libraries has\n",
                program_invocation_name, export->name);
        _exit(127);
    }
    if (export->kind != LIBC_FUNCTION)
        dlerror(); /* the program is not to see the failed look-ups */
    errno = programs_errno;
    return pass_on(export, function);
}

/* A signal handler may be the first to call the C library, and cannot look anything up. */
__attribute__((constructor)) static void on_load(void) {
    int programs_errno = errno;
    for (Export *export = exports; export < exports + N_EXPORTS; export ++) {
        Function *function =
            export->kind == LIBC_FUNCTION ? clew_next_definition(export->name) : NULL;
        if (function)
            pass_on(export, function);
    }
    load_tracer(true);
    dlerror();
    errno = programs_errno;
}
