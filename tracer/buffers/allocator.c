#include "buffers/allocator.h"

#include "buffers/releases.h"
#include "buffers/settings.h"
#include "process/imports.h"

#include <dlfcn.h>
#include <errno.h>
#include <gnu/libc-version.h>
#include <string.h>

/* The second and third arguments of an operator delete are sizes, alignments or references. */
#define DELETES(X)                                                                                 \
    X(ZdlPv)                                                                                       \
    X(ZdaPv)                                                                                       \
    X(ZdlPvm)                                                                                      \
    X(ZdaPvm)                                                                                      \
    X(ZdlPvSt11align_val_t)                                                                        \
    X(ZdaPvSt11align_val_t)                                                                        \
    X(ZdlPvmSt11align_val_t)                                                                       \
    X(ZdaPvmSt11align_val_t)

enum {
    FREE,
    REALLOC,
    REALLOCARRAY,
    MUNMAP,
#define INDEX(name) INDEX_##name,
    DELETES(INDEX)
#undef INDEX
        N_HOOKS
};

typedef void *Function(void *block, size_t first, size_t second);

uint32_t clew_n_callers_followed;
static Function *originals[N_HOOKS]; /* NULL for those that are not hooked */
static size_t (*measure)(void *block);
static int (*owns)(const void *block); /* a sanitizer's, which would report a stray block twice */
static int (*find_object)(void *address, void *result);
static const void *allocator; /* an address in its module */
static bool is_libcs;
static unsigned long long n_loaded; /* modules, when they were last hooked */

/* The original comes last, as a jump, so that a sanitizer's stacks have no frame of the tracer's.
 */
#define HOOK(name, index, release, size)                                                           \
    static void *hook_##name(void *block, size_t first, size_t second) {                           \
        if (block && clew_may_hold_buffer((uintptr_t)block))                                       \
            note(__builtin_return_address(0), __builtin_dwarf_cfa(), release, block, size);        \
        return originals[index](block, first, second);                                             \
    }

__attribute__((noinline)) static void note(const void *return_address, const char *frame,
                                           ClewRelease release, void *block, size_t size) {
    if (release != CLEW_RELEASE_UNMAP)
        size = !owns || owns(block) ? measure(block) : 0;
    clew_note_release(&(ClewCaller){NULL, return_address, frame}, release, (uintptr_t)block, size);
}

HOOK(free, FREE, CLEW_RELEASE_FREE, 0)
HOOK(realloc, REALLOC, CLEW_RELEASE_REALLOC, 0)
HOOK(reallocarray, REALLOCARRAY, CLEW_RELEASE_REALLOC, 0)
HOOK(munmap, MUNMAP, CLEW_RELEASE_UNMAP, first)
#define DELETE(name) HOOK(name, INDEX_##name, CLEW_RELEASE_FREE, 0)
DELETES(DELETE)

static const struct {
    const char *name;
    Function *function;
} hooks[N_HOOKS] = {{"free", hook_free},
                    {"realloc", hook_realloc},
                    {"reallocarray", hook_reallocarray},
                    {"munmap", hook_munmap},
#define ROW(name) {"_" #name, hook_##name},
                    DELETES(ROW)};

/* The module that defines it, or NULL. A program that takes a function's address has a stub for it,
 * which is no definition. */
static const struct link_map *definer_of(const void *function) {
    Dl_info info;
    const ElfW(Sym) *symbol = NULL;
    struct link_map *module = NULL;
    if (function && dladdr1(function, &info, (void **)&symbol, RTLD_DL_SYMENT) && symbol &&
        symbol->st_shndx != SHN_UNDEF)
        dladdr1(function, &info, (void **)&module, RTLD_DL_LINKMAP);
    return module;
}

static void *find_definition(const char *name) {
    void *function = dlsym(RTLD_DEFAULT, name);
    if (!function || definer_of(function))
        return function;
    for (const struct link_map *module = _r_debug.r_map->l_next; module; module = module->l_next) {
        void *handle = dlopen(module->l_name, RTLD_LAZY | RTLD_NOLOAD);
        function = handle ? dlsym(handle, name) : NULL;
        if (handle)
            dlclose(handle);
        if (definer_of(function) == module)
            return function;
    }
    return NULL;
}

/* Only the allocator that has handed out a block can measure it. An operator delete that is not the
 * allocator's own ends in a call of free(), or keeps the memory. */
void clew_find_allocator(void) {
    if (!clew_buffer_settings.is_on)
        return;
    int programs_errno = errno;
    allocator = find_definition("malloc_usable_size");
    measure = (size_t(*)(void *))allocator;
    owns = (int (*)(const void *))dlsym(RTLD_DEFAULT, "__sanitizer_get_ownership");
    find_object = (int (*)(void *, void *))dlsym(RTLD_DEFAULT, "_dl_find_object");
    const struct link_map *module = definer_of(allocator);
    is_libcs = module == definer_of(find_definition("gnu_get_libc_version"));
    bool measures = module && definer_of(find_definition("free")) == module;
    for (int i = 0; i < N_HOOKS; i++) {
        void *function = find_definition(hooks[i].name);
        if (i == MUNMAP || (measures && definer_of(function) == module))
            originals[i] = (Function *)function;
    }
    dlerror();
    errno = programs_errno;
}

/* A slot that is still to be bound points into its own module. In a library that has its own order
 * of look-up, it could come to mean the C library's function and not another allocator's. Slots
 * that are no jumps are left alone, since a program may compare what it takes from them. */
static bool hook_import(const ClewImport *import, const void *unused) {
    (void)unused;
    for (int i = 0; import->may_be_lazy && i < N_HOOKS; i++) {
        if (!originals[i] || strcmp(import->name, hooks[i].name) != 0)
            continue;
        bool is_unbound = clew_segment_at(import->module, PT_LOAD, (uintptr_t)*import->slot);
        if (*import->slot == (void *)originals[i] ||
            (is_unbound && (is_libcs || !*import->module->dlpi_name)))
            clew_store_import(import, (void *)hooks[i].function);
    }
    return false;
}

static bool holds(const struct dl_phdr_info *module, const void *address) {
    return clew_segment_at(module, PT_LOAD, (uintptr_t)address);
}

/* Another thread may still be loading it. Where the C library cannot tell, only the modules of the
 * first look are hooked. */
static bool is_loaded(const struct dl_phdr_info *module) {
    enum { RESULT_WORDS = 16 };
    return find_object ? find_object((void *)module->dlpi_phdr, (uintptr_t[RESULT_WORDS]){0}) == 0
                       : n_loaded == 0;
}

static int hook_module(struct dl_phdr_info *module, size_t size, void *n_now) {
    (void)size;
    *(unsigned long long *)n_now = module->dlpi_adds;
    if (module->dlpi_adds == n_loaded)
        return true;
    if (is_loaded(module) && !holds(module, &n_loaded) && !holds(module, gnu_get_libc_version()) &&
        (!holds(module, allocator) || !*module->dlpi_name))
        clew_visit_imports(module, hook_import, NULL);
    return false;
}

CLEW_COLD void clew_hook_new_modules(void) {
    int programs_errno = errno;
    unsigned long long n_now = 0;
    clew_n_callers_followed = clew_count_callers();
    dl_iterate_phdr(hook_module, &n_now);
    n_loaded = n_now;
    errno = programs_errno;
}
