#include "jvm/measuring/hprof.h"

#include "jvm/classfile/debug_tables.h"
#include "jvm/heap/heap.h"
#include "jvm/interpreter/stack_walk.h"
#include "jvm/linker/loader.h"
#include "jvm/linker/mirror.h"
#include "kernel/clock.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

// In the order of the file, since readers want each thing defined before it is used. The objects lie between
// the last two.
typedef enum { STRINGS, CLASS_NAMES, FRAMES, TRACES, CLASSES, ROOTS, SECTION_COUNT } Section;

enum { TAG_UTF8 = 1, TAG_LOAD_CLASS = 2, TAG_FRAME = 4, TAG_TRACE = 5, TAG_SEGMENT = 0x1C, TAG_END = 0x2C };
enum { ROOT_JAVA_FRAME = 3, ROOT_STICKY_CLASS = 5, ROOT_THREAD_OBJECT = 8, ROOT_UNKNOWN = 0xFF };
enum { DUMP_CLASS = 0x20, DUMP_INSTANCE, DUMP_OBJECT_ARRAY, DUMP_PRIMITIVE_ARRAY };
enum { HPROF_OBJECT = 2, HPROF_FIRST_PRIMITIVE = 4, HPROF_LINE_NATIVE = -3, NO_FRAME = -1, EMPTY_TRACE = 1 };
enum { FIXED_PART_LIMIT = 64, FIELD_SIZE_LIMIT = 13, CHUNK_SIZE = 64 * KIB };
// Writes are large, and end on a boundary of flash memory's pages.
enum { WRITE_SIZE = MIB, ARRAY_STEP = 64 * KIB };

// Holds whole records, so that a chunk of the last two sections can be one segment.
typedef struct Chunk {
    struct Chunk *next;
    size_t used, capacity;
    uint8_t bytes[];
} Chunk;

typedef struct {
    RootVisitor visitor;
    Chunk *first[SECTION_COUNT], *last[SECTION_COUNT];
    uint32_t string_count, frame_count, thread_count;
    size_t largest_instance;
    bool is_out_of_memory;
} Snapshot;

typedef struct {
    BulkFile *file;
    Chunk *buffer;        // has room for any instance, or an ARRAY_STEP, after WRITE_SIZE bytes
    size_t segment_start; // after the header of the segment that is being filled; zero if there is none
} Output;

ALWAYS_INLINE void store(uint8_t *bytes, size_t size, uint64_t value) {
    uint64_t big_endian = __builtin_bswap64(value << (64 - 8 * size));
    memcpy(bytes, &big_endian, size);
}

ALWAYS_INLINE void put(Chunk *chunk, size_t size, uint64_t value) {
    store(chunk->bytes + chunk->used, size, value);
    chunk->used += size;
}

ALWAYS_INLINE void put_words(Chunk *chunk, const uint32_t *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        put(chunk, sizeof *words, words[i]);
}

#define PUT_WORDS(chunk, ...) \
    put_words(chunk, (uint32_t[]){__VA_ARGS__}, COUNT_OF(((uint32_t[]){__VA_ARGS__})))

ALWAYS_INLINE void put_swapped(Chunk *chunk, size_t size, const uint8_t *little_endian, size_t count) {
    uint8_t *bytes = chunk->bytes + chunk->used;
    chunk->used += count * size;
    for (size_t i = 0; i < count; i++) {
        uint64_t value = 0;
        memcpy(&value, little_endian + i * size, size);
        store(bytes + i * size, size, value);
    }
}

static void put_bytes(Chunk *chunk, const void *bytes, size_t size) {
    memcpy(chunk->bytes + chunk->used, bytes, size);
    chunk->used += size;
}

static void put_values(Chunk *chunk, size_t size, const void *values, size_t count) {
    switch (size) {
    case 1: put_bytes(chunk, values, count); break;
    case 2: put_swapped(chunk, 2, values, count); break;
    case 4: put_swapped(chunk, 4, values, count); break;
    default: put_swapped(chunk, 8, values, count); break;
    }
}

// What is built in memory

// Makes room for a record with up to `size` bytes beyond its fixed part. NULL when memory has run out.
static Chunk *begin(Snapshot *snapshot, Section section, uint8_t tag, size_t size) {
    Chunk *chunk = snapshot->last[section];
    size += FIXED_PART_LIMIT;
    if (!chunk || chunk->capacity - chunk->used < size) {
        size_t capacity = MAX(size, CHUNK_SIZE - sizeof(Chunk));
        Chunk **link = chunk ? &chunk->next : &snapshot->first[section];
        chunk = snapshot->is_out_of_memory ? NULL : malloc(sizeof(Chunk) + capacity);
        snapshot->is_out_of_memory = !chunk;
        if (!chunk)
            return NULL;
        *chunk = (Chunk){.capacity = capacity};
        *link = snapshot->last[section] = chunk;
    }
    put(chunk, 1, tag);
    if (section < CLASSES)
        PUT_WORDS(chunk, 0, size - FIXED_PART_LIMIT); // its time and its length
    return chunk;
}

static uint32_t add_string(Snapshot *snapshot, const Symbol *symbol) {
    Chunk *chunk = symbol ? begin(snapshot, STRINGS, TAG_UTF8, sizeof(Ref) + symbol->length) : NULL;
    if (!chunk)
        return 0;
    PUT_WORDS(chunk, ++snapshot->string_count);
    put_bytes(chunk, symbol->text, symbol->length);
    return snapshot->string_count;
}

static uint8_t type_code(BasicType type) {
    return type == TYPE_REFERENCE ? HPROF_OBJECT : HPROF_FIRST_PRIMITIVE + type;
}

static uint32_t class_serial(const Class *class) {
    return (uintptr_t) class / OBJECT_ALIGNMENT;
}

static bool is_listed(const Field *field, bool is_static) {
    return !field->is_injected && (field->access & JVM_ACC_STATIC) == (is_static ? JVM_ACC_STATIC : 0);
}

static void put_fields(Snapshot *snapshot, Chunk *chunk, const Class *class, Ref statics) {
    size_t count_offset = chunk->used, count = 0;
    put(chunk, 2, 0);
    for (unsigned i = 0; i < class->field_count; i++) {
        const Field *field = &class->fields[i];
        if (!is_listed(field, statics))
            continue;
        PUT_WORDS(chunk, add_string(snapshot, field->name));
        put(chunk, 1, type_code(field->type));
        if (statics && field->type == TYPE_REFERENCE)
            PUT_WORDS(chunk, field_get_ref(statics, field->offset)); // no walk has healed it yet
        else if (statics)
            put_values(chunk, type_size(field->type), field_address(statics, field->offset), 1);
        count++;
    }
    store(chunk->bytes + count_offset, 2, count);
}

static void add_class(Snapshot *snapshot, const Class *class, Ref mirror) {
    Chunk *name = begin(snapshot, CLASS_NAMES, TAG_LOAD_CLASS, 4 * sizeof(Ref));
    Chunk *chunk = begin(snapshot, CLASSES, DUMP_CLASS, (size_t) class->field_count * FIELD_SIZE_LIMIT);
    if (!name || !chunk)
        return;
    PUT_WORDS(name, class_serial(class), mirror, EMPTY_TRACE, add_string(snapshot, class->name));
    PUT_WORDS(chunk, mirror, EMPTY_TRACE, class->super ? class_mirror(class->super) : 0,
              class_loader_object(class));
    PUT_WORDS(chunk, 0, 0, 0, 0); // signers, protection domain, and two reserved
    PUT_WORDS(chunk, class_is_array(class) ? 0 : class->instance_size);
    put(chunk, 2, 0); // constants
    put_fields(snapshot, chunk, class, mirror);
    put_fields(snapshot, chunk, class, 0);
}

// The mirror of a primitive type is an ordinary instance.
static const Class *described_class(Ref object) {
    const Class *class = ref_class(object)->layout == LAYOUT_MIRROR ? mirror_class(object) : NULL;
    return class && class->type == TYPE_REFERENCE ? class : NULL;
}

// A loader's roots hold the mirror of each of its classes, among other things.
static void add_class_at_root(RootVisitor *visitor, Ref *slot) {
    Snapshot *snapshot = CONTAINER_OF(visitor, Snapshot, visitor);
    const Class *class = *slot ? described_class(*slot) : NULL;
    if (class && class->mirror == slot) {
        add_class(snapshot, class, *slot);
        snapshot->largest_instance = MAX(snapshot->largest_instance, class->instance_size);
    }
}

static void add_frame(Snapshot *snapshot, const Method *method, uint32_t bci) {
    Chunk *chunk = begin(snapshot, FRAMES, TAG_FRAME, 6 * sizeof(Ref));
    int line = method_line_number(method, bci);
    if (chunk)
        PUT_WORDS(chunk, ++snapshot->frame_count, add_string(snapshot, method->name),
                  add_string(snapshot, method->descriptor), add_string(snapshot, method->holder->source_file),
                  class_serial(method->holder), line == LINE_NATIVE ? HPROF_LINE_NATIVE : line);
}

// Of the newest thread, with the frames added since there were `frames_before`.
static void add_trace(Snapshot *snapshot, uint32_t frames_before) {
    uint32_t count = snapshot->frame_count - frames_before;
    Chunk *chunk = begin(snapshot, TRACES, TAG_TRACE, (3 + count) * sizeof(Ref));
    if (!chunk)
        return;
    PUT_WORDS(chunk, EMPTY_TRACE + snapshot->thread_count, snapshot->thread_count, count);
    for (uint32_t i = 1; i <= count; i++)
        PUT_WORDS(chunk, frames_before + i);
}

static void add_thread_root(RootVisitor *visitor, Ref *slot) {
    Snapshot *snapshot = CONTAINER_OF(visitor, Snapshot, visitor);
    Chunk *chunk = *slot ? begin(snapshot, ROOTS, ROOT_JAVA_FRAME, 0) : NULL;
    if (chunk)
        PUT_WORDS(chunk, *slot, snapshot->thread_count, NO_FRAME);
}

static void ignore_loader(UNUSED RootVisitor *visitor, UNUSED Loader *loader) {}

static void add_thread(Snapshot *snapshot, JavaThread *thread) {
    uint32_t frames_before = snapshot->frame_count, serial = ++snapshot->thread_count;
    for (StackWalk walk = stack_walk_start(thread); stack_walk_next(&walk);)
        add_frame(snapshot, walk.method, walk.bci);
    add_trace(snapshot, frames_before);
    Chunk *chunk = begin(snapshot, ROOTS, ROOT_THREAD_OBJECT, 0);
    if (chunk)
        PUT_WORDS(chunk, thread->object, serial, EMPTY_TRACE + serial);
    snapshot->visitor = (RootVisitor){add_thread_root, ignore_loader};
    java_thread_visit_roots(thread, &snapshot->visitor);
}

static void add_table_root(RootVisitor *visitor, Ref *slot) {
    if (!*slot)
        return;
    uint8_t tag = described_class(*slot) ? ROOT_STICKY_CLASS : ROOT_UNKNOWN;
    Chunk *chunk = begin(CONTAINER_OF(visitor, Snapshot, visitor), ROOTS, tag, 0);
    if (chunk)
        PUT_WORDS(chunk, *slot);
}

static void add_table(Snapshot *snapshot, const RootTable *table,
                      void (*add)(RootVisitor *visitor, Ref *slot)) {
    RootChunk *cursor = table->chunks;
    snapshot->visitor = (RootVisitor){add, ignore_loader};
    root_table_visit(&cursor, &snapshot->visitor);
}

static void take(Snapshot *snapshot) {
    add_trace(snapshot, 0);
    for (const Loader *loader = loaders; loader; loader = loader->next)
        add_table(snapshot, &loader->roots, add_class_at_root);
    for (JavaThread *thread = java_threads; thread; thread = thread->next)
        if (thread->object)
            add_thread(snapshot, thread);
    add_table(snapshot, &roots_strong, add_table_root);
    for (const Loader *loader = loaders; loader; loader = loader->next)
        if (loader->is_permanent)
            add_table(snapshot, &loader->roots, add_table_root);
}

static void discard(Snapshot *snapshot) {
    for (Section section = 0; section < SECTION_COUNT; section++)
        for (Chunk *chunk = snapshot->first[section], *next; chunk; chunk = next) {
            next = chunk->next;
            free(chunk);
        }
}

// Writing

static void put_record_header(Chunk *chunk, uint8_t tag, size_t length) {
    put(chunk, 1, tag);
    PUT_WORDS(chunk, 0, length); // after its time
}

static void end_segment(Output *output) {
    size_t start = output->segment_start;
    if (start)
        store(output->buffer->bytes + start - sizeof(uint32_t), sizeof(uint32_t),
              output->buffer->used - start);
    output->segment_start = 0;
}

static void write_if_full(Output *output) {
    Chunk *buffer = output->buffer;
    if (buffer->used < WRITE_SIZE)
        return;
    end_segment(output);
    size_t size = align_down(buffer->used, WRITE_SIZE);
    bulk_write(output->file, buffer->bytes, size);
    buffer->used -= size;
    memmove(buffer->bytes, buffer->bytes + size, buffer->used);
}

static void write_values(Output *output, size_t size, const uint8_t *values, size_t count) {
    for (size_t done = 0, step; done < count; done += step) {
        step = MIN(count - done, ARRAY_STEP / size);
        put_values(output->buffer, size, values + done * size, step);
        write_if_full(output);
    }
}

static Chunk *begin_object(Output *output, uint8_t tag) {
    if (!output->segment_start) {
        put_record_header(output->buffer, TAG_SEGMENT, 0);
        output->segment_start = output->buffer->used;
    }
    put(output->buffer, 1, tag);
    return output->buffer;
}

static void write_instance(Output *output, Ref object, const Class *class) {
    Chunk *chunk = begin_object(output, DUMP_INSTANCE);
    PUT_WORDS(chunk, object, EMPTY_TRACE, class_mirror(class), 0);
    size_t start = chunk->used;
    for (; class; class = class->super)
        for (unsigned i = 0; i < class->field_count; i++)
            if (is_listed(&class->fields[i], false))
                put_values(chunk, type_size(class->fields[i].type),
                           field_address(object, class->fields[i].offset), 1);
    store(chunk->bytes + start - sizeof(uint32_t), sizeof(uint32_t), chunk->used - start);
    write_if_full(output);
}

// Ends the segment before its last `size` bytes, which may then be written in steps.
static void promise(Output *output, size_t size) {
    output->buffer->used += size;
    end_segment(output);
    output->buffer->used -= size;
}

// A segment's length has 32 bits, so a larger array is cut, as by HotSpot.
static void write_array(Output *output, Ref array, const Class *class) {
    BasicType type = class->component->type;
    size_t element_size = type_size(type);
    size_t length =
        MIN((size_t)array_length(array), (UINT32_MAX - WRITE_SIZE - FIXED_PART_LIMIT) / element_size);
    Chunk *chunk = begin_object(output, type == TYPE_REFERENCE ? DUMP_OBJECT_ARRAY : DUMP_PRIMITIVE_ARRAY);
    PUT_WORDS(chunk, array, EMPTY_TRACE, length);
    if (type == TYPE_REFERENCE)
        PUT_WORDS(chunk, class_mirror(class));
    else
        put(chunk, 1, type_code(type));
    if (length * element_size > ARRAY_STEP)
        promise(output, length * element_size);
    write_values(output, element_size, field_address(array, class->instance_size), length);
    write_if_full(output);
}

static void write_object(Ref object, void *argument) {
    Output *output = argument;
    if (output->file->status != STATUS_OK || described_class(object))
        return;
    if (class_is_array(ref_class(object)))
        write_array(output, object, ref_class(object));
    else
        write_instance(output, object, ref_class(object));
}

static void write_section(Output *output, const Snapshot *snapshot, Section section) {
    end_segment(output);
    for (const Chunk *chunk = snapshot->first[section]; chunk; chunk = chunk->next) {
        if (section >= CLASSES)
            put_record_header(output->buffer, TAG_SEGMENT, chunk->used);
        write_values(output, 1, chunk->bytes, chunk->used);
    }
}

static void write_all(Output *output, const Snapshot *snapshot) {
    static const char format[] = "JAVA PROFILE 1.0.2";
    Chunk *buffer = output->buffer;
    buffer->used = 0;
    put_bytes(buffer, format, sizeof format);
    PUT_WORDS(buffer, sizeof(Ref));
    put(buffer, sizeof(uint64_t), clock_wall() / MILLISECOND);
    for (Section section = 0; section < ROOTS; section++)
        write_section(output, snapshot, section);
    heap_visit_objects(write_object, output);
    write_section(output, snapshot, ROOTS);
    put_record_header(buffer, TAG_END, 0);
    bulk_write(output->file, buffer->bytes, buffer->used);
}

void hprof_write(BulkFile *file) {
    Snapshot snapshot = {0};
    cpu_stop_world();
    take(&snapshot);
    size_t capacity = WRITE_SIZE + FIXED_PART_LIMIT + MAX(snapshot.largest_instance, ARRAY_STEP);
    Chunk *buffer = snapshot.is_out_of_memory ? NULL : malloc(sizeof *buffer + capacity);
    if (buffer)
        write_all(&(Output){.file = file, .buffer = buffer}, &snapshot);
    else
        file->status = ENOMEM;
    cpu_resume_world();
    free(buffer);
    discard(&snapshot);
}
