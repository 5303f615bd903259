#include "jvm/jdk/reflection.h"

#include "jvm/classfile/attributes.h"
#include "jvm/classfile/descriptor.h"
#include "jvm/jdk/natives.h"
#include "jvm/linker/initialize.h"
#include "jvm/linker/load.h"
#include "jvm/linker/members.h"
#include "jvm/linker/resolve.h"

enum {
    MEMBER_FLAGS = JVM_ACC_PUBLIC | JVM_ACC_PRIVATE | JVM_ACC_PROTECTED | JVM_ACC_STATIC | JVM_ACC_FINAL |
                   JVM_ACC_SYNTHETIC,
    FIELD_FLAGS = MEMBER_FLAGS | JVM_ACC_VOLATILE | JVM_ACC_TRANSIENT | JVM_ACC_ENUM,
    METHOD_FLAGS = MEMBER_FLAGS | JVM_ACC_SYNCHRONIZED | JVM_ACC_BRIDGE | JVM_ACC_VARARGS | JVM_ACC_NATIVE |
                   JVM_ACC_ABSTRACT | JVM_ACC_STRICT,
};

Method *reflection_method_of(Ref executable) {
    if (ref_class(executable) == LOADED_CLASS(Constructor))
        return mirror_class(GET_REF(executable, Constructor, clazz))->methods +
               KNOWN_FIELD(int32_t, executable, Constructor, slot);
    return mirror_class(GET_REF(executable, Method, clazz))->methods +
           KNOWN_FIELD(int32_t, executable, Method, slot);
}

Field *reflection_field_of(Ref field) {
    return mirror_class(GET_REF(field, Field, clazz))->fields + KNOWN_FIELD(int32_t, field, Field, slot);
}

// Like the helpers of natives.h, these three do nothing once an exception is pending.

static Ref type_of(JavaThread *thread, const Class *holder, const char *descriptor) {
    return thread->exception ? 0
                             : value_mirror(class_load_descriptor(thread, holder->loader, descriptor)).ref;
}

static Ref parameter_types(JavaThread *thread, const Method *method) {
    return thread->exception
               ? 0
               : class_load_parameter_types(thread, method->holder->loader, method->descriptor->text);
}

static Ref exception_types(JavaThread *thread, const Method *method) {
    HANDLE_SCOPE(thread);
    Bytes list = MEMBER_ATTRIBUTE(method, Exceptions);
    int32_t count = list.data ? bytes_u2_at(list, 0) : 0;
    Handle types = handle_new(thread, natives_new_array(thread, LOADED_CLASS(Class), count));
    for (int32_t i = 0; i < count && !thread->exception; i++)
        SET_ELEMENT(*types, i,
                    value_mirror(resolve_class(thread, method->holder, bytes_u2_at(list, 1 + i))).ref);
    return *types;
}

// Method and Constructor have these fields in common, but each declares its own.
#define FILL_EXECUTABLE(kind)                                                                              \
    do {                                                                                                   \
        SET_REF(*result, kind, clazz, class_mirror(method->holder));                                       \
        KNOWN_FIELD(int32_t, *result, kind, slot) = (int32_t)(method - method->holder->methods);           \
        KNOWN_FIELD(int32_t, *result, kind, modifiers) = method->access & METHOD_FLAGS;                    \
        SET_REF(*result, kind, parameterTypes, parameter_types(thread, method));                           \
        SET_REF(*result, kind, exceptionTypes, exception_types(thread, method));                           \
        SET_REF(*result, kind, signature, natives_interned_symbol(thread, MEMBER_SIGNATURE(method)));      \
        SET_REF(*result, kind, annotations,                                                                \
                natives_byte_array(thread, MEMBER_ATTRIBUTE(method, RuntimeVisibleAnnotations)));          \
        SET_REF(*result, kind, parameterAnnotations,                                                       \
                natives_byte_array(thread, MEMBER_ATTRIBUTE(method, RuntimeVisibleParameterAnnotations))); \
    } while (0)

static void fill_constructor(JavaThread *thread, Handle result, const Method *method) {
    FILL_EXECUTABLE(Constructor);
}

static void fill_method(JavaThread *thread, Handle result, const Method *method) {
    FILL_EXECUTABLE(Method);
    const char *return_type = descriptor_result(method->descriptor->text);
    SET_REF(*result, Method, name, natives_interned_symbol(thread, method->name));
    SET_REF(*result, Method, returnType, type_of(thread, method->holder, return_type));
    SET_REF(*result, Method, annotationDefault,
            natives_byte_array(thread, MEMBER_ATTRIBUTE(method, AnnotationDefault)));
}

Ref reflection_new_executable(JavaThread *thread, Method *method) {
    HANDLE_SCOPE(thread);
    bool is_constructor = method_is_constructor(method);
    Handle result =
        handle_new(thread, well_known_instance(thread, is_constructor ? KNOWN_Constructor : KNOWN_Method));
    if (*result)
        (is_constructor ? fill_constructor : fill_method)(thread, result, method);
    return thread->exception ? 0 : *result;
}

Ref reflection_new_field(JavaThread *thread, Field *field) {
    HANDLE_SCOPE(thread);
    Handle result = handle_new(thread, KNOWN_INSTANCE(thread, Field));
    if (!*result)
        return 0;
    SET_REF(*result, Field, clazz, class_mirror(field->holder));
    KNOWN_FIELD(int32_t, *result, Field, slot) = (int32_t)(field - field->holder->fields);
    KNOWN_FIELD(int32_t, *result, Field, modifiers) = field->access & FIELD_FLAGS;
    KNOWN_FIELD(bool, *result, Field, trustedFinal) = field_is_trusted_final(field);
    SET_REF(*result, Field, name, natives_interned_symbol(thread, field->name));
    SET_REF(*result, Field, type, type_of(thread, field->holder, field->descriptor->text));
    SET_REF(*result, Field, signature, natives_interned_symbol(thread, MEMBER_SIGNATURE(field)));
    SET_REF(*result, Field, annotations,
            natives_byte_array(thread, MEMBER_ATTRIBUTE(field, RuntimeVisibleAnnotations)));
    return thread->exception ? 0 : *result;
}

// The builtins that list members take the class and whether only the public ones are wanted.
static bool is_wanted(const Value *arguments, unsigned access) {
    return !arguments[1].i || (access & JVM_ACC_PUBLIC);
}

BUILTIN(get_declared_fields) {
    Class *class = mirror_class(arguments[0].ref);
    Class *component = class_link(thread, class) ? KNOWN_CLASS(thread, Field) : NULL;
    ObjectList fields = {0};
    for (unsigned i = 0; i < class->field_count && !thread->exception; i++)
        if (!class->fields[i].is_injected && is_wanted(arguments, class->fields[i].access))
            object_list_add(thread, &fields, reflection_new_field(thread, &class->fields[i]));
    return value_ref(object_list_finish(thread, &fields, component));
}

static Value declared_executables(JavaThread *thread, const Value *arguments, KnownRow kind) {
    Class *class = mirror_class(arguments[0].ref);
    Class *component = class_link(thread, class) ? well_known_class(thread, kind) : NULL;
    ObjectList executables = {0};
    for (unsigned i = 0; i < class->method_count && !thread->exception; i++) {
        Method *method = &class->methods[i];
        if (method_is_constructor(method) == (kind == KNOWN_Constructor) &&
            !method_is_class_initializer(method) && !(method->flags & METHOD_INJECTED) &&
            is_wanted(arguments, method->access))
            object_list_add(thread, &executables, reflection_new_executable(thread, method));
    }
    return value_ref(object_list_finish(thread, &executables, component));
}

BUILTIN(get_declared_methods) {
    return declared_executables(thread, arguments, KNOWN_Method);
}

BUILTIN(get_declared_constructors) {
    return declared_executables(thread, arguments, KNOWN_Constructor);
}

// `entry` is in the MethodParameters attribute (JVMS 4.7.24), whose names the format check leaves alone.
static Ref new_parameter(JavaThread *thread, Handle executable, int32_t index, const uint8_t *entry) {
    const ConstantPool *pool = &reflection_method_of(*executable)->holder->pool;
    unsigned name_index = bytes_u2(entry);
    if (name_index >= pool->count || (name_index && pool->tags[name_index] != JVM_CONSTANT_Utf8)) {
        THROW(thread, IllegalArgumentException, "Invalid parameter name index %u", name_index);
        return 0;
    }
    Handle result = handle_new(thread, KNOWN_INSTANCE(thread, Parameter));
    if (!*result)
        return 0;
    KNOWN_FIELD(int32_t, *result, Parameter, modifiers) = bytes_u2(entry + 2);
    KNOWN_FIELD(int32_t, *result, Parameter, index) = index;
    SET_REF(*result, Parameter, executable, *executable);
    if (name_index)
        SET_REF(*result, Parameter, name, natives_interned_symbol(thread, pool_utf8(pool, name_index)));
    return *result;
}

BUILTIN(get_parameters) {
    const uint8_t *attribute =
        MEMBER_ATTRIBUTE(reflection_method_of(arguments[0].ref), MethodParameters).data;
    if (!attribute)
        return value_ref(0);
    Handle result =
        handle_new(thread, natives_new_array(thread, KNOWN_CLASS(thread, Parameter), attribute[0]));
    for (int32_t i = 0; i < attribute[0] && !thread->exception; i++)
        SET_ELEMENT(*result, i, new_parameter(thread, &arguments[0].ref, i, attribute + 1 + 4 * (size_t)i));
    return value_ref(*result);
}

BUILTIN(get_executable_type_annotations) {
    return value_ref(natives_byte_array(
        thread, MEMBER_ATTRIBUTE(reflection_method_of(arguments[0].ref), RuntimeVisibleTypeAnnotations)));
}

BUILTIN(get_field_type_annotations) {
    return value_ref(natives_byte_array(
        thread, MEMBER_ATTRIBUTE(reflection_field_of(arguments[0].ref), RuntimeVisibleTypeAnnotations)));
}

typedef struct {
    const Symbol *name, *descriptor, *signature;
    Bytes annotations, type_annotations;
} RecordComponent;

// Reads a record_component_info (JVMS 4.7.30), and steps over it.
static RecordComponent read_component(const Class *class, const uint8_t **cursor) {
    const uint8_t *at = *cursor, *attributes = at + 4;
    *cursor = attributes_end(attributes);
    return (RecordComponent){
        .name = pool_utf8(&class->pool, bytes_u2(at)),
        .descriptor = pool_utf8(&class->pool, bytes_u2(at + 2)),
        .signature = attributes_signature(class, attributes),
        .annotations = attributes_find(class, attributes, ATTRIBUTE_RuntimeVisibleAnnotations),
        .type_annotations = attributes_find(class, attributes, ATTRIBUTE_RuntimeVisibleTypeAnnotations),
    };
}

static Ref accessor_of(JavaThread *thread, const Class *class, const RecordComponent *component) {
    for (unsigned i = 0; i < class->method_count && !thread->exception; i++) {
        Method *method = &class->methods[i];
        const char *descriptor = method->descriptor->text;
        if (method->name == component->name && descriptor[1] == ')' &&
            symbol_equals(component->descriptor, descriptor + 2))
            return reflection_new_executable(thread, method);
    }
    return 0;
}

static Ref new_component(JavaThread *thread, const Class *class, RecordComponent component) {
    Handle result = handle_new(thread, KNOWN_INSTANCE(thread, RecordComponent));
    if (!*result)
        return 0;
    SET_REF(*result, RecordComponent, clazz, class_mirror(class));
    SET_REF(*result, RecordComponent, name, natives_interned_symbol(thread, component.name));
    SET_REF(*result, RecordComponent, type, type_of(thread, class, component.descriptor->text));
    SET_REF(*result, RecordComponent, accessor, accessor_of(thread, class, &component));
    SET_REF(*result, RecordComponent, signature, natives_interned_symbol(thread, component.signature));
    SET_REF(*result, RecordComponent, annotations, natives_byte_array(thread, component.annotations));
    SET_REF(*result, RecordComponent, typeAnnotations,
            natives_byte_array(thread, component.type_annotations));
    return *result;
}

BUILTIN(get_record_components) {
    const Class *class = mirror_class(arguments[0].ref);
    if (!class->record.data)
        return value_ref(0);
    int32_t count = bytes_u2_at(class->record, 0);
    const uint8_t *cursor = class->record.data + 2;
    Handle result =
        handle_new(thread, natives_new_array(thread, KNOWN_CLASS(thread, RecordComponent), count));
    for (int32_t i = 0; i < count && !thread->exception; i++)
        SET_ELEMENT(*result, i, new_component(thread, class, read_component(class, &cursor)));
    return value_ref(*result);
}

static const Builtin class_builtins[] = {
    {"getDeclaredFields0", "(Z)[Ljava/lang/reflect/Field;", get_declared_fields},
    {"getDeclaredMethods0", "(Z)[Ljava/lang/reflect/Method;", get_declared_methods},
    {"getDeclaredConstructors0", "(Z)[Ljava/lang/reflect/Constructor;", get_declared_constructors},
    {"getRecordComponents0", "()[Ljava/lang/reflect/RecordComponent;", get_record_components},
    {0},
};
static const Builtin executable_builtins[] = {
    {"getParameters0", "()[Ljava/lang/reflect/Parameter;", get_parameters},
    {"getTypeAnnotationBytes0", "()[B", get_executable_type_annotations},
    {0},
};
static const Builtin field_builtins[] = {{"getTypeAnnotationBytes0", "()[B", get_field_type_annotations},
                                         {0}};

void reflection_natives_start(void) {
    builtins_register("java/lang/Class", class_builtins);
    builtins_register("java/lang/reflect/Executable", executable_builtins);
    builtins_register("java/lang/reflect/Field", field_builtins);
}
