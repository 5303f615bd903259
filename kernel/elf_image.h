// One shared object in memory: checking its file, laying it out, relocating it and finding its symbols. The
// file is untrusted: whatever it says, nothing here reaches outside the image. Only elf.c calls this.
//
// A function that can fail returns NULL for success, and otherwise the reason.
#pragma once

#include <elf.h>

#include "kernel/thread_storage.h"

enum { ELF_SEGMENT_LIMIT = 32 };

typedef struct ElfImage {
    const char *name; // for messages
    char *base;
    size_t size;
    Elf64_Phdr segments[ELF_SEGMENT_LIMIT];
    size_t segment_count;
    const Elf64_Dyn *dynamic;
    size_t dynamic_count;
    uint64_t symbols, strings, versions, gnu_hash, hash; // addresses in the image, or zero
    const Elf64_Phdr *thread_segment;                    // NULL without thread-local variables
    StorageKey thread_key;
    struct Stub *stubs; // for the imports that nothing defines
    size_t stub_count;
} ElfImage;

// `image` starts zeroed but for its name, and must be destroyed even after a failure.
const char *elf_image_load(ElfImage *image, const char *file, size_t file_size);
void elf_image_destroy(ElfImage *image);

// NULL unless all `size` bytes lie in the image.
void *elf_image_range(const ElfImage *image, uint64_t address, uint64_t size);
// Zero if the dynamic section lacks the tag.
uint64_t elf_image_tag(const ElfImage *image, int64_t tag);
const char *elf_image_string(const ElfImage *image, uint64_t offset);
const Elf64_Sym *elf_image_symbol(const ElfImage *image, uint64_t index);

typedef struct {
    const ElfImage *image; // NULL for what the kernel provides
    uintptr_t value;       // an address, or the offset of a thread-local variable
} ElfDefinition;

ElfDefinition elf_image_definition(const ElfImage *image, const Elf64_Sym *symbol);
bool elf_image_find(const ElfImage *image, const char *name, ElfDefinition *definition);

typedef bool ElfResolver(void *argument, const char *name, ElfDefinition *definition);
// Binds every import, and then protects the segments. The image's own definitions come first.
const char *elf_image_relocate(ElfImage *image, ElfResolver *resolve, void *argument);

// __tls_get_addr: its argument is what the pair of relocations DTPMOD64 and DTPOFF64 fills in.
void *elf_image_thread_variable(const ElfDefinition *variable);
