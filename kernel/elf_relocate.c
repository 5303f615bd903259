// The part of elf_image.h that binds an image to the others.
#include <string.h>

#include "kernel/elf_image.h"
#include "kernel/system.h"
#include "kernel/virtual.h"

enum {
    STUB_LIMIT = 16384,
    LOOKUP_FAILURE_STATUS = 127, // as with Linux's dynamic linker
    // Packed relative relocations, which are newer than musl's <elf.h>.
    TAG_PACKED_SIZE = 35,
    TAG_PACKED = 36,
};

// mov rdi, library; mov rsi, symbol; mov rax, function; jmp rax
typedef struct __attribute__((packed)) Stub {
    uint16_t load_rdi;
    const char *library;
    uint16_t load_rsi;
    const char *symbol;
    uint16_t load_rax;
    void (*function)(const char *library, const char *symbol);
    uint16_t jump_to_rax;
} Stub;

#define STUBS_SIZE (STUB_LIMIT * sizeof(Stub))

typedef struct {
    ElfImage *image;
    ElfResolver *resolve;
    void *argument;
} Relocator;

static void fail_for_missing_symbol(const char *library, const char *symbol) {
    system_print(2, "ibrik: symbol lookup error: %s: undefined symbol: %s\n", library, symbol);
    system_exit(LOOKUP_FAILURE_STATUS);
}

static const char *make_stub(ElfImage *image, const char *name, ElfDefinition *definition) {
    if (image->stub_count == STUB_LIMIT)
        return "too many undefined symbols";
    if (image->stubs == NULL && (image->stubs = virtual_reserve(STUBS_SIZE)) == NULL)
        return "not enough memory";
    Stub *stub = &image->stubs[image->stub_count];
    if ((uintptr_t)stub % SMALL_PAGE_SIZE == 0 &&
        virtual_commit(stub, SMALL_PAGE_SIZE, COMMIT_ZEROED) != STATUS_OK)
        return "not enough memory";
    *stub = (Stub){0xBF48, image->name, 0xBE48, name, 0xB848, fail_for_missing_symbol, 0xE0FF};
    image->stub_count++;
    *definition = (ElfDefinition){NULL, (uintptr_t)stub};
    return NULL;
}

static const char *bind(const Relocator *relocator, uint64_t index, ElfDefinition *definition) {
    ElfImage *image = relocator->image;
    *definition = (ElfDefinition){image, 0};
    if (index == STN_UNDEF)
        return NULL;
    const Elf64_Sym *symbol = elf_image_symbol(image, index);
    const char *name = symbol == NULL ? NULL : elf_image_string(image, symbol->st_name);
    if (name == NULL)
        return "a relocation names a damaged symbol";
    if (symbol->st_shndx != SHN_UNDEF) {
        *definition = elf_image_definition(image, symbol);
        return ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC ? "indirect functions are not supported"
                                                               : NULL;
    }
    if (relocator->resolve(relocator->argument, name, definition))
        return NULL;
    *definition = (ElfDefinition){0};
    return ELF64_ST_BIND(symbol->st_info) == STB_WEAK ? NULL : make_stub(image, name, definition);
}

static const char *apply(const Relocator *relocator, const Elf64_Rela *relocation) {
    ElfDefinition definition;
    const char *failure = bind(relocator, ELF64_R_SYM(relocation->r_info), &definition);
    if (failure != NULL)
        return failure;
    uintptr_t value;
    switch (ELF64_R_TYPE(relocation->r_info)) {
    case R_X86_64_NONE: return NULL;
    case R_X86_64_RELATIVE: value = (uintptr_t)relocator->image->base + relocation->r_addend; break;
    case R_X86_64_64:
    case R_X86_64_DTPOFF64: value = definition.value + relocation->r_addend; break;
    case R_X86_64_GLOB_DAT:
    case R_X86_64_JUMP_SLOT: value = definition.value; break;
    case R_X86_64_DTPMOD64:
        if (definition.image == NULL || definition.image->thread_segment == NULL)
            return "a thread-local variable is undefined";
        value = (uintptr_t)definition.image;
        break;
    case R_X86_64_TPOFF64: return "initial-exec thread-local variables are not supported";
    case R_X86_64_IRELATIVE: return "indirect functions are not supported";
    default: return "unsupported kind of relocation";
    }
    void *target = elf_image_range(relocator->image, relocation->r_offset, sizeof value);
    if (target == NULL)
        return "a relocation lies outside the image";
    memcpy(target, &value, sizeof value);
    return NULL;
}

static const char *apply_table(const Relocator *relocator, int64_t address_tag, int64_t size_tag) {
    uint64_t size = elf_image_tag(relocator->image, size_tag);
    const char *table = elf_image_range(relocator->image, elf_image_tag(relocator->image, address_tag), size);
    const char *failure = table == NULL || size % sizeof(Elf64_Rela) != 0 ? "damaged relocation table" : NULL;
    for (uint64_t offset = 0; failure == NULL && offset < size; offset += sizeof(Elf64_Rela)) {
        Elf64_Rela relocation;
        memcpy(&relocation, table + offset, sizeof relocation);
        failure = apply(relocator, &relocation);
    }
    return failure;
}

static bool add_base(const ElfImage *image, uint64_t address) {
    uintptr_t *target =
        address % sizeof *target == 0 ? elf_image_range(image, address, sizeof *target) : NULL;
    if (target != NULL)
        *target += (uintptr_t)image->base;
    return target != NULL;
}

// An even word is an address to relocate. An odd one is a bitmap of the 63 words that come next.
static const char *apply_packed_table(const ElfImage *image) {
    uint64_t size = elf_image_tag(image, TAG_PACKED_SIZE);
    const char *table = elf_image_range(image, elf_image_tag(image, TAG_PACKED), size);
    bool is_valid = table != NULL && size % sizeof(uint64_t) == 0;
    for (uint64_t offset = 0, next = 0, word; is_valid && offset < size; offset += sizeof word) {
        memcpy(&word, table + offset, sizeof word);
        if (word % 2 == 0) {
            is_valid = add_base(image, word);
            next = word + sizeof word;
            continue;
        }
        for (unsigned bit = 1; is_valid && bit < 64; bit++, next += sizeof word)
            is_valid = !((word >> bit) & 1) || add_base(image, next);
    }
    return is_valid ? NULL : "damaged relocation table";
}

static bool protect(void *start, size_t size, Protection protection) {
    uintptr_t first = align_down((uintptr_t)start, SMALL_PAGE_SIZE);
    uintptr_t end = align_up((uintptr_t)start + size, SMALL_PAGE_SIZE);
    return size == 0 || virtual_protect((void *)first, end - first, PROTECT_READ | protection) == STATUS_OK;
}

static const char *protect_segments(const ElfImage *image) {
    bool is_done = protect(image->stubs, image->stub_count * sizeof(Stub), PROTECT_EXECUTE);
    for (size_t i = 0; is_done && i < image->segment_count; i++) {
        const Elf64_Phdr *segment = &image->segments[i];
        Protection protection =
            (segment->p_flags & PF_W ? PROTECT_WRITE : 0) | (segment->p_flags & PF_X ? PROTECT_EXECUTE : 0);
        if (segment->p_type == PT_LOAD && protection != PROTECT_WRITE)
            is_done = protect(image->base + segment->p_vaddr, segment->p_memsz, protection);
    }
    return is_done ? NULL : "not enough memory";
}

const char *elf_image_relocate(ElfImage *image, ElfResolver *resolve, void *argument) {
    Relocator relocator = {image, resolve, argument};
    const char *failure = apply_packed_table(image);
    if (failure == NULL)
        failure = apply_table(&relocator, DT_RELA, DT_RELASZ);
    if (failure == NULL)
        failure = apply_table(&relocator, DT_JMPREL, DT_PLTRELSZ);
    return failure != NULL ? failure : protect_segments(image);
}

void elf_image_destroy(ElfImage *image) {
    if (image->base != NULL)
        virtual_release(image->base, image->size);
    if (image->stubs != NULL)
        virtual_release(image->stubs, STUBS_SIZE);
}
