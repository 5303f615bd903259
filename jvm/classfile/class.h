// Classes, their members and their constant pools. The parser fills in what the class file says, and the
// linker the rest. All of it lives in the arena of the defining loader, and never moves.
#pragma once

#include "jvm/classfile/bytes.h"
#include "jvm/classfile/symbol.h"
#include "jvm/classfile/types.h"

#include <classfile_constants.h>

typedef union {
    Symbol *utf8;
    Value number;   // Integer, Float, Long, Double
    uint16_t index; // Class, String, MethodType: of the Utf8 entry
    struct {
        uint16_t class_index, name_and_type_index;
    } member;
    struct {
        uint16_t name_index, descriptor_index;
    } name_and_type;
    struct {
        uint16_t kind, member_index;
    } method_handle;
    struct {
        uint16_t bootstrap_index, name_and_type_index;
    } dynamic;
} Constant;

typedef struct {
    uint16_t method_handle_index, argument_count;
    uint16_t *arguments;
} BootstrapMethod;

typedef struct {
    uint16_t count, bootstrap_count;
    uint8_t *tags; // JVM_CONSTANT_*; resolution changes neither tags nor entries
    Constant *entries;
    void **resolved; // the linker's cache; it ends with the last entry that can be resolved
    BootstrapMethod *bootstraps;
} ConstantPool;

struct Field {
    Class *holder;
    Symbol *name, *descriptor;
    uint16_t access, constant_value_index;
    BasicType type;
    bool is_injected;          // added by the JVM, and hidden from reflection
    bool is_stable;            // @Stable in a privileged class
    bool is_contended;         // @Contended in a privileged class
    bool is_assigned_once;     // the translator has found no store outside the class initializer
    uint32_t offset;           // in the instance, or in the holder's mirror if static
    const uint8_t *attributes; // see attributes.h
};

typedef struct {
    uint16_t start, end, handler, catch_type_index;
} ExceptionHandler;

// From the JDK's own annotations, which count only in privileged classes.
typedef enum {
    METHOD_HIDDEN = 1 << 0, // also set on every method of a hidden class
    METHOD_CALLER_SENSITIVE = 1 << 1,
    METHOD_FORCE_INLINE = 1 << 2,
    METHOD_DONT_INLINE = 1 << 3,
    METHOD_LAMBDA_FORM = 1 << 4,
    METHOD_SCOPED = 1 << 5,
    METHOD_INTRINSIC_CANDIDATE = 1 << 6,
    METHOD_RESERVED_STACK_ACCESS = 1 << 7,
    METHOD_INJECTED = 1 << 8, // from no annotation: added by the JVM, and hidden from reflection
} MethodFlag;

enum { NO_TABLE_INDEX = -1 };

struct Method {
    const struct Instruction *entry;
    const void *compiled_entry; // what compiled code calls
    Class *holder;
    Symbol *name, *descriptor;
    uint16_t access, flags;
    uint16_t argument_slots; // with the receiver; long and double count twice
    BasicType return_type;
    bool is_overridden;    // by a linked class
    bool is_assumed_final; // by compiled code
    uint16_t max_stack, max_locals, handler_count;
    int32_t table_index; // in the vtable, or in the interface's row of the itable if the holder is one
    Bytes code;
    ExceptionHandler *handlers;
    const uint8_t *attributes; // see attributes.h

    // Set on the stand-in that fills a table slot for which method selection fails: a call throws this.
    const char *failure_class;
    union {
        const char *failure_message;
        void *native_function;
    };
    const struct JniShape *jni_shape; // filled in on first use
    struct Translation *translation;  // the interpreter's
};

typedef enum __attribute__((packed)) {
    CLASS_LOADED,
    CLASS_LINKED,
    CLASS_INITIALIZING,
    CLASS_INITIALIZED,
    CLASS_ERRONEOUS,
} ClassState;

// How a collector finds an object's size and references.
typedef enum __attribute__((packed)) {
    LAYOUT_INSTANCE,
    LAYOUT_REFERENCE_ARRAY,
    LAYOUT_PRIMITIVE_ARRAY,
    LAYOUT_WEAK_REFERENCE, // a java.lang.ref.Reference; `referent` and `discovered` are in no run
    LAYOUT_MIRROR,         // a java.lang.Class, with the statics of its class after its own fields
    LAYOUT_LOADER,         // a java.lang.ClassLoader, which keeps its Loader alive
} Layout;

typedef enum __attribute__((packed)) {
    STRENGTH_NONE,
    STRENGTH_SOFT,
    STRENGTH_WEAK,
    STRENGTH_FINAL,
    STRENGTH_PHANTOM,
} ReferenceStrength;

typedef struct {
    uint32_t offset, count;
} ReferenceRun;

typedef struct {
    Class *interface;
    Method **methods; // by Method.table_index
} ItableRow;

// What an object has left for the fields of a subclass.
typedef struct {
    uint32_t end;
    uint32_t holes[3]; // the offsets of a free 1, 2 and 4 bytes, or zero
} FieldSpace;

enum { CLASS_DISPLAY_SIZE = 8, CLASS_NOT_IN_DISPLAY = CLASS_DISPLAY_SIZE };

// Classes lie below 4 GiB on 8-byte boundaries, so that an object's header holds the address in 32 bits.
struct Class {
    uint32_t instance_size; // bytes, a multiple of 8; for an array class, the offset of element 0
    Layout layout;
    uint8_t element_shift; // arrays: log2 of the element size
    ClassState state;
    // This class's place in the display of each of its subtypes. Interfaces, arrays of them and deep
    // classes are CLASS_NOT_IN_DISPLAY.
    uint8_t display_index;
    uint32_t reference_run_count;
    ReferenceStrength strength;
    bool has_finalizer;
    BasicType type; // TYPE_REFERENCE unless this is a primitive class or void
    bool is_hidden;
    // For a small LAYOUT_INSTANCE: bit 0, and a bit for each 4 bytes that hold a reference. Otherwise zero.
    uint64_t reference_map;
    ReferenceRun *reference_runs; // inherited fields included
    Loader *loader;               // the defining loader, or a hidden class's own
    Method **vtable;
    ItableRow *itable; // one row for each superinterface, direct or not
    uint32_t itable_length, vtable_length;
    Class *component;                       // arrays
    Class *display[CLASS_DISPLAY_SIZE + 1]; // supertypes by depth; the last is always NULL
    Ref *mirror;                            // a root of the loader

    Symbol *name;
    Class *super, *array_class, *next_in_loader;
    struct Package *package;
    Class *nest_host;                // NULL until it is first asked for
    const char *nest_host_error;     // why it is not in the nest that it claims, or NULL
    struct JavaThread *initializer;  // while it is CLASS_INITIALIZING
    const Ref *initialization_error; // of a CLASS_ERRONEOUS class, or NULL
    uint32_t mirror_size, static_reference_count;
    FieldSpace field_space;
    // Hash tables of positions in `methods` and in `fields`, counted from 1; see members.c.
    uint16_t *method_index, *field_index;
    bool needs_verification;
    bool has_default_methods; // an interface that declares one
    Class **interfaces;
    Field *fields;
    Method *methods;
    uint16_t interface_count, field_count, method_count;
    uint16_t access, major_version, minor_version;
    uint16_t this_index, super_index, *interface_indexes;
    uint16_t modifiers; // Class.getModifiers, with JVM_ACC_MODULE added once it is known
    ConstantPool pool;
    Symbol *source_file, *generic_signature;
    bool is_contended; // @Contended in a privileged class
    // Attribute bodies as in the class file, already checked for format.
    Bytes inner_classes, enclosing_method, nest_host_attribute, nest_members, permitted_subclasses, record;
    Bytes annotations, type_annotations;
};

static inline bool class_is_array(const Class *class) {
    return class->component != NULL;
}

static inline bool class_is_interface(const Class *class) {
    return class->access & JVM_ACC_INTERFACE;
}

static inline bool method_is_static(const Method *method) {
    return method->access & JVM_ACC_STATIC;
}

// Zero for an index that names no entry.
static inline uint8_t pool_tag(const ConstantPool *pool, unsigned index) {
    return index < pool->count ? pool->tags[index] : 0;
}

static inline Symbol *pool_utf8(const ConstantPool *pool, unsigned index) {
    return pool->entries[index].utf8;
}

// The text of a Class, String or MethodType entry.
static inline Symbol *pool_text(const ConstantPool *pool, unsigned index) {
    return pool_utf8(pool, pool->entries[index].index);
}

// These two take a Fieldref, Methodref, InterfaceMethodref, Dynamic or InvokeDynamic entry.
static inline Symbol *pool_member_name(const ConstantPool *pool, unsigned index) {
    unsigned name_and_type = pool->entries[index].member.name_and_type_index;
    return pool_utf8(pool, pool->entries[name_and_type].name_and_type.name_index);
}

static inline Symbol *pool_member_descriptor(const ConstantPool *pool, unsigned index) {
    unsigned name_and_type = pool->entries[index].member.name_and_type_index;
    return pool_utf8(pool, pool->entries[name_and_type].name_and_type.descriptor_index);
}
