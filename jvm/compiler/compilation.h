// One compilation, from register code to machine code. May be preempted, and may stop the world.
#pragma once

#include "jvm/compiler/compiled_code.h"

// `counter` is the count_to_compile to start at. If the result is NULL, `*refusal` says why.
CompiledCode *compile(const Code *source, Instruction *counter, const char **refusal);
