// Register code: what methods are translated into, and the frames in which it runs.
//
// A method is translated when it is first called. That *cold* code resolves each site as it reaches it,
// notes the classes of receivers, and counts. When a count runs out the method is translated again, with what
// is now known: *hot* code inlines calls, folds constants and fuses instructions. All codes of a method give
// its own locals the same slots, so a running loop changes code with a jump. No code is ever wrong, so a
// frame may go on in older code for as long as it likes; see hot_code.h.
//
// A frame is a run of Values on the thread's Java stack, which grows upward: a FrameHeader, the locals, the
// operand stack, and then the same for each inlined method.
#pragma once

#include "jvm/interpreter/call.h"
#include "jvm/interpreter/operations.h"
#include "jvm/linker/resolve.h"
#include "kernel/list.h"

typedef struct Instruction Instruction;
typedef struct Site Site;
typedef struct Translation Translation;

// Carries out an instruction, and ends by jumping to the handler of the next.
typedef Value (*Handler)(const Instruction *pc, Value *frame, JavaThread *thread);

typedef struct {
    int32_t match;
    uint16_t count; // see profile.h
    union {
        const Instruction *target;
        uint32_t label; // during translation
    };
} SwitchArm;

typedef struct {
    uint32_t count;
    SwitchArm arms[]; // sorted by match; arms[count] is the default
} SwitchTable;

typedef struct {
    uint16_t bci;
    uint16_t hot_generation; // of the first code that does not count this loop; zero if there is none
    int32_t countdown;
} LoopCounter;

struct Instruction {
    Handler handler;
    uint16_t a, b, c, d, e;
    uint16_t callee_frame; // calls: the slot at which the callee's locals start
    int32_t number;        // a constant, offset, size or table index
    union {
        Value wide;
        const Instruction *target;
        const Ref *root;
        Method *method;
        Class *class;
        Site *site;
        SwitchTable *table;
        BuiltinFunction builtin;
        Translation *translation;
        LoopCounter *counter;
        struct CompiledCode *compiled;
    };
};
_Static_assert(sizeof(Instruction) == 32, "two instructions to a cache line");

typedef struct {
    Method *method; // NULL in the frame that call_method puts under its callee
    Value *caller_frame;
    const Instruction *caller_pc;
} FrameHeader;

enum {
    FRAME_HEADER_SLOTS = sizeof(FrameHeader) / sizeof(Value),
    // This much always fits above the stack limit. A larger frame starts with reserve_frame.
    FRAME_UNCHECKED_SLOTS = 272,
};

static inline FrameHeader *frame_header(const Value *frame) {
    return (FrameHeader *)frame - 1;
}

// What only slow paths need to know about an instruction.
typedef struct {
    Operation operation;
    BasicType type; // of the result
    bool is_unresolved : 1;
    bool is_outside_body : 1; // of the prologue or epilogue, where no handler applies and no lock is held
    bool is_cold : 1;         // laid out after the rest
    bool is_watched : 1;      // its handler counts, and so is not fused
    bool has_own_site : 1;    // see profile.h
    bool is_volatile : 1;     // a field access that is resolved; see field_changes_unseen
    bool is_visited;          // by an exception, or from compiled code that did not expect to come here
    bool has_met_null, has_thrown;
    uint16_t scope, bci;
    uint32_t map; // where its reference map starts in Code.maps
} InstructionInfo;

// The method itself, which is scope 0, or one that is inlined into it.
typedef struct {
    Method *method;
    uint16_t caller, caller_bci;
    uint16_t stack_base; // where a handler finds its exception; a synchronized method's lock is just below
    bool is_protected;   // it or a caller has a handler or a lock
    const Instruction **catchers; // by entry of the exception table; NULL if it covers no live code
} Scope;

typedef struct {
    uint16_t bci;
    const Instruction *instruction;
} LoopEntry;

typedef struct CodeRoot {
    Ref *slot;
    struct CodeRoot *next;
} CodeRoot;

// What hot code owns.
typedef struct {
    struct Piece *pieces;
    CodeRoot *roots;
    size_t size;
    bool has_targets; // of call sites, among the roots
} CodeHoldings;

typedef struct Code {
    const struct Code *older;
    Instruction *instructions;
    InstructionInfo *infos;
    Scope *scopes;
    // A map has a bit for each slot, set if it holds a reference just before the instruction.
    uint32_t *maps;
    LoopEntry *loop_entries;
    uint32_t instruction_count;
    uint16_t loop_entry_count, scope_count;
    uint16_t frame_size;
    uint16_t generation;       // zero for cold code
    bool has_late_calls;       // resolved after it was translated, and so not inlined
    uint8_t replacement_count; // how often its compiled code has met too much that it did not expect

    // The rest is for hot_code.c.
    CodeHoldings holdings;
    ListNode node;
    uint32_t pins;
    bool is_superseded, is_active;
} Code;

// A bytecode that refers to the constant pool. All codes share what is learnt about it.
struct Site {
    uint16_t bci, index;
    uint8_t opcode;
    bool is_resolved;
    uint8_t argument_slots;
    uint32_t receivers[2]; // as in an object's header
    uint16_t receiver_calls[2];
    uint32_t calls;
    Method *caller;
    union {
        Class *class;
        Field *field;
        const Ref *constant;
        ResolvedCall call;
    };
};

struct Translation {
    const Code *newest;
    Site *sites;             // by rising bci
    LoopCounter *counters;   // likewise
    const struct Flow *flow; // kept for the translator, once the method has been inlined
    uint16_t site_count, counter_count;
    int32_t countdown; // calls until the next translation
    bool has_subroutines;
    bool has_run_out;
    bool is_busy; // a thread is translating it again
};

// These never collect.
const Code *code_of(const Value *frame, const Instruction *pc);

static inline const InstructionInfo *code_info(const Code *code, const Instruction *pc) {
    return &code->infos[pc - code->instructions];
}

static inline uint32_t code_map_words(uint32_t frame_size) {
    return (frame_size + 31) / 32;
}

// The method that an if_overridden asks about.
static inline Method *instruction_method(const Instruction *instruction) {
    return &((const Class *)(uintptr_t)(uint32_t)instruction->number)->methods[instruction->c];
}

// A load_root of an object that the translator knew has its class in `b` and `c`, and an array's length in
// `d` and `e`.
static inline Class *instruction_root_class(const Instruction *load) {
    return (Class *)(uintptr_t)(load->b | (uint32_t)load->c << 16);
}

static inline int32_t instruction_root_length(const Instruction *load) {
    return (int32_t)(load->d | (uint32_t)load->e << 16);
}

enum { NO_SLOT = UINT16_MAX, CALL_ARGUMENT_MASK_BITS = 32 };

// The slot that a call passes as the callee's local `index`, or NO_SLOT for a long's second half and beyond
// the last argument. `d` and `e` of the range shape have a bit for each of the first 32 that is a value.
uint16_t call_argument(const Instruction *call, CallShape shape, unsigned index);

// Steps from an instruction's scope out to the frame's own method.
typedef struct {
    const Scope *scope; // NULL at the end
    uint32_t bci;
    bool is_in_body; // so its handlers apply, and it holds its lock if it is synchronized
} ScopeWalk;

static inline ScopeWalk scope_walk_start(const Code *code, const InstructionInfo *info) {
    return (ScopeWalk){&code->scopes[info->scope], info->bci, !info->is_outside_body};
}

static inline ScopeWalk scope_walk_next(const Code *code, ScopeWalk walk) {
    return (ScopeWalk){walk.scope == code->scopes ? NULL : &code->scopes[walk.scope->caller],
                       walk.scope->caller_bci, true};
}

#define FOR_EACH_SCOPE(walk, code, info) \
    for (ScopeWalk walk = scope_walk_start(code, info); (walk).scope; (walk) = scope_walk_next(code, walk))

static inline bool scope_walk_holds_lock(ScopeWalk walk) {
    return walk.is_in_body && walk.scope->method->access & JVM_ACC_SYNCHRONIZED;
}

// The handler for this entry of the exception table, if that covers the place.
static inline const Instruction *scope_walk_catcher(ScopeWalk walk, unsigned entry) {
    const ExceptionHandler *handler = &walk.scope->method->handlers[entry];
    return walk.is_in_body && walk.bci >= handler->start && walk.bci < handler->end
               ? walk.scope->catchers[entry]
               : NULL;
}

// The bytecode of the frame's own method that `pc` belongs to.
uint32_t code_outermost_bci(const Code *code, const Instruction *pc);
// Of the bytecode that `pc` belongs to.
Site *code_site(const Value *frame, const Instruction *pc);
// NULL if that bytecode is no site.
Site *translation_site(const Translation *translation, uint32_t bci);
