// The JDK's classes, fields and methods that the JVM uses, from the rows of well_known_table.h.
//
// A class's rows are looked up and checked when the boot loader defines it. So the offsets of a class are
// good whenever there is an instance of it.
#pragma once

#include "jvm/heap/barrier.h"
#include "jvm/interpreter/call.h"

typedef enum {
#define EARLY_CLASS(id, name) KNOWN_##id,
#define LAZY_CLASS(id, name) KNOWN_##id,
#define FIELD(class, name, descriptor) KNOWN_##class##_##name,
#define INJECTED(class, name, descriptor) KNOWN_##class##_##name,
#define METHOD(class, id, name, descriptor) KNOWN_##class##_call_##id,
#include "jvm/linker/well_known_table.h"
    KNOWN_COUNT
} KnownRow;

typedef union {
    Class *class;
    Method *method;
    uint32_t offset;
} KnownValue;

extern KnownValue well_known[KNOWN_COUNT];

// Never collects. NULL while a lazy class is not loaded.
#define LOADED_CLASS(id) (well_known[KNOWN_##id].class)
#define LOADED_METHOD(class, id) (well_known[KNOWN_##class##_call_##id].method)

// These load and initialise the class, so they can collect, and return NULL with an exception pending.
#define KNOWN_CLASS(thread, id) well_known_class(thread, KNOWN_##id)
#define KNOWN_METHOD(thread, class, id) \
    (KNOWN_CLASS(thread, class) ? well_known[KNOWN_##class##_call_##id].method : NULL)
Class *well_known_class(JavaThread *thread, KnownRow row);

// An instance on which no constructor has run, or null.
#define KNOWN_INSTANCE(thread, id) well_known_instance(thread, KNOWN_##id)
Ref well_known_instance(JavaThread *thread, KnownRow row);

// Calls exactly that method. The arguments are evaluated after its class is initialised.
#define CALL_KNOWN(thread, class, id, ...)                                                                \
    (KNOWN_CLASS(thread, class) ? CALL(thread, well_known[KNOWN_##class##_call_##id].method, __VA_ARGS__) \
                                : VALUE_VOID)

// For a static field, `object` is the class's mirror.
#define OFFSET_OF(class, field) (well_known[KNOWN_##class##_##field].offset)
#define KNOWN_FIELD(c_type, object, class, field) \
    FIELD_AT(c_type, object, well_known[KNOWN_##class##_##field].offset)
#define GET_REF(object, class, field) field_get_ref(object, well_known[KNOWN_##class##_##field].offset)
// Evaluates `value` before `object`, so `SET_REF(*handle, ..., allocate(...))` is safe.
#define SET_REF(object, class, field, value)                                          \
    do {                                                                              \
        Ref new_value = (value);                                                      \
        field_set_ref(object, well_known[KNOWN_##class##_##field].offset, new_value); \
    } while (0)

// For the definer. KNOWN_COUNT if the boot class of this name has no row.
KnownRow well_known_row(const Symbol *class_name);
unsigned well_known_injected_count(KnownRow row);
// Appends the injected fields of the row to the class, which has room for them.
void well_known_inject_fields(KnownRow row, Class *class);
// Once the fields are laid out. Returns the name of a member that the class lacks, or NULL.
const char *well_known_bind(KnownRow row, Class *class);
void well_known_start(void);
void well_known_load_early_classes(JavaThread *thread);
