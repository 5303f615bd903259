// How much free space a stick gets for results, unless the user says.
//
// Results that do not fit are lost, and nobody learns that before the PC has done its work. So only a program
// that seems to have nothing to save but its output gets a small image.
#pragma once

#include "jvm/options/options.h"

// `references` is what `jdeps -verbose:class` says of the program, or NULL if it was not asked.
size_t room_choose(const Options *parsed, size_t program_size, const char *references);
