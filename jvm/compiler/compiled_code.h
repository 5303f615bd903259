// Compiled code, its frames, and what the rest of the JVM must know about them.
//
// A compiled frame lies on the native stack: the return address, and under it `frame_slots` words. The frames
// between two calls through the interpreter form a *run*. A run starts in place of an interpreted frame,
// which stays on the Java stack with compiled_frames_marker as its instruction.
#pragma once

#include "jvm/heap/roots.h"
#include "jvm/interpreter/code.h"

typedef enum __attribute__((packed)) {
    IN_REGISTER, // `index` is its number
    IN_FRAME,    // `index` is the word
    IN_CONSTANTS,
    // An object that was never allocated. The first has its class in `index`, and is followed by its fields;
    // the second repeats the `index`th such object.
    NEW_OBJECT,
    SAME_OBJECT,
} Whereabouts;

// No real field lies in the header, so these offsets can stand for how often a NEW_OBJECT is locked, and
// for the value of one that valueOf would have made.
enum { LOCK_COUNT_FIELD, BOXED_FIELD };

// Where a value of the interpreter's frame is.
typedef struct {
    uint16_t destination; // a slot, or the offset of a field
    Whereabouts whereabouts;
    BasicType type;
    uint16_t field_count;
    uint32_t index;
} ValueLocation;

typedef enum __attribute__((packed)) {
    SAFEPOINT_CALL,         // every register is free
    SAFEPOINT_RUNTIME_CALL, // the registers are saved under the return address
    SAFEPOINT_FAILED_CHECK, // the interpreter repeats the instruction, or throws the pending exception at it
    SAFEPOINT_UNEXPECTED,   // the same, and it counts toward compiling again
} SafepointKind;

// A call out of compiled code. For the first two kinds the list is of the words that hold references, and
// for the others of ValueLocations.
typedef struct Safepoint {
    uint32_t return_offset;
    uint32_t list_start;
    uint16_t list_length;
    uint16_t reference_registers;
    uint32_t instruction : 24;
    SafepointKind kind : 8;
} Safepoint;

// Between offsets in the code. With a method, it is taken once that is overridden; see hierarchy.h. Without
// one, it is taken when the load at `from` faults, which is how it checks for null.
typedef struct {
    Method *method;
    uint32_t from, to;
} Detour;

typedef struct CompiledCode {
    Instruction entry; // for the interpreter
    const Code *source;
    const Loader *loader;
    Instruction *loop; // the count_to_compile at which it starts, or NULL if it starts with the method
    uint8_t *start;
    uint32_t size, frame_slots;
    Safepoint *safepoints; // by rising offset
    uint32_t safepoint_count;
    uint32_t detour_count;
    Detour *detours;
    uint16_t *reference_words;
    ValueLocation *locations;
    Value *constants;
    uint32_t surprises_left; // deoptimisations until it is compiled again
    bool is_retired, is_active;
} CompiledCode;

enum { REGISTER_COUNT = 32, COMPILED_FRAME_SLOT_LIMIT = 1000 }; // the second is of its register code

extern const Instruction compiled_frames_marker;

// Runs `code` in place of the interpreted frame. Returns the instruction to go on with, in `thread->frame`.
const Instruction *compiled_run(JavaThread *thread, Value *frame, const CompiledCode *code);

// NULL unless the address is in a method's code.
CompiledCode *code_cache_find(uintptr_t address);
const Safepoint *compiled_safepoint(const CompiledCode *code, uintptr_t return_address);

// Where code that has faulted on a null reference goes on. Zero unless it is compiled code that expects that.
uintptr_t compiled_null_detour(uintptr_t pc);

// These take the place of the return address of a frame's call.

static inline Value *compiled_frame(uintptr_t *return_address) {
    return (Value *)return_address + 1;
}

static inline Value *compiled_saved_register(uintptr_t *return_address, unsigned number) {
    return (Value *)return_address - 1 - number;
}

static inline uintptr_t *compiled_caller(const CompiledCode *code, uintptr_t *return_address) {
    return return_address + 1 + code->frame_slots;
}

// For the call that started a run, above which the stub keeps the top of the previous one.
static inline uintptr_t *compiled_older_run(const uintptr_t *return_address) {
    return (uintptr_t *)return_address[1];
}

void compiled_visit_roots(const CompiledCode *code, const Safepoint *safepoint, uintptr_t *return_address,
                          RootVisitor *visitor);
