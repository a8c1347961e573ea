/* What unwinding has to know of the processor. Registers go by DWARF's numbers. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

#if defined __x86_64__
enum { CLEW_FRAME_POINTER = 6, CLEW_STACK_POINTER = 7, CLEW_N_REGISTERS = 17 };
#else
enum { CLEW_FRAME_POINTER = 29, CLEW_STACK_POINTER = 31, CLEW_N_REGISTERS = 32 };
#endif

typedef struct {
    uintptr_t pc;
    bool is_at_instruction; /* and not at a return address */
    uint32_t known;         /* a bit for each value */
    uintptr_t values[CLEW_N_REGISTERS];
} ClewRegisters;

static inline bool clew_knows_register(const ClewRegisters *registers, uint64_t number) {
    return number < CLEW_N_REGISTERS && registers->known >> number & 1;
}

static inline void clew_set_register(ClewRegisters *registers, unsigned number, uintptr_t value) {
    registers->values[number] = value;
    registers->known |= 1U << number;
}

/* None is known on a processor other than x86-64 and AArch64. */
ClewRegisters clew_registers_of(const ucontext_t *context, bool is_at_instruction);

/* Without the signature that some processors put on it. */
uintptr_t clew_plain_return_address(uintptr_t address);

/* Goes to the caller of an address at which there is no code. */
bool clew_undo_call(ClewRegisters *registers);

/* Of a thread that sleeps in the kernel, only the stack pointer is told. This finds the frame
 * pointer of a function that needs one, by the return address that lies above it. */
bool clew_find_frame_pointer(ClewRegisters *registers, uintptr_t function);
