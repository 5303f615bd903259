#include "jvm/linker/members.h"

#include "jvm/linker/failure.h"
#include "jvm/linker/loader.h"
#include "jvm/linker/subtype.h"

// Fields or methods, as their hash table sees them.
typedef struct {
    uint16_t *slots;
    unsigned count;
    const char *first_name; // each member has its descriptor right after its name
    size_t member_size;
} Index;

_Static_assert(offsetof(Field, descriptor) == offsetof(Field, name) + sizeof(Symbol *) &&
                   offsetof(Method, descriptor) == offsetof(Method, name) + sizeof(Symbol *),
               "an Index reads both as a pair");

static Index field_index(const Class *class) {
    return (Index){class->field_index, class->field_count, (const char *)&class->fields->name, sizeof(Field)};
}

static Index method_index(const Class *class) {
    return (Index){class->method_index, class->method_count, (const char *)&class->methods->name,
                   sizeof(Method)};
}

// A power of two that leaves the table at most half full.
static uint32_t capacity_for(unsigned count) {
    return 1U << (32 - __builtin_clz(2 * count - 1));
}

static Symbol *const *key_at(Index index, unsigned position) {
    return (Symbol *const *)(index.first_name + (position - 1) * index.member_size);
}

// The member's slot, or the free one where it belongs.
ALWAYS_INLINE uint16_t *probe(Index index, const Symbol *name, const Symbol *descriptor) {
    uint32_t mask = capacity_for(index.count) - 1;
    for (uint32_t hash = address_hash(name) ^ address_hash(descriptor) >> 1;; hash++) {
        uint16_t *slot = &index.slots[hash & mask];
        if (!*slot || (key_at(index, *slot)[0] == name && key_at(index, *slot)[1] == descriptor))
            return slot;
    }
}

// Of two alike, such as a field and an injected one, the first stays. NULL when memory has run out.
static uint16_t *build_index(Index index, Arena *arena) {
    index.slots = UNSHARED_NEW(arena, uint16_t, capacity_for(index.count));
    for (unsigned position = index.count; index.slots && position > 0; position--)
        *probe(index, key_at(index, position)[0], key_at(index, position)[1]) = position;
    return index.slots;
}

bool class_index_members(Class *class, Arena *arena) {
    return (!class->field_count || (class->field_index = build_index(field_index(class), arena))) &&
           (!class->method_count || (class->method_index = build_index(method_index(class), arena)));
}

Field *class_declared_field(const Class *class, const Symbol *name, const Symbol *descriptor) {
    unsigned position = class->field_count ? *probe(field_index(class), name, descriptor) : 0;
    return position && !class->fields[position - 1].is_injected ? &class->fields[position - 1] : NULL;
}

Method *class_declared_method(const Class *class, const Symbol *name, const Symbol *descriptor) {
    unsigned position = class->method_count ? *probe(method_index(class), name, descriptor) : 0;
    return position ? &class->methods[position - 1] : NULL;
}

static bool has_field(const Class *interface, const Symbol *name, const Symbol *descriptor) {
    for (uint32_t row = 0; row < interface->itable_length; row++)
        if (class_declared_field(interface->itable[row].interface, name, descriptor))
            return true;
    return class_declared_field(interface, name, descriptor);
}

// Goes only where the field is: the paths through a lattice of interfaces can be exponentially many.
static const Class *next_to_search(const Class *class, const Symbol *name, const Symbol *descriptor) {
    for (unsigned i = 0; i < class->interface_count; i++)
        if (has_field(class->interfaces[i], name, descriptor))
            return class->interfaces[i];
    return class->super;
}

Field *class_lookup_field(const Class *class, const Symbol *name, const Symbol *descriptor) {
    for (; class; class = next_to_search(class, name, descriptor)) {
        Field *field = class_declared_field(class, name, descriptor);
        if (field)
            return field;
    }
    return NULL;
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
