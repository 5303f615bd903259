// Speculation on the class hierarchy.
//
// Register code calls or inlines a method that nothing overrides after asking whether that is still so. In
// compiled code the question is a no-operation, which becomes a jump to the other answer's path when an
// overriding class is linked. So no frame that is under way has to be found and changed.
#pragma once

#include "jvm/compiler/compiled_code.h"

// For a class whose vtable is built, before it can have instances. May stop the world.
void hierarchy_note_overrides(const Class *class);
// For code that has just been written, and is not running yet.
void hierarchy_adopt(CompiledCode *code);
