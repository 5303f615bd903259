// The table of interned strings. It holds them weakly. Nothing here blocks or collects.
#pragma once

#include "jvm/classfile/types.h"

// The canonical java.lang.String equal to `string`, which becomes canonical if there is none. Null when
// native memory has run out.
Ref intern_string(Ref string);
