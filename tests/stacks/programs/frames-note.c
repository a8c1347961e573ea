/* Prints where it was called from, as an address in the program's file, and a label. */
#include <link.h>
#include <stdio.h>

void note(int label);

void note(int label) {
    printf("%d %lx\n", label, (unsigned long)__builtin_return_address(0) - _r_debug.r_map->l_addr);
}
