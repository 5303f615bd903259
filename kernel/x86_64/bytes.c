// Copying, filling and comparing memory. musl's versions use string instructions, which TCG runs an element
// at a time, or go byte by byte. These use SSE2 and no wider, since interrupt handlers call them.
#include <string.h>

#include "kernel/x86_64/processor.h"

typedef char Vector __attribute__((vector_size(16), aligned(1), may_alias));
typedef uint64_t Word __attribute__((aligned(1), may_alias));
typedef uint32_t HalfWord __attribute__((aligned(1), may_alias));

enum { VECTOR_SIZE = sizeof(Vector), STRIDE = 4 * VECTOR_SIZE, STRING_INSTRUCTION_THRESHOLD = 2048 };

// Two pieces, which may overlap, cover any size between one piece and two.
#define COPY_BOTH_ENDS(Piece, to, from, size)                                                          \
    do {                                                                                               \
        Piece head = *(const Piece *)(from), tail = *(const Piece *)((from) + (size) - sizeof(Piece)); \
        *(Piece *)(to) = head;                                                                         \
        *(Piece *)((to) + (size) - sizeof(Piece)) = tail;                                              \
    } while (0)

// Each of these loads all before it stores anything, so source and destination may overlap.
ALWAYS_INLINE void copy_up_to_two_vectors(char *to, const char *from, size_t size) {
    if (size >= VECTOR_SIZE) {
        COPY_BOTH_ENDS(Vector, to, from, size);
    } else if (size >= sizeof(Word)) {
        COPY_BOTH_ENDS(Word, to, from, size);
    } else if (size >= sizeof(HalfWord)) {
        COPY_BOTH_ENDS(HalfWord, to, from, size);
    } else if (size > 0) {
        char middle = from[size / 2];
        COPY_BOTH_ENDS(char, to, from, size);
        to[size / 2] = middle;
    }
}

ALWAYS_INLINE void copy_stride(char *to, const char *from) {
    const Vector *source = (const Vector *)from;
    Vector a = source[0], b = source[1], c = source[2], d = source[3], *destination = (Vector *)to;
    destination[0] = a;
    destination[1] = b;
    destination[2] = c;
    destination[3] = d;
}

ALWAYS_INLINE void copy_upwards(char *to, const char *from, size_t size) {
    Vector tail = *(const Vector *)(from + size - VECTOR_SIZE);
    size_t done = 0;
    for (; size - done > STRIDE; done += STRIDE)
        copy_stride(to + done, from + done);
    for (; size - done > VECTOR_SIZE; done += VECTOR_SIZE)
        *(Vector *)(to + done) = *(const Vector *)(from + done);
    *(Vector *)(to + size - VECTOR_SIZE) = tail;
}

ALWAYS_INLINE void copy_downwards(char *to, const char *from, size_t size) {
    Vector head = *(const Vector *)from;
    for (; size > STRIDE; size -= STRIDE)
        copy_stride(to + size - STRIDE, from + size - STRIDE);
    for (; size > VECTOR_SIZE; size -= VECTOR_SIZE)
        *(Vector *)(to + size - VECTOR_SIZE) = *(const Vector *)(from + size - VECTOR_SIZE);
    *(Vector *)to = head;
}

ALWAYS_INLINE bool suits_string_instruction(size_t size) {
    return size >= STRING_INSTRUCTION_THRESHOLD && processor.has_fast_strings;
}

void *memmove(void *destination, const void *source, size_t size) {
    char *to = destination;
    const char *from = source;
    if (size <= (size_t)2 * VECTOR_SIZE)
        copy_up_to_two_vectors(to, from, size);
    else if ((uintptr_t)to - (uintptr_t)from < size)
        copy_downwards(to, from, size);
    else if (suits_string_instruction(size) && (uintptr_t)from - (uintptr_t)to >= size)
        __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
    else
        copy_upwards(to, from, size);
    return destination;
}

void *memcpy(void *restrict destination, const void *restrict source, size_t size)
    __attribute__((alias("memmove")));

void *memset(void *destination, int value, size_t size) {
    char *to = destination;
    uint64_t word = (uint8_t)value * UINT64_C(0x0101010101010101);
    if (size < sizeof word) {
        while (size > 0)
            to[--size] = (char)value;
    } else if (suits_string_instruction(size)) {
        __asm__ volatile("rep stosb" : "+D"(to), "+c"(size) : "a"(value) : "memory");
    } else {
        Vector vector = (Vector)(uint64_t __attribute__((vector_size(16)))){word, word};
        char *end = to + size;
        for (; end - to > STRIDE; to += STRIDE)
            ((Vector *)to)[0] = ((Vector *)to)[1] = ((Vector *)to)[2] = ((Vector *)to)[3] = vector;
        for (; end - to > (ptrdiff_t)sizeof word; to += sizeof word)
            *(Word *)to = word;
        *(Word *)(end - sizeof word) = word;
    }
    return destination;
}

int memcmp(const void *first, const void *second, size_t size) {
    const uint8_t *a = first, *b = second;
    size_t i = 0;
    while (size - i >= sizeof(Word) && *(const Word *)(a + i) == *(const Word *)(b + i))
        i += sizeof(Word);
    while (i < size && a[i] == b[i])
        i++;
    return i < size ? a[i] - b[i] : 0;
}
