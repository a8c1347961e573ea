#include "unwinding/machine.h"

#include "unwinding/mappings.h"
#include "unwinding/memory.h"

#include <string.h>

#if defined __x86_64__

#define BRANCH_TARGET "\xf3\x0f\x1e\xfa" /* endbr64 */

/* A longer search could get into another thread's stack. */
enum { LONGEST_SEARCH = 1 << 20, DIRECT_CALL_BYTES = 5 };

ClewRegisters clew_registers_of(const ucontext_t *context, bool is_at_instruction) {
    static const int places[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                 REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                 REG_R12, REG_R13, REG_R14, REG_R15};
    const greg_t *values = context->uc_mcontext.gregs;
    ClewRegisters registers = {(uintptr_t)values[REG_RIP], is_at_instruction};
    for (unsigned i = 0; i < sizeof places / sizeof *places; i++)
        clew_set_register(&registers, i, (uintptr_t)values[places[i]]);
    return registers;
}

uintptr_t clew_plain_return_address(uintptr_t address) {
    return address;
}

bool clew_undo_call(ClewRegisters *registers) {
    uintptr_t top = registers->values[CLEW_STACK_POINTER];
    registers->values[CLEW_STACK_POINTER] += sizeof top;
    return clew_peek(top, &registers->pc, sizeof top);
}

static bool skip_code(ClewCursor *code, const char *bytes) {
    char found[sizeof BRANCH_TARGET];
    size_t size = strlen(bytes);
    bool is_there = clew_peek(code->next, found, size) && memcmp(found, bytes, size) == 0;
    code->next += is_there ? size : 0;
    return is_there;
}

/* What the usual prologue puts below the frame pointer. Earlier calls have left their return
 * addresses there. */
static uintptr_t least_frame_size(uintptr_t function) {
    ClewCursor code = {function, UINTPTR_MAX};
    uintptr_t size = 0;
    skip_code(&code, BRANCH_TARGET);
    if (!skip_code(&code, "\x55\x48\x89\xe5")) /* push %rbp; mov %rsp, %rbp */
        return 0;
    while (skip_code(&code, "\x53") || skip_code(&code, "\x41\x54") ||
           skip_code(&code, "\x41\x55") || skip_code(&code, "\x41\x56") ||
           skip_code(&code, "\x41\x57")) /* push */
        size += sizeof size;
    if (skip_code(&code, "\x48\x83\xec")) /* sub $N, %rsp */
        return size + clew_take_unsigned(&code, 1);
    return size + (skip_code(&code, "\x48\x81\xec") ? clew_take_unsigned(&code, 4) : 0);
}

/* Such a call is 0xff and a byte with 2 in its middle bits, which tells how many more follow. */
static bool follows_indirect_call(uintptr_t address) {
    for (uintptr_t size = 2; size <= 7; size++) {
        uint8_t code[2];
        if (!clew_peek(address - size, code, sizeof code) || code[0] != 0xff ||
            (code[1] >> 3 & 7) != 2)
            continue;
        unsigned mode = code[1] >> 6;
        unsigned base = code[1] & 7;
        unsigned displacement = mode == 1 ? 1 : mode == 2 || (mode == 0 && base == 5) ? 4 : 0;
        if (size == 2 + displacement + (mode != 3 && base == 4))
            return true;
    }
    return false;
}

/* The pointer in the global offset table that a jump or call of this form goes through, or 0. */
static uintptr_t pointer_of(ClewCursor code, const char *operation) {
    uintptr_t pointer = 0;
    if (skip_code(&code, operation)) {
        uintptr_t distance = (uintptr_t)clew_take_signed(&code, 4);
        clew_peek(code.next + distance, &pointer, sizeof pointer);
    }
    return pointer;
}

/* What the call before a return address leads to, or 0 if its instruction does not tell. */
static uintptr_t callee_before(uintptr_t address) {
    ClewCursor call = {address - DIRECT_CALL_BYTES, address};
    if (!skip_code(&call, "\xe8"))
        return pointer_of((ClewCursor){address - DIRECT_CALL_BYTES - 1, address}, "\xff\x15");
    uintptr_t target = address + (uintptr_t)clew_take_signed(&call, 4);
    ClewCursor stub = {target, UINTPTR_MAX};
    skip_code(&stub, BRANCH_TARGET);
    skip_code(&stub, "\xf2");
    uintptr_t linked = pointer_of(stub, "\xff\x25");
    return linked ? linked : target;
}

/* Any call will do where the prologue says that it is. Further up, past what alloca() took, only
 * one that names the function can be told from what earlier calls have left. */
bool clew_find_frame_pointer(ClewRegisters *registers, uintptr_t function) {
    uintptr_t least = registers->values[CLEW_STACK_POINTER] + least_frame_size(function);
    uintptr_t address;
    for (uintptr_t frame = least; frame - least < LONGEST_SEARCH; frame += sizeof address) {
        if (!clew_peek(frame + sizeof address, &address, sizeof address))
            return false;
        if (!clew_mapping_at(address - 1))
            continue;
        uintptr_t callee = callee_before(address);
        if (callee == function ||
            (frame == least && (clew_mapping_at(callee) || follows_indirect_call(address)))) {
            clew_set_register(registers, CLEW_FRAME_POINTER, frame);
            return true;
        }
    }
    return false;
}

#else

enum { LINK_REGISTER = 30 };

ClewRegisters clew_registers_of(const ucontext_t *context, bool is_at_instruction) {
    ClewRegisters registers = {0, is_at_instruction};
#ifdef __aarch64__
    registers.pc = context->uc_mcontext.pc;
    for (unsigned i = 0; i <= LINK_REGISTER; i++)
        clew_set_register(&registers, i, context->uc_mcontext.regs[i]);
    clew_set_register(&registers, CLEW_STACK_POINTER, context->uc_mcontext.sp);
#else
    (void)context;
#endif
    return registers;
}

uintptr_t clew_plain_return_address(uintptr_t address) {
    return (uintptr_t)(address & (((uint64_t)1 << 48) - 1));
}

bool clew_undo_call(ClewRegisters *registers) {
    registers->pc = registers->values[LINK_REGISTER];
    return clew_knows_register(registers, LINK_REGISTER);
}

/* There, a function that calls another has saved its own frame pointer. */
bool clew_find_frame_pointer(ClewRegisters *registers, uintptr_t function) {
    (void)registers, (void)function;
    return false;
}

#endif
