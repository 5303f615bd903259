#include "jvm/compiler/stubs.h"

#include "jvm/compiler/code_cache.h"
#include "jvm/compiler/runtime.h"

#include <errno.h>

const Register argument_registers[] = {RDI, RSI, RDX, R8, R9, R10};
static const Register callee_saved[] = {RBP, RBX, R12, R13, R14, R15}; // by the System V ABI

Stubs stubs;

static void write_enter(Assembler *assembler) {
    for (size_t i = 0; i < COUNT_OF(callee_saved); i++)
        assemble_short_form(assembler, X86_PUSH, callee_saved[i]);
    assemble_move(assembler, in_register((Register)THREAD_REGISTER), in_register(RDI));
    assemble(assembler, X86_INDIRECT, VARIANT_PUSH,
             THREAD_FIELD(compiled_top)); // partner: compiled_older_run
    assemble_move(assembler, in_register(RBX), in_register(RSI));
    assemble_move(assembler, in_register(RCX), in_register(RDX));
    for (unsigned i = 0; i < ARGUMENT_REGISTER_COUNT; i++)
        assemble_move(assembler, in_register(argument_registers[i]),
                      memory_at(RBX, (int32_t)(i * sizeof(Value))));
    assemble(assembler, X86_INDIRECT, VARIANT_CALL, in_register(RCX));
    assemble_short_form(assembler, X86_POP, RCX);
    assemble_move(assembler, THREAD_FIELD(compiled_top), in_register(RCX));
    for (size_t i = COUNT_OF(callee_saved); i-- > 0;)
        assemble_short_form(assembler, X86_POP, callee_saved[i]);
    assemble_number(assembler, X86_RET, 1);
}

// Calls the C function in rax, with the thread as its first argument. The stack may have any alignment.
static void call_c(Assembler *assembler) {
    assemble_move(assembler, in_register(RBX), in_register(RSP));
    assemble_arithmetic(assembler, X86_AND | WIDE, in_register(RSP), -16);
    assemble_move(assembler, in_register(RDI), in_register((Register)THREAD_REGISTER));
    assemble_constant(assembler, RBP, 0); // ends the chain of frame pointers
    assemble(assembler, X86_INDIRECT, VARIANT_CALL, in_register(RAX));
    assemble_move(assembler, in_register(RSP), in_register(RBX));
}

static void call_c_function(Assembler *assembler, uintptr_t function) {
    assemble_constant(assembler, RAX, function);
    call_c(assembler);
}

static void return_with_carry_if_pending(Assembler *assembler) {
    assemble_constant(assembler, RCX, 0);
    assemble(assembler, X86_CMP, RCX, THREAD_FIELD(exception));
    assemble_number(assembler, X86_RET, 1);
}

static void write_call_interpreter(Assembler *assembler) {
    for (unsigned i = 0; i < ARGUMENT_REGISTER_COUNT; i++)
        assemble_move(assembler, thread_argument(i), in_register(argument_registers[i]));
    assemble_move(assembler, THREAD_FIELD(compiled_top), in_register(RSP));
    assemble_move(assembler, in_register(RSI), in_register(RAX));
    call_c_function(assembler, (uintptr_t)runtime_call_interpreter);
    return_with_carry_if_pending(assembler);
}

// The handle scope is kept in three registers that C preserves.
void stubs_write_builtin_call(Assembler *assembler, BuiltinFunction builtin) {
    const Place scope[] = {THREAD_FIELD(handle_top), THREAD_FIELD(handle_end), THREAD_FIELD(handle_chunk)};
    assemble_move(assembler, THREAD_FIELD(compiled_top), in_register(RSP));
    for (unsigned i = 0; i < COUNT_OF(scope); i++)
        assemble_move(assembler, in_register(R12 + i), scope[i]);
    call_c_function(assembler, (uintptr_t)builtin);
    for (unsigned i = 0; i < COUNT_OF(scope); i++)
        assemble_move(assembler, scope[i], in_register(R12 + i));
    return_with_carry_if_pending(assembler);
}

// Partner: compiled_saved_register.
static void transfer_registers(Assembler *assembler, bool is_saving) {
    for (Register reg = RDX; reg < XMM15; reg++) {
        Place saved = memory_at(RSP, (REGISTER_COUNT - 1 - reg) * (int32_t)sizeof(Value));
        if (reg != RSP && reg != (Register)THREAD_REGISTER)
            assemble_move(assembler, is_saving ? saved : in_register(reg),
                          is_saving ? in_register(reg) : saved);
    }
}

static void save_registers_and_call(Assembler *assembler) {
    assemble_move(assembler, THREAD_FIELD(compiled_top), in_register(RSP));
    assemble_arithmetic(assembler, X86_SUB | WIDE, in_register(RSP), REGISTER_COUNT * sizeof(Value));
    transfer_registers(assembler, true);
    call_c(assembler);
}

static void write_call_runtime(Assembler *assembler) {
    save_registers_and_call(assembler);
    transfer_registers(assembler, false);
    assemble_arithmetic(assembler, X86_ADD | WIDE, in_register(RSP), REGISTER_COUNT * sizeof(Value));
    return_with_carry_if_pending(assembler);
}

// runtime_deoptimize has popped the frame, as far as `compiled_top` is concerned.
static void write_deoptimize(Assembler *assembler) {
    assemble_constant(assembler, RAX, (uintptr_t)runtime_deoptimize);
    save_registers_and_call(assembler);
    assemble_move(assembler, in_register(RSP), THREAD_FIELD(compiled_top));
    return_with_carry_if_pending(assembler);
}

static const void *install(Scratch *scratch, void (*write)(Assembler *assembler)) {
    Assembler assembler = {.scratch = scratch};
    write(&assembler);
    uint8_t *start = scratch_require(scratch, code_cache_allocate(NULL, assembler_lay_out(&assembler)));
    assembler_copy_to(&assembler, start);
    return start;
}

static void install_all(void *scratch) {
    stubs = (Stubs){install(scratch, write_enter), install(scratch, write_call_interpreter),
                    install(scratch, write_call_runtime), install(scratch, write_deoptimize)};
}

Status stubs_start(void) {
    Scratch scratch = {0};
    return scratch_run(&scratch, install_all, &scratch) == SCRATCH_SUCCEEDED ? STATUS_OK : ENOMEM;
}
