#include "jvm/linker/subtype.h"

bool class_is_subtype_slowly(const Class *class, const Class *super) {
    if (class == super)
        return true;
    if (class_is_interface(super))
        return class_itable_row(class, super);
    if (class_is_array(super))
        return class_is_array(class) && class_is_subtype(class->component, super->component);
    while (class && class != super)
        class = class->super;
    return class;
}
