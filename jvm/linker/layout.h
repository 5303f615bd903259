// Gives fields their offsets. They are packed, with holes filled, and references lie together so that a
// collector has few runs to scan.
#pragma once

#include "jvm/classfile/arena.h"
#include "jvm/classfile/class.h"

// Also sets the instance size and the reference runs. False when memory has run out.
bool layout_instance_fields(Class *class, Arena *arena);
// In the mirror, after java.lang.Class's own fields: references first.
void layout_static_fields(Class *class, uint32_t first_offset);
