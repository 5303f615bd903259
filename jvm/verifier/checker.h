// What the parts of verification by type checking (JVMS 4.10.1) share. Their messages, the order of their
// checks and the classes that they load are HotSpot's.
//
// A method is checked in one pass over its code, against the frames that its StackMapTable declares.
#pragma once

#include "jvm/classfile/arena.h"
#include "jvm/classfile/bytecode.h"
#include "jvm/classfile/class_error.h"
#include "jvm/verifier/type.h"

// A list of slots, last first; NULL is the empty one. Frames share the locals that they have in common, so
// their memory is proportional to the size of the StackMapTable.
typedef struct Slots {
    const struct Slots *previous;
    Type type;
    uint32_t count;
    bool has_uninitialized_this;
} Slots;

typedef struct {
    uint32_t bci;
    bool is_this_uninitialized;
    const Slots *locals, *stack;
    uint64_t matched_locals_version; // which state of the current locals is known to suit `locals`
} DeclaredFrame;

// A field type has no parameters. A void result is KIND_TOP.
typedef struct {
    Type result;
    uint32_t parameter_count, parameter_slots;
    Type parameters[];
} Signature;

// All that is known about the method being checked. It starts zeroed.
typedef struct {
    const Method *method;
    Arena arena;
    uint64_t steps, step_limit;
    Type result;
    bool *starts_instruction; // by bci
    DeclaredFrame **frame_at; // by bci
    uint32_t bci;
    Bytecode instruction;

    // The current frame.
    Type *locals, *stack;
    uint32_t local_count, stack_size; // locals from `local_count` on are KIND_TOP
    bool is_this_uninitialized;
    uint64_t locals_version; // changes whenever they or the flag do

    // Handlers, by their number in the table counted from 1.
    uint16_t *first_starting, *next_starting; // lists by bci
    uint16_t *active;                         // in order: those that have started, and may not have ended
    uint32_t active_count;
    uint64_t handlers_version; // the locals that they were last checked against
} MethodState;

typedef struct {
    JavaThread *thread;
    Class *class;
    const ConstantPool *pool;
    Arena arena;
    char *method_room;       // zeroed; the first chunk of each method's arena
    struct NameBatch *names; // those that it has interned
    Type this_type, object_type, string_type, throwable_type;
    Type *class_types;            // by the index of a Class entry; zero until asked for
    const Signature **signatures; // by the index of a descriptor
    MethodState now;
    Refusal refusal; // its error has no `exception` if one is already pending
} Checker;

#define CHECKER_NEW(checker, in_arena, type, count) \
    ((type *)class_require_memory(&(checker)->refusal, UNSHARED_NEW(in_arena, type, count)))

// checker.c
// False, with `error` filled in, if the class is refused.
bool checker_check_class(JavaThread *thread, Class *class, ClassError *error);
// Counts work, to bound it and to let collections happen.
void checker_spend(Checker *checker, uint32_t steps);

// refuse.c
#define VERIFY_ERROR "java/lang/VerifyError"
_Noreturn void checker_refuse(Checker *checker, const char *format, ...) PRINTF_LIKE(2);
_Noreturn void checker_refuse_type(Checker *checker, const char *complaint, Type found, Type wanted);
_Noreturn void checker_refuse_format(Checker *checker, const char *format, ...) PRINTF_LIKE(2);
_Noreturn void checker_abandon(Checker *checker); // with an exception pending
#define VERIFY(checker, condition, ...) (LIKELY(condition) ? (void)0 : checker_refuse(checker, __VA_ARGS__))

// type.c
Type checker_named_type(Checker *checker, const char *class_name);
void checker_release_names(Checker *checker);
// The type that the field descriptor at `text` has in an array, or as a value.
Type checker_element_type(Checker *checker, const char *text);
Type checker_class_type(Checker *checker, unsigned class_index);
const Signature *checker_signature(Checker *checker, const Symbol *descriptor);
const Signature *checker_member_signature(Checker *checker, unsigned member_index);
// These may load classes. The second is for the receiver of a protected member.
bool checker_is_assignable(Checker *checker, Type from, Type to);
bool checker_is_own_instance(Checker *checker, Type receiver);

// frame.c: a long or double is pushed, popped, loaded and stored as one, with its second half.
void frame_push(Checker *checker, Type type);
Type frame_pop(Checker *checker, Type wanted);
void frame_push_slot(Checker *checker, Type type);
Type frame_pop_slot(Checker *checker);
Type frame_load(Checker *checker, uint32_t index, Type wanted);
void frame_store(Checker *checker, uint32_t index, Type type);
void frame_initialize(Checker *checker, Type uninitialized, Type initialized);
void frame_become(Checker *checker, const DeclaredFrame *frame);
bool frame_matches(Checker *checker, DeclaredFrame *frame);
bool frame_locals_match(Checker *checker, DeclaredFrame *frame);
DeclaredFrame *frame_at_target(Checker *checker, int32_t target);
void frame_check_branch(Checker *checker, int32_t target);

// handlers.c
void handlers_prepare(Checker *checker);
// Before each instruction.
void handlers_arrive(Checker *checker);
// Checks the current locals against every handler that covers the instruction.
void handlers_check(Checker *checker);

// stack_map.c: fills in `frame_at`, and returns the frame at the method's entry.
DeclaredFrame stack_map_read(Checker *checker, Bytes table);

// instructions.c: false if the next instruction cannot be reached from this one.
bool instruction_check(Checker *checker);
// Checks that the constant has one of the tags, which are bits in `tags`.
void instruction_check_constant(Checker *checker, unsigned index, uint32_t tags);
#define TAG(name) (1U << JVM_CONSTANT_##name)

// members.c
void member_check_field_access(Checker *checker);
void member_check_invocation(Checker *checker);
