#include "jvm/heap/space.h"

#include "jvm/heap/cards.h"

char *region_bump(Region *region, Request *request) {
    char *top = __atomic_load_n(&region->top, __ATOMIC_RELAXED);
    size_t size;
    do {
        size = MIN(request->size, (size_t)(region_usable_end(region) - top));
        if (size < request->least)
            return NULL;
    } while (!__atomic_compare_exchange_n(&region->top, &top, top + size, true, __ATOMIC_RELAXED,
                                          __ATOMIC_RELAXED));
    request->size = size;
    return top;
}

static bool replace_current(Space *space, const Region *full, size_t region_limit) {
    spin_lock(&space->lock);
    if (space->current == full && space->region_count < region_limit) {
        Region *fresh = region_take(space);
        if (fresh)
            __atomic_store_n(&space->current, fresh, __ATOMIC_RELEASE); // partner: space_allocate
    }
    bool is_replaced = space->current != full;
    spin_unlock(&space->lock);
    return is_replaced;
}

static char *allocate_large(Space *space, size_t size, size_t region_limit) {
    spin_lock(&space->lock);
    bool fits = space->region_count + regions_for(size) <= region_limit;
    Region *head = fits ? region_take_large(space, size) : NULL;
    spin_unlock(&space->lock);
    return head ? region_start(head) : NULL;
}

char *space_allocate(Space *space, Request *request, size_t region_limit) {
    if (size_is_large(request->least))
        return allocate_large(space, request->least, region_limit);
    for (;;) {
        Region *region = __atomic_load_n(&space->current, __ATOMIC_ACQUIRE);
        char *memory = region ? region_bump(region, request) : NULL;
        if (memory || !replace_current(space, region, region_limit))
            return memory;
    }
}

void space_return(char *start, char *end) {
    if (start == end)
        return;
    Region *region = region_of(object_ref(start));
    char *top = end;
    if (__atomic_compare_exchange_n(&region->top, &top, start, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        return;
    __atomic_fetch_add(&region->dead_bytes, end - start, __ATOMIC_RELAXED);
    (region->space->has_cards ? cards_fill : filler_make)(start, end - start);
}

size_t space_used_bytes(const Space *space) {
    size_t bytes = 0, unseen = space->region_count;
    FOR_EACH_REGION(region) {
        if (unseen == 0) // regions are taken from the bottom, so most are never looked at
            break;
        if (region->space == space) {
            bytes += region_used_bytes(region);
            unseen--;
        }
    }
    return bytes;
}
