#include "jvm/invoke/class_writer.h"

#include "jvm/classfile/attributes.h"
#include "jvm/classfile/descriptor.h"

#include <string.h>

enum { SAME_FRAME_EXTENDED = 251 };

static void put_bytes(ClassWriter *writer, ByteVector *to, const void *bytes, size_t size) {
    while (to->count + size > to->capacity)
        to->items = scratch_grow(writer->scratch, to->items, &to->capacity, 1);
    if (size)
        memcpy(to->items + to->count, bytes, size);
    to->count += size;
}

// Big-endian.
static void put(ClassWriter *writer, ByteVector *to, uint64_t number, unsigned size) {
    if (size < sizeof number && number >> 8 * size)
        scratch_abandon(writer->scratch, WRITER_TOO_LARGE);
    uint64_t swapped = __builtin_bswap64(number << 8 * (sizeof number - size));
    put_bytes(writer, to, &swapped, size);
}

static void put_list(ClassWriter *writer, ByteVector *to, const CountedList *list) {
    put(writer, to, list->count, 2);
    put_bytes(writer, to, list->bytes.items, list->bytes.count);
}

// The entry is a tag, a number of `size` bytes, and for Utf8 the text. Equal entries are written once.
static unsigned constant(ClassWriter *writer, uint8_t tag, uint64_t number, unsigned size, const char *text) {
    size_t length = 1 + size + (text ? number : 0);
    ByteVector entry = {.items = scratch_allocate(writer->scratch, length), .capacity = length};
    put(writer, &entry, tag, 1);
    put(writer, &entry, number, size);
    put_bytes(writer, &entry, text, length - entry.count);
    unsigned index = 0;
    while (index < writer->constants.count) {
        Bytes known = writer->constants.items[index++];
        if (known.length == length && memcmp(known.data, entry.items, length) == 0)
            return index;
    }
    *APPEND_IN(writer->scratch, writer->constants) = (Bytes){entry.items, length};
    if (tag == JVM_CONSTANT_Long)
        *APPEND_IN(writer->scratch, writer->constants) = (Bytes){0};
    return index + 1;
}

static unsigned utf8(ClassWriter *writer, const char *text) {
    return constant(writer, JVM_CONSTANT_Utf8, strlen(text), 2, text);
}

static unsigned named(ClassWriter *writer, uint8_t tag, const char *text) {
    return constant(writer, tag, utf8(writer, text), 2, NULL);
}

static unsigned pair(ClassWriter *writer, uint8_t tag, unsigned first, unsigned second) {
    return constant(writer, tag, first << 16 | second, 4, NULL);
}

ClassWriter writer_start(Scratch *scratch, const char *name) {
    return (ClassWriter){.scratch = scratch, .name = name};
}

void writer_add_interface(ClassWriter *writer, const char *name) {
    writer->interfaces.count++;
    put(writer, &writer->interfaces.bytes, named(writer, JVM_CONSTANT_Class, name), 2);
}

static void start_member(ClassWriter *writer, CountedList *list, unsigned access, const char *name,
                         const char *descriptor, unsigned attribute_count) {
    list->count++;
    put(writer, &list->bytes, access, 2);
    put(writer, &list->bytes, utf8(writer, name), 2);
    put(writer, &list->bytes, utf8(writer, descriptor), 2);
    put(writer, &list->bytes, attribute_count, 2);
}

void writer_add_field(ClassWriter *writer, unsigned access, const char *name, const char *descriptor) {
    start_member(writer, &writer->fields, access, name, descriptor, 0);
}

static void put_attribute(ClassWriter *writer, ByteVector *to, const char *name, ByteVector body) {
    put(writer, to, utf8(writer, name), 2);
    put(writer, to, body.count, 4);
    put_bytes(writer, to, body.items, body.count);
}

void writer_add_method(ClassWriter *writer, unsigned access, const char *name, const char *descriptor,
                       unsigned max_stack, unsigned max_locals) {
    ByteVector body = {0}, stack_map = {0};
    put(writer, &body, max_stack, 2);
    put(writer, &body, max_locals, 2);
    put(writer, &body, writer->code.count, 4);
    put_bytes(writer, &body, writer->code.items, writer->code.count);
    put(writer, &body, 0, 2); // handlers
    put(writer, &body, writer->frames.count > 0, 2);
    if (writer->frames.count > 0) {
        put_list(writer, &stack_map, &writer->frames);
        put_attribute(writer, &body, "StackMapTable", stack_map);
    }
    start_member(writer, &writer->methods, access, name, descriptor, 1);
    put_attribute(writer, &writer->methods.bytes, "Code", body);
    writer->code.count = writer->after_last_frame = 0;
    writer->frames = (CountedList){0};
}

Bytes writer_finish(ClassWriter *writer) {
    unsigned this_index = named(writer, JVM_CONSTANT_Class, writer->name);
    unsigned super_index = named(writer, JVM_CONSTANT_Class, "java/lang/Object");
    ByteVector file = {0};
    put(writer, &file, 0xcafebabe, 4);
    put(writer, &file, JAVA_17, 4);
    put(writer, &file, writer->constants.count + 1, 2);
    for (uint32_t i = 0; i < writer->constants.count; i++)
        put_bytes(writer, &file, writer->constants.items[i].data, writer->constants.items[i].length);
    put(writer, &file, JVM_ACC_FINAL | JVM_ACC_SUPER | JVM_ACC_SYNTHETIC, 2);
    put(writer, &file, this_index, 2);
    put(writer, &file, super_index, 2);
    put_list(writer, &file, &writer->interfaces);
    put_list(writer, &file, &writer->fields);
    put_list(writer, &file, &writer->methods);
    put(writer, &file, 0, 2); // attributes
    return (Bytes){file.items, file.count};
}

void write_opcode(ClassWriter *writer, uint8_t opcode) {
    put(writer, &writer->code, opcode, 1);
}

static void write_with_operand(ClassWriter *writer, uint8_t opcode, unsigned operand, unsigned size) {
    write_opcode(writer, opcode);
    put(writer, &writer->code, operand, size);
}

// Loads, stores and returns each come in this order of types.
static unsigned place_in_family(BasicType type) {
    static const uint8_t places[TYPE_COUNT] = {
        [TYPE_LONG] = 1, [TYPE_FLOAT] = 2, [TYPE_DOUBLE] = 3, [TYPE_REFERENCE] = 4, [TYPE_VOID] = 5};
    return places[type];
}

void write_load(ClassWriter *writer, BasicType type, unsigned slot) {
    write_with_operand(writer, JVM_OPC_iload + place_in_family(type), slot, 1);
}

void write_store(ClassWriter *writer, BasicType type, unsigned slot) {
    write_with_operand(writer, JVM_OPC_istore + place_in_family(type), slot, 1);
}

void write_return(ClassWriter *writer, BasicType type) {
    write_opcode(writer, JVM_OPC_ireturn + place_in_family(type));
}

void write_return_unless(ClassWriter *writer, uint8_t branch_opcode, bool result) {
    enum { SIZE_OF_ALL_THREE = 5 };
    write_with_operand(writer, branch_opcode, SIZE_OF_ALL_THREE, 2);
    write_opcode(writer, JVM_OPC_iconst_0 + result);
    write_return(writer, TYPE_BOOLEAN);
    writer->frames.count++;
    put(writer, &writer->frames.bytes, SAME_FRAME_EXTENDED, 1);
    put(writer, &writer->frames.bytes, writer->code.count - writer->after_last_frame, 2);
    writer->after_last_frame = writer->code.count + 1;
}

void write_short(ClassWriter *writer, int16_t value) {
    write_with_operand(writer, JVM_OPC_sipush, (uint16_t)value, 2);
}

void write_long(ClassWriter *writer, int64_t value) {
    write_with_operand(writer, JVM_OPC_ldc2_w, constant(writer, JVM_CONSTANT_Long, value, 8, NULL), 2);
}

void write_string(ClassWriter *writer, const char *text) {
    if (text)
        write_with_operand(writer, JVM_OPC_ldc_w, named(writer, JVM_CONSTANT_String, text), 2);
    else
        write_opcode(writer, JVM_OPC_aconst_null);
}

void write_with_class(ClassWriter *writer, uint8_t opcode, const char *name) {
    write_with_operand(writer, opcode, named(writer, JVM_CONSTANT_Class, name), 2);
}

static void write_reference(ClassWriter *writer, uint8_t opcode, uint8_t tag, const char *holder,
                            const char *name, const char *descriptor) {
    unsigned name_and_type =
        pair(writer, JVM_CONSTANT_NameAndType, utf8(writer, name), utf8(writer, descriptor));
    write_with_operand(writer, opcode,
                       pair(writer, tag, named(writer, JVM_CONSTANT_Class, holder), name_and_type), 2);
}

void write_member(ClassWriter *writer, uint8_t opcode, const char *holder, const char *name,
                  const char *descriptor) {
    uint8_t tag = *descriptor == '(' ? JVM_CONSTANT_Methodref : JVM_CONSTANT_Fieldref;
    write_reference(writer, opcode, tag, holder, name, descriptor);
}

void write_interface_call(ClassWriter *writer, uint8_t opcode, const char *holder, const char *name,
                          const char *descriptor) {
    write_reference(writer, opcode, JVM_CONSTANT_InterfaceMethodref, holder, name, descriptor);
    if (opcode == JVM_OPC_invokeinterface)
        put(writer, &writer->code, (descriptor_argument_slots(descriptor) + 1) << 8, 2);
}
