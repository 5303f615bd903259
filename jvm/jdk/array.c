// java.lang.reflect.Array.
#include "jvm/jdk/natives.h"
#include "jvm/jdk/reflection.h"
#include "jvm/jni/values.h"
#include "jvm/linker/subtype.h"
#include "jvm/runtime/boxes.h"

// NULL, with an exception pending, unless `object` is an array.
static const Class *component_of(JavaThread *thread, Ref object) {
    if (!natives_require(thread, object))
        return NULL;
    const Class *component = ref_class(object)->component;
    if (!component)
        THROW(thread, IllegalArgumentException, "Argument is not an array");
    return component;
}

// The accessors take the array and the index first.
static void *checked_element(JavaThread *thread, const Value *arguments) {
    if ((uint32_t)arguments[1].i < (uint32_t)array_length(arguments[0].ref))
        return array_element_address(arguments[0].ref, arguments[1].i);
    THROW(thread, ArrayIndexOutOfBoundsException, NULL);
    return NULL;
}

static void *checked_primitive(JavaThread *thread, const Value *arguments, BasicType *type) {
    const Class *component = component_of(thread, arguments[0].ref);
    if (!component)
        return NULL;
    *type = component->type;
    if (class_is_primitive(component))
        return checked_element(thread, arguments);
    THROW(thread, IllegalArgumentException, "Argument is not an array of primitive type");
    return NULL;
}

static bool widen(JavaThread *thread, Value *value, BasicType from, BasicType to) {
    if (value_widen(value, from, to))
        return true;
    THROW(thread, IllegalArgumentException, "argument type mismatch");
    return false;
}

static Value get_primitive(JavaThread *thread, const Value *arguments, BasicType wanted) {
    BasicType type;
    const void *element = checked_primitive(thread, arguments, &type);
    if (!element)
        return VALUE_VOID;
    Value value = value_load(element, type);
    widen(thread, &value, type, wanted);
    return value;
}

static Value set_primitive(JavaThread *thread, const Value *arguments, BasicType given) {
    BasicType type;
    void *element = checked_primitive(thread, arguments, &type);
    Value value = arguments[2];
    if (element && widen(thread, &value, given, type))
        value_store(element, type, value);
    return VALUE_VOID;
}

#define X(constant, descriptor, name, ...)                        \
    BUILTIN(get_##name) {                                         \
        return get_primitive(thread, arguments, TYPE_##constant); \
    }                                                             \
    BUILTIN(set_##name) {                                         \
        return set_primitive(thread, arguments, TYPE_##constant); \
    }
PRIMITIVE_TYPES(X)
#undef X

BUILTIN(get_length) {
    return value_int(component_of(thread, arguments[0].ref) ? array_length(arguments[0].ref) : 0);
}

BUILTIN(get_boxed) {
    const Class *component = component_of(thread, arguments[0].ref);
    const void *element = component ? checked_element(thread, arguments) : NULL;
    return value_ref(element ? box_new(thread, component->type, value_load(element, component->type)) : 0);
}

BUILTIN(set_boxed) {
    const Class *component = component_of(thread, arguments[0].ref);
    void *element = component ? checked_element(thread, arguments) : NULL;
    if (!element)
        return VALUE_VOID;
    Value value = arguments[2];
    if (!class_is_primitive(component) && value.ref && !object_is_instance(value.ref, component))
        THROW(thread, IllegalArgumentException, "array element type mismatch");
    else if (reflection_unbox(thread, value.ref, component, &value))
        value_store(element, component->type, value);
    return VALUE_VOID;
}

static bool check_length(JavaThread *thread, int32_t length) {
    if (length < 0)
        THROW(thread, NegativeArraySizeException, "%d", length);
    return length >= 0;
}

BUILTIN(new_array) {
    if (!natives_require(thread, arguments[0].ref) || !check_length(thread, arguments[1].i))
        return VALUE_VOID;
    return value_ref(natives_new_array(thread, mirror_class(arguments[0].ref), arguments[1].i));
}

BUILTIN(new_multi_array) {
    if (!natives_require(thread, arguments[1].ref) || !natives_require(thread, arguments[0].ref))
        return VALUE_VOID;
    int32_t lengths[ARRAY_DIMENSION_LIMIT], count = array_length(arguments[1].ref);
    if (count == 0 || count > ARRAY_DIMENSION_LIMIT) {
        THROW(thread, IllegalArgumentException, NULL);
        return VALUE_VOID;
    }
    for (int32_t i = 0; i < count; i++)
        if (!check_length(thread, lengths[i] = ARRAY_ELEMENTS(int32_t, arguments[1].ref)[i]))
            return VALUE_VOID;
    Class *class = mirror_class(arguments[0].ref);
    for (int32_t i = 0; class && i < count; i++)
        class = class_array_of(thread, class);
    return value_ref(class ? allocate_multi_array(thread, class, count, lengths) : 0);
}

#define ACCESSORS(suffix, descriptor, name)                        \
    {"get" suffix, "(" J_OBJECT "I)" descriptor, get_##name}, {    \
        "set" suffix, "(" J_OBJECT "I" descriptor ")V", set_##name \
    }

static const Builtin array_builtins[] = {
    ACCESSORS("", J_OBJECT, boxed),
    ACCESSORS("Boolean", "Z", boolean),
    ACCESSORS("Byte", "B", byte),
    ACCESSORS("Char", "C", char),
    ACCESSORS("Short", "S", short),
    ACCESSORS("Int", "I", int),
    ACCESSORS("Long", "J", long),
    ACCESSORS("Float", "F", float),
    ACCESSORS("Double", "D", double),
    {"getLength", "(" J_OBJECT ")I", get_length},
    {"newArray", "(" J_CLASS "I)" J_OBJECT, new_array},
    {"multiNewArray", "(" J_CLASS "[I)" J_OBJECT, new_multi_array},
    {0},
};

void array_natives_start(void) {
    builtins_register("java/lang/reflect/Array", array_builtins);
}
