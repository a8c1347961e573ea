#include "symbols/owners.h"

/* Regular expressions. What fits neither is the program's. */
typedef struct {
    const char *runtime;
    const char *system;
    GRegex *compiled_runtime;
    GRegex *compiled_system;
    gsize is_compiled;
} Rules;

/* A wheel that bundles a library adds a hash to its name, and old systems add a version. */
#define LIBRARIES(names) "(^|/)lib(" names ")(-[0-9a-f.]+)?\\.so[.0-9a-z]*$"

#define MPI_LIBRARIES                                                                              \
    "mpi|mpi_(abi|cxx|java|mpifh|usempi\\w*|f77|f90|mt|dbg|ilp64|ibm\\w*|gtl_\\w+)(-gfortran)?|"   \
    "mpi(ch)?(fort|cxx|f90|\\+\\+)?(_(gnu|cray|intel|nvidia|aocc|amd)\\w*)?|fmpich|mpl|opa|"       \
    "open-(pal|rte)|prrte|mca_\\w+|oshmem|ompitrace|mpitrampoline"
#define TRANSPORT_LIBRARIES                                                                        \
    "uc[cmpst](_\\w+)?|fabric|\\w+-fi|pmi[2x]?|pals|psm2|psm_infinipath|infinipath|ibverbs|"       \
    "rdmacm|mlx[45]|efa|cxi|xpmem|hcoll|hwloc|event_(core|pthreads)"
#define LANGUAGE_LIBRARIES                                                                         \
    "c|m|mvec|dl|rt|pthread|gcc_s|atomic|unwind(-\\w+)?|stdc\\+\\+|c\\+\\+(abi)?|gfortran|"        \
    "quadmath|caf_\\w+|flang(rti)?|ifcore(mt)?|ifport|imf|intlc|svml|irc|nv(f|c|omp|cpumath)|"     \
    "gomp|i?omp5?|omptarget|(a|hwa|l|t|ub)san|clang_rt\\.[-\\w]+|python[0-9.]+[dmt]*|ffi"
#define PYTHON_FOLDERS "/(site|dist)-packages/|/lib(64)?/python[0-9.]+t?/"

static Rules modules = {
    .runtime =
        LIBRARIES(MPI_LIBRARIES "|" TRANSPORT_LIBRARIES "|" LANGUAGE_LIBRARIES "|clew(-\\w+)*") //
    "|(^|/)(mca_[a-z0-9]+_\\w+\\.so|ld(64|-linux[-\\w]*|-musl-\\w+|-[0-9.]+)?\\.so[.0-9]*)$"
    "|(^|/)(linux-(vdso|gate)\\w*\\.so\\.1|\\[vdso.*\\])$"
    "|(^|/)(platform-)?python([23][.0-9]*[dmt]*(-dbg)?)?$"
    "|(^|/)(mpi4py/MPI|_ctypes|_cffi_backend)(\\.[-\\w]+)*\\.so$",
    .system = "^(/usr)?/(lib(32|64|x32|exec)?|s?bin)/|" PYTHON_FOLDERS,
};

static Rules sources = {
    .runtime = "/mpicxx\\.h$|/ompi/mpi/cxx/|/compiler-rt/lib/|/libsanitizer/",
    .system = "^/usr/(include|lib(64)?)/|/include/c\\+\\+/|/lib(64)?/(gcc|clang)/|" PYTHON_FOLDERS,
};

static Rules routines = {
    .runtime = "^(_start|__libc_\\w+|start_thread|_*clone3?|__restore_rt)$"
               "|^(P?MPIX?_[A-Z]|MPI(R|C|D\\w*|U|I|OI)_|P?MPI::|pmpi_|ompi_|opal_|ADIOI?_)"
               "|^(_gfortrani?_|GOMP_|gomp_|__kmpc?_)"
               "|^_+(interceptor_|sanitizer|(a|hwa|l|m|t|ub)san(_|::))",
};

static Rules scripts = {
    .runtime =
        "^<frozen (importlib|runpy|zipimport)|/lib(64)?/python[0-9.]+t?/(runpy\\.py$|importlib/)"
        "|(-packages|\\.egg)/mpi4py/|(^|/)mpi4py/(MPI(\\.src)?/|futures/_|(run|__main__)\\.py$)",
    .system = "^<frozen |^/usr/lib(64)?/|" PYTHON_FOLDERS,
};

/* A path need not be UTF-8. */
static GRegex *compile(const char *pattern) {
    return pattern ? g_regex_new(pattern, G_REGEX_RAW, 0, NULL) : NULL;
}

static ClewCodeOwner apply(Rules *rules, const char *name) {
    if (g_once_init_enter(&rules->is_compiled)) {
        rules->compiled_runtime = compile(rules->runtime);
        rules->compiled_system = compile(rules->system);
        g_once_init_leave(&rules->is_compiled, TRUE);
    }
    if (g_regex_match(rules->compiled_runtime, name, 0, NULL))
        return CLEW_CODE_RUNTIME;
    return rules->system && g_regex_match(rules->compiled_system, name, 0, NULL)
               ? CLEW_CODE_SYSTEM
               : CLEW_CODE_PROGRAM;
}

/* Clang finds its headers through /usr/bin/../lib/gcc/../../include. */
static ClewCodeOwner apply_to_path(Rules *rules, const char *path) {
    g_autofree char *plain = g_path_is_absolute(path) ? g_canonicalize_filename(path, NULL) : NULL;
    return apply(rules, plain ? plain : path);
}

ClewCodeOwner clew_owner_of_module(const char *path) {
    return apply_to_path(&modules, path);
}

ClewCodeOwner clew_owner_of_source(const char *path) {
    return apply_to_path(&sources, path);
}

ClewCodeOwner clew_owner_of_routine(const char *name) {
    return apply(&routines, name);
}

ClewCodeOwner clew_owner_of_script(const char *path) {
    return apply_to_path(&scripts, path);
}
