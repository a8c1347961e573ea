/* clew-cc, clew-cxx and clew-fc. */
#include "wrapper.h"

int main(int argc, char **argv) {
    (void)argc;
    return clew_wrap_compiler(CLEW_WRAPPED_LANGUAGE, argv + 1);
}
