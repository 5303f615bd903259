#include "kernel/panic.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

#include "kernel/machine.h"
#include "kernel/symbols.h"
#include "kernel/system.h"

enum { WRITER_LIMIT = 4, FRAME_LIMIT = 48, MESSAGE_SIZE = 512 };

static void (*writers[WRITER_LIMIT])(const char *text, size_t size);
static unsigned writer_count;
static Cpu *_Atomic owner; // the first core to panic

void system_on_panic(void (*write)(const char *text, size_t size)) {
    ASSERT(writer_count < WRITER_LIMIT);
    writers[writer_count++] = write;
}

bool panic_has_begun(void) {
    return owner != NULL;
}

bool panic_is_on_this_core(void) {
    return owner == cpu_current();
}

void panic_write(const char *text, size_t size) {
    for (unsigned i = 0; i < writer_count; i++)
        writers[i](text, size);
    if (writer_count == 0)
        machine_write_emergency(text, size);
}

PRINTF_LIKE(1) static void report(const char *format, ...) {
    static char line[MESSAGE_SIZE + 64];
    va_list arguments;
    va_start(arguments, format);
    size_t size = vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    panic_write(line, MIN(size, sizeof line - 1));
}

static void report_address(uintptr_t address) {
    size_t offset;
    const char *name = symbols_find(address, &offset);
    if (name)
        report("    at %s+%#zx\n", name, offset);
    else
        report("    at %#lx\n", address);
}

static bool is_on_stack(uintptr_t address, uintptr_t lowest, size_t size) {
    uintptr_t end = thread_current()->stack_high;
    return address >= lowest && address % sizeof address == 0 && address < end && end - address >= size;
}

// A function that calls no other often has no frame. Its return address is then on top of the stack.
__attribute__((no_sanitize("address"))) static void report_caller_of_leaf(uintptr_t stack) {
    if (is_on_stack(stack, thread_current()->stack_low, sizeof stack) &&
        symbols_find(*(uintptr_t *)stack, &(size_t){0}))
        report_address(*(uintptr_t *)stack);
}

// Code without frame pointers leaves anything in rbp, so a frame must lie further up the thread's stack.
__attribute__((no_sanitize("address"))) static void report_backtrace(Registers registers) {
    uintptr_t lowest = thread_current()->stack_low, frame = registers.frame;
    report_address(registers.instruction);
    report_caller_of_leaf(registers.stack);
    for (unsigned depth = 0; depth < FRAME_LIMIT; depth++) {
        const uintptr_t *words = (const uintptr_t *)frame;
        if (!is_on_stack(frame, lowest, 2 * sizeof *words) || !words[1])
            return;
        report_address(words[1]);
        lowest = frame + 1;
        frame = words[0];
    }
    report("    ...\n");
}

// Returns on one core only, and once. A panic within a panic goes on with the remaining hooks on exit.
static void take_machine(void) {
    thread_defer_preemption(thread_current());
    Cpu *first = NULL;
    if (!atomic_compare_exchange_strong(&owner, &first, cpu_current())) {
        while (first != cpu_current())
            machine_pause();
        system_stop(EXIT_STATUS_PANIC);
    }
    machine_freeze_other_cpus();
}

static _Noreturn void report_and_stop(Registers registers, const char *format, va_list arguments) {
    static char message[MESSAGE_SIZE];
    take_machine();
    vsnprintf(message, sizeof message, format, arguments);
    report("Kernel panic on CPU %u: %s\n", cpu_current()->index, message);
    report_backtrace(registers);
    system_stop(EXIT_STATUS_PANIC);
}

_Noreturn void panic_at(Registers registers, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report_and_stop(registers, format, arguments);
}

_Noreturn void panic(const char *format, ...) {
    const uintptr_t *frame = __builtin_frame_address(0);
    va_list arguments;
    va_start(arguments, format);
    report_and_stop((Registers){.instruction = (uintptr_t)__builtin_return_address(0), .frame = frame[0]},
                    format, arguments);
}

_Noreturn void panic_out_of_memory(void) {
    take_machine();
    report("Out of memory: the machine's %zu MB have no page left for a stack or a page table.\n",
           physical_total_bytes() / MIB);
    system_stop(EXIT_STATUS_OUT_OF_MEMORY);
}
