#include "jvm/heap/allocate.h"

#include "jvm/heap/array_copy.h"
#include "jvm/heap/cards.h"
#include "jvm/heap/layout.h"
#include "jvm/heap/pause.h"
#include "jvm/heap/references.h"
#include "jvm/heap/tlab.h"
#include "jvm/measuring/heap_dump.h"
#include "jvm/options/options.h"
#include "kernel/system.h"

enum {
    LONGEST_ARRAY = INT32_MAX - 2, // HotSpot's
    ZEROED_BETWEEN_POLLS = 64 * KIB,
    STRESSES_FOR_EACH_FULL = 8,
    EXIT_STATUS_HEAP_EXHAUSTED = 3,
};

// What a collection needs to know of an object from the moment that it exists.
typedef struct {
    Shortage shortage;
    JavaThread *thread;
    const Class *class;
    uint32_t count; // an array's length, or a mirror's static references
    Ref *object;
} Allocation;

static bool is_pretenured(size_t size) {
    return options.pretenure_size_threshold && size > options.pretenure_size_threshold;
}

static char *obtain(JavaThread *thread, size_t size) {
    char *memory = size_is_large(size) || is_pretenured(size)
                       ? tlab_allocate_outside(thread, size, is_pretenured(size))
                       : tlab_allocate(thread, size);
    // A small young generation may be full before anything can be collected.
    return memory || pause_is_enabled() ? memory : tlab_allocate_outside(thread, size, true);
}

// A large array starts empty; see zero_large_array.
static bool create(Shortage *shortage) {
    Allocation *allocation = CONTAINER_OF(shortage, Allocation, shortage);
    const Class *class = allocation->class;
    char *memory = obtain(allocation->thread, shortage->size);
    if (!memory)
        return false;
    bool is_large = size_is_large(shortage->size);
    if (is_large)
        memset(memory, 0, class_is_array(class) ? class->instance_size : shortage->size);
    *(uint64_t *)memory = (uintptr_t) class;
    Ref object = *allocation->object = object_ref(memory);
    if (class_is_array(class)) {
        FIELD_AT(uint32_t, object, ARRAY_LENGTH_OFFSET) = is_large ? 0 : allocation->count;
    } else if (class->layout == LAYOUT_MIRROR) {
        KNOWN_FIELD(uint32_t, object, Class, size) = shortage->size;
        KNOWN_FIELD(uint32_t, object, Class, static_reference_count) = allocation->count;
    }
    return true;
}

// It grows as it is zeroed, so a collection in between sees a shorter array, all of it valid.
static void zero_large_array(JavaThread *thread, Handle array, uint32_t length) {
    const Class *class = ref_class(*array);
    for (uint32_t done = 0; done < length; java_thread_poll(thread)) {
        uint32_t count = MIN(length - done, (uint32_t)ZEROED_BETWEEN_POLLS >> class->element_shift);
        memset(field_address(*array, class->instance_size + ((size_t)done << class->element_shift)), 0,
               (size_t)count << class->element_shift);
        done += count;
        FIELD_AT(uint32_t, *array, ARRAY_LENGTH_OFFSET) = done;
    }
}

static void stress(uint64_t interval) {
    static uint64_t occasions;
    uint64_t count = __atomic_add_fetch(&occasions, 1, __ATOMIC_RELAXED);
    if (count % interval == 0)
        pause_collect(CAUSE_STRESS, count / interval % STRESSES_FOR_EACH_FULL ? EFFORT_LEAST : EFFORT_FULL);
}

Ref allocate_stress_runtime(JavaThread *thread, Ref kept) {
    HANDLE_SCOPE(thread);
    Handle handle = handle_new(thread, kept);
    stress(1);
    return *handle;
}

// Bytecodes have a fast path of their own, so the callers here are mostly the JVM's C code.
static Ref allocate_quickly(const Class *class, size_t size) {
    return UNLIKELY(options.stress_gc_in_runtime) ? 0 : allocate_in_tlab(class, size);
}

static Ref fail(JavaThread *thread, OutOfMemoryKind kind) {
    heap_dump_on_out_of_memory(kind);
    if (options.exit_on_out_of_memory_error && kind != OUT_OF_ARRAY_SIZE) {
        system_print(1, "Terminating due to java.lang.OutOfMemoryError: %s\n",
                     kind == OUT_OF_HEAP ? "Java heap space" : "GC overhead limit exceeded");
        system_exit(EXIT_STATUS_HEAP_EXHAUSTED);
    }
    throw_out_of_memory(thread, kind);
    return 0;
}

static Ref allocate_slowly(JavaThread *thread, const Class *class, size_t size, uint32_t count) {
    if (UNLIKELY(options.stress_gc_interval || options.stress_gc_in_runtime))
        stress(options.stress_gc_in_runtime ? 1 : options.stress_gc_interval);
    HANDLE_SCOPE(thread);
    Allocation allocation = {{size, create, OUT_OF_HEAP}, thread, class, count, handle_new(thread, 0)};
    if (!create(&allocation.shortage) && !pause_relieve(thread, &allocation.shortage))
        return fail(thread, allocation.shortage.failure);
    if (size_is_large(size) && class_is_array(class))
        zero_large_array(thread, allocation.object, count);
    return *allocation.object;
}

Ref allocate_instance(JavaThread *thread, Class *class) {
    Ref object = allocate_quickly(class, class->instance_size);
    return LIKELY(object) ? object : allocate_slowly(thread, class, class->instance_size, 0);
}

Ref allocate_array(JavaThread *thread, Class *array_class, int32_t length) {
    if (UNLIKELY(length < 0)) {
        THROW(thread, NegativeArraySizeException, "%d", length);
        return 0;
    }
    if (UNLIKELY(length > LONGEST_ARRAY))
        return fail(thread, OUT_OF_ARRAY_SIZE);
    size_t size = array_size(array_class, length);
    Ref array = allocate_quickly(array_class, size);
    if (UNLIKELY(!array))
        return allocate_slowly(thread, array_class, size, length);
    FIELD_AT(int32_t, array, ARRAY_LENGTH_OFFSET) = length;
    return array;
}

static Ref allocate_nested(JavaThread *thread, Class *array_class, unsigned dimensions,
                           const int32_t *lengths) {
    HANDLE_SCOPE(thread);
    Handle array = handle_new(thread, allocate_array(thread, array_class, lengths[0]));
    for (int32_t i = 0; *array && dimensions > 1 && i < lengths[0]; i++) {
        java_thread_poll(thread);
        Ref element = allocate_nested(thread, array_class->component, dimensions - 1, lengths + 1);
        if (!element)
            return 0;
        array_set_ref(*array, i, element);
    }
    return *array;
}

Ref allocate_multi_array(JavaThread *thread, Class *array_class, unsigned dimensions,
                         const int32_t *lengths) {
    for (unsigned i = 0; i < dimensions; i++)
        if (lengths[i] < 0)
            return allocate_array(thread, array_class, lengths[i]);
    return allocate_nested(thread, array_class, dimensions, lengths);
}

Ref allocate_mirror(JavaThread *thread, size_t size, uint32_t static_reference_count) {
    return allocate_slowly(thread, LOADED_CLASS(Class), align_up(size, OBJECT_ALIGNMENT),
                           static_reference_count);
}

Ref allocate_clone(JavaThread *thread, const Ref *original) {
    HANDLE_SCOPE(thread);
    Class *class = ref_class(*original);
    Handle copy =
        handle_new(thread, class_is_array(class) ? allocate_array(thread, class, array_length(*original))
                                                 : allocate_instance(thread, class));
    if (!*copy)
        return 0;
    if (class_is_array(class)) {
        array_copy_unchecked(thread, original, 0, copy, 0, array_length(*original));
        return *copy;
    }
    barrier_clone(*copy, *original);
    if (class->has_finalizer)
        references_register_finalizer(thread, *copy);
    return thread->exception ? 0 : *copy;
}
