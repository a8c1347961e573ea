#include "rules/predefined.h"

#include <dlfcn.h>
#include <string.h>

static ClewHandle *add(ClewSubject kind, uintptr_t key, uint32_t classes) {
    ClewHandle *handle = key == clew_null_handle(kind) ? NULL : clew_add_handle(kind, key);
    if (handle) {
        handle->is_predefined = handle->is_usable = true;
        handle->classes |= classes;
    }
    return handle;
}

ClewHandle *clew_add_predefined_datatype(uintptr_t key, uint32_t classes) {
    ClewHandle *handle = add(CLEW_SUBJECT_DATATYPE, key, classes);
    if (handle)
        handle->element = handle;
    return handle;
}

/* Asking MPI about a handle that is none could crash. */
ClewHandle *clew_adopt_named_datatype(uintptr_t key) {
#ifdef MPICH
    bool is_named = (uint32_t)key >> 24 == (uint32_t)MPI_INT >> 24;
#else
    Dl_info symbol;
    bool is_named = dladdr((void *)key, &symbol) && symbol.dli_saddr == (void *)key &&
                    strncmp(symbol.dli_sname, "ompi_mpi_", strlen("ompi_mpi_")) == 0;
#endif
    return is_named ? clew_add_predefined_datatype(key, CLEW_ALL_CLASSES) : NULL;
}

static void add_datatypes(uint32_t classes, const MPI_Datatype *datatypes) {
    for (; *datatypes; datatypes++)
        clew_add_predefined_datatype(CLEW_KEY(*datatypes), classes);
}

#define DATATYPES(class, ...)                                                                      \
    add_datatypes(CLEW_CLASS(class), (const MPI_Datatype[]){__VA_ARGS__, (MPI_Datatype)0})

/* The optional ones of Fortran are adopted when they are met, and suit every reduction. */
static void add_all_datatypes(void) {
    DATATYPES(C_INTEGER, MPI_INT, MPI_LONG, MPI_SHORT, MPI_UNSIGNED_SHORT, MPI_UNSIGNED,
              MPI_UNSIGNED_LONG, MPI_LONG_LONG, MPI_UNSIGNED_LONG_LONG, MPI_SIGNED_CHAR,
              MPI_UNSIGNED_CHAR, MPI_INT8_T, MPI_INT16_T, MPI_INT32_T, MPI_INT64_T, MPI_UINT8_T,
              MPI_UINT16_T, MPI_UINT32_T, MPI_UINT64_T);
    DATATYPES(FORTRAN_INTEGER, MPI_INTEGER, MPI_AINT, MPI_OFFSET, MPI_COUNT);
    DATATYPES(FLOATING, MPI_FLOAT, MPI_DOUBLE, MPI_LONG_DOUBLE, MPI_REAL, MPI_DOUBLE_PRECISION);
    DATATYPES(LOGICAL, MPI_LOGICAL, MPI_C_BOOL, MPI_CXX_BOOL);
    DATATYPES(COMPLEX, MPI_COMPLEX, MPI_DOUBLE_COMPLEX, MPI_C_FLOAT_COMPLEX, MPI_C_DOUBLE_COMPLEX,
              MPI_C_LONG_DOUBLE_COMPLEX, MPI_CXX_FLOAT_COMPLEX, MPI_CXX_DOUBLE_COMPLEX,
              MPI_CXX_LONG_DOUBLE_COMPLEX);
    DATATYPES(BYTE, MPI_BYTE);
    DATATYPES(PAIR, MPI_FLOAT_INT, MPI_DOUBLE_INT, MPI_LONG_INT, MPI_2INT, MPI_SHORT_INT,
              MPI_LONG_DOUBLE_INT, MPI_2REAL, MPI_2DOUBLE_PRECISION, MPI_2INTEGER);
    DATATYPES(CHARACTER, MPI_CHAR, MPI_WCHAR, MPI_CHARACTER);
    DATATYPES(PACKED, MPI_PACKED);
}

static void add_reductions(void) {
    enum {
        INTEGERS = CLEW_CLASS(C_INTEGER) | CLEW_CLASS(FORTRAN_INTEGER),
        ORDERED = INTEGERS | CLEW_CLASS(FLOATING),
        NUMBERS = ORDERED | CLEW_CLASS(COMPLEX),
        TRUTHS = CLEW_CLASS(C_INTEGER) | CLEW_CLASS(LOGICAL),
        BITS = INTEGERS | CLEW_CLASS(BYTE),
        PAIRS = CLEW_CLASS(PAIR),
    };
    const struct {
        MPI_Op op;
        uint32_t classes;
    } reductions[] = {{MPI_MAX, ORDERED},  {MPI_MIN, ORDERED},  {MPI_SUM, NUMBERS},
                      {MPI_PROD, NUMBERS}, {MPI_LAND, TRUTHS},  {MPI_LOR, TRUTHS},
                      {MPI_LXOR, TRUTHS},  {MPI_BAND, BITS},    {MPI_BOR, BITS},
                      {MPI_BXOR, BITS},    {MPI_MAXLOC, PAIRS}, {MPI_MINLOC, PAIRS},
                      {MPI_REPLACE, 0},    {MPI_NO_OP, 0}};
    for (size_t i = 0; i < sizeof reductions / sizeof *reductions; i++)
        add(CLEW_SUBJECT_OP, CLEW_KEY(reductions[i].op), reductions[i].classes);
}

void clew_add_predefined_handles(void) {
    add_all_datatypes();
    add_reductions();
    add(CLEW_SUBJECT_GROUP, CLEW_KEY(MPI_GROUP_EMPTY), 0);
}

void clew_add_predefined_comms(void) {
    const MPI_Comm comms[] = {MPI_COMM_WORLD, MPI_COMM_SELF};
    for (size_t i = 0; i < sizeof comms / sizeof(MPI_Comm); i++) {
        ClewHandle *handle = add(CLEW_SUBJECT_COMM, CLEW_KEY(comms[i]), 0);
        if (handle)
            clew_describe_comm(handle, comms[i]);
    }
}
