#include "jvm/collectors/z/relocate.h"

#include "jvm/collectors/z/director.h"
#include "jvm/heap/fatal.h"
#include "jvm/heap/layout.h"
#include "jvm/options/options.h"
#include "jvm/threads/lazy_roots.h"
#include "kernel/panic.h"

#include <stdlib.h>

#define FORWARDING_CLOSED (UINT32_C(1) << 31)
enum { BUFFER_SIZE = 16 * KIB, COPIED_BETWEEN_POLLS = 32 };

Forwarding **z_forwardings;
Space z_survivors = {.name = "Relocated"};

static struct {
    Forwarding **items; // in the order of their evacuation
    size_t count, next, in_place_count, copied_count;
} chosen;

// For each core, since a thread stays on its core while it copies.
static struct { _Alignas(64) CopyBuffer buffer; } * cores;

void z_relocate_start(void) {
    z_forwardings = calloc(z_addresses.slots, sizeof(Forwarding *));
    chosen.items = malloc(z_addresses.maximum * sizeof(Forwarding *));
    cores = aligned_alloc(_Alignof(__typeof__(*cores)), cpu_count() * sizeof *cores);
    if (!z_forwardings || !chosen.items || !cores)
        fatal_at_start("No memory for the forwarding tables");
}

static bool retain(Forwarding *forwarding) {
    uint32_t users = __atomic_load_n(&forwarding->users, __ATOMIC_RELAXED);
    while (!(users & FORWARDING_CLOSED))
        if (__atomic_compare_exchange_n(&forwarding->users, &users, users + 1, true, __ATOMIC_ACQUIRE,
                                        __ATOMIC_RELAXED))
            return true;
    return false;
}

static void release(Forwarding *forwarding) {
    __atomic_fetch_sub(&forwarding->users, 1, __ATOMIC_RELEASE);
}

// Gives the caller the region's pages to itself. False if another thread has them.
static bool close_to_others(Forwarding *forwarding) {
    if (__atomic_fetch_or(&forwarding->users, FORWARDING_CLOSED, __ATOMIC_ACQUIRE) & FORWARDING_CLOSED)
        return false;
    for (unsigned rounds = 0; __atomic_load_n(&forwarding->users, __ATOMIC_ACQUIRE) != FORWARDING_CLOSED;)
        cpu_relax(&rounds);
    return true;
}

static char *allocate_copy(CopyBuffer *buffer, size_t size) {
    if (UNLIKELY(size > (size_t)(buffer->end - buffer->top))) {
        size_t buffer_size = MIN((size_t)BUFFER_SIZE, regions.size / 16);
        Request request = {.least = size, .size = size > buffer_size / 8 ? size : buffer_size};
        char *memory = z_space_allocate(&z_survivors, &request, true);
        if (!memory || request.size == size)
            return memory;
        *buffer = (CopyBuffer){memory, memory + request.size};
    }
    buffer->top += size;
    return buffer->top - size;
}

ALWAYS_INLINE void copy_words(uint64_t *to, const uint64_t *from, size_t size) {
    if (size > 128)
        return (void)memcpy(to, from, size);
    for (size_t i = 0; i < size / sizeof *to; i++)
        ((volatile uint64_t *)to)[i] = from[i]; // volatile, or this becomes a call too
}

// The region is retained. False if there is no room.
ALWAYS_INLINE bool copy(CopyBuffer *buffer, Ref object, Ref *entry) {
    size_t size = layout_size(object, ref_class(object));
    char *memory = allocate_copy(buffer, size);
    if (UNLIKELY(!memory))
        return false;
    copy_words((uint64_t *)memory, (const uint64_t *)ref_object(object), size);
    Ref none = 0;
    if (!__atomic_compare_exchange_n(entry, &none, object_ref(memory), false, __ATOMIC_RELEASE,
                                     __ATOMIC_RELAXED) &&
        buffer->top == memory + size)
        buffer->top = memory;
    return true;
}

static size_t end_word(const Region *region) {
    return (uintptr_t)region_end(region) >> REF_SHIFT;
}

// Each object can be used as soon as it has slid down, since later ones land above it. The room that is left
// takes the next copies.
static void compact_in_place(Forwarding *forwarding) {
    if (!close_to_others(forwarding))
        return;
    size_t first = region_first_ref(forwarding->region), end = end_word(forwarding->region);
    Region *moved = z_region_move(forwarding->region, &z_survivors);
    char *top = region_start(moved);
    Ref *entry = forwarding->entries;
    for (size_t word = first; (word = mark_bits_find(word, end, true)) < end; word++, entry++) {
        if (*entry)
            continue;
        Ref object = region_first_ref(moved) + (word - first);
        size_t size = layout_size(object, ref_class(object));
        memmove(top, ref_object(object), size);
        __atomic_store_n(entry, object_ref(top), __ATOMIC_RELEASE); // partner: z_forwarded
        top += size;
    }
    moved->top = top;
    z_space_offer(&z_survivors, moved);
    __atomic_fetch_add(&chosen.in_place_count, 1, __ATOMIC_RELEASE); // partner: z_relocate_all
}

static __attribute__((noinline)) Ref relocate(Ref object) {
    Forwarding *forwarding = z_forwardings[z_slot_of(object)];
    if (retain(forwarding)) {
        bool had_room = copy(&cores[cpu_current()->index].buffer, object, z_forwarding_entry(object));
        release(forwarding);
        if (!had_room)
            compact_in_place(forwarding);
    }
    for (unsigned rounds = 0; !z_forwarded(object);)
        cpu_relax(&rounds);
    return z_forwarded(object);
}

Ref z_heal(Ref *slot, Ref stale) {
    return z_heal_slot(slot, stale, z_forwarded(stale) ?: relocate(stale));
}

Ref z_peek(Ref stale) {
    return z_forwarded(stale) ?: stale;
}

void z_relocate_reset(void) {
    for (size_t i = 0; i < chosen.count; i++, z_poll()) {
        Region *region = chosen.items[i]->region;
        z_addresses.is_stale[z_region_slot(region)] = false;
        z_region_forget(region);
        free(chosen.items[i]);
    }
    chosen.count = chosen.next = chosen.in_place_count = chosen.copied_count = 0;
}

bool z_relocate_add(Region *region) {
    uint32_t count = 0;
    for (size_t card = card_of(region_start(region)); card < card_of(region_end(region)); card++) {
        mark_offsets[card] = count;
        count += mark_bits[card] ? count_bits(mark_bits[card]) : 0;
    }
    Forwarding *forwarding = calloc(1, sizeof *forwarding + count * sizeof(Ref));
    if (!forwarding)
        return false;
    forwarding->region = region;
    chosen.items[chosen.count++] = z_forwardings[z_region_slot(region)] = forwarding;
    return true;
}

static void heal_root(UNUSED RootVisitor *visitor, Ref *slot) {
    barrier_load(slot);
}

// Nothing else allocates from the space between two relocations.
void z_relocate_prepare(void) {
    Request request = {.least = OBJECT_ALIGNMENT, .size = MIN(Z_COPIED_IN_PAUSE, regions.size)};
    char *memory = chosen.count > 0 ? z_space_allocate(&z_survivors, &request, true) : NULL;
    if (memory) {
        memset(memory, 0, request.size);
        space_return(memory, memory + request.size);
    }
}

void z_relocate_begin(void) {
    static RootVisitor healer = {heal_root, root_ignore_loader};
    memset(cores, 0, cpu_count() * sizeof *cores);
    uint8_t *restrict is_stale = z_addresses.is_stale;
    const uint8_t *restrict flags = regions.flags;
    for (size_t slot = z_region_slot(regions.table), end = z_addresses.slots; slot < end; slot++)
        is_stale[slot] = flags[slot] & REGION_CONDEMNED;
    RootChunk *strong = roots_take_young(false), *weak = roots_take_young(true);
    roots_visit_young(&strong, &healer);
    roots_visit_young(&weak, NULL);
    if (chosen.count == 0)
        return;
    for (JavaThread *thread = java_threads; thread; thread = thread->next)
        java_thread_visit_shared_roots(thread, &healer);
    lazy_roots_begin(&healer);
}

// Gathers some objects first, so that their cache misses overlap. False if there is no room.
static bool copy_some(Forwarding *forwarding, size_t *word, size_t *index) {
    Ref objects[COPIED_BETWEEN_POLLS];
    size_t count = 0, end = end_word(forwarding->region);
    for (; count < COUNT_OF(objects) && (*word = mark_bits_find(*word, end, true)) < end; ++*word) {
        __builtin_prefetch(ref_object(*word));
        __builtin_prefetch(field_address(*word, 64));
        objects[count++] = *word;
    }
    CopyBuffer *buffer = &cores[cpu_current()->index].buffer;
    for (size_t i = 0; i < count; i++) {
        Ref *entry = &forwarding->entries[(*index)++];
        if (!__atomic_load_n(entry, __ATOMIC_RELAXED) && !copy(buffer, objects[i], entry))
            return false;
    }
    return true;
}

static void evacuate(Forwarding *forwarding) {
    for (size_t word = region_first_ref(forwarding->region), index = 0; word < end_word(forwarding->region);
         z_poll()) {
        if (!retain(forwarding))
            return;
        bool had_room = copy_some(forwarding, &word, &index);
        release(forwarding);
        if (!had_room)
            return compact_in_place(forwarding);
    }
    if (close_to_others(forwarding)) {
        z_region_evacuated(forwarding->region);
        __atomic_fetch_add(&chosen.copied_count, 1, __ATOMIC_RELAXED);
        z_director_note_room();
    }
}

static void relocate_concurrently(UNUSED unsigned thread) {
    while (lazy_roots_visit_next())
        z_poll();
    for (size_t i; (i = __atomic_fetch_add(&chosen.next, 1, __ATOMIC_RELAXED)) < chosen.count;)
        evacuate(chosen.items[i]);
}

static void verify_forwarded(const Region *region) {
    size_t end = end_word(region);
    for (size_t word = region_first_ref(region); (word = mark_bits_find(word, end, true)) < end; word++)
        if (!z_forwarded(word))
            panic("heap verification: relocation has ended, and the object at %p has not moved",
                  (void *)ref_object(word));
}

// The program may still be compacting a region. Until it is done, that looks like one that stays, whose marks
// the next cycle would clear.
size_t z_relocate_all(void) {
    concurrent_run(relocate_concurrently);
    for (unsigned rounds = 0;
         chosen.copied_count + __atomic_load_n(&chosen.in_place_count, __ATOMIC_ACQUIRE) < chosen.count;)
        cpu_relax(&rounds);
    for (size_t i = 0; options.verify_during_gc && i < chosen.count; i++, z_poll())
        verify_forwarded(chosen.items[i]->region);
    z_addresses_flush();
    return chosen.in_place_count;
}
