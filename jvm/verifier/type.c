// Making verification types from names and descriptors, and the assignability of one to another.
#include "jvm/classfile/descriptor.h"
#include "jvm/linker/load.h"
#include "jvm/linker/subtype.h"
#include "jvm/verifier/checker.h"

#include <string.h>

typedef struct NameBatch {
    struct NameBatch *older;
    size_t count;
    Symbol *names[SYMBOL_BATCH_LIMIT];
} NameBatch;

static Type intern_type(Checker *checker, const char *text, size_t length) {
    NameBatch *batch = checker->names;
    if (!batch || batch->count == SYMBOL_BATCH_LIMIT) {
        batch = CHECKER_NEW(checker, &checker->arena, NameBatch, 1);
        batch->older = checker->names;
        checker->names = batch;
    }
    Symbol *name = class_require_memory(&checker->refusal, symbol_intern(text, length));
    return type_named(batch->names[batch->count++] = name);
}

void checker_release_names(Checker *checker) {
    for (const NameBatch *batch = checker->names; batch; batch = batch->older)
        symbols_release(batch->names, batch->count);
}

Type checker_named_type(Checker *checker, const char *class_name) {
    return intern_type(checker, class_name, strlen(class_name));
}

Type checker_element_type(Checker *checker, const char *text) {
    static const Kind kinds[TYPE_COUNT] = {
        [TYPE_BOOLEAN] = KIND_BOOLEAN, [TYPE_CHAR] = KIND_CHAR, [TYPE_FLOAT] = KIND_FLOAT,
        [TYPE_DOUBLE] = KIND_DOUBLE,   [TYPE_BYTE] = KIND_BYTE, [TYPE_SHORT] = KIND_SHORT,
        [TYPE_INT] = KIND_INTEGER,     [TYPE_LONG] = KIND_LONG, [TYPE_VOID] = KIND_TOP,
    };
    Type dimensions = 0;
    for (; *text == '['; text++)
        dimensions += ONE_DIMENSION;
    if (*text == 'L')
        return dimensions + intern_type(checker, text + 1, descriptor_skip(text) - text - 2);
    return dimensions + kinds[descriptor_type(*text)];
}

static Type value_type(Checker *checker, const char *text) {
    Type type = checker_element_type(checker, text);
    return type >= KIND_BOOLEAN && type <= KIND_SHORT ? KIND_INTEGER : type;
}

Type checker_class_type(Checker *checker, unsigned class_index) {
    Type *type = &checker->class_types[class_index];
    if (!*type) {
        const Symbol *name = pool_text(checker->pool, class_index);
        *type = name->text[0] == '[' ? checker_element_type(checker, name->text) : type_named(name);
    }
    return *type;
}

const Signature *checker_signature(Checker *checker, const Symbol *descriptor) {
    const char *text = descriptor->text;
    unsigned slots = *text == '(' ? descriptor_argument_slots(text) : 0;
    Signature *signature =
        (Signature *)CHECKER_NEW(checker, &checker->arena, char, sizeof(Signature) + slots * sizeof(Type));
    signature->parameter_slots = slots;
    if (*text == '(') {
        for (text++; *text != ')'; text = descriptor_skip(text))
            signature->parameters[signature->parameter_count++] = value_type(checker, text);
        text++;
    }
    signature->result = value_type(checker, text);
    return signature;
}

const Signature *checker_member_signature(Checker *checker, unsigned member_index) {
    const Constant *entries = checker->pool->entries;
    unsigned index = entries[entries[member_index].member.name_and_type_index].name_and_type.descriptor_index;
    if (!checker->signatures[index])
        checker->signatures[index] = checker_signature(checker, pool_utf8(checker->pool, index));
    return checker->signatures[index];
}

static const Class *load(Checker *checker, Type type) {
    if (type == checker->this_type) // a hidden class cannot be found by name
        return checker->class;
    const Class *class = class_load(checker->thread, checker->class->loader->host, type_name(type));
    if (!class)
        checker_abandon(checker);
    return class;
}

// Any object passes for any interface: invokeinterface checks its receiver when it runs.
static bool is_assignable_to_class(Checker *checker, Type from, Type to) {
    if (to == checker->object_type)
        return true;
    const Class *target = load(checker, to);
    if (type_dimensions(from) > 0)
        return class_is_interface(target) && (symbol_equals(target->name, "java/lang/Cloneable") ||
                                              symbol_equals(target->name, "java/io/Serializable"));
    return class_is_interface(target) || class_is_subtype(load(checker, from), target);
}

bool checker_is_assignable(Checker *checker, Type from, Type to) {
    if (from == to || to == KIND_TOP)
        return true;
    if (to == KIND_REFERENCE)
        return type_is_reference(from) || type_is_uninitialized(from);
    if (from == KIND_NULL)
        return type_is_reference(to);
    Type common = (Type)MIN(type_dimensions(from), type_dimensions(to)) * ONE_DIMENSION;
    from -= common;
    to -= common;
    return type_is_reference(from) && type_is_class(to) && is_assignable_to_class(checker, from, to);
}

// Otherwise any interface could call Object.clone on any object.
bool checker_is_own_instance(Checker *checker, Type receiver) {
    if (receiver == checker->object_type && class_is_interface(checker->class))
        return false;
    return checker_is_assignable(checker, receiver, checker->this_type);
}
