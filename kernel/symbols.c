#include "kernel/symbols.h"

#include <elf.h>

static const Elf64_Sym *symbols;
static size_t symbol_count;
static const char *names;
static uintptr_t load_bias;

void symbols_initialize(const void *elf_file, uintptr_t bias) {
    const char *file = elf_file;
    const Elf64_Ehdr *header = elf_file;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(file + header->e_shoff);
    for (const Elf64_Shdr *section = sections; section < sections + header->e_shnum; section++)
        if (section->sh_type == SHT_SYMTAB) {
            symbols = (const Elf64_Sym *)(file + section->sh_offset);
            symbol_count = section->sh_size / sizeof *symbols;
            names = file + sections[section->sh_link].sh_offset;
        }
    load_bias = bias;
}

// Routines in assembly have no size, so the nearest function below the address is taken, within a bound.
const char *symbols_find(uintptr_t address, size_t *offset) {
    const Elf64_Sym *nearest = NULL;
    address -= load_bias;
    for (size_t i = 0; i < symbol_count; i++)
        if (ELF64_ST_TYPE(symbols[i].st_info) == STT_FUNC && symbols[i].st_value <= address &&
            symbols[i].st_shndx != SHN_UNDEF && (!nearest || symbols[i].st_value > nearest->st_value))
            nearest = &symbols[i];
    if (!nearest || address - nearest->st_value > (nearest->st_size ? nearest->st_size : KIB))
        return NULL;
    *offset = address - nearest->st_value;
    return names + nearest->st_name;
}
