// Writes a small class file, for the classes that the JVM spins. Code is straight but for early returns.
// Names are internal. Running out of memory, or of what the format can hold, abandons the scratch's job.
#pragma once

#include "jvm/classfile/bytes.h"
#include "jvm/classfile/types.h"
#include "jvm/runtime/scratch.h"

enum { WRITER_TOO_LARGE = SCRATCH_OUT_OF_MEMORY + 1 };

typedef VECTOR(uint8_t) ByteVector;

typedef struct {
    uint16_t count;
    ByteVector bytes;
} CountedList;

typedef struct {
    Scratch *scratch;
    const char *name;
    VECTOR(Bytes) constants; // the first has the index 1; the place after a Long is empty
    CountedList interfaces, fields, methods;
    // Of the method being written.
    ByteVector code;
    CountedList frames;
    uint32_t after_last_frame;
} ClassWriter;

// A final subclass of Object.
ClassWriter writer_start(Scratch *scratch, const char *name);
void writer_add_interface(ClassWriter *writer, const char *name);
void writer_add_field(ClassWriter *writer, unsigned access, const char *name, const char *descriptor);
// Its code is what has been written since the last method.
void writer_add_method(ClassWriter *writer, unsigned access, const char *name, const char *descriptor,
                       unsigned max_stack, unsigned max_locals);
Bytes writer_finish(ClassWriter *writer);

void write_opcode(ClassWriter *writer, uint8_t opcode);
// `slot` is below 256.
void write_load(ClassWriter *writer, BasicType type, unsigned slot);
void write_store(ClassWriter *writer, BasicType type, unsigned slot);
void write_return(ClassWriter *writer, BasicType type);
// Returns the boolean unless the branch is taken, which must leave the stack empty and the locals as on
// entry.
void write_return_unless(ClassWriter *writer, uint8_t branch_opcode, bool result);
void write_short(ClassWriter *writer, int16_t value);
void write_long(ClassWriter *writer, int64_t value);
// Modified UTF-8, or NULL for null.
void write_string(ClassWriter *writer, const char *text);
// new, checkcast, ldc_w and their kin.
void write_with_class(ClassWriter *writer, uint8_t opcode, const char *name);
// Any use of a field, or of the method of a class.
void write_member(ClassWriter *writer, uint8_t opcode, const char *holder, const char *name,
                  const char *descriptor);
void write_interface_call(ClassWriter *writer, uint8_t opcode, const char *holder, const char *name,
                          const char *descriptor);
