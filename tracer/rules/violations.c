#include "rules/violations.h"

#include "mpi/annotations.h"
#include "process/bindings.h"
#include "rules/doubts.h"
#include "stacks/callers.h"

ClewSubject clew_subject_of(ClewParameter parameter) {
    static const uint8_t subjects[CLEW_N_PARAMETERS] = {
        CLEW_SUBJECT_OTHER,
#define PARAMETER(name, glance, check, subject) CLEW_SUBJECT_##subject,
#include "rules/parameters.def"
#undef PARAMETER
    };
    return subjects[parameter];
}

uint32_t clew_define_stack(const ClewCaller *caller) {
    static ClewUnwound stack;
    clew_unwind(caller, CLEW_DEEPEST_STACK, &stack);
    return clew_define_callers(&stack);
}

size_t clew_append_name(int64_t *numbers, size_t n, const char *name) {
    for (size_t i = 0; name[i] && i < CLEW_LONGEST_FUNCTION_NAME; i++)
        numbers[n++] = (unsigned char)name[i];
    return n;
}

/* A callback may get handles that the program never had, or has freed. A binding may make them by
 * functions of its own. */
static bool is_certain(const ClewCheckedCall *call, ClewRule rule) {
    switch (rule) {
    case CLEW_RULE_NULL_POINTER:
    case CLEW_RULE_NULL_HANDLE:
    case CLEW_RULE_MALFORMED_HANDLE:
    case CLEW_RULE_TOO_SMALL:
    case CLEW_RULE_ABOVE_TAG_UB:
    case CLEW_RULE_NO_SUCH_CONSTANT:
        return !clew_is_in_mpi((uintptr_t)call->caller->return_address);
    case CLEW_RULE_BUSY_AT_FINALIZE:
        return true;
    case CLEW_RULE_UNKNOWN_HANDLE:
        return !clew_is_in_binding((uintptr_t)call->caller->return_address) &&
               clew_sees_all_handles() && !clew_is_called_by_mpi();
    case CLEW_RULE_FREED_HANDLE:
    case CLEW_RULE_UNCOMMITTED:
    case CLEW_RULE_ACTIVE:
    case CLEW_RULE_INACTIVE:
    case CLEW_RULE_NOT_PERSISTENT:
        return clew_sees_all_handles() && !clew_is_called_by_mpi();
    default:
        if (rule < CLEW_RULE_NULL_POINTER)
            return !clew_is_called_by_mpi();
        return !call->has_made_handles || clew_sees_all_handles();
    }
}

/* Counts the doubtful ones too, so that a loop stops paying for the search. */
static bool has_room(const ClewCheckedCall *call, ClewRule rule) {
    /* Without the attribute, GCC 12 loses sight of the writes and makes it read-only. */
    static ClewTable counts __attribute__((used));
    ClewEntry *entry = clew_table_get(&counts, (uintptr_t)clew_program_address(call->caller),
                                      (const void *)((uintptr_t)rule + 1));
    return entry->number < CLEW_MOST_VIOLATIONS && ++entry->number;
}

static void record(ClewCheckedCall *call, ClewBreach breach, uint64_t anchor) {
    static uint32_t n_violations;
    if (call->violation || !has_room(call, breach.rule) || !is_certain(call, breach.rule))
        return;
    call->violation = ++n_violations;
    call->anchor = anchor;
    int64_t numbers[CLEW_VIOLATION_NAME + CLEW_LONGEST_FUNCTION_NAME] = {
        [CLEW_VIOLATION_RULE] = breach.rule,
        [CLEW_VIOLATION_SERIAL] = call->violation,
        [CLEW_VIOLATION_VALUE] = breach.value,
        [CLEW_VIOLATION_LIMIT] = breach.limit,
        [CLEW_VIOLATION_SUBJECT] = clew_subject_of(breach.parameter),
        [CLEW_VIOLATION_POSITION] = breach.parameter ? call->positions[breach.parameter] : 0,
        [CLEW_VIOLATION_ELEMENT] = breach.element};
    size_t n = clew_append_name(numbers, CLEW_VIOLATION_NAME, call->caller->type->name);
    clew_annotate(&(ClewAnnotation){CLEW_ANNOTATION_VIOLATION, numbers, n,
                                    .caller = clew_define_stack(call->caller), .call = anchor});
}

bool clew_violate(ClewCheckedCall *call, ClewBreach breach) {
    record(call, breach, clew_tracer.n_entries);
    return false;
}

bool clew_violate_beside(ClewCheckedCall *call, ClewRule rule, const ClewThread *other) {
    record(call, (ClewBreach){rule}, other->call);
    return false;
}

void clew_add_sequel(const ClewCheckedCall *call, ClewRule sequel, int64_t value, uint32_t stack) {
    if (call->violation)
        clew_annotate(&(ClewAnnotation){CLEW_ANNOTATION_VIOLATION,
                                        CLEW_NUMBERS(sequel, call->violation, value),
                                        .caller = stack, .call = call->anchor});
}
