// An object's size and references, as its class describes them. All of this is inlined into the loops that
// use it, visitors included.
#pragma once

#include "jvm/heap/allocate.h"
#include "jvm/heap/region.h"
#include "jvm/linker/well_known.h"

static inline Class *header_class(uint64_t header) {
    return (Class *)(uintptr_t)(uint32_t)header;
}

// The header may already be a forwarding address, so the class comes apart.
ALWAYS_INLINE size_t layout_size(Ref object, const Class *class) {
    if (LIKELY(class->layout == LAYOUT_INSTANCE))
        return class->instance_size;
    if (class->layout == LAYOUT_REFERENCE_ARRAY || class->layout == LAYOUT_PRIMITIVE_ARRAY)
        return array_size(class, array_length(object));
    return class->layout == LAYOUT_MIRROR ? KNOWN_FIELD(uint32_t, object, Class, size) : class->instance_size;
}

typedef void SlotsVisitor(void *context, Ref *first, size_t count);

static inline Ref *layout_referent(Ref reference) {
    return field_address(reference, OFFSET_OF(Reference, referent));
}

// For a class with a reference map.
ALWAYS_INLINE void layout_visit_mapped(Ref object, const Class *class, SlotsVisitor *visit, void *context) {
    for (uint64_t map = class->reference_map - 1; map; map &= map - 1)
        visit(context, (Ref *)ref_object(object) + (unsigned)__builtin_ctzll(map), 1);
}

// Every reference but the referent of a java.lang.ref.Reference.
ALWAYS_INLINE void layout_visit_strong(Ref object, const Class *class, SlotsVisitor *visit, void *context) {
    if (LIKELY(class->reference_map)) {
        layout_visit_mapped(object, class, visit, context);
        return;
    }
    if (class->layout == LAYOUT_REFERENCE_ARRAY) {
        visit(context, ARRAY_ELEMENTS(Ref, object), array_length(object));
        return;
    }
    const ReferenceRun *run = class->reference_runs;
    for (uint32_t left = class->reference_run_count; left > 0; left--, run++)
        visit(context, field_address(object, run->offset), run->count);
    if (UNLIKELY(class->layout == LAYOUT_MIRROR))
        visit(context, field_address(object, class->instance_size),
              KNOWN_FIELD(uint32_t, object, Class, static_reference_count));
    else if (UNLIKELY(class->layout == LAYOUT_WEAK_REFERENCE))
        visit(context, field_address(object, OFFSET_OF(Reference, discovered)), 1);
}

ALWAYS_INLINE void layout_visit(Ref object, const Class *class, SlotsVisitor *visit, void *context) {
    layout_visit_strong(object, class, visit, context);
    if (UNLIKELY(class->layout == LAYOUT_WEAK_REFERENCE))
        visit(context, layout_referent(object), 1);
}

enum { LAYOUT_PREFETCH_DISTANCE = 1024 }; // for walks over objects

// Visits an object that has a reference map, and those of its class that follow it, as far as `end`. Returns
// the first that it has left. Guessing the class finds each object without waiting for the one before it.
ALWAYS_INLINE Ref layout_visit_alike(Ref object, const Class *class, const char *end, SlotsVisitor *visit,
                                     void *context) {
    size_t size = class->instance_size;
    const char *next = field_address(object, 0);
    do {
        __builtin_prefetch(MIN(next + LAYOUT_PREFETCH_DISTANCE, end));
        layout_visit_mapped(object_ref(next), class, visit, context);
        next += size;
    } while (next < end && ((const Object *)next)->class == (uintptr_t) class);
    return object_ref(next);
}

typedef struct {
    Ref *start, *end;
    SlotsVisitor *visit;
    void *context;
} SlotWindow;

ALWAYS_INLINE void layout_visit_clipped(void *context, Ref *first, size_t count) {
    const SlotWindow *window = context;
    Ref *start = MAX(first, window->start), *end = MIN(first + count, window->end);
    if (start < end)
        window->visit(window->context, start, end - start);
}

// Visits the references that lie between `start` and `end`, of the objects from `object` onward. Objects and
// fillers must cover that stretch. An object with a reference map, being smaller than a card, is visited
// whole.
ALWAYS_INLINE void layout_visit_between(Ref object, char *start, char *end, SlotsVisitor *visit,
                                        void *context) {
    SlotWindow window = {(Ref *)start, (Ref *)end, visit, context};
    bool is_large = *region_flags_of(object) & REGION_LARGE; // then unzeroed memory may follow it
    while ((char *)ref_object(object) < end) {
        const Class *class = ref_class(object);
        __builtin_prefetch(MIN((char *)field_address(object, LAYOUT_PREFETCH_DISTANCE), end));
        if (UNLIKELY(!class)) {
            object += ref_object(object)->status;
        } else if (LIKELY(class->reference_map)) {
            object = layout_visit_alike(object, class, end, visit, context);
        } else {
            layout_visit(object, class, layout_visit_clipped, &window);
            if (is_large)
                return;
            object += layout_size(object, class) >> REF_SHIFT;
        }
    }
}
