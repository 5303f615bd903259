// Unsafe's blocks of memory. Java code has checked the arguments. A long operation is cut into parts with
// safepoints between them, after which an array may be elsewhere.
#include "jvm/jdk/unsafe.h"
#include "jvm/jni/values.h"
#include "jvm/threads/java_thread.h"

#include <stdlib.h>
#include <string.h>

enum { BYTES_BETWEEN_POLLS = 64 * KIB };

BUILTIN(allocate_memory) {
    return value_long((intptr_t)malloc(arguments[1].l));
}

BUILTIN(reallocate_memory) {
    return value_long((intptr_t)realloc((void *)arguments[1].l, arguments[3].l));
}

BUILTIN(free_memory) {
    free((void *)arguments[1].l);
    return VALUE_VOID;
}

BUILTIN(set_memory) {
    size_t size = arguments[4].l;
    for (size_t done = 0; done < size; done += BYTES_BETWEEN_POLLS) {
        memset((char *)unsafe_address(arguments + 1) + done, arguments[6].i,
               MIN(size - done, BYTES_BETWEEN_POLLS));
        java_thread_poll(thread);
    }
    return VALUE_VOID;
}

static void swap_bytes(void *elements, size_t size, size_t element_size) {
    for (char *element = elements; element < (char *)elements + size; element += element_size) {
        if (element_size == 2)
            *(Unaligned16 *)element = __builtin_bswap16(*(Unaligned16 *)element);
        else if (element_size == 4)
            *(Unaligned32 *)element = __builtin_bswap32(*(Unaligned32 *)element);
        else
            *(Unaligned64 *)element = __builtin_bswap64(*(Unaligned64 *)element);
    }
}

// Ranges that overlap are in one object or outside the heap, so a collection does not change their order.
static Value copy(JavaThread *thread, const Value *arguments, size_t swapped_size) {
    const Value *source = arguments + 1, *destination = arguments + 4;
    size_t size = arguments[7].l;
    bool is_backward = (uintptr_t)unsafe_address(destination) - (uintptr_t)unsafe_address(source) < size;
    for (size_t done = 0; done < size; done += BYTES_BETWEEN_POLLS) {
        size_t part = MIN(size - done, BYTES_BETWEEN_POLLS), offset = is_backward ? size - done - part : done;
        char *to = (char *)unsafe_address(destination) + offset;
        memmove(to, (char *)unsafe_address(source) + offset, part);
        if (swapped_size)
            swap_bytes(to, part, swapped_size);
        java_thread_poll(thread);
    }
    return VALUE_VOID;
}

BUILTIN(copy_memory) {
    return copy(thread, arguments, 0);
}

BUILTIN(copy_swap_memory) {
    return copy(thread, arguments, arguments[9].l);
}

BUILTIN(set_memory_leaf) {
    if (arguments[4].l > BYTES_BETWEEN_POLLS)
        return INTRINSIC_DECLINED;
    memset(unsafe_address(arguments + 1), arguments[6].i, arguments[4].l);
    return VALUE_VOID;
}

BUILTIN(copy_memory_leaf) {
    if (arguments[7].l > BYTES_BETWEEN_POLLS)
        return INTRINSIC_DECLINED;
    memmove(unsafe_address(arguments + 4), unsafe_address(arguments + 1), arguments[7].l);
    return VALUE_VOID;
}

const Builtin unsafe_memory_leaves[] = {
    {"setMemory0", "(" J_OBJECT "JJB)V", set_memory_leaf},
    {"copyMemory0", "(" J_OBJECT "J" J_OBJECT "JJ)V", copy_memory_leaf},
    {0},
};

const Builtin unsafe_memory_builtins[] = {
    {"allocateMemory0", "(J)J", allocate_memory},
    {"reallocateMemory0", "(JJ)J", reallocate_memory},
    {"freeMemory0", "(J)V", free_memory},
    {"setMemory0", "(" J_OBJECT "JJB)V", set_memory},
    {"copyMemory0", "(" J_OBJECT "J" J_OBJECT "JJ)V", copy_memory},
    {"copySwapMemory0", "(" J_OBJECT "J" J_OBJECT "JJJ)V", copy_swap_memory},
    {0},
};
