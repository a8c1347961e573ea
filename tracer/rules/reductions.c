#include "rules/reductions.h"

#include "mpi/collectives.h"
#include "rules/arguments.h"

static bool refuse(ClewCheckedCall *call, ClewRule rule, ClewParameter parameter,
                   const ClewHandle *datatype) {
    int64_t reduction = HAS(op) ? (int64_t)clew_reduction_code(AS(MPI_Op, op)) : 0;
    return clew_violate(call, (ClewBreach){rule, parameter, reduction,
                                           datatype ? __builtin_ctz(datatype->classes) : 0});
}

/* Both MPICH and Open MPI take characters as small integers, and Fortran's as truth values. */
static bool check_suits(ClewCheckedCall *call, const ClewHandle *op, const ClewHandle *datatype) {
    if (!datatype || op->classes & datatype->classes)
        return true;
    bool is_usual = op->classes & CLEW_CLASS(C_INTEGER) &&
                    datatype->classes & (CLEW_CLASS(CHARACTER) | CLEW_CLASS(FORTRAN_INTEGER));
    return refuse(call, is_usual ? CLEW_RULE_UNPORTABLE_REDUCTION : CLEW_RULE_UNSUITED_REDUCTION,
                  CLEW_P_op, datatype);
}

static bool check_swap(ClewCheckedCall *call) {
    enum {
        COMPARABLE = CLEW_CLASS(C_INTEGER) | CLEW_CLASS(FORTRAN_INTEGER) | CLEW_CLASS(LOGICAL) |
                     CLEW_CLASS(BYTE) | CLEW_CLASS(CHARACTER),
    };
    const ClewHandle *datatype = clew_handle_of(call, CLEW_P_datatype);
    return (!datatype || datatype->classes & COMPARABLE ||
            refuse(call, CLEW_RULE_NOT_ATOMIC, CLEW_P_datatype, datatype)) &&
           clew_is_there(call, CLEW_P_comparebuf, ARGUMENT(rank) != MPI_PROC_NULL);
}

/* An accumulate works on the elements of a derived datatype. */
static bool check_accumulate(ClewCheckedCall *call, const ClewHandle *op) {
    ClewParameter parameter = HAS(targettype) ? CLEW_P_targettype : CLEW_P_datatype;
    if (!op->is_predefined || (AS(MPI_Op, op) == MPI_NO_OP && !call->function->reads))
        return refuse(call, CLEW_RULE_MISPLACED_REDUCTION, CLEW_P_op, NULL);
    const ClewHandle *datatype = clew_handle_of(call, parameter);
    if (!datatype || (HAS(targetcount) && ARGUMENT(targetcount) == 0))
        return true;
    if (!HAS(targettype) && datatype->classes == CLEW_CLASS(DERIVED))
        return refuse(call, CLEW_RULE_NOT_ATOMIC, parameter, datatype);
    return CLEW_REQUIRE(!datatype->is_mixed, MIXED_ELEMENTS, parameter) &&
           (!op->classes || check_suits(call, op, datatype->element));
}

bool clew_check_reduction(ClewCheckedCall *call) {
    if (HAS(comparebuf))
        return check_swap(call);
    const ClewHandle *op = HAS(op) && HAS(datatype) ? clew_handle_of(call, CLEW_P_op) : NULL;
    if (!op)
        return true;
    if (call->function->role == CLEW_CALL_REMOTE_ACCESS)
        return check_accumulate(call, op);
    if (!op->classes)
        return refuse(call, CLEW_RULE_MISPLACED_REDUCTION, CLEW_P_op, NULL);
    return (HAS(count) && ARGUMENT(count) == 0) ||
           check_suits(call, op, clew_handle_of(call, CLEW_P_datatype));
}
