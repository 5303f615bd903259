// What a constant pool remembers of a resolution (JVMS 5.4.3): its result, or its LinkageError. Threads may
// race to resolve an entry; the first to finish decides for all.
#pragma once

#include "jvm/classfile/class.h"

// Sets the low bit of a root that holds an error. Every result is aligned.
enum { MEMO_ERROR_TAG = 1 };

// Can collect.
void memo_rethrow(JavaThread *thread, const void *memo);

// The result that the slot holds. NULL if it is empty, or with its error pending.
static inline void *memo_recall(JavaThread *thread, void *const *slot) {
    void *memo = __atomic_load_n(slot, __ATOMIC_ACQUIRE); // partner: memo_record
    if (LIKELY(!((uintptr_t)memo & MEMO_ERROR_TAG)))
        return memo;
    memo_rethrow(thread, memo);
    return NULL;
}

// Offers `result`, or the pending exception if that is NULL. Returns what counts, as memo_recall does.
void *memo_record(JavaThread *thread, const Class *holder, void **slot, void *result);
