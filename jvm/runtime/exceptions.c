#include "jvm/runtime/exceptions.h"

#include "jvm/heap/allocate.h"
#include "jvm/heap/fatal.h"
#include "jvm/jdk/stack_trace.h"
#include "jvm/linker/describe.h"
#include "jvm/linker/initialize.h"
#include "jvm/linker/load.h"
#include "jvm/linker/loader.h"
#include "jvm/linker/members.h"
#include "jvm/runtime/strings.h"
#include "kernel/panic.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

// As in HotSpot, the first few OutOfMemoryErrors have a stack trace, and later ones share one without.
enum { TRACED_ERROR_COUNT = 4 };
enum { KEPT_CAST_LIMIT = 64, KNOWN_CONSTRUCTOR_LIMIT = 64 };

const char *const out_of_memory_messages[] = {
    [OUT_OF_HEAP] = "Java heap space",
    [OUT_OF_GC_OVERHEAD] = "GC overhead limit exceeded",
    [OUT_OF_ARRAY_SIZE] = "Requested array size exceeds VM limit",
    [OUT_OF_METASPACE] = "Metaspace",
    [OUT_OF_NATIVE_MEMORY] = "C heap space",
};

static const Ref *shared_errors[COUNT_OF(out_of_memory_messages)];
static const Ref *traced_errors[TRACED_ERROR_COUNT];
static unsigned traced_errors_used;

static const Ref *make_in_advance(JavaThread *thread) {
    Ref error = KNOWN_INSTANCE(thread, OutOfMemoryError);
    const Ref *root = error ? root_add(&roots_strong, error) : NULL;
    if (!root)
        fatal_at_start("Too small maximum heap");
    return root;
}

void exceptions_start(JavaThread *thread) {
    for (size_t i = 0; i < TRACED_ERROR_COUNT; i++)
        stack_trace_reserve(thread, traced_errors[i] = make_in_advance(thread));
    for (size_t i = 0; i < COUNT_OF(shared_errors); i++) {
        const Ref *error = make_in_advance(thread);
        SET_REF(*error, Throwable, detailMessage, string_from_utf8(thread, out_of_memory_messages[i]));
        shared_errors[i] = error;
    }
    (void)KNOWN_CLASS(thread, StackOverflowError);
}

void throw_out_of_memory(JavaThread *thread, OutOfMemoryKind kind) {
    if (!shared_errors[kind])
        fatal_at_start("java.lang.OutOfMemoryError: %s", out_of_memory_messages[kind]);
    Ref error = *shared_errors[kind];
    unsigned index = traced_errors_used < TRACED_ERROR_COUNT
                         ? __atomic_fetch_add(&traced_errors_used, 1, __ATOMIC_RELAXED)
                         : TRACED_ERROR_COUNT;
    if (index < TRACED_ERROR_COUNT) {
        SET_REF(*traced_errors[index], Throwable, detailMessage, GET_REF(error, Throwable, detailMessage));
        error = *traced_errors[index];
        stack_trace_fill_reserved(thread, error);
    }
    thread->exception = error;
}

// There is no room to run a constructor.
void throw_stack_overflow(JavaThread *thread) {
    HANDLE_SCOPE(thread);
    thread->exception = 0;
    Handle error = handle_new(thread, allocate_instance(thread, LOADED_CLASS(StackOverflowError)));
    if (!*error)
        return;
    stack_trace_fill(thread, error);
    thread->exception = *error;
}

static Ref format_message(JavaThread *thread, const char *format, va_list arguments) {
    char *text;
    if (vasprintf(&text, format, arguments) < 0) {
        throw_out_of_memory(thread, OUT_OF_NATIVE_MEMORY);
        return 0;
    }
    Ref message = string_from_utf8(thread, text);
    free(text);
    return message;
}

static Method *constructor_of(const Class *class, const char *descriptor) {
    for (Method *method = class->methods; method < class->methods + class->method_count; method++)
        if (method_is_constructor(method) && symbol_equals(method->descriptor, descriptor))
            return method;
    panic("%s has no constructor %s", class->name->text, descriptor);
}

// Loading a class by name takes two locks that all threads share. The name is nearly always a literal, so its
// address picks a place in which to remember the answer. The boot loader's classes last for ever.
static Method *find_constructor(JavaThread *thread, const char *class_name, bool takes_message) {
    static Method *known[2][KNOWN_CONSTRUCTOR_LIMIT];
    Method **place = &known[takes_message][address_hash(class_name) % KNOWN_CONSTRUCTOR_LIMIT];
    Method *constructor = __atomic_load_n(place, __ATOMIC_ACQUIRE);
    if (constructor && symbol_equals(constructor->holder->name, class_name))
        return constructor;
    Class *class = class_load_named(thread, &boot_loader, class_name);
    constructor = class ? constructor_of(class, takes_message ? "(" J_STRING ")V" : "()V") : NULL;
    __atomic_store_n(place, constructor, __ATOMIC_RELEASE); // partner: the load above
    return constructor;
}

// If making the exception or its message has failed, that failure is what is thrown.
static void construct_and_throw(JavaThread *thread, const char *class_name, Handle cause,
                                const Ref *message) {
    Method *constructor = thread->exception ? NULL : find_constructor(thread, class_name, *message);
    if (!constructor || !class_initialize(thread, constructor->holder))
        return;
    Handle exception = handle_new(thread, allocate_instance(thread, constructor->holder));
    if (!*exception)
        return;
    CALL(thread, constructor, value_ref(*exception), value_ref(*message));
    if (thread->exception)
        return;
    if (cause)
        SET_REF(*exception, Throwable, cause, *cause);
    thread->exception = *exception;
}

static void throw_formatted(JavaThread *thread, const char *class_name, Handle cause, const char *format,
                            va_list arguments) {
    thread->exception = 0;
    construct_and_throw(thread, class_name, cause,
                        handle_new(thread, format ? format_message(thread, format, arguments) : 0));
}

void throw_new(JavaThread *thread, const char *class_name, const char *format, ...) {
    HANDLE_SCOPE(thread);
    va_list arguments;
    va_start(arguments, format);
    throw_formatted(thread, class_name, NULL, format, arguments);
    va_end(arguments);
}

void throw_wrapped(JavaThread *thread, const char *class_name, const char *format, ...) {
    HANDLE_SCOPE(thread);
    va_list arguments;
    va_start(arguments, format);
    throw_formatted(thread, class_name, handle_new(thread, thread->exception), format, arguments);
    va_end(arguments);
}

// Wording a failed cast takes longer than all the rest of throwing, so the first messages are kept.
static struct {
    SpinLock lock;
    unsigned count;
    struct {
        const Class *class, *wanted; // never unloaded
        const Ref *message;
    } entries[KEPT_CAST_LIMIT];
} casts;

// A hidden class's own loader counts as permanent for a while.
static bool is_permanent(const Class *class) {
    return class->loader->is_permanent && class->loader->host == class->loader;
}

static const Ref *find_cast_message(const Class *class, const Class *wanted) {
    unsigned count = __atomic_load_n(&casts.count, __ATOMIC_ACQUIRE); // partner: keep_cast_message
    for (unsigned i = 0; i < count; i++)
        if (casts.entries[i].class == class && casts.entries[i].wanted == wanted)
            return casts.entries[i].message;
    return NULL;
}

static void keep_cast_message(const Class *class, const Class *wanted, Ref message) {
    SPIN_GUARD(&casts.lock);
    const Ref *root = casts.count < KEPT_CAST_LIMIT ? root_add(&roots_strong, message) : NULL;
    if (!root)
        return;
    casts.entries[casts.count] = (typeof(casts.entries[0])){class, wanted, root};
    __atomic_store_n(&casts.count, casts.count + 1, __ATOMIC_RELEASE); // partner: find_cast_message
}

void throw_class_cast(JavaThread *thread, const Class *class, const Class *wanted) {
    const Ref *message = find_cast_message(class, wanted);
    if (message) {
        HANDLE_SCOPE(thread);
        construct_and_throw(thread, "java/lang/ClassCastException", NULL, handle_new(thread, *message));
        return;
    }
    bool are_permanent = is_permanent(class) && is_permanent(wanted);
    THROW(thread, ClassCastException, "class %s cannot be cast to class %s (%s)", names_class(class).text,
          names_class(wanted).text, describe_places(class, wanted).text);
    if (are_permanent && exception_is(thread, "java/lang/ClassCastException"))
        keep_cast_message(class, wanted, GET_REF(thread->exception, Throwable, detailMessage));
}

bool exception_is(const JavaThread *thread, const char *class_name) {
    for (const Class *class = thread->exception ? ref_class(thread->exception) : NULL; class;
         class = class->super)
        if (class_is_boot(class) && symbol_equals(class->name, class_name))
            return true;
    return false;
}
