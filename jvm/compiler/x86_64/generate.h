// From the graph to machine code in the code cache.
#pragma once

#include "jvm/compiler/ir.h"

CompiledCode *generate(Graph *graph);
