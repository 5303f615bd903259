#include "jvm/heap/array_copy.h"

#include "jvm/classfile/names.h"
#include "jvm/heap/allocate.h"
#include "jvm/heap/cards.h"
#include "jvm/heap/layout.h"
#include "jvm/interpreter/call.h"
#include "jvm/linker/subtype.h"
#include "jvm/runtime/exceptions.h"
#include "jvm/runtime/vectors.h"

enum { COPIED_BETWEEN_POLLS = 64 * KIB, CHECKED_BETWEEN_POLLS = 4096, SHORTEST_FOR_MEMMOVE = 512 };

// For between one and two values of `type`. It loads both ends before it stores, so the ranges may overlap.
#define MOVE_ENDS(type, to, from, size)                                   \
    do {                                                                  \
        typedef type Unaligned __attribute__((aligned(1)));               \
        type head = *(const Unaligned *)(from);                           \
        type tail = *(const Unaligned *)((from) + (size) - sizeof(type)); \
        *(Unaligned *)(to) = head;                                        \
        *(Unaligned *)((to) + (size) - sizeof(type)) = tail;              \
    } while (0)

// memmove may split an element between two instructions, and this never does.
ALWAYS_INLINE void move_elements(char *to, const char *from, size_t size) {
    if (size > VECTOR_PAIR)
        vectors_moving(to, from, size);
    else if (size >= VECTOR_SIZE)
        MOVE_ENDS(Vector, to, from, size);
    else if (size >= sizeof(uint64_t))
        MOVE_ENDS(uint64_t, to, from, size);
    else if (size >= sizeof(uint32_t))
        MOVE_ENDS(uint32_t, to, from, size);
    else if (size >= sizeof(uint16_t))
        MOVE_ENDS(uint16_t, to, from, size);
    else if (size > 0)
        *to = *from;
}

// Few slots are stale, so it looks at them all without a branch first.
static void heal_slots(UNUSED void *context, Ref *first, size_t count) {
    const LoadBarrier barrier = load_barrier;
    uint8_t has_stale = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        has_stale |= barrier.is_stale[first[i] >> barrier.shift];
    for (size_t i = 0; has_stale && i < count; i++)
        barrier_load(&first[i]);
}

static __attribute__((noinline)) void before_copy(const Ref *to, const Ref *from, size_t count) {
    if (barrier_kind & BARRIER_LOAD)
        heal_slots(NULL, (Ref *)from, count);
    for (size_t i = 0; satb_is_on && i < count; i++)
        barrier_before_store(&to[i]);
}

ALWAYS_INLINE void move_references(void *to, const void *from, size_t size) {
    if (size == 0)
        return;
    move_elements(to, from, size);
    cards_dirty(to, size);
}

void barrier_copy(Ref *to, const Ref *from, size_t count) {
    if (UNLIKELY(barrier_kind & (BARRIER_SNAPSHOT | BARRIER_LOAD)))
        before_copy(to, from, count);
    move_references(to, from, count * sizeof(Ref));
}

// The copy overwrites nothing that a snapshot holds.
void barrier_clone(Ref copy, Ref original) {
    const Class *class = ref_class(original);
    if (barrier_kind & BARRIER_LOAD)
        layout_visit(original, class, heal_slots, NULL);
    move_references(field_address(copy, sizeof(Object)), field_address(original, sizeof(Object)),
                    class->instance_size - sizeof(Object));
}

ALWAYS_INLINE void copy_piece(Ref source, size_t source_index, Ref destination, size_t destination_index,
                              size_t length) {
    const Class *class = ref_class(source);
    char *from = field_address(source, class->instance_size + (source_index << class->element_shift));
    char *to = field_address(destination, class->instance_size + (destination_index << class->element_shift));
    if (class->layout == LAYOUT_REFERENCE_ARRAY)
        barrier_copy((Ref *)to, (const Ref *)from, length);
    else if (class->element_shift == 0 && length >= SHORTEST_FOR_MEMMOVE)
        memmove(to, from, length);
    else
        move_elements(to, from, length << class->element_shift);
}

static void copy_with_polls(JavaThread *thread, Handle source, size_t source_index, Handle destination,
                            size_t destination_index, size_t length) {
    size_t piece = COPIED_BETWEEN_POLLS >> ref_class(*source)->element_shift;
    bool is_backward = *source == *destination && destination_index > source_index;
    for (size_t done = 0; done < length; done += piece) {
        size_t count = MIN(piece, length - done), offset = is_backward ? length - done - count : done;
        copy_piece(*source, source_index + offset, *destination, destination_index + offset, count);
        java_thread_poll(thread);
    }
}

void array_copy_unchecked(JavaThread *thread, Handle source, size_t source_index, Handle destination,
                          size_t destination_index, size_t length) {
    if (LIKELY(length <= ARRAY_SHORT_LENGTH))
        copy_piece(*source, source_index, *destination, destination_index, length);
    else
        copy_with_polls(thread, source, source_index, destination, destination_index, length);
}

Ref array_copy_of_short(Ref original, size_t start, uint32_t length) {
    Ref copy = allocate_in_tlab(ref_class(original), array_size(ref_class(original), length));
    if (copy) {
        FIELD_AT(uint32_t, copy, ARRAY_LENGTH_OFFSET) = length;
        copy_piece(original, start, copy, 0, MIN(length, (size_t)array_length(original) - start));
    }
    return copy;
}

static void throw_element_mismatch(JavaThread *thread, const Class *from, const Class *to) {
    if (class_is_subtype(to, from))
        THROW(thread, ArrayStoreException,
              "arraycopy: element type mismatch: can not cast one of the elements of %s[] to the type of the "
              "destination array, %s",
              names_class(from).text, names_class(to).text);
    else
        THROW(thread, ArrayStoreException, "arraycopy: type mismatch: can not copy %s[] into %s[]",
              names_class(from).text, names_class(to).text);
}

// The arrays are of different classes, so they do not overlap.
static void copy_checking_types(JavaThread *thread, Handle source, size_t source_index, Handle destination,
                                size_t destination_index, size_t length) {
    const Class *bound = ref_class(*destination)->component;
    for (size_t i = 0; i < length; i++) {
        Ref element = array_get_ref(*source, source_index + i);
        if (element && !class_is_subtype(ref_class(element), bound)) {
            throw_element_mismatch(thread, ref_class(*source)->component, bound);
            return;
        }
        array_set_ref(*destination, destination_index + i, element);
        if (i % CHECKED_BETWEEN_POLLS == CHECKED_BETWEEN_POLLS - 1)
            java_thread_poll(thread);
    }
}

static const char *element_name(Ref array) {
    const char *name = names_primitive(ref_class(array)->component->type);
    return name ? name : "object array";
}

static bool check_types(JavaThread *thread, Ref source, Ref destination) {
    if (!source || !destination)
        THROW(thread, NullPointerException, NULL);
    else if (!class_is_array(ref_class(source)))
        THROW(thread, ArrayStoreException, "arraycopy: source type %s is not an array",
              names_class(ref_class(source)).text);
    else if (!class_is_array(ref_class(destination)))
        THROW(thread, ArrayStoreException, "arraycopy: destination type %s is not an array",
              names_class(ref_class(destination)).text);
    else if (ref_class(source)->component->type != ref_class(destination)->component->type)
        THROW(thread, ArrayStoreException, "arraycopy: type mismatch: can not copy %s[] into %s[]",
              element_name(source), element_name(destination));
    else
        return true;
    return false;
}

static void throw_outside(JavaThread *thread, const char *what, Ref array, int64_t index) {
    THROW(thread, ArrayIndexOutOfBoundsException, "arraycopy: %s index %lld out of bounds for %s[%d]", what,
          (long long)index, element_name(array), array_length(array));
}

static __attribute__((cold)) void throw_bounds(JavaThread *thread, Ref source, int64_t source_index,
                                               Ref destination, int64_t destination_index, int32_t length) {
    if (source_index < 0)
        throw_outside(thread, "source", source, source_index);
    else if (destination_index < 0)
        throw_outside(thread, "destination", destination, destination_index);
    else if (length < 0)
        THROW(thread, ArrayIndexOutOfBoundsException, "arraycopy: length %d is negative", length);
    else if (source_index + length > array_length(source))
        throw_outside(thread, "last source", source, source_index + length);
    else
        throw_outside(thread, "last destination", destination, destination_index + length);
}

static inline bool are_alike_arrays(Ref first, Ref second) {
    return first && second && ref_class(first) == ref_class(second) && class_is_array(ref_class(first));
}

static inline bool are_in_bounds(Ref from, int32_t source_index, Ref to, int32_t destination_index,
                                 int32_t length) {
    return (source_index | destination_index | length) >= 0 && length <= array_length(from) - source_index &&
           length <= array_length(to) - destination_index;
}

void array_copy(JavaThread *thread, Handle source, int32_t source_index, Handle destination,
                int32_t destination_index, int32_t length) {
    Ref from = *source, to = *destination;
    bool is_same_class = are_alike_arrays(from, to);
    if (UNLIKELY(!is_same_class) && !check_types(thread, from, to))
        return;
    if (UNLIKELY(!are_in_bounds(from, source_index, to, destination_index, length)))
        throw_bounds(thread, from, source_index, to, destination_index, length);
    else if (is_same_class || class_is_subtype(ref_class(from), ref_class(to)))
        array_copy_unchecked(thread, source, source_index, destination, destination_index, length);
    else
        copy_checking_types(thread, source, source_index, destination, destination_index, length);
}

static Value system_arraycopy(JavaThread *thread, Value *arguments) {
    array_copy(thread, &arguments[0].ref, arguments[1].i, &arguments[2].ref, arguments[3].i, arguments[4].i);
    return VALUE_VOID;
}

static Value system_arraycopy_leaf(UNUSED JavaThread *thread, Value *arguments) {
    Ref from = arguments[0].ref, to = arguments[2].ref;
    int32_t length = arguments[4].i;
    if (UNLIKELY(!are_alike_arrays(from, to) ||
                 !are_in_bounds(from, arguments[1].i, to, arguments[3].i, length) ||
                 length > ARRAY_SHORT_LENGTH))
        return INTRINSIC_DECLINED;
    copy_piece(from, (uint32_t)arguments[1].i, to, (uint32_t)arguments[3].i, (uint32_t)length);
    return VALUE_VOID;
}

void array_copy_start(void) {
    static const Builtin leaves[] = {
        {"arraycopy", "(Ljava/lang/Object;ILjava/lang/Object;II)V", system_arraycopy_leaf}, {0}};
    leaves_register("java/lang/System", leaves);
    static const Builtin builtins[] = {
        {"arraycopy", "(Ljava/lang/Object;ILjava/lang/Object;II)V", system_arraycopy},
        {0},
    };
    builtins_register("java/lang/System", builtins);
}
