#include "jvm/linker/load.h"

#include "jvm/classfile/descriptor.h"
#include "jvm/heap/allocate.h"
#include "jvm/linker/access.h"
#include "jvm/linker/arrays.h"
#include "jvm/linker/boot_path.h"
#include "jvm/linker/failure.h"
#include "jvm/linker/members.h"
#include "jvm/linker/mirror.h"
#include "jvm/linker/module.h"
#include "jvm/linker/name_space.h"
#include "jvm/runtime/strings.h"
#include "jvm/threads/monitor.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    size_t dimensions;
    Class *primitive;  // the element, if it is one
    Symbol *reference; // otherwise its name, counted; both are NULL if the array's name is malformed
} ArrayName;

static ArrayName parse_array_name(const Symbol *name) {
    ArrayName parsed = {.dimensions = strspn(name->text, "[")};
    const char *element = name->text + parsed.dimensions;
    size_t length = name->length - parsed.dimensions;
    if (parsed.dimensions > ARRAY_DIMENSION_LIMIT)
        return parsed;
    if (length == 1 && strchr("ZCFDBSIJ", *element))
        parsed.primitive = primitive_classes[descriptor_type(*element)];
    else if (length > 2 && element[0] == 'L' && element[1] != '[' && element[length - 1] == ';')
        parsed.reference = symbol_intern(element + 1, length - 2);
    return parsed;
}

Class *class_find_loaded(Loader *loader, Symbol *name) {
    if (name->text[0] != '[')
        return name_space_find(loader->host, name);
    ArrayName parsed = parse_array_name(name);
    SCOPED_SYMBOL element = parsed.reference;
    Class *class = element ? name_space_find(loader->host, element) : parsed.primitive;
    for (size_t i = 0; class && i < parsed.dimensions; i++)
        class = class->array_class;
    return class;
}

static Class *load_from_boot_path(JavaThread *thread, Symbol *name) {
    BootFile file;
    if (!boot_path_read(thread, name, &file))
        return NULL;
    ClassDefinition definition = {.name = name->text,
                                  .bytes = {file.contents, file.size},
                                  .source = file.source,
                                  .origin = file.is_from_image ? ORIGIN_IMAGE : ORIGIN_BOOT_PATH};
    Class *class = class_define(thread, &boot_loader, &definition);
    free(file.contents);
    if (class && !class->package->boot_source)
        class->package->boot_source = file.source;
    return class;
}

static void replace_all(char *text, char from, char to) {
    while ((text = strchr(text, from)))
        *text = to;
}

Symbol *name_from_binary(JavaThread *thread, Ref binary_name) {
    char *text = string_to_modified_utf8(thread, binary_name);
    if (!text)
        return NULL;
    replace_all(text, '.', '/');
    Symbol *name = symbol_from(text);
    free(text);
    return or_out_of_memory(thread, name);
}

static Ref name_to_binary(JavaThread *thread, const Symbol *name) {
    char *text = or_out_of_memory(thread, strdup(name->text));
    if (!text)
        return 0;
    replace_all(text, '/', '.');
    Ref string = string_from_utf8(thread, text);
    free(text);
    return string;
}

static Class *call_load_class(JavaThread *thread, Loader *loader, Symbol *name) {
    HANDLE_SCOPE(thread);
    Ref string = name_to_binary(thread, name);
    if (!string)
        return NULL;
    Method *load_class =
        class_select_method(ref_class(*loader->object), LOADED_METHOD(ClassLoader, loadClass));
    Ref result = CALL(thread, load_class, value_ref(*loader->object), value_ref(string)).ref;
    if (thread->exception || !result)
        return NULL;
    Class *class = mirror_class(*handle_new(thread, result));
    if (class->name != name || class->is_hidden || class_is_primitive(class))
        return NULL;
    return name_space_add_initiated(thread, loader, class);
}

// A loader that is not parallel capable expects to be locked when the JVM calls it.
static Class *call_load_class_locked(JavaThread *thread, Loader *loader, Symbol *name) {
    if (!monitor_enter(thread, loader->object))
        return NULL;
    Class *class = name_space_find(loader, name) ?: call_load_class(thread, loader, name);
    monitor_exit(thread, *loader->object);
    return thread->exception ? NULL : class;
}

// The JDK's own loaders hand every package of a boot module to the boot loader. Doing so here spares them
// some Java, which only a security manager could tell.
static bool would_delegate_to_boot(const Loader *loader, const Symbol *name) {
    return loader->is_permanent && !security_manager_is_installed() && module_of_boot_class(name);
}

static Class *ask_loader(JavaThread *thread, Loader *loader, Symbol *name) {
    if (would_delegate_to_boot(loader, name)) {
        Class *class = class_load_boot_if_present(thread, name);
        if (class || thread->exception)
            return class ? name_space_add_initiated(thread, loader, class) : NULL;
    }
    if (GET_REF(*loader->object, ClassLoader, parallelLockMap))
        return call_load_class(thread, loader, name);
    return call_load_class_locked(thread, loader, name);
}

static Class *find(JavaThread *thread, Loader *loader, Symbol *name);

static Class *find_array(JavaThread *thread, Loader *loader, const Symbol *name) {
    ArrayName parsed = parse_array_name(name);
    SCOPED_SYMBOL element = parsed.reference;
    Class *class = element ? find(thread, loader, element) : parsed.primitive;
    for (size_t i = 0; class && i < parsed.dimensions; i++)
        class = class_array_of(thread, class);
    return class;
}

// A missing class may or may not leave an exception pending.
static Class *find(JavaThread *thread, Loader *loader, Symbol *name) {
    if (name->text[0] == '[')
        return find_array(thread, loader, name);
    Class *class = name_space_find(loader->host, name);
    if (class)
        return class;
    return loader->host == &boot_loader ? load_from_boot_path(thread, name)
                                        : ask_loader(thread, loader->host, name);
}

Class *class_load_boot_if_present(JavaThread *thread, Symbol *name) {
    return find(thread, &boot_loader, name);
}

Class *class_load(JavaThread *thread, Loader *loader, Symbol *name) {
    Class *class = find(thread, loader, name);
    if (class)
        return class;
    if (!thread->exception)
        THROW(thread, NoClassDefFoundError, "%s", name->text);
    else if (exception_is(thread, "java/lang/ClassNotFoundException"))
        throw_wrapped(thread, "java/lang/NoClassDefFoundError", "%s", name->text);
    return NULL;
}

static Class *load_text(JavaThread *thread, Loader *loader, const char *text, size_t length) {
    SCOPED_SYMBOL name = or_out_of_memory(thread, symbol_intern(text, length));
    return name ? class_load(thread, loader, name) : NULL;
}

Class *class_load_named(JavaThread *thread, Loader *loader, const char *name) {
    return load_text(thread, loader, name, strlen(name));
}

Class *class_for_name(JavaThread *thread, Loader *loader, const char *name) {
    SCOPED_SYMBOL symbol = or_out_of_memory(thread, symbol_from(name));
    Class *class = symbol ? find(thread, loader, symbol) : NULL;
    if (!class && !thread->exception)
        THROW(thread, ClassNotFoundException, "%s", name);
    return class;
}

Class *class_load_descriptor(JavaThread *thread, Loader *loader, const char *descriptor) {
    if (*descriptor == '[')
        return load_text(thread, loader, descriptor, descriptor_skip(descriptor) - descriptor);
    if (*descriptor == 'L')
        return load_text(thread, loader, descriptor + 1, descriptor_skip(descriptor) - descriptor - 2);
    return primitive_classes[descriptor_type(*descriptor)];
}

Ref class_load_parameter_types(JavaThread *thread, Loader *loader, const char *method_descriptor) {
    HANDLE_SCOPE(thread);
    int32_t count = 0;
    FOR_EACH_PARAMETER (parameter, method_descriptor) {
        count++;
    }
    Class *array_class = class_array_of(thread, LOADED_CLASS(Class));
    Handle types = handle_new(thread, array_class ? allocate_array(thread, array_class, count) : 0);
    if (!*types)
        return 0;
    size_t index = 0;
    FOR_EACH_PARAMETER (parameter, method_descriptor) {
        Class *type = class_load_descriptor(thread, loader, parameter);
        if (!type)
            return 0;
        array_set_ref(*types, index++, class_mirror(type));
    }
    return *types;
}
