// All that differs under AddressSanitizer.
#include "kernel/address_space.h"
#include "kernel/hosted/port.h"
#include "kernel/machine.h"

#ifdef __SANITIZE_ADDRESS__

#include <sanitizer/asan_interface.h>

// Frames must stay on the thread's own stack, and faults are the kernel's to handle.
__attribute__((visibility("default"))) const char *__asan_default_options(void) {
    return "detect_stack_use_after_return=0:handle_segv=0:handle_sigbus=0:handle_sigfpe=0:use_sigaltstack=0:"
           "allocator_may_return_null=1:detect_leaks=0";
}

void machine_begin_switch(const Thread *next) {
    __sanitizer_start_switch_fiber(NULL, (void *)next->stack_low, next->stack_high - next->stack_low);
}

void machine_end_switch(void) {
    __sanitizer_finish_switch_fiber(NULL, NULL, NULL);
}

// ASan calls glibc while it holds its locks, so all of Linux's libraries are ruled out. That leaves our own
// code, and what the kernel has loaded itself.
bool hosted_may_switch_at(uintptr_t instruction) {
    extern const char image_start[] __asm__("__ehdr_start"), text_end[] __asm__("etext");
    return (instruction >= (uintptr_t)image_start && instruction < (uintptr_t)text_end) ||
           address_space_contains(instruction);
}

// The shadow memory starts just below 2 GB.
uintptr_t hosted_low_arena_end(void) {
    return 2 * GIB - LARGE_PAGE_SIZE;
}

#else

void machine_begin_switch(UNUSED const Thread *next) {}
void machine_end_switch(void) {}

bool hosted_may_switch_at(UNUSED uintptr_t instruction) {
    return true;
}

uintptr_t hosted_low_arena_end(void) {
    return LOW_ARENA_END;
}

#endif
