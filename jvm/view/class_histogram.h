// What the live objects are, by class, in the layout of `jmap -histo:live`.
#pragma once

#include "kernel/base.h"

// Prints the classes that take the most room, and the total of all, to standard output. For a thread in the
// JVM. Stops the world, and blocks.
Status class_histogram_print(size_t line_limit);
