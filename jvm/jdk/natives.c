#include "jvm/jdk/natives.h"

#include "jvm/classfile/names.h"
#include "jvm/heap/intern.h"
#include "jvm/runtime/strings.h"

#include <stdlib.h>
#include <string.h>

Value natives_do_nothing(UNUSED JavaThread *thread, UNUSED Value *arguments) {
    return VALUE_VOID;
}

Ref natives_interned(JavaThread *thread, const char *text) {
    Ref string = thread->exception ? 0 : string_from_utf8(thread, text);
    if (!string)
        return 0;
    Ref interned = intern_string(string);
    if (!interned)
        throw_out_of_memory(thread, OUT_OF_NATIVE_MEMORY);
    return interned;
}

Ref natives_interned_symbol(JavaThread *thread, const Symbol *symbol) {
    return symbol ? natives_interned(thread, symbol->text) : 0;
}

Ref natives_byte_array(JavaThread *thread, Bytes bytes) {
    if (!bytes.data || thread->exception)
        return 0;
    Ref array = allocate_array(thread, array_classes[TYPE_BYTE], (int32_t)bytes.length);
    if (array)
        memcpy(ARRAY_ELEMENTS(uint8_t, array), bytes.data, bytes.length);
    return array;
}

Ref natives_class_name(JavaThread *thread, const Class *class) {
    Ref name = GET_REF(class_mirror(class), Class, name);
    if (name || thread->exception)
        return name;
    char *text = malloc(class->name->length + 1);
    if (!text) {
        throw_out_of_memory(thread, OUT_OF_NATIVE_MEMORY);
        return 0;
    }
    names_write_class(text, class);
    name = natives_interned(thread, text);
    free(text);
    if (name)
        SET_REF(class_mirror(class), Class, name, name);
    return name;
}

Ref natives_new_array(JavaThread *thread, Class *component, int32_t length) {
    Class *array_class = component && !thread->exception ? class_array_of(thread, component) : NULL;
    return array_class ? allocate_array(thread, array_class, length) : 0;
}

void object_list_add(JavaThread *thread, ObjectList *list, Ref object) {
    if (list->count == list->capacity) {
        uint32_t capacity = MAX(2 * list->capacity, 16);
        Handle *items = realloc(list->items, capacity * sizeof(Handle));
        if (!items) {
            list->has_failed = true;
            return;
        }
        list->items = items;
        list->capacity = capacity;
    }
    list->items[list->count++] = handle_new(thread, object);
}

Ref object_list_finish(JavaThread *thread, ObjectList *list, Class *component) {
    if (list->has_failed && !thread->exception)
        throw_out_of_memory(thread, OUT_OF_NATIVE_MEMORY);
    Ref array = natives_new_array(thread, component, (int32_t)list->count);
    for (uint32_t i = 0; array && i < list->count; i++)
        array_set_ref(array, i, *list->items[i]);
    free(list->items);
    return array;
}
