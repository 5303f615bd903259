#include "kernel/elf_image.h"

#include <stdlib.h>
#include <string.h>

#include "kernel/panic.h"
#include "kernel/virtual.h"

#define LARGEST_IMAGE GIB

enum { HIDDEN_VERSION = 0x8000 };

void *elf_image_range(const ElfImage *image, uint64_t address, uint64_t size) {
    return address <= image->size && size <= image->size - address ? image->base + address : NULL;
}

static void *element(const ElfImage *image, uint64_t table, uint64_t index, size_t size, size_t alignment) {
    bool is_plausible = table % alignment == 0 && table < image->size && index < image->size;
    return is_plausible ? elf_image_range(image, table + (index * size), size) : NULL;
}

#define ELEMENT(type, image, table, index) \
    ((const type *)element(image, table, index, sizeof(type), _Alignof(type)))

uint64_t elf_image_tag(const ElfImage *image, int64_t tag) {
    for (size_t i = 0; i < image->dynamic_count; i++)
        if (image->dynamic[i].d_tag == tag)
            return image->dynamic[i].d_un.d_val;
    return 0;
}

const char *elf_image_string(const ElfImage *image, uint64_t offset) {
    const char *string = ELEMENT(char, image, image->strings, offset);
    return string != NULL && memchr(string, '\0', image->base + image->size - string) != NULL ? string : NULL;
}

const Elf64_Sym *elf_image_symbol(const ElfImage *image, uint64_t index) {
    return ELEMENT(Elf64_Sym, image, image->symbols, index);
}

// Loading

static const char *check_header(const Elf64_Ehdr *header, size_t file_size) {
    if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
        return "invalid ELF header";
    if (header->e_ident[EI_CLASS] != ELFCLASS64)
        return "wrong ELF class: not ELFCLASS64";
    if (header->e_ident[EI_DATA] != ELFDATA2LSB || header->e_machine != EM_X86_64)
        return "not built for x86-64";
    if (header->e_type != ET_DYN)
        return "not a shared object";
    if (header->e_phentsize != sizeof(Elf64_Phdr) || header->e_phnum > ELF_SEGMENT_LIMIT ||
        header->e_phoff > file_size || header->e_phnum * sizeof(Elf64_Phdr) > file_size - header->e_phoff)
        return "damaged program headers";
    return NULL;
}

static const char *measure(ElfImage *image, size_t file_size) {
    uint64_t end = 0;
    for (const Elf64_Phdr *segment = image->segments; segment < image->segments + image->segment_count;
         segment++) {
        if (segment->p_type != PT_LOAD)
            continue;
        if (segment->p_offset > file_size || segment->p_filesz > file_size - segment->p_offset)
            return "a segment lies beyond the end of the file";
        if (segment->p_filesz > segment->p_memsz || segment->p_memsz > LARGEST_IMAGE ||
            segment->p_vaddr > LARGEST_IMAGE || segment->p_vaddr < end)
            return "damaged segment";
        end = align_up(segment->p_vaddr + segment->p_memsz, SMALL_PAGE_SIZE);
    }
    image->size = end;
    return end == 0 ? "no loadable segment" : NULL;
}

static const char *read_dynamic_section(ElfImage *image, const Elf64_Phdr *segment) {
    image->dynamic = ELEMENT(Elf64_Dyn, image, segment->p_vaddr, 0);
    for (image->dynamic_count = 0;; image->dynamic_count++) {
        const Elf64_Dyn *entry = ELEMENT(Elf64_Dyn, image, segment->p_vaddr, image->dynamic_count);
        if (entry == NULL)
            return "damaged dynamic section";
        if (entry->d_tag == DT_NULL)
            break;
    }
    image->symbols = elf_image_tag(image, DT_SYMTAB);
    image->strings = elf_image_tag(image, DT_STRTAB);
    image->versions = elf_image_tag(image, DT_VERSYM);
    image->gnu_hash = elf_image_tag(image, DT_GNU_HASH);
    image->hash = elf_image_tag(image, DT_HASH);
    return image->symbols == 0 || image->strings == 0 ? "no dynamic symbols" : NULL;
}

static const char *read_thread_segment(ElfImage *image, const Elf64_Phdr *segment) {
    if (image->thread_segment != NULL || segment->p_filesz > segment->p_memsz ||
        segment->p_memsz > LARGEST_IMAGE || segment->p_align > SMALL_PAGE_SIZE ||
        (segment->p_align & (segment->p_align - 1)) != 0 ||
        elf_image_range(image, segment->p_vaddr, segment->p_filesz) == NULL)
        return "damaged thread-local segment";
    if (thread_storage_create_key(&image->thread_key, free) != STATUS_OK)
        return "too many libraries with thread-local variables";
    image->thread_segment = segment;
    return NULL;
}

static const char *lay_out(ElfImage *image, const char *file) {
    image->base = virtual_reserve(image->size);
    if (image->base == NULL || virtual_commit(image->base, image->size, COMMIT_ZEROED) != STATUS_OK)
        return "not enough memory";
    const Elf64_Phdr *end = image->segments + image->segment_count;
    for (const Elf64_Phdr *segment = image->segments; segment < end; segment++)
        if (segment->p_type == PT_LOAD)
            memcpy(image->base + segment->p_vaddr, file + segment->p_offset, segment->p_filesz);
    const char *failure = NULL;
    for (const Elf64_Phdr *segment = image->segments; segment < end && failure == NULL; segment++)
        if (segment->p_type == PT_DYNAMIC)
            failure = read_dynamic_section(image, segment);
        else if (segment->p_type == PT_TLS)
            failure = read_thread_segment(image, segment);
    return failure == NULL && image->dynamic == NULL ? "no dynamic section" : failure;
}

const char *elf_image_load(ElfImage *image, const char *file, size_t file_size) {
    Elf64_Ehdr header;
    if (file_size < sizeof header)
        return "file too short";
    memcpy(&header, file, sizeof header);
    const char *failure = check_header(&header, file_size);
    if (failure != NULL)
        return failure;
    image->segment_count = header.e_phnum;
    memcpy(image->segments, file + header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr));
    failure = measure(image, file_size);
    return failure != NULL ? failure : lay_out(image, file);
}

// Finding symbols

static bool defines(const ElfImage *image, uint64_t index, const char *name, ElfDefinition *definition) {
    const Elf64_Sym *symbol = elf_image_symbol(image, index);
    if (symbol == NULL || symbol->st_shndx == SHN_UNDEF || ELF64_ST_BIND(symbol->st_info) == STB_LOCAL ||
        ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC)
        return false;
    const char *its_name = elf_image_string(image, symbol->st_name);
    const uint16_t *version = image->versions == 0 ? NULL : ELEMENT(uint16_t, image, image->versions, index);
    if (its_name == NULL || strcmp(its_name, name) != 0 || (version != NULL && (*version & HIDDEN_VERSION)))
        return false;
    *definition = elf_image_definition(image, symbol);
    return true;
}

ElfDefinition elf_image_definition(const ElfImage *image, const Elf64_Sym *symbol) {
    bool is_address = ELF64_ST_TYPE(symbol->st_info) != STT_TLS && symbol->st_shndx != SHN_ABS;
    return (ElfDefinition){image, symbol->st_value + (is_address ? (uintptr_t)image->base : 0)};
}

// The table is a header, a Bloom filter that we skip, the buckets, and a hash for each symbol from
// `first_hashed` on, whose lowest bit ends a bucket's run.
static bool find_by_gnu_hash(const ElfImage *image, const char *name, ElfDefinition *definition) {
    typedef struct {
        uint32_t bucket_count, first_hashed, filter_words, filter_shift;
    } Header;
    const Header *header = ELEMENT(Header, image, image->gnu_hash, 0);
    if (header == NULL || header->bucket_count == 0)
        return false;
    uint32_t hash = 5381;
    for (const char *next = name; *next != '\0'; next++)
        hash = (hash * 33) + (uint8_t)*next;
    uint64_t buckets = image->gnu_hash + sizeof *header + (header->filter_words * sizeof(uint64_t));
    uint64_t hashes = buckets + (header->bucket_count * sizeof(uint32_t));
    const uint32_t *bucket = ELEMENT(uint32_t, image, buckets, hash % header->bucket_count);
    if (bucket == NULL || *bucket == 0)
        return false;
    for (uint64_t index = *bucket;; index++) {
        const uint32_t *its_hash = ELEMENT(uint32_t, image, hashes, index - header->first_hashed);
        if (its_hash != NULL && (*its_hash | 1) == (hash | 1) && defines(image, index, name, definition))
            return true;
        if (its_hash == NULL || (*its_hash & 1))
            return false;
    }
}

bool elf_image_find(const ElfImage *image, const char *name, ElfDefinition *definition) {
    if (image->gnu_hash != 0)
        return find_by_gnu_hash(image, name, definition);
    // Linkers have long stopped making the older table, so it serves only to count the symbols.
    const uint32_t *count = image->hash == 0 ? NULL : ELEMENT(uint32_t, image, image->hash, 1);
    for (uint64_t index = 1; count != NULL && index < *count && elf_image_symbol(image, index) != NULL;
         index++)
        if (defines(image, index, name, definition))
            return true;
    return false;
}

void *elf_image_thread_variable(const ElfDefinition *variable) {
    const ElfImage *image = variable->image;
    char *block = thread_storage_get(image->thread_key);
    if (UNLIKELY(block == NULL)) {
        const Elf64_Phdr *segment = image->thread_segment;
        size_t alignment = MAX(segment->p_align, sizeof(void *));
        block = aligned_alloc(alignment, align_up(segment->p_memsz + 1, alignment));
        if (block == NULL || thread_storage_set(image->thread_key, block) != STATUS_OK)
            panic_out_of_memory();
        memcpy(block, image->base + segment->p_vaddr, segment->p_filesz);
        memset(block + segment->p_filesz, 0, segment->p_memsz - segment->p_filesz);
    }
    return block + variable->value;
}
