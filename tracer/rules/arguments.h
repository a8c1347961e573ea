/* Checks a call's arguments by what their names say, and the pieces that other checks are made of.
 * Each returns false once it has met a violation. Hold the lock. */
#pragma once

#include "rules/handles.h"
#include "rules/violations.h"

bool clew_check_arguments(ClewCheckedCall *call);

/* The record of a live handle, or NULL if it is not known. */
ClewHandle *clew_handle_of(const ClewCheckedCall *call, ClewParameter parameter);

/* The bytes of a datatype, or 0 if it is not known. */
int64_t clew_size_of(const ClewCheckedCall *call, ClewParameter datatype);

/* Of an array of numbers or datatypes, from 0. */
int64_t clew_element(const ClewCheckedCall *call, ClewParameter array, int64_t index);

/* One argument, or an element of it. */
typedef struct {
    ClewParameter parameter;
    int64_t value;
    int64_t element; /* from 1, or 0 */
} ClewValue;

#define WHOLE_OF(name) clew_value(call, CLEW_P_##name)
#define ELEMENT_OF(name, index) clew_value_at(call, CLEW_P_##name, index)

static inline ClewValue clew_value(const ClewCheckedCall *call, ClewParameter parameter) {
    return (ClewValue){parameter, clew_argument(call, parameter)};
}

static inline ClewValue clew_value_at(const ClewCheckedCall *call, ClewParameter array,
                                      int64_t index) {
    return (ClewValue){array, clew_element(call, array, index), index + 1};
}

static inline bool clew_require(ClewCheckedCall *call, bool holds, ClewRule rule, ClewValue of,
                                int64_t limit) {
    return holds ||
           clew_violate(call, (ClewBreach){rule, of.parameter, of.value, limit, of.element});
}

static inline bool clew_at_least(ClewCheckedCall *call, ClewValue of, int64_t least) {
    return clew_require(call, of.value >= least, CLEW_RULE_TOO_SMALL, of, least);
}

static inline bool clew_within(ClewCheckedCall *call, ClewValue of, int64_t least, int64_t most) {
    return clew_at_least(call, of, least) &&
           clew_require(call, of.value <= most, CLEW_RULE_TOO_LARGE, of, most);
}

static inline bool clew_is_rank(ClewCheckedCall *call, ClewValue of, int64_t n_ranks) {
    return clew_require(call, of.value >= 0 && of.value < n_ranks, CLEW_RULE_NO_SUCH_RANK, of,
                        n_ranks);
}

static inline bool clew_is_constant(ClewCheckedCall *call, ClewValue of, bool is_one) {
    return clew_require(call, is_one, CLEW_RULE_NO_SUCH_CONSTANT, of, 0);
}

/* An array without elements may be null. */
static inline bool clew_is_there(ClewCheckedCall *call, ClewParameter array, int64_t length) {
    return CLEW_REQUIRE(length <= 0 || clew_argument(call, array), NULL_POINTER, array);
}

bool clew_is_handle(ClewCheckedCall *call, ClewValue of);
bool clew_is_committed(ClewCheckedCall *call, ClewValue of);
bool clew_is_tag(ClewCheckedCall *call, ClewParameter tag);

static inline const MPI_Request *clew_requests_of(const ClewCheckedCall *call) {
    return clew_pointer(call, HAS(request) ? CLEW_P_request : CLEW_P_requests);
}

static inline int clew_count_requests(const ClewCheckedCall *call) {
    return HAS(requests) ? (int)ARGUMENT(n) : 1;
}
