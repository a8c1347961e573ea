#include "unwinding/unwinder.h"

#include "unwinding/expressions.h"
#include "unwinding/frame-rules.h"
#include "unwinding/memory.h"

/* A recursion that has overflowed the stack returns to a few addresses very many times. */
enum { N_KNOWN_RULES = 61 };

static struct {
    uintptr_t address;
    ClewFrameRules rules;
} known[N_KNOWN_RULES];

bool clew_unwinding_begin(void) {
    for (size_t i = 0; i < N_KNOWN_RULES; i++)
        known[i].address = 0;
    if (!clew_memory_open())
        return false;
    clew_read_mappings();
    return true;
}

void clew_unwinding_end(void) {
    clew_memory_close();
}

static const ClewFrameRules *rules_at(const ClewMapping *mapping, uintptr_t address) {
    size_t i = address % N_KNOWN_RULES;
    if (known[i].address != address)
        known[i].address = clew_find_frame_rules(mapping, address, &known[i].rules) ? address : 0;
    return known[i].address ? &known[i].rules : NULL;
}

/* `value` is the CFA at first. */
static bool apply(ClewRule rule, const ClewRegisters *registers, uintptr_t *value) {
    switch (rule.kind) {
    case CLEW_RULE_AT_OFFSET:
        return clew_peek(*value + rule.operand, value, sizeof *value);
    case CLEW_RULE_IS_OFFSET:
        *value += rule.operand;
        return true;
    case CLEW_RULE_IN_REGISTER:
        if (!clew_knows_register(registers, rule.source))
            return false;
        *value = registers->values[rule.source] + rule.operand;
        return true;
    case CLEW_RULE_AT_EXPRESSION:
        return clew_evaluate(rule.operand, registers, value) &&
               clew_peek(*value, value, sizeof *value);
    case CLEW_RULE_IS_EXPRESSION:
        return clew_evaluate(rule.operand, registers, value);
    default:
        return false;
    }
}

static bool find_cfa(const ClewFrameRules *rules, ClewRegisters *registers, uintptr_t *cfa) {
    return apply(rules->row.cfa, registers, cfa) ||
           (!clew_knows_register(registers, CLEW_FRAME_POINTER) &&
            clew_find_frame_pointer(registers, rules->function) &&
            apply(rules->row.cfa, registers, cfa));
}

static bool follow_rules(const ClewFrameRules *rules, ClewRegisters *registers) {
    uintptr_t cfa = 0;
    if (!find_cfa(rules, registers, &cfa))
        return false;
    ClewRegisters callee = *registers;
    clew_set_register(registers, CLEW_STACK_POINTER, cfa);
    for (unsigned i = 0; i < CLEW_N_REGISTERS; i++) {
        uintptr_t value = cfa;
        if (apply(rules->row.registers[i], &callee, &value))
            clew_set_register(registers, i, value);
        else if (rules->row.registers[i].kind != CLEW_RULE_SAME)
            registers->known &= ~(1U << i);
    }
    registers->pc = clew_plain_return_address(registers->values[rules->return_register]);
    return clew_knows_register(registers, rules->return_register);
}

/* For code without rules, which is made at run time or written by hand. */
static bool follow_frame_pointer(ClewRegisters *registers) {
    uintptr_t frame = registers->values[CLEW_FRAME_POINTER];
    uintptr_t saved[2];
    if (!clew_knows_register(registers, CLEW_FRAME_POINTER) ||
        !clew_peek(frame, saved, sizeof saved))
        return false;
    *registers = (ClewRegisters){clew_plain_return_address(saved[1])};
    clew_set_register(registers, CLEW_FRAME_POINTER, saved[0]);
    clew_set_register(registers, CLEW_STACK_POINTER, frame + sizeof saved);
    return true;
}

static bool go_to_caller(ClewRegisters *registers, ClewUnwoundFrame *frame, uintptr_t within) {
    if (!frame->mapping)
        return frame->is_at_instruction && clew_undo_call(registers);
    const ClewFrameRules *rules = rules_at(frame->mapping, within);
    if (!rules)
        return follow_frame_pointer(registers);
    frame->function = rules->function;
    frame->returns_from_signal = rules->returns_from_signal;
    frame->starts_thread = rules->row.registers[rules->return_register].kind == CLEW_RULE_UNDEFINED;
    return follow_rules(rules, registers);
}

/* A return address may lie beyond the end of its function. A caller's frame is higher on the stack,
 * unless a handler has a stack of its own or the innermost function no frame. */
bool clew_unwind_frame(ClewRegisters *registers, ClewUnwoundFrame *frame) {
    uintptr_t within = registers->pc - !registers->is_at_instruction;
    uintptr_t top = registers->values[CLEW_STACK_POINTER];
    *frame =
        (ClewUnwoundFrame){clew_mapping_at(within), registers->pc, registers->is_at_instruction};
    if (!go_to_caller(registers, frame, within))
        return false;
    registers->is_at_instruction = frame->returns_from_signal;
    uintptr_t bottom = registers->values[CLEW_STACK_POINTER];
    return frame->returns_from_signal || bottom > top ||
           (bottom == top && frame->is_at_instruction);
}
