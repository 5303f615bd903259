// The ways into and out of compiled code, and the convention that it keeps.
//
// A call passes the callee's first local slots in `argument_registers`, whatever their types, the rest in
// `thread->arguments`, and the Method in rax. The result comes in rax, with the carry flag set if an
// exception is pending. r15 holds the thread, and a call may change every other register.
#pragma once

#include "jvm/compiler/x86_64/assembler.h"
#include "jvm/interpreter/call.h"
#include "jvm/threads/java_thread.h"

enum { ARGUMENT_REGISTER_COUNT = 6, THREAD_REGISTER = R15 };
extern const Register argument_registers[ARGUMENT_REGISTER_COUNT];

// Its arguments are in `thread->arguments`, and its caller's frame is at `thread->compiled_top`.
typedef Value (*RuntimeFunction)(JavaThread *thread);

typedef struct {
    Value (*enter)(JavaThread *thread, const Value *arguments, const void *code);
    const void *call_interpreter; // called as a method is
    const void *call_runtime;     // the RuntimeFunction in rax; keeps all other registers but rcx
    const void *deoptimize;       // does not return to its caller, but to that one's
} Stubs;

extern Stubs stubs;

Status stubs_start(void);
// To be called with the locals in rsi. Each builtin gets a copy, so that its own call is predicted.
void stubs_write_builtin_call(Assembler *assembler, BuiltinFunction builtin);

#define THREAD_FIELD(member) memory_at((Register)THREAD_REGISTER, offsetof(JavaThread, member))

static inline Place thread_argument(unsigned index) {
    return memory_at((Register)THREAD_REGISTER,
                     (int32_t)(offsetof(JavaThread, arguments) + index * sizeof(Value)));
}
