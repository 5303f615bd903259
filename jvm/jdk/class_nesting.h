// How classes enclose one another: inner classes, nests and sealed classes, as reflection sees them.
#pragma once

#include "jvm/classfile/class.h"

// An entry of the InnerClasses attribute (JVMS 4.7.6). An index of zero means none.
typedef struct {
    uint16_t inner_index, outer_index, name_index, access;
} InnerClass;

// The entry in which a class describes itself. False for a top-level class. Never collects.
bool class_nesting_own_entry(const Class *class, InnerClass *entry);
