// Integer, Double and their kin.
#pragma once

#include "jvm/classfile/class.h"

// A new box; a reference comes back as it is, and void as null. Can collect.
Ref box_new(JavaThread *thread, BasicType type, Value value);

// The rest never collects.
// The type of the primitive in the box, or TYPE_REFERENCE if `object` is null or no box.
BasicType box_type(Ref object);
// `box` must be a box.
Value box_value(Ref box);
// An identity or widening primitive conversion (JLS 5.1.2). False if there is none.
bool value_widen(Value *value, BasicType from, BasicType to);
