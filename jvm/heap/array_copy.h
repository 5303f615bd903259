// Copying between arrays. No other thread sees half of an element.
#pragma once

#include "jvm/threads/handles.h"

// System.arraycopy, with its exceptions. The handles may
// hold null. A long copy has safepoints.
void array_copy(JavaThread *thread, Handle source, int32_t source_index, Handle destination,
                int32_t destination_index, int32_t length);
// The same for ranges that lie within their arrays, and elements that need no type check.
void array_copy_unchecked(JavaThread *thread, Handle source, size_t source_index, Handle destination,
                          size_t destination_index, size_t length);

// Up to this many elements, of any type, are handled without a safepoint.
enum { ARRAY_SHORT_LENGTH = 4096 };
// Arrays.copyOfRange, from a `start` within the array to a short `length`. Never collects: it returns null
// instead.
Ref array_copy_of_short(Ref original, size_t start, uint32_t length);

void array_copy_start(void);
