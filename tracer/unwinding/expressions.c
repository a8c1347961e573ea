#include "unwinding/expressions.h"

#include "unwinding/memory.h"

enum { MOST_VALUES = 16 };

enum {
    OP_DEREF = 0x06,
    OP_CONST1U = 0x08, /* then signed and unsigned in turn, each pair twice as wide */
    OP_CONST8S = 0x0f,
    OP_DROP = 0x13,
    OP_AND = 0x1a,
    OP_MINUS = 0x1c,
    OP_MUL = 0x1e,
    OP_PLUS = 0x22,
    OP_PLUS_UCONST = 0x23,
    OP_SHL = 0x24,
    OP_GE = 0x2a,
    OP_LIT0 = 0x30,
    OP_LIT31 = 0x4f,
    OP_BREG0 = 0x70,
    OP_BREG31 = 0x8f,
};

typedef struct {
    ClewCursor code;
    const ClewRegisters *registers;
    uintptr_t values[MOST_VALUES];
    size_t n_values;
} Machine;

static void push(Machine *machine, uintptr_t value) {
    machine->code.has_failed |= machine->n_values == MOST_VALUES;
    if (!machine->code.has_failed)
        machine->values[machine->n_values++] = value;
}

static uintptr_t pop(Machine *machine) {
    machine->code.has_failed |= machine->n_values == 0;
    return machine->code.has_failed ? 0 : machine->values[--machine->n_values];
}

static uintptr_t combine(Machine *machine, uint64_t operation) {
    uintptr_t right = pop(machine);
    uintptr_t left = pop(machine);
    switch (operation) {
    case OP_AND:
        return left & right;
    case OP_MINUS:
        return left - right;
    case OP_MUL:
        return left * right;
    case OP_PLUS:
        return left + right;
    case OP_SHL:
        return left << right % (8 * sizeof left);
    case OP_GE:
        return (intptr_t)left >= (intptr_t)right;
    default:
        machine->code.has_failed = true;
        return 0;
    }
}

static uintptr_t result_of(Machine *machine, uint64_t operation) {
    ClewCursor *code = &machine->code;
    if (operation >= OP_LIT0 && operation <= OP_LIT31)
        return operation - OP_LIT0;
    if (operation >= OP_CONST1U && operation <= OP_CONST8S) {
        size_t size = (size_t)1 << (operation - OP_CONST1U) / 2;
        return operation & 1 ? (uint64_t)clew_take_signed(code, size)
                             : clew_take_unsigned(code, size);
    }
    if (operation >= OP_BREG0 && operation <= OP_BREG31 &&
        clew_knows_register(machine->registers, operation - OP_BREG0))
        return machine->registers->values[operation - OP_BREG0] + (uint64_t)clew_take_sleb(code);
    if (operation == OP_PLUS_UCONST)
        return pop(machine) + clew_take_uleb(code);
    if (operation != OP_DEREF)
        return combine(machine, operation);
    uintptr_t value = pop(machine);
    code->has_failed |= !clew_peek(value, &value, sizeof value);
    return value;
}

bool clew_evaluate(uintptr_t expression, const ClewRegisters *registers, uintptr_t *value) {
    Machine machine = {clew_take_block(&(ClewCursor){expression, UINTPTR_MAX}), registers};
    push(&machine, *value);
    while (clew_cursor_has_more(&machine.code)) {
        uint64_t operation = clew_take_unsigned(&machine.code, 1);
        if (operation == OP_DROP)
            pop(&machine);
        else
            push(&machine, result_of(&machine, operation));
    }
    *value = pop(&machine);
    return !machine.code.has_failed;
}
