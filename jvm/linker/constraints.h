// Loading constraints (JVMS 5.3.4): promises that several loaders mean the same class by a name.
#pragma once

#include "jvm/classfile/names.h"
#include "jvm/linker/loader.h"

// Makes the loaders of the two classes agree on every class that the field or method descriptor names. If
// they cannot, returns false, and either leaves the name that they disagree on in `*violated` or throws
// OutOfMemoryError.
bool constraints_add(JavaThread *thread, const Symbol *descriptor, const Class *first, const Class *second,
                     Name *violated);

// Under linker_lock. The class that `loader` is bound to mean by `name`, or NULL.
Class *constraints_required_class(const Loader *loader, const Symbol *name);
// Under linker_lock, before `loader` gets the class in its name space. False when memory has run out.
bool constraints_note_loaded(Loader *loader, Class *class);
// Under linker_lock, for a loader that is dying.
void constraints_forget(Loader *loader);
