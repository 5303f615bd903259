#include "jvm/linker/well_known.h"

#include "jvm/classfile/descriptor.h"
#include "jvm/heap/allocate.h"
#include "jvm/heap/fatal.h"
#include "jvm/linker/initialize.h"
#include "jvm/linker/load.h"
#include "jvm/linker/members.h"

#include <string.h>

typedef enum { ROW_EARLY_CLASS, ROW_LAZY_CLASS, ROW_FIELD, ROW_INJECTED, ROW_METHOD } RowKind;

typedef struct {
    RowKind kind;
    const char *name, *descriptor;
} Row;

static const Row rows[KNOWN_COUNT] = {
#define EARLY_CLASS(id, name) {ROW_EARLY_CLASS, name, NULL},
#define LAZY_CLASS(id, name) {ROW_LAZY_CLASS, name, NULL},
#define FIELD(class, name, descriptor) {ROW_FIELD, #name, descriptor},
#define INJECTED(class, name, descriptor) {ROW_INJECTED, #name, descriptor},
#define METHOD(class, id, name, descriptor) {ROW_METHOD, name, descriptor},
#include "jvm/linker/well_known_table.h"
};

#define FOR_EACH_MEMBER(member, class_row) \
    for (KnownRow member = (class_row) + 1; member < KNOWN_COUNT && rows[member].descriptor; member++)

KnownValue well_known[KNOWN_COUNT];
static Symbol *names[KNOWN_COUNT], *descriptors[KNOWN_COUNT];
static AddressMap rows_by_class_name;

void well_known_start(void) {
    for (KnownRow row = 0; row < KNOWN_COUNT; row++) {
        names[row] = symbol_from(rows[row].name);
        bool succeeded =
            names[row] &&
            (rows[row].descriptor ? (descriptors[row] = symbol_from(rows[row].descriptor)) != NULL
                                  : address_map_put(&rows_by_class_name, names[row], (void *)&rows[row]));
        if (!succeeded)
            fatal_at_start("Out of memory for the well-known classes");
    }
}

KnownRow well_known_row(const Symbol *class_name) {
    const Row *row = address_map_get(&rows_by_class_name, class_name);
    return row ? row - rows : KNOWN_COUNT;
}

unsigned well_known_injected_count(KnownRow row) {
    unsigned count = 0;
    FOR_EACH_MEMBER(member, row) {
        count += rows[member].kind == ROW_INJECTED;
    }
    return count;
}

void well_known_inject_fields(KnownRow row, Class *class) {
    FOR_EACH_MEMBER(member, row) {
        if (rows[member].kind == ROW_INJECTED)
            class->fields[class->field_count++] = (Field){
                .holder = class,
                .name = names[member],
                .descriptor = descriptors[member],
                .access = JVM_ACC_PRIVATE,
                .type = descriptor_type(rows[member].descriptor[0]),
                .is_injected = true,
            };
    }
}

static bool bind_field(KnownRow row, const Class *class) {
    for (const Field *field = class->fields; field < class->fields + class->field_count; field++) {
        if (field->name == names[row] && field->descriptor == descriptors[row] &&
            field->is_injected == (rows[row].kind == ROW_INJECTED)) {
            well_known[row].offset = field->offset;
            return true;
        }
    }
    return false;
}

static bool bind_method(KnownRow row, const Class *class) {
    well_known[row].method = class_declared_method(class, names[row], descriptors[row]);
    return well_known[row].method;
}

const char *well_known_bind(KnownRow row, Class *class) {
    FOR_EACH_MEMBER(member, row) {
        if (!(rows[member].kind == ROW_METHOD ? bind_method(member, class) : bind_field(member, class)))
            return rows[member].name;
    }
    // Partner: any LOADED_CLASS, which is followed by reads of the members.
    __atomic_store_n(&well_known[row].class, class, __ATOMIC_RELEASE);
    return NULL;
}

static Class *load(JavaThread *thread, KnownRow row) {
    Class *class = well_known[row].class ?: class_load_boot_if_present(thread, names[row]);
    if (!class && !thread->exception)
        fatal_at_start("This is not the class library of OpenJDK 17: it lacks %s", rows[row].name);
    return class;
}

void well_known_load_early_classes(JavaThread *thread) {
    for (KnownRow row = 0; row < KNOWN_COUNT; row++)
        if (rows[row].kind == ROW_EARLY_CLASS && !load(thread, row))
            fatal_at_start("Could not load %s", rows[row].name);
}

Class *well_known_class(JavaThread *thread, KnownRow row) {
    Class *class = load(thread, row);
    return class && class_initialize(thread, class) ? class : NULL;
}

Ref well_known_instance(JavaThread *thread, KnownRow row) {
    Class *class = well_known_class(thread, row);
    return class ? allocate_instance(thread, class) : 0;
}
