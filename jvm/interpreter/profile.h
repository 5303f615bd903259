// What running code has noted for the translator and the compiler. Nothing here collects.
//
// Cold code counts calls and receivers in its method's sites, which all callers share. Hot code that is to be
// compiled counts the ways of each branch, and gives each virtual call a site of its own. So it learns what
// an inlined method does for this one caller.
#pragma once

#include "jvm/interpreter/code.h"

// By Operation; NULL for one that is neither a branch nor a switch.
extern const Handler handlers_counting_branches[OPERATION_COUNT];
// Likewise, for a type test or a store into an array of objects.
extern const Handler handlers_noting_class[OPERATION_COUNT];
// For a static, direct or selected call whose instruction names its site.
Handler handlers_counting_call(Operation call);

// The part of a code that stands for one method.
typedef struct {
    const Code *code;
    uint32_t scope;
} Context;

typedef struct {
    const Class *class;
    uint32_t calls; // at least this many
} Receiver;

enum { RECEIVER_LIMIT = 6 };

typedef struct {
    uint32_t calls, count;
    Receiver receivers[RECEIVER_LIMIT]; // the most frequent first
} CallProfile;

void profile_note_receiver(Site *site, const Class *class);

// An instruction that notes the class of its operand `b` keeps that in `number`. `e` is set by a null.
enum { NO_CLASS_YET, SEVERAL_CLASSES };
void profile_note_class(Instruction *instruction, const Class *class, const Method *method);

// NULL unless it has met just one.
static inline const Class *profile_only_class(const Instruction *instruction) {
    return instruction->number == SEVERAL_CLASSES ? NULL
                                                  : (const Class *)(uintptr_t)(uint32_t)instruction->number;
}

// What knows best how `callee` behaves when it is called from `bci` of `caller`.
Context profile_context_of_call(Context caller, uint32_t bci, const Method *callee);
CallProfile profile_of_call(Context context, const Site *site);
// How often the call is made for each call of the method that holds it.
float profile_frequency(const Site *site);

// Whether hot code has found a usual receiver for a call that it makes in the general way.
bool profile_has_news(const Code *code);

// How often a branch or a switch has gone to its `which`th successor: a branch's target comes first.
static inline uint32_t profile_edge_count(const Instruction *instruction, Operation operation,
                                          uint32_t which) {
    return operation_is_switch(operation) ? instruction->table->arms[which].count
           : which                        ? instruction->e
                                          : instruction->d;
}
