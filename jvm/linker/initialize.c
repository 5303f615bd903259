#include "jvm/linker/initialize.h"

#include "jvm/classfile/names.h"
#include "jvm/compiler/hierarchy.h"
#include "jvm/jni/values.h"
#include "jvm/linker/failure.h"
#include "jvm/linker/loader.h"
#include "jvm/linker/members.h"
#include "jvm/linker/resolve.h"
#include "jvm/linker/tables.h"
#include "jvm/runtime/strings.h"
#include "jvm/threads/java_stack.h"
#include "jvm/verifier/verifier.h"

#include <stdlib.h>

// JVMS 5.5 gives each class a lock. They are held so briefly that one serves for all.
static Mutex lock;
static Condition initialization_ended;

static bool link_supertypes(JavaThread *thread, const Class *class) {
    if (!java_stack_check_native(thread) || (class->super && !class_link(thread, class->super)))
        return false;
    for (unsigned i = 0; i < class->interface_count; i++)
        if (!class_link(thread, class->interfaces[i]))
            return false;
    return true;
}

// Takes no lock, since verification calls class loaders: threads that race each do the work.
bool class_link(JavaThread *thread, Class *class) {
    ClassState state = __atomic_load_n(&class->state, __ATOMIC_ACQUIRE);
    if (state != CLASS_LOADED)
        return true;
    if (!link_supertypes(thread, class) || (class->needs_verification && !verify_class(thread, class)) ||
        !succeeded_or_out_of_memory(thread, tables_build(class)) || !tables_check_constraints(thread, class))
        return false;
    hierarchy_note_overrides(class);
    __atomic_compare_exchange_n(&class->state, &state, CLASS_LINKED, false, __ATOMIC_RELEASE,
                                __ATOMIC_RELAXED);
    return true;
}

// Steps 1 to 6. Returns the state that it found; if that is CLASS_LINKED, the thread now has the job.
static ClassState claim_initialization(JavaThread *thread, Class *class) {
    mutex_lock(&lock);
    while (class->state == CLASS_INITIALIZING && class->initializer != thread)
        condition_wait(&initialization_ended, &lock, DEADLINE_NEVER);
    ClassState state = class->state;
    if (state == CLASS_LINKED) {
        class->initializer = thread;
        class->state = CLASS_INITIALIZING;
    }
    mutex_unlock(&lock);
    return state;
}

static void finish_initialization(Class *class, ClassState state) {
    mutex_lock(&lock);
    __atomic_store_n(&class->state, state, __ATOMIC_RELEASE); // partner: class_is_initialized
    class->initializer = NULL;
    mutex_unlock(&lock);
    condition_broadcast(&initialization_ended);
}

static bool set_constant_values(JavaThread *thread, Class *class) {
    for (const Field *field = class->fields; field < class->fields + class->field_count; field++) {
        unsigned index = field->constant_value_index;
        if (!index || !(field->access & JVM_ACC_STATIC))
            continue;
        Value value = class->pool.entries[index].number;
        if (field->type == TYPE_REFERENCE) {
            const Ref *string = resolve_constant(thread, class, index);
            if (!string)
                return false;
            value = value_ref(*string);
        }
        value_store(field_location(field, 0), field->type, value);
    }
    return true;
}

// Step 7.
static bool initialize_supertypes(JavaThread *thread, const Class *class) {
    if (!class->super || class_is_interface(class))
        return true;
    if (!java_stack_check_native(thread) || !class_initialize(thread, class->super))
        return false;
    for (uint32_t i = class->super->itable_length; i < class->itable_length; i++) {
        Class *interface = class->itable[i].interface;
        if (interface->has_default_methods && !class_initialize(thread, interface))
            return false;
    }
    return true;
}

static void run_initializer(JavaThread *thread, const Class *class) {
    const Method *model = LOADED_METHOD(Class, initializer);
    Method *initializer = class_declared_method(class, model->name, model->descriptor);
    if (initializer && method_is_static(initializer))
        call_method(thread, initializer, NULL);
}

// Makes pending the error that later attempts will give as their cause. It copies the exception's text and
// stack trace, so as to keep no class alive.
static void throw_summary(JavaThread *thread, Handle exception) {
    Ref message_string = GET_REF(*exception, Throwable, detailMessage);
    char *message = message_string ? string_to_utf8(thread, message_string) : NULL;
    char *thread_name =
        thread->exception ? NULL : string_to_utf8(thread, GET_REF(thread->object, Thread, name));
    if (thread_name)
        THROW(thread, ExceptionInInitializerError, "Exception %s%s%s [in thread \"%s\"]",
              names_class(ref_class(*exception)).text, message ? ": " : "", message ?: "", thread_name);
    free(message);
    free(thread_name);
}

static void remember_failure(JavaThread *thread, Class *class) {
    HANDLE_SCOPE(thread);
    Handle exception = handle_new(thread, exception_take(thread));
    throw_summary(thread, exception);
    Handle summary = handle_new(thread, exception_take(thread));
    if (ref_class(*summary) == LOADED_CLASS(ExceptionInInitializerError)) {
        Ref trace = CALL_KNOWN(thread, Throwable, getStackTrace, value_ref(*exception)).ref;
        if (!thread->exception) {
            SET_REF(*summary, Throwable, stackTrace, trace);
            SET_REF(*summary, Throwable, backtrace, 0);
        }
        class->initialization_error = root_add(&class->loader->roots, *summary);
    }
    thread->exception = *exception;
}

// Step 11.
static void wrap_unless_error(JavaThread *thread) {
    if (exception_is(thread, "java/lang/Error"))
        return;
    HANDLE_SCOPE(thread);
    Handle cause = handle_new(thread, exception_take(thread));
    Handle error = handle_new(thread, KNOWN_INSTANCE(thread, ExceptionInInitializerError));
    if (*error)
        CALL_KNOWN(thread, ExceptionInInitializerError, construct, value_ref(*error), value_ref(*cause));
    if (!thread->exception)
        thread->exception = *error;
}

__attribute__((cold, noinline)) static void fail(JavaThread *thread, Class *class) {
    remember_failure(thread, class);
    finish_initialization(class, CLASS_ERRONEOUS);
    wrap_unless_error(thread);
}

__attribute__((cold, noinline)) static void throw_erroneous(JavaThread *thread, const Class *class) {
    thread->exception = class->initialization_error ? *class->initialization_error : 0;
    (thread->exception ? throw_wrapped : throw_new)(thread, "java/lang/NoClassDefFoundError",
                                                    "Could not initialize class %s", names_class(class).text);
}

bool class_initialize_slowly(JavaThread *thread, Class *class) {
    if (class->initializer == thread)
        return true;
    if (!class_link(thread, class))
        return false;
    ClassState state = claim_initialization(thread, class);
    if (state == CLASS_ERRONEOUS)
        throw_erroneous(thread, class);
    if (state != CLASS_LINKED)
        return state != CLASS_ERRONEOUS;
    if (set_constant_values(thread, class) && initialize_supertypes(thread, class))
        run_initializer(thread, class);
    if (thread->exception) {
        fail(thread, class);
        return false;
    }
    finish_initialization(class, CLASS_INITIALIZED);
    return true;
}
