// Resolution of constant-pool entries (JVMS 5.4.3), with access checks and loader constraints. A result or
// a LinkageError is remembered. None of this initialises the class that it finds; all of it can collect.
#pragma once

#include "jvm/classfile/class.h"

Class *resolve_class(JavaThread *thread, Class *holder, unsigned index);
// With the checks that `opcode` (getfield, putstatic...) makes in `caller`.
Field *resolve_field(JavaThread *thread, Method *caller, unsigned index, uint8_t opcode);
// A String, Class, MethodType, MethodHandle or Dynamic entry, as a root of the holder's loader that never
// changes. A primitive Dynamic entry comes boxed.
const Ref *resolve_constant(JavaThread *thread, Class *holder, unsigned index);

typedef enum __attribute__((packed)) {
    CALL_STATIC,    // `method`, once its holder is initialised
    CALL_DIRECT,    // `method`, after a null check of the receiver
    CALL_VIRTUAL,   // the receiver's vtable[table_index]
    CALL_INTERFACE, // the receiver's itable row for method->holder, at table_index
    CALL_ADAPTER,   // the static `method`, with `*appendix` as an extra last argument unless that is NULL
    // The signature-polymorphic methods that the interpreter itself carries out; `method` is the declaration.
    CALL_INVOKE_BASIC,
    CALL_LINK_TO_STATIC,
    CALL_LINK_TO_SPECIAL,
    CALL_LINK_TO_VIRTUAL,
    CALL_LINK_TO_INTERFACE,
} CallKind;

typedef struct {
    CallKind kind;
    int32_t table_index;
    Method *method;
    Class *receiver_class; // if not NULL, an interface that the receiver must be checked to implement
    const Ref *appendix;   // a root of the caller's loader
} ResolvedCall;

// For any of the five invoke opcodes. An invokedynamic is linked once for each `bci`.
bool resolve_call(JavaThread *thread, Method *caller, uint32_t bci, unsigned index, uint8_t opcode,
                  ResolvedCall *call);
