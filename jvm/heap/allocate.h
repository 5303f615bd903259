// Making objects. They start zeroed. Unless it says otherwise, a function here can collect, and returns
// null with an exception pending if it fails.
#pragma once

#include "jvm/heap/object.h"
#include "kernel/cpu.h"

// A core's allocation buffer. Only the thread that runs Java on the core touches it.
typedef struct {
    char *top, *end; // zeroed and free
    char *limit;     // from `end` to here it is not zeroed yet
    Ref owes_cards;  // see tlab_defer_cards
} Tlab;

static inline Tlab *tlab_current(void) {
    return (Tlab *)cpu_current()->guest;
}

// The fast path: never collects, and returns null if the buffer has no room. `size` is a multiple of 8.
static inline Ref allocate_in_tlab(const Class *class, size_t size) {
    Tlab *tlab = tlab_current();
    char *object = tlab->top;
    if (UNLIKELY(size > (size_t)(tlab->end - object)))
        return 0;
    tlab->top = object + size;
    *(uint64_t *)object = (uintptr_t) class;
    return object_ref(object);
}

static inline size_t array_size(const Class *array_class, uint32_t length) {
    return align_up(array_class->instance_size + ((size_t)length << array_class->element_shift),
                    OBJECT_ALIGNMENT);
}

// Neither initialises the class nor registers a finalizer; Object.<init> does the latter.
Ref allocate_instance(JavaThread *thread, Class *class);
// Throws NegativeArraySizeException too.
Ref allocate_array(JavaThread *thread, Class *array_class, int32_t length);
Ref allocate_multi_array(JavaThread *thread, Class *array_class, unsigned dimensions, const int32_t *lengths);
// A java.lang.Class followed by `static_reference_count` references and then primitives, `size` bytes in all.
Ref allocate_mirror(JavaThread *thread, size_t size, uint32_t static_reference_count);
// A shallow copy, registered for finalization if its class needs that.
Ref allocate_clone(JavaThread *thread, const Ref *original);

// For -XX:+StressGCInRuntime, where Java code might have collected: collects, and returns where `kept` is
// now.
Ref allocate_stress_runtime(JavaThread *thread, Ref kept);
