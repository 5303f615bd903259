#include "jvm/classfile/names.h"

#include "jvm/classfile/descriptor.h"

#include <string.h>

// Each of these appends at `*length`, and keeps the name terminated.
static void append_part(Name *name, size_t *length, const char *text, size_t count, char slash) {
    for (size_t i = 0; i < count && *length < sizeof name->text - 1; i++)
        name->text[(*length)++] = (char)(text[i] == '/' ? slash : text[i]);
    name->text[*length] = '\0';
}

static void append(Name *name, size_t *length, const char *text) {
    append_part(name, length, text, strlen(text), '/');
}

static void append_type(Name *name, size_t *length, const char *descriptor) {
    size_t dimensions = strspn(descriptor, "[");
    const char *element = descriptor + dimensions;
    const char *primitive = names_primitive(descriptor_type(*element));
    if (primitive)
        append(name, length, primitive);
    else
        append_part(name, length, element + 1, strcspn(element + 1, ";"), '.');
    while (dimensions--)
        append(name, length, "[]");
}

const char *names_primitive(BasicType type) {
    static const char *const names[TYPE_COUNT] = {[TYPE_VOID] = "void",
#define X(constant, descriptor, name, ...) [TYPE_##constant] = #name,
                                                  PRIMITIVE_TYPES(X)
#undef X
    };
    return names[type];
}

Name names_dotted(const char *internal_name) {
    Name name;
    size_t length = 0;
    append_part(&name, &length, internal_name, strlen(internal_name), '.');
    return name;
}

// A hidden class is NAME+0xADDRESS inside the JVM, and NAME/0xADDRESS to Java.
static void show_hidden_suffix(char *dotted_name, const Class *class) {
    while (class_is_array(class))
        class = class->component;
    char *plus = class->is_hidden ? strrchr(dotted_name, '+') : NULL;
    if (plus)
        *plus = '/';
}

Name names_class(const Class *class) {
    Name name = names_dotted(class->name->text);
    show_hidden_suffix(name.text, class);
    return name;
}

void names_write_class(char *buffer, const Class *class) {
    for (size_t i = 0; i <= class->name->length; i++)
        buffer[i] = (char)(class->name->text[i] == '/' ? '.' : class->name->text[i]);
    show_hidden_suffix(buffer, class);
}

Name names_type(const char *descriptor) {
    Name name;
    size_t length = 0;
    append_type(&name, &length, descriptor);
    return name;
}

Name names_parameters(const char *method_descriptor) {
    Name name = {""};
    size_t length = 0;
    FOR_EACH_PARAMETER (parameter, method_descriptor) {
        append(&name, &length, length ? ", " : "");
        append_type(&name, &length, parameter);
    }
    return name;
}

Name names_signature(const Class *holder, const Symbol *name, const Symbol *descriptor) {
    Name signature;
    size_t length = 0;
    append_type(&signature, &length, descriptor_result(descriptor->text));
    append(&signature, &length, " ");
    if (holder) {
        append(&signature, &length, names_class(holder).text);
        append(&signature, &length, ".");
    }
    append(&signature, &length, name->text);
    append(&signature, &length, "(");
    append(&signature, &length, names_parameters(descriptor->text).text);
    append(&signature, &length, ")");
    return signature;
}

Name names_method(const Method *method) {
    return names_signature(method->holder, method->name, method->descriptor);
}
