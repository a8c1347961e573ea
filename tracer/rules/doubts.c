#include "rules/doubts.h"

#include "process/bindings.h"
#include "stream/modules.h"

#include <fnmatch.h>
#include <string.h>
#include <unwind.h>

static bool matches_any(const char *const *patterns, const char *name) {
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, name, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

static bool is_part_of_mpi(const char *path) {
    static const char *const names[] = {"libmpi.*",     "libmpi_*",    "libmpich*",
                                        "libmpifort.*", "libmpicxx.*", "libopen-*",
                                        "libmca_*",     "mca_*",       NULL};
    return path && matches_any(names, basename(path));
}

/* The profiling interface, extensions, and the constructors that MPI 3 removed. */
static bool passes_wrappers(const ClewImport *import, const void *unused) {
    static const char *const ways[] = {
        "PMPI_*", "MPIX_*", "MPI_Type_struct*", "MPI_Type_hvector*", "MPI_Type_hindexed*", NULL};
    static const char *const deeds[] = {
        "*create*", "*free*",    "*dup*",     "*split*",    "*group*", "*init*",  "*commit*",
        "*_wait*",  "*_test*",   "*_start*",  "*open*",     "*close*", "*alloc*", "*merge*",
        "*_sub*",   "*shrink*",  "*connect*", "*accept*",   "*spawn*", "*_join*", "*vector*",
        "*struct*", "*indexed*", "*contig*",  "*contents*", "*_view*", NULL};
    (void)unused;
    return strchr("PpMm", *import->name) && matches_any(ways, import->name) &&
           matches_any(deeds, import->name);
}

static int has_own_way(struct dl_phdr_info *module, size_t size, void *unused) {
    (void)size;
    return !is_part_of_mpi(module->dlpi_name) &&
           fnmatch("libclew-*", basename(module->dlpi_name), 0) != 0 &&
           clew_visit_imports(module, passes_wrappers, unused);
}

bool clew_sees_all_handles(void) {
    static bool has_doubts;
    has_doubts = has_doubts || dl_iterate_phdr(has_own_way, NULL);
    return !has_doubts;
}

bool clew_is_in_mpi(uintptr_t address) {
    return !clew_is_in_binding(address) &&
           is_part_of_mpi(clew_find_module((const void *)address).path);
}

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *context, void *is_found) {
    *(bool *)is_found = clew_is_in_mpi(_Unwind_GetIP(context));
    return *(bool *)is_found ? _URC_END_OF_STACK : _URC_NO_REASON;
}

bool clew_is_called_by_mpi(void) {
    bool is_found = false;
    _Unwind_Backtrace(visit_frame, &is_found);
    return is_found;
}
