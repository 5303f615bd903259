// The shared libraries that a stick's native code needs, and the notices of whatever came from a package.
#pragma once

#include "tools/image/contents.h"

// Call these last, in this order.
void libraries_add(Contents *contents, const char *java_home);
void notices_add(Contents *contents);
