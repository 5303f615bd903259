// The subtype relation, as checkcast and instanceof see it. Good for any loaded class. Never collects.
#pragma once

#include "jvm/heap/object.h"

bool class_is_subtype_slowly(const Class *class, const Class *super);

static inline bool class_is_subtype(const Class *class, const Class *super) {
    if (class->display[super->display_index] == super)
        return true;
    return super->display_index == CLASS_NOT_IN_DISPLAY && class_is_subtype_slowly(class, super);
}

// For a new class that has its supertypes in the display, and is at this depth.
static inline void class_enter_display(Class *class, unsigned depth) {
    class->display_index = MIN(depth, CLASS_NOT_IN_DISPLAY);
    if (depth < CLASS_DISPLAY_SIZE)
        class->display[depth] = class;
}

// `super` may be NULL, for a lazy well-known class that is not loaded yet. False for null.
static inline bool object_is_instance(Ref object, const Class *super) {
    return object && super && class_is_subtype(ref_class(object), super);
}

// NULL if the class does not implement the interface. The row has its methods once the class is linked.
static inline const ItableRow *class_itable_row(const Class *class, const Class *interface) {
    for (uint32_t i = 0; i < class->itable_length; i++)
        if (class->itable[i].interface == interface)
            return &class->itable[i];
    return NULL;
}
