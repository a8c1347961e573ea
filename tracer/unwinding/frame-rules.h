/* Reads a module's .eh_frame: where a function keeps its caller's registers at each address. */
#pragma once

#include "unwinding/machine.h"
#include "unwinding/mappings.h"

/* The canonical frame address (CFA) is the stack pointer's value before the call. */
typedef enum {
    CLEW_RULE_SAME,
    CLEW_RULE_UNDEFINED,
    CLEW_RULE_AT_OFFSET, /* from the CFA */
    CLEW_RULE_IS_OFFSET,
    CLEW_RULE_IN_REGISTER, /* plus the offset */
    CLEW_RULE_AT_EXPRESSION,
    CLEW_RULE_IS_EXPRESSION,
} ClewRuleKind;

typedef struct {
    ClewRuleKind kind;
    uint32_t source;   /* a register */
    uintptr_t operand; /* an offset, or the address of an expression's length */
} ClewRule;

typedef struct {
    ClewRule cfa;
    ClewRule registers[CLEW_N_REGISTERS];
} ClewRuleRow;

typedef struct {
    uintptr_t function;
    bool returns_from_signal;
    uint32_t return_register;
    ClewRuleRow row;
} ClewFrameRules;

bool clew_find_frame_rules(const ClewMapping *mapping, uintptr_t address, ClewFrameRules *rules);
