// Memory from Linux. One mapping of the size asked for stands for RAM, and holds what the kernel reaches
// through the direct map. A frame in the page tables is only counted there: the page itself is anonymous
// memory, which unlike a shared file can be large.
#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#include "kernel/address_space.h"
#include "kernel/hosted/port.h"
#include "kernel/machine.h"
#include "kernel/page_table.h"
#include "kernel/physical.h"

enum { ANONYMOUS = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, READ_WRITE = PROT_READ | PROT_WRITE };

_Static_assert(PROTECT_READ == PROT_READ && PROTECT_WRITE == PROT_WRITE && PROTECT_EXECUTE == PROT_EXEC,
               "a Protection is passed to Linux as it is");

static uintptr_t map_or_fail(uintptr_t start, size_t size, int protection, int flags) {
    void *mapped = mmap((void *)start, size, protection, ANONYMOUS | flags, -1, 0);
    if (mapped == MAP_FAILED)
        hosted_fail("cannot map memory");
    return (uintptr_t)mapped;
}

static uintptr_t map_aligned(size_t size, int protection) {
    return align_up(map_or_fail(0, size + LARGE_PAGE_SIZE, protection, 0), LARGE_PAGE_SIZE);
}

void hosted_initialize_memory(size_t size) {
    PhysicalRange ram = {LARGE_PAGE_SIZE, LARGE_PAGE_SIZE + align_down(size, SMALL_PAGE_SIZE)};
    uintptr_t direct_map = map_aligned(ram.end, READ_WRITE);
    madvise((void *)direct_map, ram.end, MADV_HUGEPAGE);
    physical_initialize(direct_map, &ram, 1);

    page_table_root = physical_allocate_urgently();
    memset(physical_to_pointer(page_table_root), 0, SMALL_PAGE_SIZE);
    map_or_fail(LOW_ARENA_START, hosted_low_arena_end() - LOW_ARENA_START, PROT_NONE, MAP_FIXED_NOREPLACE);
    address_space_initialize(hosted_low_arena_end(), map_aligned(HIGH_ARENA_SIZE, PROT_NONE));
}

// Linux zeroes the page that stands in for the frame.
void machine_zero_frames(UNUSED uintptr_t frame, UNUSED size_t size) {}

Status machine_pages_mapped(void *start, size_t size, bool suits_large_pages) {
    if (mprotect(start, size, READ_WRITE) != 0)
        return ENOMEM;
    madvise(start, size, suits_large_pages ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    return STATUS_OK;
}

Status machine_pages_installed(void *start, const void *contents, size_t size, Protection protection) {
    void *copy = mmap(NULL, size, READ_WRITE, ANONYMOUS | MAP_POPULATE, -1, 0);
    if (copy == MAP_FAILED)
        return ENOMEM;
    memcpy(copy, contents, size);
    if (mprotect(copy, size, (int)protection) == 0 &&
        mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, start) != MAP_FAILED)
        return STATUS_OK;
    munmap(copy, size);
    return ENOMEM;
}

void machine_pages_unmapped(void *start, size_t size) {
    map_or_fail((uintptr_t)start, size, PROT_NONE, MAP_FIXED);
}

// One mremap takes only one of Linux's mappings, and earlier moves leave a range in several, so a piece that
// is refused is halved. The source stays mapped meanwhile, or Linux could hand its addresses to someone else.
static void move_pages(void *from, void *to, size_t size) {
    for (size_t done = 0, piece = size; done < size;) {
        piece = MIN(piece, size - done);
        if (mremap((char *)from + done, piece, piece, MREMAP_MAYMOVE | MREMAP_FIXED | MREMAP_DONTUNMAP,
                   (char *)to + done) != MAP_FAILED) {
            done += piece;
            piece *= 2;
        } else if (errno == EFAULT && piece > SMALL_PAGE_SIZE) {
            piece = (size_t)1 << (63 - __builtin_clzll(piece - 1));
        } else {
            hosted_fail("cannot move pages");
        }
    }
    machine_pages_unmapped(from, size);
}

void machine_pages_moved(const PageMove *moves, size_t count) {
    for (size_t i = 0; i < count; i++)
        move_pages(moves[i].from, moves[i].to, moves[i].size);
}

void machine_pages_protected(void *start, size_t size, Protection protection, UNUSED bool only_allows_more) {
    if (mprotect(start, size, (int)protection) != 0)
        hosted_fail("cannot protect pages");
}
