#include "jvm/linker/memo.h"

#include "jvm/heap/allocate.h"
#include "jvm/jdk/stack_trace.h"
#include "jvm/linker/loader.h"
#include "jvm/runtime/exceptions.h"

// A cause that was never set is the throwable itself.
static Ref copy_throwable(JavaThread *thread, Handle original) {
    Ref copy = allocate_clone(thread, original);
    if (copy && GET_REF(copy, Throwable, cause) == *original)
        SET_REF(copy, Throwable, cause, copy);
    return copy;
}

void memo_rethrow(JavaThread *thread, const void *memo) {
    HANDLE_SCOPE(thread);
    Handle error = handle_new(thread, copy_throwable(thread, (Handle)((const char *)memo - MEMO_ERROR_TAG)));
    if (!*error)
        return;
    stack_trace_fill(thread, error);
    thread->exception = *error;
}

// A copy, which neither the catcher can change nor its stack trace make keep classes alive.
static Ref *keep_pending_error(JavaThread *thread, const Class *holder) {
    HANDLE_SCOPE(thread);
    Handle error = handle_new(thread, exception_take(thread));
    Ref copy = copy_throwable(thread, error);
    thread->exception = *error;
    if (!copy)
        return NULL;
    SET_REF(copy, Throwable, backtrace, 0);
    KNOWN_FIELD(int32_t, copy, Throwable, depth) = 0;
    return root_add(&holder->loader->roots, copy);
}

void *memo_record(JavaThread *thread, const Class *holder, void **slot, void *result) {
    Ref *error = NULL;
    if (!result &&
        !(exception_is(thread, "java/lang/LinkageError") && (error = keep_pending_error(thread, holder))))
        return NULL;
    void *empty = NULL;
    void *memo = result ?: (char *)error + MEMO_ERROR_TAG;
    if (__atomic_compare_exchange_n(slot, &empty, memo, false, __ATOMIC_RELEASE, __ATOMIC_RELAXED))
        return result;
    if (error)
        root_remove(&holder->loader->roots, error);
    exception_take(thread);
    return memo_recall(thread, slot);
}
