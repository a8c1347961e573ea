/* DWARF 5, section 6.4, with the changes that the Linux Standard Base makes for .eh_frame. */
#include "unwinding/frame-rules.h"

#include "unwinding/memory.h"

enum { MOST_REMEMBERED_ROWS = 4, LONGEST_AUGMENTATION = 8 };

/* How a pointer is encoded. */
enum {
    POINTER_ULEB = 0x01,
    POINTER_SIGNED = 0x08,
    POINTER_FROM_HERE = 0x10,
    POINTER_INDEX_ENTRY = 0x3b, /* 4 signed bytes, from the index's start */
};

typedef enum {
    CFA_NOP,
    CFA_SET_LOC,
    CFA_ADVANCE_LOC1,
    CFA_ADVANCE_LOC2,
    CFA_ADVANCE_LOC4,
    CFA_OFFSET_EXTENDED,
    CFA_RESTORE_EXTENDED,
    CFA_UNDEFINED,
    CFA_SAME_VALUE,
    CFA_REGISTER,
    CFA_REMEMBER_STATE,
    CFA_RESTORE_STATE,
    CFA_DEF_CFA,
    CFA_DEF_CFA_REGISTER,
    CFA_DEF_CFA_OFFSET,
    CFA_DEF_CFA_EXPRESSION,
    CFA_EXPRESSION,
    CFA_OFFSET_EXTENDED_SF,
    CFA_DEF_CFA_SF,
    CFA_DEF_CFA_OFFSET_SF,
    CFA_VAL_OFFSET,
    CFA_VAL_OFFSET_SF,
    CFA_VAL_EXPRESSION,
    CFA_NEGATE_RA_STATE = 0x2d,
    CFA_GNU_ARGS_SIZE,
    /* These have an operand in their low bits. */
    CFA_ADVANCE_LOC = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xc0,
} Operation;

typedef struct {
    ClewFrameRules *rules;
    ClewCursor code;
    uint64_t code_factor;
    uint64_t data_factor;
    uint64_t pointer_encoding;
    bool has_augmentation;
    uintptr_t location;
    ClewRuleRow initial;
    ClewRuleRow remembered[MOST_REMEMBERED_ROWS];
    size_t n_remembered;
} Program;

static uintptr_t take_pointer(ClewCursor *cursor, uint64_t encoding) {
    uintptr_t origin = (encoding & 0x70) == POINTER_FROM_HERE ? cursor->next : 0;
    uint64_t format = encoding & 7;
    bool is_signed = encoding & POINTER_SIGNED;
    if (format == POINTER_ULEB)
        return origin + (is_signed ? (uint64_t)clew_take_sleb(cursor) : clew_take_uleb(cursor));
    size_t size = format >= 2 && format <= 4 ? (size_t)1 << (format - 1) : sizeof origin;
    return origin + (is_signed ? (uint64_t)clew_take_signed(cursor, size)
                               : clew_take_unsigned(cursor, size));
}

/* The index has pairs of a function and its description, sorted. Returns 0 if none comes before. */
static uintptr_t find_description(uintptr_t index, uintptr_t address) {
    ClewCursor cursor = {index, UINTPTR_MAX};
    uint8_t head[4];
    if (!index || !clew_peek(index, head, sizeof head) || head[3] != POINTER_INDEX_ENTRY)
        return 0;
    cursor.next += sizeof head;
    take_pointer(&cursor, head[1]);
    uintptr_t found = 0;
    for (size_t low = 0, high = take_pointer(&cursor, head[2]); low < high;) {
        size_t middle = low + (high - low) / 2;
        int32_t pair[2];
        if (!clew_peek(cursor.next + middle * sizeof pair, pair, sizeof pair))
            return 0;
        if (index + (uintptr_t)pair[0] > address) {
            high = middle;
        } else {
            low = middle + 1;
            found = index + (uintptr_t)pair[1];
        }
    }
    return found;
}

static ClewCursor open_entry(uintptr_t address) {
    ClewCursor entry = {address, UINTPTR_MAX};
    uint64_t length = clew_take_unsigned(&entry, 4);
    entry.end = entry.next + length;
    return entry;
}

static void read_augmentation(Program *program, const char *letters, ClewCursor data) {
    for (; *letters; letters++) {
        uint64_t encoding = *letters == 'R' || *letters == 'P' || *letters == 'L'
                                ? clew_take_unsigned(&data, 1)
                                : 0;
        if (*letters == 'R')
            program->pointer_encoding = encoding;
        if (*letters == 'P')
            take_pointer(&data, encoding);
        program->rules->returns_from_signal |= *letters == 'S';
    }
}

/* What the descriptions of many functions have in common. */
static void read_common_entry(Program *program, uintptr_t address) {
    ClewCursor *code = &program->code;
    char letters[LONGEST_AUGMENTATION + 1] = "";
    *code = open_entry(address);
    clew_take_unsigned(code, 4);
    uint64_t version = clew_take_unsigned(code, 1);
    for (int i = 0; i < LONGEST_AUGMENTATION; i++)
        if (!(letters[i] = (char)clew_take_unsigned(code, 1)))
            break;
    program->code_factor = clew_take_uleb(code);
    program->data_factor = (uint64_t)clew_take_sleb(code);
    uint64_t return_register = version == 1 ? clew_take_unsigned(code, 1) : clew_take_uleb(code);
    program->rules->return_register = (uint32_t)return_register;
    code->has_failed |= return_register >= CLEW_N_REGISTERS;
    program->has_augmentation = *letters == 'z';
    if (program->has_augmentation)
        read_augmentation(program, letters, clew_take_block(code));
}

static uintptr_t take_offset(Program *program, bool is_signed) {
    return program->data_factor *
           (is_signed ? (uint64_t)clew_take_sleb(&program->code) : clew_take_uleb(&program->code));
}

static ClewRule take_expression(Program *program, ClewRuleKind kind) {
    ClewRule rule = {kind, 0, program->code.next};
    clew_take_block(&program->code);
    return rule;
}

static ClewRule take_rule(Program *program, Operation operation, uint64_t number) {
    switch (operation) {
    case CFA_OFFSET:
    case CFA_OFFSET_EXTENDED:
    case CFA_OFFSET_EXTENDED_SF:
        return (ClewRule){CLEW_RULE_AT_OFFSET, 0,
                          take_offset(program, operation == CFA_OFFSET_EXTENDED_SF)};
    case CFA_VAL_OFFSET:
    case CFA_VAL_OFFSET_SF:
        return (ClewRule){CLEW_RULE_IS_OFFSET, 0,
                          take_offset(program, operation == CFA_VAL_OFFSET_SF)};
    case CFA_RESTORE:
    case CFA_RESTORE_EXTENDED:
        return number < CLEW_N_REGISTERS ? program->initial.registers[number] : (ClewRule){0};
    case CFA_UNDEFINED:
        return (ClewRule){CLEW_RULE_UNDEFINED};
    case CFA_REGISTER:
        return (ClewRule){CLEW_RULE_IN_REGISTER, (uint32_t)clew_take_uleb(&program->code)};
    case CFA_EXPRESSION:
        return take_expression(program, CLEW_RULE_AT_EXPRESSION);
    case CFA_VAL_EXPRESSION:
        return take_expression(program, CLEW_RULE_IS_EXPRESSION);
    default:
        program->code.has_failed |= operation != CFA_SAME_VALUE;
        return (ClewRule){CLEW_RULE_SAME};
    }
}

/* No frame's place depends on the vector registers, whose numbers are higher. */
static void set_rule(Program *program, Operation operation, uint64_t number) {
    ClewRule rule = take_rule(program, operation, number);
    if (number < CLEW_N_REGISTERS)
        program->rules->row.registers[number] = rule;
}

static void define_cfa(Program *program, Operation operation) {
    ClewRule *cfa = &program->rules->row.cfa;
    if (operation != CFA_DEF_CFA_OFFSET && operation != CFA_DEF_CFA_OFFSET_SF)
        *cfa = (ClewRule){CLEW_RULE_IN_REGISTER, (uint32_t)clew_take_uleb(&program->code),
                          cfa->operand};
    if (operation == CFA_DEF_CFA || operation == CFA_DEF_CFA_OFFSET)
        cfa->operand = clew_take_uleb(&program->code);
    else if (operation != CFA_DEF_CFA_REGISTER)
        cfa->operand = take_offset(program, true);
}

static void move_state(Program *program, Operation operation) {
    ClewRuleRow *row = &program->rules->row;
    if (operation == CFA_REMEMBER_STATE && program->n_remembered < MOST_REMEMBERED_ROWS)
        program->remembered[program->n_remembered++] = *row;
    else if (operation == CFA_RESTORE_STATE && program->n_remembered > 0)
        *row = program->remembered[--program->n_remembered];
    else
        program->code.has_failed = true;
}

static void run_operation(Program *program, Operation operation) {
    ClewCursor *code = &program->code;
    switch (operation) {
    case CFA_NOP:
    case CFA_NEGATE_RA_STATE:
        break;
    case CFA_GNU_ARGS_SIZE:
        clew_take_uleb(code);
        break;
    case CFA_SET_LOC:
        program->location = take_pointer(code, program->pointer_encoding);
        break;
    case CFA_ADVANCE_LOC1:
    case CFA_ADVANCE_LOC2:
    case CFA_ADVANCE_LOC4:
        program->location += program->code_factor *
                             clew_take_unsigned(code, (size_t)1 << (operation - CFA_ADVANCE_LOC1));
        break;
    case CFA_REMEMBER_STATE:
    case CFA_RESTORE_STATE:
        move_state(program, operation);
        break;
    case CFA_DEF_CFA:
    case CFA_DEF_CFA_SF:
    case CFA_DEF_CFA_REGISTER:
    case CFA_DEF_CFA_OFFSET:
    case CFA_DEF_CFA_OFFSET_SF:
        define_cfa(program, operation);
        break;
    case CFA_DEF_CFA_EXPRESSION:
        program->rules->row.cfa = take_expression(program, CLEW_RULE_IS_EXPRESSION);
        break;
    default:
        set_rule(program, operation, clew_take_uleb(code));
    }
}

static bool run_until(Program *program, uintptr_t address) {
    while (clew_cursor_has_more(&program->code) && program->location <= address) {
        uint64_t byte = clew_take_unsigned(&program->code, 1);
        Operation high = byte & 0xc0;
        if (high == CFA_ADVANCE_LOC)
            program->location += program->code_factor * (byte & 0x3f);
        else if (high)
            set_rule(program, high, byte & 0x3f);
        else
            run_operation(program, (Operation)byte);
    }
    return !program->code.has_failed;
}

bool clew_find_frame_rules(const ClewMapping *mapping, uintptr_t address, ClewFrameRules *rules) {
    ClewCursor entry = open_entry(find_description(mapping->frame_index, address));
    uintptr_t common = entry.next;
    common -= clew_take_unsigned(&entry, 4);
    *rules = (ClewFrameRules){0};
    Program program = {rules};
    read_common_entry(&program, common);
    if (!run_until(&program, 0))
        return false;
    program.initial = rules->row;
    program.location = rules->function = take_pointer(&entry, program.pointer_encoding);
    uintptr_t size = take_pointer(&entry, program.pointer_encoding & 0x0f);
    if (program.has_augmentation)
        clew_take_block(&entry);
    program.code = entry;
    return address - rules->function < size && run_until(&program, address);
}
