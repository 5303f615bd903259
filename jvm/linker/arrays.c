#include "jvm/linker/arrays.h"

#include "jvm/classfile/names.h"
#include "jvm/heap/fatal.h"
#include "jvm/linker/class_space.h"
#include "jvm/linker/failure.h"
#include "jvm/linker/load.h"
#include "jvm/linker/mirror.h"
#include "jvm/linker/subtype.h"

#include <stdlib.h>
#include <string.h>

Class *primitive_classes[TYPE_COUNT];
Class *array_classes[TYPE_COUNT];

// Cloneable and Serializable, which have no methods.
static Class *array_interfaces[2];
static ItableRow array_itable[COUNT_OF(array_interfaces)];

unsigned class_dimensions(const Class *class) {
    return strspn(class->name->text, "[");
}

size_t class_descriptor_length(const Class *class) {
    if (class_is_primitive(class))
        return 1;
    return class->name->length + (class_is_array(class) ? 0 : strlen("L;"));
}

char *class_write_descriptor(const Class *class, char *buffer) {
    static const char characters[TYPE_COUNT] = {
#define X(constant, descriptor, ...) [TYPE_##constant] = descriptor,
        PRIMITIVE_TYPES(X)
#undef X
            [TYPE_VOID] = 'V',
    };
    if (class_is_primitive(class))
        return mempcpy(buffer, &characters[class->type], 1);
    if (class_is_array(class))
        return mempcpy(buffer, class->name->text, class->name->length);
    *buffer++ = 'L';
    return mempcpy(mempcpy(buffer, class->name->text, class->name->length), ";", 1);
}

static Symbol *array_name(const Class *component) {
    char *text = malloc(1 + class_descriptor_length(component));
    if (!text)
        return NULL;
    text[0] = '[';
    Symbol *name =
        arena_intern(&component->loader->arena, text, class_write_descriptor(component, text + 1) - text);
    free(text);
    return name;
}

// After Object come the arrays of the component's own supertypes.
static bool fill_display(JavaThread *thread, Class *class) {
    const Class *component = class->component;
    class->display[0] = LOADED_CLASS(Object);
    for (unsigned i = 0; i + 1 < CLASS_DISPLAY_SIZE; i++) {
        Class *super = component->display[i];
        if (super && super != component && !(class->display[i + 1] = class_array_of(thread, super)))
            return false;
    }
    class_enter_display(class, component->display_index + 1U);
    return true;
}

static bool build_array(JavaThread *thread, Class *class, Class *component) {
    Class *object = LOADED_CLASS(Object);
    unsigned element_size = type_size(component->type);
    *class = (Class){
        .instance_size = array_base_offset(element_size),
        .layout = class_is_primitive(component) ? LAYOUT_PRIMITIVE_ARRAY : LAYOUT_REFERENCE_ARRAY,
        .element_shift = __builtin_ctz(element_size),
        .state = CLASS_INITIALIZED,
        .type = TYPE_REFERENCE,
        .loader = component->loader,
        .package = component->package,
        .component = component,
        .access = (component->access & JVM_ACC_PUBLIC) | JVM_ACC_ABSTRACT | JVM_ACC_FINAL,
        .nest_host = class,
        .super = object,
        .vtable = object->vtable,
        .vtable_length = object->vtable_length,
        .interfaces = array_interfaces,
        .interface_count = COUNT_OF(array_interfaces),
        .itable = array_itable,
        .itable_length = COUNT_OF(array_itable),
    };
    class->name = or_out_of_memory(thread, array_name(component));
    return class->name && fill_display(thread, class) && mirror_create(thread, class, NULL, NULL);
}

static Class *publish(Class *class) {
    Class *component = class->component;
    spin_lock(&linker_lock);
    if (!component->array_class) {
        loader_add_class(class);
        __atomic_store_n(&component->array_class, class, __ATOMIC_RELEASE); // partner: class_array_of
    }
    spin_unlock(&linker_lock);
    return component->array_class;
}

static Class *create_array(JavaThread *thread, Class *component) {
    if (component->type == TYPE_VOID || class_dimensions(component) == ARRAY_DIMENSION_LIMIT) {
        THROW(thread, IllegalArgumentException, NULL);
        return NULL;
    }
    Class *draft = or_out_of_memory(thread, class_space_allocate());
    if (!draft)
        return NULL;
    Class *class = build_array(thread, draft, component) ? publish(draft) : NULL;
    if (class != draft) {
        mirror_discard(draft);
        class_space_free(draft);
    }
    return class;
}

Class *class_array_of(JavaThread *thread, Class *component) {
    return __atomic_load_n(&component->array_class, __ATOMIC_ACQUIRE) ?: create_array(thread, component);
}

static Class *create_primitive(JavaThread *thread, BasicType type) {
    Class *class = class_space_allocate();
    if (!class)
        return NULL;
    *class = (Class){
        .state = CLASS_INITIALIZED,
        .type = type,
        .name = symbol_from(names_primitive(type)),
        .loader = &boot_loader,
        .package = LOADED_CLASS(Object)->package,
        .access = JVM_ACC_PUBLIC | JVM_ACC_ABSTRACT | JVM_ACC_FINAL,
        .nest_host = class,
    };
    class_enter_display(class, 0);
    if (!class->name || !mirror_create(thread, class, NULL, NULL))
        return NULL;
    spin_lock(&linker_lock);
    loader_add_class(class);
    spin_unlock(&linker_lock);
    return class;
}

void arrays_start(JavaThread *thread) {
    array_itable[0].interface = array_interfaces[0] = LOADED_CLASS(Cloneable);
    array_itable[1].interface = array_interfaces[1] = LOADED_CLASS(Serializable);
    for (int type = 0; type < TYPE_COUNT; type++) {
        Class *class = LOADED_CLASS(Object);
        if (type != TYPE_REFERENCE)
            class = primitive_classes[type] = create_primitive(thread, type);
        if (!class || (type != TYPE_VOID && !(array_classes[type] = class_array_of(thread, class))))
            fatal_at_start("Out of memory for the primitive classes");
    }
}
