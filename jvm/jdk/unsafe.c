// Unsafe's questions about classes and layouts, and its parking. Argument 0 is the receiver.
#include "jvm/jdk/unsafe.h"

#include "jvm/interpreter/stack_walk.h"
#include "jvm/jdk/reflection.h"
#include "jvm/jni/functions.h"
#include "jvm/linker/initialize.h"
#include "jvm/linker/load.h"
#include "jvm/linker/mirror.h"
#include "jvm/runtime/native_memory.h"
#include "jvm/runtime/strings.h"
#include "jvm/threads/parking.h"
#include "kernel/virtual.h"

#include <string.h>

#define J_FIELD "Ljava/lang/reflect/Field;"

// The first thing that Unsafe's initializer does. UnsafeConstants leaves its fields for the JVM to set.
BUILTIN(register_natives) {
    const Class *constants = KNOWN_CLASS(thread, UnsafeConstants);
    if (constants) {
        KNOWN_FIELD(int32_t, *constants->mirror, UnsafeConstants, ADDRESS_SIZE0) = sizeof(void *);
        KNOWN_FIELD(int32_t, *constants->mirror, UnsafeConstants, PAGE_SIZE) = SMALL_PAGE_SIZE;
        KNOWN_FIELD(bool, *constants->mirror, UnsafeConstants, UNALIGNED_ACCESS) = true;
    }
    return VALUE_VOID;
}

static const Field *field_argument(JavaThread *thread, const Value *arguments, bool is_static) {
    const Field *field = reflection_field_of(arguments[1].ref);
    if ((bool)(field->access & JVM_ACC_STATIC) == is_static)
        return field;
    THROW(thread, IllegalArgumentException, NULL);
    return NULL;
}

BUILTIN(object_field_offset) {
    const Field *field = field_argument(thread, arguments, false);
    return value_long(field ? field->offset : 0);
}

BUILTIN(static_field_offset) {
    const Field *field = field_argument(thread, arguments, true);
    return value_long(field ? field->offset : 0);
}

BUILTIN(static_field_base) {
    const Field *field = field_argument(thread, arguments, true);
    return value_ref(field ? class_mirror(field->holder) : 0);
}

BUILTIN(named_field_offset) {
    const Class *class = mirror_class(arguments[1].ref);
    char *name = string_to_modified_utf8(thread, arguments[2].ref);
    if (!name)
        return VALUE_VOID;
    const Field *found = NULL;
    for (unsigned i = 0; !found && i < class->field_count; i++)
        if (!class->fields[i].is_injected && symbol_equals(class->fields[i].name, name))
            found = &class->fields[i];
    if (!found)
        THROW(thread, InternalError, "%s", name);
    free(name);
    return value_long(found ? found->offset : 0);
}

static const Class *array_class_argument(JavaThread *thread, const Value *arguments) {
    const Class *class = mirror_class(arguments[1].ref);
    if (class_is_array(class))
        return class;
    // HotSpot means to throw an InvalidClassException, but looks for it in the wrong package.
    THROW(thread, NoClassDefFoundError, "java/lang/InvalidClassException");
    return NULL;
}

BUILTIN(array_base) {
    const Class *class = array_class_argument(thread, arguments);
    return value_int(class ? (int32_t) class->instance_size : 0);
}

BUILTIN(array_scale) {
    const Class *class = array_class_argument(thread, arguments);
    return value_int(class ? 1 << class->element_shift : 0);
}

BUILTIN(should_be_initialized) {
    return value_int(!class_is_initialized(mirror_class(arguments[1].ref)));
}

BUILTIN(ensure_initialized) {
    class_initialize(thread, mirror_class(arguments[1].ref));
    return VALUE_VOID;
}

BUILTIN(new_instance) {
    if (!natives_require(thread, arguments[1].ref))
        return VALUE_VOID;
    return value_ref(jni_allocate_instance(thread, mirror_class(arguments[1].ref)));
}

BUILTIN(throw_exception) {
    if (natives_require(thread, arguments[1].ref))
        thread->exception = arguments[1].ref;
    return VALUE_VOID;
}

// (String name, byte[] bytes, int offset, int length, ClassLoader loader, ProtectionDomain domain)
BUILTIN(define_class) {
    int32_t offset = arguments[3].i, length = arguments[4].i;
    if (offset < 0 || offset > array_length(arguments[2].ref) - length) {
        THROW(thread, ArrayIndexOutOfBoundsException, NULL);
        return VALUE_VOID;
    }
    Loader *loader = loader_of(thread, arguments[5].ref);
    char *name = loader && arguments[1].ref ? string_to_modified_utf8(thread, arguments[1].ref) : NULL;
    uint8_t *bytes = thread->exception ? NULL : native_allocate(thread, length);
    Class *class = NULL;
    if (bytes) {
        memcpy(bytes, ARRAY_ELEMENTS(uint8_t, arguments[2].ref) + offset, length);
        for (char *dot = name; dot && (dot = strchr(dot, '.'));)
            *dot = '/';
        ClassDefinition definition = {
            .name = name, .bytes = {bytes, length}, .protection_domain = &arguments[6].ref};
        class = class_define(thread, loader, &definition);
    }
    free(bytes);
    free(name);
    return value_mirror(class);
}

BUILTIN(park) {
    parking_park(thread, arguments[1].i, arguments[2].l);
    return VALUE_VOID;
}

BUILTIN(unpark) {
    if (arguments[1].ref)
        parking_unpark(arguments[1].ref);
    return VALUE_VOID;
}

// The kernel keeps no load average, and -1 says so.
BUILTIN(load_average) {
    return value_int(-1);
}

static const Builtin unsafe_builtins[] = {
    {"registerNatives", "()V", register_natives},
    {"objectFieldOffset0", "(" J_FIELD ")J", object_field_offset},
    {"objectFieldOffset1", "(" J_CLASS J_STRING ")J", named_field_offset},
    {"staticFieldOffset0", "(" J_FIELD ")J", static_field_offset},
    {"staticFieldBase0", "(" J_FIELD ")" J_OBJECT, static_field_base},
    {"arrayBaseOffset0", "(" J_CLASS ")I", array_base},
    {"arrayIndexScale0", "(" J_CLASS ")I", array_scale},
    {"shouldBeInitialized0", "(" J_CLASS ")Z", should_be_initialized},
    {"ensureClassInitialized0", "(" J_CLASS ")V", ensure_initialized},
    {"allocateInstance", "(" J_CLASS ")" J_OBJECT, new_instance},
    {"throwException", "(" J_THROWABLE ")V", throw_exception},
    {"defineClass0", "(" J_STRING "[BII" J_CLASS_LOADER "Ljava/security/ProtectionDomain;)" J_CLASS,
     define_class},
    {"park", "(ZJ)V", park},
    {"unpark", "(" J_OBJECT ")V", unpark},
    {"getLoadAverage0", "([DI)I", load_average},
    {0},
};

static bool is_in_scoped_access(const JavaThread *thread) {
    for (StackWalk walk = stack_walk_start(thread); stack_walk_next(&walk);)
        if (walk.method->flags & METHOD_SCOPED)
            return true;
    return false;
}

// The scope already refuses new accesses, so it is enough to wait until none is under way.
BUILTIN(close_scope) {
    for (;;) {
        bool is_in_use = false;
        cpu_stop_world();
        for (const JavaThread *other = java_threads; other && !is_in_use; other = other->next)
            is_in_use = other != thread && is_in_scoped_access(other);
        cpu_resume_world();
        if (!is_in_use)
            return value_int(true);
        thread_yield();
    }
}

#define J_SCOPE "Ljdk/internal/misc/ScopedMemoryAccess$Scope"

static const Builtin scoped_builtins[] = {
    {"registerNatives", "()V", natives_do_nothing},
    {"closeScope0", "(" J_SCOPE ";" J_SCOPE "$ScopedAccessError;)Z", close_scope},
    {0},
};

void unsafe_start(void) {
    builtins_register("jdk/internal/misc/Unsafe", unsafe_builtins);
    builtins_register("jdk/internal/misc/Unsafe", unsafe_access_builtins);
    builtins_register("jdk/internal/misc/Unsafe", unsafe_memory_builtins);
    leaves_register("jdk/internal/misc/Unsafe", unsafe_memory_leaves);
    builtins_register("jdk/internal/misc/ScopedMemoryAccess", scoped_builtins);
}
