// What compiled C and C++ call without being asked: new and delete, and non-local jumps.
#include <setjmp.h>
#include <stdlib.h>

#include "kernel/libc/exports.h"

static void *libc_new(size_t size) {
    void *block = malloc(MAX(size, 1));
    if (block == NULL)
        libc_abort_with("std::bad_alloc");
    return block;
}

static void libc___cxa_pure_virtual(void) {
    libc_abort_with("pure virtual method called");
}

// glibc's headers let C++ skip atomic instructions while this is set.
static const char is_single_threaded = false;

// No signal is ever blocked, so no jump has a mask to save.
const Export language_exports[] = {
    EXPORT_AS(_Znwm, new),
    EXPORT_AS(_Znam, new),
    BORROW_AS(_ZnwmRKSt9nothrow_t, malloc),
    BORROW_AS(_ZnamRKSt9nothrow_t, malloc),
    BORROW_AS(_ZdlPv, free),
    BORROW_AS(_ZdlPvm, free),
    BORROW_AS(_ZdaPv, free),
    BORROW_AS(_ZdaPvm, free),
    EXPORT(__cxa_pure_virtual),
    BORROW_AS(__libc_single_threaded, &is_single_threaded),
    BORROW(_setjmp),
    BORROW_AS(setjmp, _setjmp),
    BORROW_AS(__sigsetjmp, _setjmp),
    BORROW(_longjmp),
    BORROW_AS(longjmp, _longjmp),
    BORROW_AS(siglongjmp, _longjmp),
    BORROW_AS(__longjmp_chk, _longjmp),
    {0},
};
