// java.lang.Class: what kind of class it is, its supertypes and its attributes.
#include "jvm/jdk/class_nesting.h"
#include "jvm/jdk/natives.h"
#include "jvm/linker/members.h"
#include "jvm/linker/subtype.h"

#define THIS_CLASS mirror_class(arguments[0].ref)

enum {
    VISIBILITY_FLAGS = JVM_ACC_PUBLIC | JVM_ACC_PRIVATE | JVM_ACC_PROTECTED,
    PRIMITIVE_FLAGS = JVM_ACC_PUBLIC | JVM_ACC_ABSTRACT | JVM_ACC_FINAL,
    NESTED_CLASS_FLAGS = VISIBILITY_FLAGS | JVM_ACC_STATIC | JVM_ACC_FINAL | JVM_ACC_INTERFACE |
                         JVM_ACC_ABSTRACT | JVM_ACC_SYNTHETIC | JVM_ACC_ANNOTATION | JVM_ACC_ENUM,
};

BUILTIN(is_instance) {
    return value_int(object_is_instance(arguments[1].ref, THIS_CLASS));
}

BUILTIN(is_assignable_from) {
    if (!natives_require(thread, arguments[1].ref))
        return VALUE_VOID;
    const Class *class = THIS_CLASS, *other = mirror_class(arguments[1].ref);
    if (class_is_primitive(class) || class_is_primitive(other))
        return value_int(class == other);
    return value_int(class_is_subtype(other, class));
}

BUILTIN(is_interface) {
    return value_int(class_is_interface(THIS_CLASS));
}

BUILTIN(is_array) {
    return value_int(class_is_array(THIS_CLASS));
}

BUILTIN(is_primitive) {
    return value_int(class_is_primitive(THIS_CLASS));
}

BUILTIN(is_hidden) {
    return value_int(THIS_CLASS->is_hidden);
}

BUILTIN(is_record) {
    return value_int(THIS_CLASS->record.data != NULL);
}

BUILTIN(initialize_name) {
    return value_ref(natives_class_name(thread, THIS_CLASS));
}

BUILTIN(get_superclass) {
    const Class *class = THIS_CLASS;
    return value_mirror(class_is_interface(class) || class_is_primitive(class) ? NULL : class->super);
}

BUILTIN(get_interfaces) {
    const Class *class = THIS_CLASS;
    Ref array = natives_new_array(thread, LOADED_CLASS(Class), class->interface_count);
    for (unsigned i = 0; array && i < class->interface_count; i++)
        array_set_ref(array, i, class_mirror(class->interfaces[i]));
    return value_ref(array);
}

// As the source declared them, which for a nested class only the InnerClasses attribute tells.
static int32_t modifiers_of(const Class *class) {
    if (class_is_primitive(class))
        return PRIMITIVE_FLAGS;
    if (class_is_array(class))
        return (modifiers_of(class_element(class)) & VISIBILITY_FLAGS) | JVM_ACC_ABSTRACT | JVM_ACC_FINAL;
    InnerClass entry;
    int32_t flags =
        (class_nesting_own_entry(class, &entry) ? entry.access : class->access) & NESTED_CLASS_FLAGS;
    return flags & JVM_ACC_INTERFACE ? flags | JVM_ACC_ABSTRACT : flags; // old compilers left that out
}

// No class has JVM_ACC_MODULE, so that bit can say that the modifiers are known, even if there are none.
BUILTIN(get_modifiers) {
    Class *class = THIS_CLASS;
    if (!class->modifiers)
        class->modifiers = modifiers_of(class) | JVM_ACC_MODULE;
    return value_int(class->modifiers & ~JVM_ACC_MODULE);
}

BUILTIN(get_access_flags) {
    const Class *class = THIS_CLASS;
    return value_int(class_is_primitive(class) ? PRIMITIVE_FLAGS : class_is_array(class) ? 0 : class->access);
}

BUILTIN(get_signers) {
    Handle signers = handle_new(thread, GET_REF(arguments[0].ref, Class, signers));
    return value_ref(*signers ? allocate_clone(thread, signers) : 0);
}

BUILTIN(set_signers) {
    if (!class_is_primitive(THIS_CLASS) && !class_is_array(THIS_CLASS))
        SET_REF(arguments[0].ref, Class, signers, arguments[1].ref);
    return VALUE_VOID;
}

BUILTIN(get_protection_domain) {
    return value_ref(GET_REF(class_mirror(class_element(THIS_CLASS)), Class, protection_domain));
}

BUILTIN(get_generic_signature) {
    return value_ref(natives_interned_symbol(thread, THIS_CLASS->generic_signature));
}

BUILTIN(get_annotations) {
    return value_ref(natives_byte_array(thread, THIS_CLASS->annotations));
}

BUILTIN(get_type_annotations) {
    return value_ref(natives_byte_array(thread, THIS_CLASS->type_annotations));
}

LEAF_IF(is_assignable_from, arguments[1].ref)

static const Builtin checked_leaves[] = {{"isAssignableFrom", "(" J_CLASS ")Z", is_assignable_from_leaf},
                                         {0}};
// These are leaves too.
static const Builtin class_queries[] = {
    {"isInstance", "(" J_OBJECT ")Z", is_instance},
    {"isInterface", "()Z", is_interface},
    {"isArray", "()Z", is_array},
    {"isPrimitive", "()Z", is_primitive},
    {"isHidden", "()Z", is_hidden},
    {"getSuperclass", "()" J_CLASS, get_superclass},
    {"getModifiers", "()I", get_modifiers},
    {"isRecord0", "()Z", is_record},
    {0},
};
static const Builtin class_builtins[] = {
    {"isAssignableFrom", "(" J_CLASS ")Z", is_assignable_from},
    {"initClassName", "()" J_STRING, initialize_name},
    {"getInterfaces0", "()[" J_CLASS, get_interfaces},
    {"getSigners", "()[" J_OBJECT, get_signers},
    {"setSigners", "([" J_OBJECT ")V", set_signers},
    {"getProtectionDomain0", "()" J_PROTECTION_DOMAIN, get_protection_domain},
    {"getGenericSignature0", "()" J_STRING, get_generic_signature},
    {"getRawAnnotations", "()[B", get_annotations},
    {"getRawTypeAnnotations", "()[B", get_type_annotations},
    {0},
};
static const Builtin reflection_builtins[] = {{"getClassAccessFlags", "(" J_CLASS ")I", get_access_flags},
                                              {0}};
static const Builtin controller_builtins[] = {
    {"getProtectionDomain", "(" J_CLASS ")" J_PROTECTION_DOMAIN, get_protection_domain}, {0}};

void class_natives_start(void) {
    builtins_register("java/lang/Class", class_builtins);
    builtins_register("java/lang/Class", class_queries);
    leaves_register("java/lang/Class", class_queries);
    leaves_register("java/lang/Class", checked_leaves);
    builtins_register("jdk/internal/reflect/Reflection", reflection_builtins);
    builtins_register("java/security/AccessController", controller_builtins);
}
