#include "jvm/linker/tables.h"

#include "jvm/linker/access.h"
#include "jvm/linker/constraints.h"
#include "jvm/linker/describe.h"
#include "jvm/linker/loader.h"
#include "jvm/linker/members.h"
#include "jvm/runtime/exceptions.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A vtable that is being built, with room for every slot that it could get.
typedef struct {
    Class *class;
    Method **slots;
    uint32_t length;
} Vtable;

static SpinLock lock;

static Method *create_stand_in(Class *class, const Method *model, const char *failure_class,
                               const char *message) {
    Method *method = ARENA_NEW(&class->loader->arena, Method, 1);
    char *kept = arena_copy(&class->loader->arena, message, strlen(message) + 1);
    if (!method || !kept)
        return NULL;
    *method = (Method){
        .holder = class,
        .name = model->name,
        .descriptor = model->descriptor,
        .access = JVM_ACC_PUBLIC | JVM_ACC_SYNTHETIC,
        .argument_slots = model->argument_slots,
        .max_locals = model->argument_slots,
        .return_type = model->return_type,
        .table_index = NO_TABLE_INDEX,
        .failure_class = failure_class,
        .failure_message = kept,
    };
    method_set_first_entries(method);
    return method;
}

static bool is_from_interface(const Method *method) {
    return method->failure_class || class_is_interface(method->holder);
}

static Method *declared_virtual(const Class *class, const Method *model) {
    Method *method = class_declared_method(class, model->name, model->descriptor);
    return method && method_is_virtual(method) ? method : NULL;
}

static Method *declared_by_a_class(const Class *class, const Method *model) {
    Method *method = NULL;
    for (; class && !method; class = class->super)
        method = declared_virtual(class, model);
    return method;
}

static Method *select_default(Class *class, const Method *model) {
    Method *rival = NULL;
    Method *method = class_lookup_in_superinterfaces(class, model->name, model->descriptor, &rival);
    if (!rival)
        return method;
    return create_stand_in(class, model, "java/lang/IncompatibleClassChangeError",
                           describe_conflict(method, rival).text);
}

// What invokeinterface runs. NULL when memory has run out.
static Method *select_for_interface(Class *class, const Method *model) {
    Method *method = declared_by_a_class(class, model);
    if (!method)
        return select_default(class, model);
    if (method->access & JVM_ACC_PUBLIC)
        return method;
    char message[sizeof(Name) + 2];
    snprintf(message, sizeof(message), "'%s'", names_signature(class, model->name, model->descriptor).text);
    return create_stand_in(class, model, "java/lang/IllegalAccessError", message);
}

// Shares the superclass's row until an entry differs.
static bool fill_row(Class *class, ItableRow *row, Method **inherited) {
    const Class *interface = row->interface;
    size_t size = interface->vtable_length * sizeof(Method *);
    row->methods = inherited ?: arena_allocate(&class->loader->arena, size);
    for (uint32_t i = 0; row->methods && i < interface->vtable_length; i++) {
        const Method *model = interface->vtable[i];
        if (inherited && !declared_virtual(class, model) &&
            !(class->interface_count && is_from_interface(inherited[i])))
            continue;
        Method *selected = select_for_interface(class, model);
        if (row->methods == inherited && selected != inherited[i])
            row->methods = arena_copy(&class->loader->arena, inherited, size);
        if (!selected || !row->methods)
            return false;
        if (row->methods != inherited)
            row->methods[i] = selected;
    }
    return row->methods;
}

static uint32_t inherited_row_count(const Class *class) {
    return class->super ? class->super->itable_length : 0;
}

static bool fill_itable(Class *class) {
    for (uint32_t i = 0; i < class->itable_length; i++)
        if (!fill_row(class, &class->itable[i],
                      i < inherited_row_count(class) ? class->super->itable[i].methods : NULL))
            return false;
    return true;
}

// Overriding is transitive (JVMS 5.4.5): once a public or protected method has held a slot, any package may
// take it.
static bool is_open_to_all_packages(const Class *class, uint32_t slot) {
    for (; class && slot < class->vtable_length; class = class->super)
        if (method_is_inherited_anywhere(class->vtable[slot]))
            return true;
    return false;
}

static void override(Vtable *table, uint32_t slot, Method *method) {
    bool is_open = is_open_to_all_packages(table->class->super, slot);
    if (!is_open && !class_is_in_same_package(table->class, table->slots[slot]->holder))
        return;
    table->slots[slot] = method;
    // The slot can stand for the method only if whatever takes the slot also overrides the method.
    if (method->table_index == NO_TABLE_INDEX && (!is_open || method_is_inherited_anywhere(method)))
        method->table_index = (int32_t)slot;
}

static bool inherit_slots(Vtable *table) {
    Class *class = table->class;
    for (; class->super && table->length < class->super->vtable_length; table->length++) {
        Method **slot = &table->slots[table->length];
        *slot = class->super->vtable[table->length];
        Method *own = declared_virtual(class, *slot);
        if (own)
            override(table, table->length, own);
        else if (class->interface_count && is_from_interface(*slot) &&
                 !(*slot = select_default(class, *slot)))
            return false;
    }
    return true;
}

static void add_own_slots(Vtable *table) {
    for (unsigned i = 0; i < table->class->method_count; i++) {
        Method *method = &table->class->methods[i];
        if (method->table_index == NO_TABLE_INDEX && method_is_virtual(method) && !method_is_final(method)) {
            method->table_index = (int32_t)table->length;
            table->slots[table->length++] = method;
        }
    }
}

// These slots come last.
int32_t tables_interface_slot(const Class *class, const Method *method) {
    for (int32_t i = (int32_t) class->vtable_length - 1; i >= 0; i--)
        if (class->vtable[i]->name == method->name && class->vtable[i]->descriptor == method->descriptor)
            return i;
    return NO_TABLE_INDEX;
}

static bool is_in_earlier_row(const Class *class, uint32_t row, const Method *model) {
    while (row--)
        if (declared_virtual(class->itable[row].interface, model))
            return true;
    return false;
}

// A stand-in for an inaccessible method needs no slot: invokevirtual resolves to that method itself.
static void add_interface_slots(Vtable *table) {
    const Class *class = table->class;
    for (uint32_t row = inherited_row_count(class); row < class->itable_length; row++) {
        for (uint32_t i = 0; i < class->itable[row].interface->vtable_length; i++) {
            Method *selected = class->itable[row].methods[i];
            if (is_from_interface(selected) && !declared_by_a_class(class, selected) &&
                !is_in_earlier_row(class, row, selected))
                table->slots[table->length++] = selected;
        }
    }
}

static size_t slot_limit(const Class *class) {
    size_t limit = class->method_count + (class->super ? class->super->vtable_length : 0);
    for (uint32_t row = inherited_row_count(class); row < class->itable_length; row++)
        limit += class->itable[row].interface->vtable_length;
    return limit;
}

static bool fill(Vtable *table) {
    Class *class = table->class;
    for (unsigned i = 0; i < class->method_count; i++)
        class->methods[i].table_index = NO_TABLE_INDEX; // an earlier attempt may have run out of memory
    if (!class_is_interface(class) && (!fill_itable(class) || !inherit_slots(table)))
        return false;
    add_own_slots(table);
    if (!class_is_interface(class))
        add_interface_slots(table);
    class->vtable_length = table->length;
    class->vtable = arena_copy(&class->loader->arena, table->slots, table->length * sizeof(Method *));
    return class->vtable;
}

bool tables_build(Class *class) {
    Vtable table = {.class = class, .slots = malloc(slot_limit(class) * sizeof(Method *))};
    spin_lock(&lock);
    bool succeeded = class->vtable || (table.slots && fill(&table));
    spin_unlock(&lock);
    free(table.slots);
    return succeeded;
}

static bool check_override(JavaThread *thread, const Class *class, const Method *selected,
                           const Method *inherited) {
    Name type;
    if (selected->failure_class ||
        constraints_add(thread, selected->descriptor, selected->holder, inherited->holder, &type))
        return true;
    if (!thread->exception)
        THROW(thread, LinkageError,
              "loader constraint violation for class %s: when selecting overriding method '%s' the class "
              "loader %s of the selected method's type %s, and the class loader %s for its super type %s "
              "have different Class objects for the type %s used in the signature (%s; %s)",
              names_class(class).text, names_method(selected).text,
              describe_loader(selected->holder->loader).text, names_class(selected->holder).text,
              describe_loader(inherited->holder->loader).text, names_class(inherited->holder).text, type.text,
              describe_place_and_parent(selected->holder).text,
              describe_place_and_parent(inherited->holder).text);
    return false;
}

static bool check_implementation(JavaThread *thread, const Class *class, const Method *selected,
                                 const Method *model) {
    Name type;
    if (selected->failure_class || (selected->access & JVM_ACC_ABSTRACT) ||
        constraints_add(thread, selected->descriptor, selected->holder, model->holder, &type))
        return true;
    if (!thread->exception)
        THROW(
            thread, LinkageError,
            "loader constraint violation in interface itable initialization for class %s: when selecting "
            "method '%s' the class loader %s for super interface %s, and the class loader %s of the selected "
            "method's %s, %s have different Class objects for the type %s used in the signature (%s; %s)",
            names_class(class).text, names_method(model).text, describe_loader(model->holder->loader).text,
            names_class(model->holder).text, describe_loader(selected->holder->loader).text,
            describe_kind(selected->holder), names_class(selected->holder).text, type.text,
            describe_place_and_parent(model->holder).text, describe_place_and_parent(selected->holder).text);
    return false;
}

static bool check_row(JavaThread *thread, const Class *class, const ItableRow *row) {
    for (uint32_t i = 0; i < row->interface->vtable_length; i++)
        if (!check_implementation(thread, class, row->methods[i], row->interface->vtable[i]))
            return false;
    return true;
}

bool tables_check_constraints(JavaThread *thread, const Class *class) {
    if (class_is_boot(class) || class_is_interface(class))
        return true;
    const Class *super = class->super;
    for (uint32_t i = 0; i < super->vtable_length; i++)
        if (class->vtable[i] != super->vtable[i] &&
            !check_override(thread, class, class->vtable[i], super->vtable[i]))
            return false;
    for (uint32_t i = 0; i < class->itable_length; i++) {
        bool is_unchanged = i < super->itable_length && class->itable[i].methods == super->itable[i].methods;
        if (!is_unchanged && !check_row(thread, class, &class->itable[i]))
            return false;
    }
    return true;
}
