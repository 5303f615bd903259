// For our own bugs only: prints the message and a symbolic backtrace, then stops the machine.
#pragma once

#include "kernel/base.h"

_Noreturn void panic(const char *format, ...) PRINTF_LIKE(1);

// For an exception handler: the backtrace is that of the code which faulted.
typedef struct {
    uintptr_t instruction, stack, frame;
} Registers;
_Noreturn void panic_at(Registers registers, const char *format, ...) PRINTF_LIKE(2);

// No bug, but as final: memory has run out for something that cannot fail. Prints one line.
_Noreturn void panic_out_of_memory(void);

bool panic_has_begun(void);
bool panic_is_on_this_core(void);
// Last words, to wherever a panic's would go. The other cores are frozen.
void panic_write(const char *text, size_t size);

#define ASSERT(condition) \
    (LIKELY(condition) ? (void)0 : panic("%s:%d: assertion failed: %s", __FILE__, __LINE__, #condition))
