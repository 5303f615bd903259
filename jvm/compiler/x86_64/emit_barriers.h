// Machine code for the barriers of jvm/heap/barrier.h. Each emits nothing unless the running collector needs
// it and the access is to a reference in the heap. They take rax and the flags, and are no safepoints.
#pragma once

#include "jvm/compiler/x86_64/generator.h"

bool load_has_barrier(const Generator *generator, const Node *load);
// Only if so. `result` holds what was loaded, and is no part of `place`.
void emit_after_load(Generator *generator, const Node *load, Place place, Register result);
void emit_before_store(Generator *generator, const Node *store, Place place);
// For an atomic instruction. It takes `scratch` too.
void emit_before_update(Generator *generator, const Node *update, Place place, Register scratch);
// It takes rcx too.
void emit_after_store(Generator *generator, Place place, const Node *value);
// Whether the store needs no card; see tlab_defer_cards.
bool initializes_instance(const Generator *generator, const Node *store);
