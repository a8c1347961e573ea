/* Loads a program, and with it MPI, only once it runs, as Python does with a module. */
#include <dlfcn.h>

int main(int argc, char **argv) {
    void *module = argc > 1 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : 0;
    int (*run)(int, char **) = module ? (int (*)(int, char **))dlsym(module, "main") : 0;
    return run ? run(argc - 1, argv + 1) : 2;
}
