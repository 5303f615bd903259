#include "jvm/linker/members.h"

#include "jvm/linker/failure.h"
#include "jvm/linker/loader.h"
#include "jvm/linker/subtype.h"

Field *class_declared_field(const Class *class, const Symbol *name, const Symbol *descriptor) {
    for (unsigned i = 0; i < class->field_count; i++) {
        Field *field = &class->fields[i];
        if (field->name == name && field->descriptor == descriptor && !field->is_injected)
            return field;
    }
    return NULL;
}

Field *class_lookup_field(const Class *class, const Symbol *name, const Symbol *descriptor) {
    Field *field = NULL;
    for (; class && !field; class = class->super) {
        field = class_declared_field(class, name, descriptor);
        for (unsigned i = 0; !field && i < class->interface_count; i++)
            field = class_lookup_field(class->interfaces[i], name, descriptor);
    }
    return field;
}

// The method's slot in the index, or the free one where it belongs.
static uint16_t *probe(const Class *class, const Symbol *name, const Symbol *descriptor) {
    for (uint32_t hash = symbol_address_hash(name) ^ symbol_address_hash(descriptor);; hash++) {
        uint16_t *slot = &class->method_index[hash & class->method_index_mask];
        if (!*slot ||
            (class->methods[*slot - 1].name == name && class->methods[*slot - 1].descriptor == descriptor))
            return slot;
    }
}

bool class_index_methods(Class *class, Arena *arena) {
    uint32_t capacity = 4;
    while (capacity < 2U * class->method_count)
        capacity *= 2;
    class->method_index = ARENA_NEW(arena, uint16_t, capacity);
    class->method_index_mask = capacity - 1;
    for (unsigned i = 0; class->method_index && i < class->method_count; i++)
        *probe(class, class->methods[i].name, class->methods[i].descriptor) = i + 1;
    return class->method_index;
}

Method *class_declared_method(const Class *class, const Symbol *name, const Symbol *descriptor) {
    unsigned position = class->method_count ? *probe(class, name, descriptor) : 0;
    return position ? &class->methods[position - 1] : NULL;
}

static Method *virtual_method_of_row(const Class *class, uint32_t row, const Symbol *name,
                                     const Symbol *descriptor) {
    Method *method = class_declared_method(class->itable[row].interface, name, descriptor);
    return method && method_is_virtual(method) ? method : NULL;
}

// An interface's row comes before those of its subinterfaces.
static bool is_maximally_specific(const Class *class, uint32_t row, const Method *method) {
    while (++row < class->itable_length)
        if (virtual_method_of_row(class, row, method->name, method->descriptor) &&
            class_itable_row(class->itable[row].interface, method->holder))
            return false;
    return true;
}

Method *class_lookup_in_superinterfaces(const Class *class, const Symbol *name, const Symbol *descriptor,
                                        Method **rival) {
    Method *best = NULL;
    *rival = NULL;
    for (uint32_t row = 0; row < class->itable_length && !*rival; row++) {
        Method *method = virtual_method_of_row(class, row, name, descriptor);
        if (!method || (best && (method->access & JVM_ACC_ABSTRACT)) ||
            !is_maximally_specific(class, row, method))
            continue;
        if (best && !(best->access & JVM_ACC_ABSTRACT))
            *rival = method;
        else
            best = method;
    }
    return best;
}

Method *class_lookup_method(const Class *class, const Symbol *name, const Symbol *descriptor) {
    Method *method = class_declared_method(class, name, descriptor);
    for (const Class *super = class->super; super && !method; super = super->super) {
        method = class_declared_method(super, name, descriptor);
        // An interface sees only the public instance methods of Object.
        if (method && class_is_interface(class) &&
            !(method_is_virtual(method) && (method->access & JVM_ACC_PUBLIC)))
            method = NULL;
    }
    Method *rival = NULL;
    return method ?: class_lookup_in_superinterfaces(class, name, descriptor, &rival);
}

Field *class_lookup_field_named(const Class *class, const char *name, const char *descriptor) {
    SCOPED_SYMBOL name_symbol = symbol_from(name);
    SCOPED_SYMBOL descriptor_symbol = symbol_from(descriptor);
    return class_lookup_field(class, name_symbol, descriptor_symbol);
}

Method *class_lookup_method_named(const Class *class, const char *name, const char *descriptor) {
    SCOPED_SYMBOL name_symbol = symbol_from(name);
    SCOPED_SYMBOL descriptor_symbol = symbol_from(descriptor);
    return class_lookup_method(class, name_symbol, descriptor_symbol);
}

Method *class_select_method(const Class *receiver_class, Method *resolved) {
    if (resolved->table_index == NO_TABLE_INDEX)
        return resolved;
    if (!class_is_interface(resolved->holder))
        return receiver_class->vtable[resolved->table_index];
    const ItableRow *row = class_itable_row(receiver_class, resolved->holder);
    return row ? row->methods[resolved->table_index] : NULL;
}

bool class_is_record(const Class *class) {
    return class->record.data && (class->access & JVM_ACC_FINAL) && class->super == LOADED_CLASS(Record);
}

bool field_is_trusted_final(const Field *field) {
    return (field->access & JVM_ACC_FINAL) &&
           ((field->access & JVM_ACC_STATIC) || field->holder->is_hidden || class_is_record(field->holder));
}
