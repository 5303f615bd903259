// The vocabulary that every layer shares.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Zero for success, otherwise the Linux errno value that names the failure.
typedef int Status;
enum { STATUS_OK = 0 };

#define RETURN_IF_FAILED(call)     \
    do {                           \
        Status failure_ = (call);  \
        if (failure_ != STATUS_OK) \
            return failure_;       \
    } while (0)

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define UNUSED __attribute__((unused))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

// `alignment` is a power of two.
static inline uintptr_t align_down(uintptr_t value, uintptr_t alignment) {
    return value & ~(alignment - 1);
}

static inline uintptr_t align_up(uintptr_t value, uintptr_t alignment) {
    return align_down(value + alignment - 1, alignment);
}
