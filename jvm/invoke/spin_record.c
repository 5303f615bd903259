// The equals, hashCode and toString of a record, as java.lang.runtime.ObjectMethods computes them.
#include "jvm/invoke/spin.h"
#include "jvm/linker/members.h"
#include "jvm/linker/well_known.h"

#include <string.h>

#define BUILDER "java/lang/StringBuilder"
#define OBJECTS "java/util/Objects"

typedef struct {
    Spin *spin;
    ClassWriter writer;
    const char *class_name, *names; // the second has the components', with semicolons between
    VECTOR(const Field *) fields;
} Record;

static const Field *take_getter(Spin *spin) {
    MemberReference member;
    spin_require(spin,
                 spin_take_method_handle(spin, &member) == JVM_REF_getField && member.class == spin->caller);
    const Field *field = class_declared_field(member.class, member.name, member.descriptor);
    spin_require(spin,
                 field && !(field->access & JVM_ACC_STATIC) && spin_load_type(spin, member.descriptor->text));
    return field;
}

// Of the record in this parameter, where the second is an Object.
static void write_component(Record *record, unsigned slot, const Field *field) {
    write_load(&record->writer, TYPE_REFERENCE, slot);
    if (slot > 0)
        write_with_class(&record->writer, JVM_OPC_checkcast, record->class_name);
    write_member(&record->writer, JVM_OPC_getfield, record->class_name, field->name->text,
                 field->descriptor->text);
}

// Calls the static method of Objects, or of the field's box, that takes `count` such values.
static void call_for_type(Record *record, const Field *field, const char *name, unsigned count,
                          const char *result) {
    bool is_reference = field->type == TYPE_REFERENCE;
    const char *type = is_reference ? J_OBJECT : field->descriptor->text;
    write_member(&record->writer, JVM_OPC_invokestatic, is_reference ? OBJECTS : spin_box_name(field->type),
                 name, spin_format(record->spin, "(%s%s)%s", type, count > 1 ? type : "", result));
}

// Returns the branch that is taken if the two are equal.
static uint8_t write_comparison(Record *record, const Field *field) {
    switch (field->type) {
    case TYPE_REFERENCE: call_for_type(record, field, "equals", 2, "Z"); return JVM_OPC_ifne;
    case TYPE_FLOAT:
    case TYPE_DOUBLE: call_for_type(record, field, "compare", 2, "I"); return JVM_OPC_ifeq;
    case TYPE_LONG: write_opcode(&record->writer, JVM_OPC_lcmp); return JVM_OPC_ifeq;
    default: return JVM_OPC_if_icmpeq;
    }
}

// The JDK compares the last component first.
static void write_equals(Record *record, ClassWriter *writer) {
    write_load(writer, TYPE_REFERENCE, 0);
    write_load(writer, TYPE_REFERENCE, 1);
    write_return_unless(writer, JVM_OPC_if_acmpne, true);
    write_load(writer, TYPE_REFERENCE, 1);
    write_with_class(writer, JVM_OPC_instanceof, record->class_name);
    write_return_unless(writer, JVM_OPC_ifne, false);
    for (uint32_t i = record->fields.count; i-- > 0;) {
        write_component(record, 0, record->fields.items[i]);
        write_component(record, 1, record->fields.items[i]);
        write_return_unless(writer, write_comparison(record, record->fields.items[i]), false);
    }
    write_short(writer, true);
}

static void write_hash_code(Record *record, ClassWriter *writer) {
    write_short(writer, 0);
    for (uint32_t i = 0; i < record->fields.count; i++) {
        write_short(writer, 31);
        write_opcode(writer, JVM_OPC_imul);
        write_component(record, 0, record->fields.items[i]);
        call_for_type(record, record->fields.items[i], "hashCode", 1, "I");
        write_opcode(writer, JVM_OPC_iadd);
    }
}

static void write_append(ClassWriter *writer) {
    write_member(writer, JVM_OPC_invokevirtual, BUILDER, "append", "(" J_STRING ")L" BUILDER ";");
}

static void write_to_string(Record *record, ClassWriter *writer) {
    write_with_class(writer, JVM_OPC_new, BUILDER);
    write_opcode(writer, JVM_OPC_dup);
    write_with_class(writer, JVM_OPC_ldc_w, record->class_name);
    write_member(writer, JVM_OPC_invokevirtual, "java/lang/Class", "getSimpleName", "()" J_STRING);
    write_member(writer, JVM_OPC_invokespecial, BUILDER, "<init>", "(" J_STRING ")V");
    const char *names = record->names;
    for (uint32_t i = 0; i < record->fields.count; i++) {
        size_t length = strcspn(names, ";");
        spin_require(record->spin, length > 0);
        write_string(writer, spin_format(record->spin, "%s%.*s=", i ? ", " : "[", (int)length, names));
        write_append(writer);
        write_component(record, 0, record->fields.items[i]);
        call_for_type(record, record->fields.items[i], "toString", 1, J_STRING);
        write_append(writer);
        names += length + (names[length] == ';');
    }
    spin_require(record->spin, !*names);
    write_string(writer, record->fields.count ? "]" : "[]");
    write_append(writer);
    write_member(writer, JVM_OPC_invokevirtual, BUILDER, "toString", "()" J_STRING);
}

static const struct {
    const char *name, *descriptor_end; // what follows the record's own type
    BasicType result;
    void (*write)(Record *record, ClassWriter *writer);
} methods[] = {
    {"equals", J_OBJECT ")Z", TYPE_BOOLEAN, write_equals},
    {"hashCode", ")I", TYPE_INT, write_hash_code},
    {"toString", ")" J_STRING, TYPE_REFERENCE, write_to_string},
};

void spin_record_method(Spin *spin) {
    enum { MAX_STACK = 4, MAX_LOCALS = 2 };
    size_t i = 0;
    while (!symbol_equals(spin->name, methods[i].name))
        spin_require(spin, ++i < COUNT_OF(methods));
    Record record = {spin, spin_start_nestmate(spin, "Method"), .class_name = spin->caller->name->text};
    const char *descriptor = spin_format(spin, "(L%s;%s", record.class_name, methods[i].descriptor_end);
    spin_require(spin, symbol_equals(spin->descriptor, descriptor) && spin_take_class(spin) == spin->caller);
    record.names = spin_take_string(spin);
    while (spin_has_argument(spin))
        *APPEND(spin, record.fields) = take_getter(spin);
    spin_require(spin, record.fields.count <= SPIN_SLOT_LIMIT);
    methods[i].write(&record, &record.writer);
    write_return(&record.writer, methods[i].result);
    spin_finish(spin, &record.writer, descriptor, MAX_STACK, MAX_LOCALS, true);
}
