#include "boot/paging.h"

#include <elf.h>

#include "boot/firmware.h"

enum { PRESENT = 0x1, WRITABLE = 0x2, ACCESSED_AND_DIRTY = 0x60, LARGE = 0x80, ENTRY_COUNT = 512 };
enum { SMALL_SHIFT = 12, LARGE_SHIFT = 21, ROOT_SHIFT = 39, SHIFT_PER_LEVEL = 9 };
enum { CR4_FIVE_LEVELS = 1 << 12, EFER_NO_EXECUTE = 1 << 11 };
#define MSR_EFER 0xC0000080
#define NO_EXECUTE (UINT64_C(1) << 63)
#define LARGE_SIZE (UINT64_C(1) << LARGE_SHIFT)

static void map_page(uint64_t *table, uint64_t address, unsigned page_shift, uint64_t value) {
    for (unsigned shift = ROOT_SHIFT; shift > page_shift; shift -= SHIFT_PER_LEVEL) {
        uint64_t *entry = &table[(address >> shift) % ENTRY_COUNT];
        if (!*entry)
            *entry = (uintptr_t)firmware_allocate(PAGE_SIZE) | PRESENT | WRITABLE;
        table = (uint64_t *)(*entry & -PAGE_SIZE);
    }
    table[(address >> page_shift) % ENTRY_COUNT] = value | PRESENT | ACCESSED_AND_DIRTY;
}

// linker.ld makes each segment's part of the file whole pages.
static void map_segment(uint64_t *root, const char *file, const Elf64_Phdr *segment) {
    uint64_t flags = (segment->p_flags & PF_W ? WRITABLE : 0) | (segment->p_flags & PF_X ? 0 : NO_EXECUTE);
    uint64_t zeroed_size = segment->p_memsz - segment->p_filesz;
    const char *zeroed = zeroed_size ? firmware_allocate(zeroed_size) : NULL;
    for (uint64_t offset = 0; offset < segment->p_memsz; offset += PAGE_SIZE) {
        const char *page = offset < segment->p_filesz ? file + segment->p_offset + offset
                                                      : zeroed + (offset - segment->p_filesz);
        map_page(root, segment->p_vaddr + offset, SMALL_SHIFT, (uintptr_t)page | flags);
    }
}

static void map_kernel(uint64_t *root, const char *file) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)file;
    const Elf64_Phdr *segments = (const Elf64_Phdr *)(file + header->e_phoff);
    for (unsigned i = 0; i < header->e_phnum; i++)
        if (segments[i].p_type == PT_LOAD)
            map_segment(root, file, &segments[i]);
}

// The firmware may change its map after this, but only the use of each range.
static void map_ram(uint64_t *root, const MemoryMap *map) {
    for (UINTN offset = 0; offset < map->size; offset += map->descriptor_size) {
        const EFI_MEMORY_DESCRIPTOR *range = (void *)((char *)map->descriptors + offset);
        bool is_ram = range->Type >= EfiLoaderCode && range->Type <= EfiACPIMemoryNVS;
        if (!is_ram && !(range->Attribute & EFI_MEMORY_RUNTIME))
            continue;
        uint64_t end = range->PhysicalStart + range->NumberOfPages * PAGE_SIZE;
        for (uint64_t page = range->PhysicalStart & -LARGE_SIZE; page < end && page < DIRECT_MAP_SIZE;
             page += LARGE_SIZE)
            map_page(root, DIRECT_MAP_START + page, LARGE_SHIFT, page | WRITABLE | LARGE);
    }
}

// The two maps of RAM share their lower tables. Only the one at RAM's own addresses may be executed.
static uint64_t *derive_identity_root(uint64_t *root) {
    uint64_t *identity_root = firmware_allocate(PAGE_SIZE);
    unsigned first = DIRECT_MAP_START >> ROOT_SHIFT, count = DIRECT_MAP_SIZE >> ROOT_SHIFT;
    for (unsigned i = first; i < ENTRY_COUNT; i++) {
        if (root[i] && i < first + count) {
            identity_root[i - first] = root[i];
            root[i] |= NO_EXECUTE;
        }
        identity_root[i] = root[i];
    }
    return identity_root;
}

// Five-level paging cannot be turned off in 64-bit mode, so if it is on, a fifth level leads to our fourth.
static uint64_t cr3_for(const uint64_t *root) {
    uint64_t cr4;
    __asm__ volatile("mov %%cr4, %0" : "=r"(cr4));
    if (!(cr4 & CR4_FIVE_LEVELS))
        return (uintptr_t)root;
    uint64_t *fifth_level = firmware_allocate(PAGE_SIZE);
    fifth_level[0] = (uintptr_t)root | PRESENT | WRITABLE;
    return (uintptr_t)fifth_level;
}

void paging_build(Handover *handover, const MemoryMap *map, const void *kernel_file) {
    uint64_t *root = firmware_allocate(PAGE_SIZE);
    map_kernel(root, kernel_file);
    map_ram(root, map);
    uint64_t *identity_root = derive_identity_root(root);
    handover->page_table_root = (uintptr_t)root;
    handover->identity_root = (uintptr_t)identity_root;
    handover->cr3 = cr3_for(root);
    handover->identity_cr3 = cr3_for(identity_root);
}

void paging_switch(const Handover *handover) {
    __asm__ volatile("rdmsr; or %1, %%eax; wrmsr" : : "c"(MSR_EFER), "i"(EFER_NO_EXECUTE) : "rax", "rdx");
    __asm__ volatile("mov %0, %%cr3" : : "r"(handover->identity_cr3) : "memory");
}
