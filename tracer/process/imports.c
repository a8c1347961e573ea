#include "process/imports.h"

#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    const ElfW(Sym) * symbols;
    const char *names;
    const ElfW(Rela) * tables[2];
    size_t table_bytes[2];
} Imports;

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

bool clew_visit_imports(const struct dl_phdr_info *module,
                        bool (*visit)(const ClewImport *import, const void *data),
                        const void *data) {
    Imports imports = read_imports(module);
    for (int table = 0; table < 2; table++) {
        for (size_t i = 0; i < imports.table_bytes[table] / sizeof(ElfW(Rela)); i++) {
            const ElfW(Rela) *relocation = &imports.tables[table][i];
            const ElfW(Sym) *symbol = &imports.symbols[ELF64_R_SYM(relocation->r_info)];
            ClewImport import = {module, imports.names + symbol->st_name,
                                 (void **)(module->dlpi_addr + relocation->r_offset),
                                 .may_be_lazy = table == 0,
                                 .is_weak = ELF64_ST_BIND(symbol->st_info) == STB_WEAK};
            if (symbol != imports.symbols && visit(&import, data))
                return true;
        }
    }
    return false;
}

/* The loader write-protects the whole pages of the RELRO segment. */
void clew_store_import(const ClewImport *import, void *function) {
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    uintptr_t page = (uintptr_t)import->slot - (uintptr_t)import->slot % page_size;
    const ElfW(Phdr) *segment = clew_segment_at(import->module, PT_LOAD, (uintptr_t)import->slot);
    bool is_protected = clew_segment_at(import->module, PT_GNU_RELRO, page + page_size - 1);
    if (!segment || !(segment->p_flags & PF_W) ||
        (is_protected && mprotect((void *)page, page_size, PROT_READ | PROT_WRITE) != 0))
        return;
    *import->slot = function;
    if (is_protected)
        mprotect((void *)page, page_size, PROT_READ);
}
