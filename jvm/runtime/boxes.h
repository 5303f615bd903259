// Integer, Double and their kin.
#pragma once

#include "jvm/classfile/class.h"

// A new box; a reference comes back as it is, and void as null. Can collect.
Ref box_new(JavaThread *thread, BasicType type, Value value);
// As Integer.valueOf or Long.valueOf does, once box_cache has its cache. Can collect.
Ref box_value_of(JavaThread *thread, BasicType type, Value value);

// The rest never collects.

// The JDK's shared boxes of small ints or longs, from this value up. Null until it has made them.
enum { LEAST_CACHED_BOX = -128 };
Ref box_cache(BasicType type);
Ref box_cached(BasicType type, Value value);
// Good once the box's class is loaded.
uint16_t box_value_offset(BasicType type);
// The type of the primitive in the box, or TYPE_REFERENCE if `object` is null or no box.
BasicType box_type(Ref object);
// `box` must be a box.
Value box_value(Ref box);
// An identity or widening primitive conversion (JLS 5.1.2). False if there is none.
bool value_widen(Value *value, BasicType from, BasicType to);
