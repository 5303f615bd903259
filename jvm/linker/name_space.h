// A loader's name space: the classes that it has defined or initiated (JVMS 5.3).
#pragma once

#include "jvm/linker/loader.h"

// NULL if there is none. Never collects.
Class *name_space_find(const Loader *loader, const Symbol *name);

// These return the class that the name stands for afterwards, which is another if that came first. They fail
// with an exception pending if a loading constraint forbids the class.

// Publishes a class that is complete, in its defining loader. `row` is its well-known row, or KNOWN_COUNT.
Class *name_space_add_defined(JavaThread *thread, Class *class, KnownRow row);
// Here another class is an error.
Class *name_space_add_initiated(JavaThread *thread, Loader *loader, Class *class);

void name_space_throw_duplicate(JavaThread *thread, const Loader *loader, const Class *existing);
