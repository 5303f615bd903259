// Quick C versions of the JDK's hot leaf methods. Each handles the usual cases, and declines the rest before
// it has changed anything, so every exception comes from the Java method itself.
#pragma once

#include "jvm/heap/array_copy.h"
#include "jvm/jdk/natives.h"

// Registers them. During start-up, before any class is linked.
void intrinsics_start(void);

// For those that never poll, collect or throw.
void intrinsics_register_as_leaves(const char *class_name, const Builtin *intrinsics);

void aes_instruction_intrinsics_start(void);
void aes_table_intrinsics_start(void);
void array_intrinsics_start(void);
void base64_intrinsics_start(void);
void big_integer_intrinsics_start(void);
void checksum_intrinsics_start(void);
void digest_intrinsics_start(void);
void ghash_intrinsics_start(void);
void number_intrinsics_start(void);
void sorting_intrinsics_start(void);
void string_building_intrinsics_start(void);
void string_intrinsics_start(void);

// Whether `array` is not null, and holds `count` units of 1 << `shift` bytes from unit `start` on.
static inline bool array_holds_units(Ref array, unsigned array_shift, int64_t start, int64_t count,
                                     unsigned shift) {
    return array && (start | count) >= 0 &&
           (start + count) << shift <= (int64_t)array_length(array) << array_shift;
}

static inline bool array_holds(Ref array, int64_t start, int64_t count) {
    return array_holds_units(array, 0, start, count, 0);
}

enum { UNITS_BETWEEN_POLLS = ARRAY_SHORT_LENGTH * sizeof(uint64_t) };

// Whether `array` is not null, and so short that no scan of it polls.
static inline bool array_is_short(Ref array) {
    return array && array_length(array) <= ARRAY_SHORT_LENGTH;
}

// Whether an array of `size` bytes, and a small object beside it, can be made without a collection.
static inline bool can_allocate_quickly(uint64_t size) {
    enum { HEADERS = 64 };
    const Tlab *tlab = tlab_current();
    return size + HEADERS <= (uint64_t)(tlab->end - tlab->top);
}
