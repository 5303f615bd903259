// The optimising compiler, as the interpreter sees it.
//
// Its input is hot register code (jvm/interpreter/code.h), in which calls are already inlined and which has
// noted the branches that it took. Whatever compiled code does not expect, a branch never taken, a failed
// check or an exception with a handler, it leaves to that same register code: it *deoptimises*, by writing
// its values into a frame and letting the interpreter go on. It assumes nothing that it does not check, so
// compiled code never becomes wrong, only worth replacing.
//
// Nothing here collects unless it says so.
#pragma once

#include "jvm/interpreter/code.h"

// Before any class is loaded. Says why and exits if it cannot.
void compiler_start(void);
bool compiler_is_enabled(void);
// The nanoseconds that compilations have taken.
uint64_t compiler_total_time(void);

// How often hot code is called, or goes round a loop, before it is compiled.
int32_t compiler_call_threshold(void);
int32_t compiler_loop_threshold(void);

// Has `source` compiled, to be entered at `counter`: its first instruction or a loop's count_to_compile.
// Does nothing if that is under way. A safepoint, since it may wait for the result.
void compiler_request(JavaThread *thread, const Code *source, const Instruction *counter);
// Sends the method's calls to its newest register code.
void compiler_retire(Method *method);
// The loop is interpreted again, and counts afresh.
void compiler_retire_loop(Instruction *counter);
