/* GCC replaces every atomic operation by a call of one of these. They only do the operation, in the
 * strongest order, since a program that uses them means to race. */
#include <stdbool.h>
#include <stdint.h>

#define ORDER __ATOMIC_SEQ_CST
#define UNUSED __attribute__((unused))

#define HOOK(Result, name, parameters, ...)                                                        \
    __attribute__((visibility("default"))) Result __tsan_atomic##name parameters;                  \
    Result __tsan_atomic##name parameters {                                                        \
        __VA_ARGS__;                                                                               \
    }

#define UPDATE(bits, name, builtin)                                                                \
    HOOK(Word##bits, bits##_##name, (Word##bits * at, Word##bits value, int order UNUSED),         \
         return builtin(at, value, ORDER))
#define FETCH(bits, op) UPDATE(bits, fetch_##op, __atomic_fetch_##op)
#define SWAP(bits, strength)                                                                       \
    HOOK(bool, bits##_compare_exchange_##strength,                                                 \
         (Word##bits * at, Word##bits * expected, Word##bits value, int order UNUSED,              \
          int on_failure UNUSED),                                                                  \
         return __atomic_compare_exchange_n(at, expected, value, false, ORDER, ORDER))

#define OF_WIDTH(bits, Type)                                                                       \
    typedef Type Word##bits;                                                                       \
    HOOK(Word##bits, bits##_load, (Word##bits * at, int order UNUSED),                             \
         return __atomic_load_n(at, ORDER))                                                        \
    HOOK(void, bits##_store, (Word##bits * at, Word##bits value, int order UNUSED),                \
         __atomic_store_n(at, value, ORDER))                                                       \
    UPDATE(bits, exchange, __atomic_exchange_n)                                                    \
    FETCH(bits, add)                                                                               \
    FETCH(bits, sub)                                                                               \
    FETCH(bits, and)                                                                               \
    FETCH(bits, or)                                                                                \
    FETCH(bits, xor)                                                                               \
    FETCH(bits, nand)                                                                              \
    SWAP(bits, strong)                                                                             \
    SWAP(bits, weak)

// The names are the compilers'.
// NOLINTBEGIN(clang-diagnostic-reserved-identifier)
OF_WIDTH(8, uint8_t)
OF_WIDTH(16, uint16_t)
OF_WIDTH(32, uint32_t)
OF_WIDTH(64, uint64_t)
#ifdef __SIZEOF_INT128__
OF_WIDTH(128, unsigned __int128)
#endif
HOOK(void, _thread_fence, (int order UNUSED), __atomic_thread_fence(ORDER))
HOOK(void, _signal_fence, (int order UNUSED), __atomic_signal_fence(ORDER))
// NOLINTEND(clang-diagnostic-reserved-identifier)
