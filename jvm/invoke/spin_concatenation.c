// String concatenation, as StringConcatFactory specifies it. The adapter makes the calls of
// StringConcatHelper that the JDK's method handles would: it measures the parts, allocates once, and fills
// the array from its end. The class is in java.lang, to reach the helper, and so sees every reference as an
// Object.
#include "jvm/invoke/spin.h"
#include "jvm/linker/arrays.h"
#include "jvm/linker/subtype.h"
#include "jvm/linker/well_known.h"

#include <string.h>

enum { TAG_ARGUMENT = 1, TAG_CONSTANT = 2 }; // in a recipe

// The helper keeps a length and a coder in one long.
#define CODER_UTF16 (INT64_C(1) << 32)

typedef struct {
    const char *prefix; // the text before it, or NULL
    BasicType type;
    unsigned slot;
} Part;

typedef struct {
    Spin *spin;
    ClassWriter writer;
    Part *parts; // one for each argument, and then one whose prefix is the suffix
    unsigned count, slot_count;
} Concatenation;

static void append_text(Spin *spin, Part *part, const char *text, size_t length) {
    if (length > 0)
        part->prefix = spin_format(spin, "%s%.*s", part->prefix ?: "", (int)length, text);
}

static void read_recipe(Concatenation *job, Spin *spin) {
    Part *part = job->parts;
    for (const char *recipe = spin_take_string(spin); *recipe;) {
        size_t length = strcspn(recipe, (const char[]){TAG_ARGUMENT, TAG_CONSTANT, 0});
        if (length > 0) {
            append_text(spin, part, recipe, length);
        } else if (*recipe == TAG_CONSTANT) {
            const char *constant = spin_take_string(spin);
            append_text(spin, part, constant, strlen(constant));
        } else {
            spin_require(spin, ++part <= job->parts + job->count);
        }
        recipe += length ?: 1;
    }
    spin_require(spin, part == job->parts + job->count);
}

// In modified UTF-8, each char has one byte that is no continuation, and that is below 0xc4 for Latin-1.
static int64_t measure(int64_t length_and_coder, const char *text, bool counts_length) {
    for (const uint8_t *at = (const uint8_t *)text; at && *at; at++)
        length_and_coder =
            (length_and_coder + (counts_length && *at >> 6 != 2)) | (*at >= 0xc4 ? CODER_UTF16 : 0);
    return length_and_coder;
}

static const char *descriptor_of(Concatenation *job, BasicType type, const char *reference) {
    return type == TYPE_REFERENCE ? reference : spin_descriptor_of(job->spin, primitive_classes[type]);
}

static void call_helper(Concatenation *job, const char *name, const char *descriptor) {
    write_member(&job->writer, JVM_OPC_invokestatic, "java/lang/StringConcatHelper", name, descriptor);
}

static void load(Concatenation *job, const Part *part) {
    write_load(&job->writer, part->type, part->slot);
}

// `for_reference` is the helper's method that does it.
static void write_as_string(Concatenation *job, const Part *part, const char *for_reference) {
    load(job, part);
    BasicType type = part->type == TYPE_BYTE || part->type == TYPE_SHORT ? TYPE_INT : part->type;
    const char *descriptor = spin_format(job->spin, "(%s)" J_STRING, descriptor_of(job, type, J_OBJECT));
    if (type == TYPE_REFERENCE)
        call_helper(job, for_reference, descriptor);
    else
        write_member(&job->writer, JVM_OPC_invokestatic, "java/lang/String", "valueOf", descriptor);
}

// The helper takes integers, chars and booleans as they are.
static void convert_others_to_strings(Concatenation *job) {
    for (Part *part = job->parts; part < job->parts + job->count; part++) {
        if (part->type != TYPE_REFERENCE && part->type != TYPE_FLOAT && part->type != TYPE_DOUBLE)
            continue;
        write_as_string(job, part, "stringOf");
        part->type = TYPE_REFERENCE;
        write_store(&job->writer, part->type, part->slot);
    }
}

// Leaves the length and coder of all but the suffix.
static void write_measuring(Concatenation *job) {
    int64_t of_constants = 0;
    for (unsigned i = 0; i <= job->count; i++)
        of_constants = measure(of_constants, job->parts[i].prefix, i < job->count);
    write_long(&job->writer, of_constants);
    for (const Part *part = job->parts; part < job->parts + job->count; part++) {
        load(job, part);
        call_helper(job, "mix", spin_format(job->spin, "(J%s)J", descriptor_of(job, part->type, J_STRING)));
    }
}

static void write_general(Concatenation *job, ClassWriter *writer) {
    const char *suffix = job->parts[job->count].prefix;
    unsigned length_slot = job->slot_count, array_slot = length_slot + 2;
    convert_others_to_strings(job);
    write_measuring(job);
    write_store(writer, TYPE_LONG, length_slot);
    if (suffix)
        write_string(writer, suffix);
    write_load(writer, TYPE_LONG, length_slot);
    call_helper(job, suffix ? "newArrayWithSuffix" : "newArray", suffix ? "(" J_STRING "J)[B" : "(J)[B");
    write_store(writer, TYPE_REFERENCE, array_slot);
    write_load(writer, TYPE_REFERENCE, array_slot);
    write_load(writer, TYPE_LONG, length_slot);
    for (unsigned i = job->count; i-- > 0;) {
        const Part *part = &job->parts[i];
        write_load(writer, TYPE_REFERENCE, array_slot);
        load(job, part);
        write_string(writer, part->prefix);
        call_helper(job, "prepend",
                    spin_format(job->spin, "(J[B%s" J_STRING ")J", descriptor_of(job, part->type, J_STRING)));
    }
    call_helper(job, "newString", "([BJ)" J_STRING);
}

static void write_pair(Concatenation *job) {
    for (const Part *part = job->parts; part <= job->parts + job->count; part++) {
        if (part->prefix)
            write_string(&job->writer, part->prefix);
        if (part < job->parts + job->count)
            load(job, part);
    }
    call_helper(job, "simpleConcat", "(" J_OBJECT J_OBJECT ")" J_STRING);
}

static void write_body(Concatenation *job) {
    unsigned text_count = 0, reference_count = 0;
    for (unsigned i = 0; i <= job->count; i++) {
        text_count += job->parts[i].prefix != NULL;
        reference_count += job->parts[i].type == TYPE_REFERENCE;
    }
    if (job->count == 1 && text_count == 0)
        write_as_string(job, job->parts, "newStringOf");
    else if (reference_count == job->count && reference_count + text_count == 2)
        write_pair(job);
    else
        write_general(job, &job->writer);
    write_return(&job->writer, TYPE_REFERENCE);
}

void spin_concatenation(Spin *spin) {
    enum { MAX_STACK = 7, EXTRA_LOCALS = 3 };
    MethodShape shape = spin_load_shape(spin, spin->descriptor);
    spin_require(spin, class_is_subtype(LOADED_CLASS(String), shape.result));
    Concatenation job = {spin, writer_start(&spin->scratch, "java/lang/String$$Concatenation"),
                         .parts = SCRATCH(spin, Part, shape.count + 1), .count = shape.count};
    char *descriptor = SCRATCH(spin, char, (shape.count + 2) * sizeof J_STRING),
         *end = stpcpy(descriptor, "(");
    for (unsigned i = 0; i < shape.count; i++) {
        job.parts[i] = (Part){.type = shape.parameters[i]->type, .slot = job.slot_count};
        job.slot_count += type_slot_count(job.parts[i].type);
        end = stpcpy(end, descriptor_of(&job, job.parts[i].type, J_OBJECT));
    }
    stpcpy(end, ")" J_STRING);
    read_recipe(&job, spin);
    write_body(&job);
    spin_finish(spin, &job.writer, descriptor, MAX_STACK, job.slot_count + EXTRA_LOCALS, false);
}
