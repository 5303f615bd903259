// The classes that have no class file: primitive types, void and arrays. They are born initialised.
#pragma once

#include "jvm/classfile/class.h"

enum { ARRAY_DIMENSION_LIMIT = 255 };

// By BasicType. A primitive class is named as in Java ("int"), and its entry for TYPE_REFERENCE is NULL.
extern Class *primitive_classes[TYPE_COUNT];
// By element type. The entry for TYPE_REFERENCE is Object[].
extern Class *array_classes[TYPE_COUNT];

// Can collect. Throws IllegalArgumentException for void and beyond the limit of dimensions.
Class *class_array_of(JavaThread *thread, Class *component);

static inline bool class_is_primitive(const Class *class) {
    return class->type != TYPE_REFERENCE;
}

// The innermost component, or the class itself if it is no array.
static inline Class *class_element(const Class *class) {
    while (class->component)
        class = class->component;
    return (Class *)class;
}

unsigned class_dimensions(const Class *class);

// The field descriptor of any class. The second writes no NUL, and returns the end.
size_t class_descriptor_length(const Class *class);
char *class_write_descriptor(const Class *class, char *buffer);

void arrays_start(JavaThread *thread);
