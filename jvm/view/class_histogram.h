// What the live objects are, by class, in the layout of `jmap -histo:live`.
#pragma once

#include "kernel/base.h"

// Prints the classes that take the most room, as many as fit on a screen of this size, and the total of all,
// to standard output. For a thread in the JVM. Stops the world, and blocks.
Status class_histogram_print(unsigned columns, unsigned rows);
