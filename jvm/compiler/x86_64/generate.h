// From the graph to machine code in the code cache.
#pragma once

#include "jvm/compiler/passes.h"

CompiledCode *generate(Graph *graph);
