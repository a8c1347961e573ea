#include "process/bindings.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <unwind.h>

enum { MOST_BINDINGS = 8 };

typedef struct {
    const ElfW(Sym) * symbols;
    const char *names;
    const ElfW(Rela) * tables[2];
    size_t table_bytes[2];
} Imports;

typedef struct {
    ClewFrame found;
    bool has_passed; /* the frame from which the search starts */
} Search;

static struct dl_phdr_info bindings[MOST_BINDINGS];
static int n_bindings;

const ElfW(Phdr) *
    clew_segment_at(const struct dl_phdr_info *info, ElfW(Word) type, uintptr_t address) {
    for (int i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        if (segment->p_type == type &&
            address - info->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return segment;
    }
    return NULL;
}

static int list_binding(struct dl_phdr_info *info, size_t size, void *unused) {
    static const char *const prefixes[] = {
        "libmpichfort.", "libmpifort.",   "libmpichcxx.", "libmpicxx.",
        "libmpi_mpifh.", "libmpi_usempi", "libmpi_cxx.",
    };
    (void)size;
    (void)unused;
    const char *name = basename(info->dlpi_name);
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            bindings[n_bindings++] = *info;
    return n_bindings == MOST_BINDINGS;
}

static Imports read_imports(const struct dl_phdr_info *info) {
    ElfW(Addr) values[DT_NUM] = {0};
    for (int i = 0; i < info->dlpi_phnum; i++) {
        if (info->dlpi_phdr[i].p_type != PT_DYNAMIC)
            continue;
        const ElfW(Dyn) *item = (const ElfW(Dyn) *)(info->dlpi_addr + info->dlpi_phdr[i].p_vaddr);
        for (; item->d_tag != DT_NULL; item++)
            if (item->d_tag > 0 && item->d_tag < DT_NUM)
                values[item->d_tag] = item->d_un.d_ptr;
    }
    /* On the few systems where the loader leaves these relative, nothing is redirected. */
    if (values[DT_SYMTAB] < info->dlpi_addr)
        return (Imports){0};
    return (Imports){
        (const ElfW(Sym) *)values[DT_SYMTAB],
        (const char *)values[DT_STRTAB],
        {(const ElfW(Rela) *)values[DT_JMPREL], (const ElfW(Rela) *)values[DT_RELA]},
        {values[DT_PLTREL] == DT_RELA ? values[DT_PLTRELSZ] : 0, values[DT_RELASZ]},
    };
}

static void *own_wrapper(const char *name) {
    void *function = dlsym(RTLD_DEFAULT, name);
    Dl_info found;
    Dl_info own;
    bool is_own = function && dladdr(function, &found) && dladdr(bindings, &own) &&
                  found.dli_fbase == own.dli_fbase;
    return is_own ? function : NULL;
}

/* The loader write-protects the whole pages of the RELRO segment. */
static void store_import(const struct dl_phdr_info *info, uintptr_t slot, void *function) {
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    uintptr_t page = slot - slot % page_size;
    bool is_protected = clew_segment_at(info, PT_GNU_RELRO, page + page_size - 1);
    if (is_protected && mprotect((void *)page, page_size, PROT_READ | PROT_WRITE) != 0)
        return;
    *(void **)slot = function;
    if (is_protected)
        mprotect((void *)page, page_size, PROT_READ);
}

static void redirect(const struct dl_phdr_info *info) {
    Imports imports = read_imports(info);
    for (int table = 0; table < 2; table++) {
        for (size_t i = 0; i < imports.table_bytes[table] / sizeof(ElfW(Rela)); i++) {
            const ElfW(Rela) *import = &imports.tables[table][i];
            const char *name = imports.names + imports.symbols[ELF64_R_SYM(import->r_info)].st_name;
            void *wrapper = strncmp(name, "PMPI_", 5) == 0 ? own_wrapper(name + 1) : NULL;
            if (wrapper)
                store_import(info, info->dlpi_addr + import->r_offset, wrapper);
        }
    }
}

void clew_redirect_bindings(void) {
    n_bindings = 0;
    dl_iterate_phdr(list_binding, NULL);
    for (int i = 0; i < n_bindings; i++)
        redirect(&bindings[i]);
}

static int imports_name(struct dl_phdr_info *info, size_t size, void *name) {
    (void)size;
    Imports imports = read_imports(info);
    for (int table = 0; table < 2; table++) {
        for (size_t i = 0; i < imports.table_bytes[table] / sizeof(ElfW(Rela)); i++) {
            size_t symbol = ELF64_R_SYM(imports.tables[table][i].r_info);
            if (symbol && strcmp(imports.names + imports.symbols[symbol].st_name, name) == 0)
                return true;
        }
    }
    return false;
}

bool clew_is_imported(const char *name) {
    return dl_iterate_phdr(imports_name, (void *)name);
}

static bool is_in_binding(const void *address) {
    for (int i = 0; i < n_bindings; i++)
        if (clew_segment_at(&bindings[i], PT_LOAD, (uintptr_t)address))
            return true;
    return false;
}

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *context, void *data) {
    Search *search = data;
    const void *address = (const void *)_Unwind_GetIP(context);
    search->has_passed |= address == search->found.return_address;
    if (!search->has_passed || is_in_binding(address))
        return _URC_NO_REASON;
    /* Where a call pushes its return address, that is the word below the caller's frame. */
    const void *const *below = (const void *const *)_Unwind_GetCFA(context) - 1;
    search->found = (ClewFrame){address, *below == address ? (const char *)below : NULL};
    return _URC_END_OF_STACK;
}

ClewFrame clew_frame_above_bindings(const void *return_address) {
    Search search = {{return_address, NULL}, false};
    if (is_in_binding(return_address))
        _Unwind_Backtrace(visit_frame, &search);
    return search.found;
}
