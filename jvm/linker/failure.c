#include "jvm/linker/failure.h"

// Enough to load a class and to make the error.
#define STACK_RESERVE (96 * KIB)

bool linker_check_stack(JavaThread *thread) {
    uintptr_t room = (uintptr_t)__builtin_frame_address(0) - thread->kernel_thread->stack_low;
    if (room >= STACK_RESERVE || thread->is_overflowing)
        return true;
    thread->is_overflowing = true;
    THROW(thread, StackOverflowError, NULL);
    thread->is_overflowing = false;
    return false;
}
