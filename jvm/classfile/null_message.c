#include "jvm/classfile/null_message.h"

#include "jvm/classfile/bytecode.h"
#include "jvm/classfile/debug_tables.h"
#include "jvm/classfile/descriptor.h"
#include "jvm/classfile/names.h"
#include "jvm/classfile/operand_sources.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// How many dereferences are spelt out, and how deep array indexes may nest.
enum { DETAIL_LIMIT = 5, NESTING_LIMIT = 64, MESSAGE_SIZE = 16 * KIB };

typedef struct {
    const Method *method;
    const ConstantPool *pool;
    OperandSources **states;
    char *text;
    size_t length;
    unsigned nesting;
} Message;

PRINTF_LIKE(2) static void say(Message *message, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t length =
        vsnprintf(message->text + message->length, MESSAGE_SIZE - message->length, format, arguments);
    va_end(arguments);
    message->length = MIN(message->length + length, MESSAGE_SIZE - 1);
}

// Object and String lose their package. Among parameters, so does whatever starts like them.
static void say_type(Message *message, Name name, bool is_parameter) {
    size_t compared = strlen("java.lang.Object") + !is_parameter;
    bool is_short = strncmp(name.text, "java.lang.Object", compared) == 0 ||
                    strncmp(name.text, "java.lang.String", compared) == 0;
    say(message, "%s", name.text + (is_short ? strlen("java.lang.") : 0));
}

static void say_member(Message *message, unsigned index) {
    const ConstantPool *pool = message->pool;
    say_type(message, names_dotted(pool_text(pool, pool->entries[index].member.class_index)->text), false);
    say(message, ".%s", pool_member_name(pool, index)->text);
}

static void say_method(Message *message, unsigned index) {
    say_member(message, index);
    say(message, "(");
    const char *separator = "";
    FOR_EACH_PARAMETER (parameter, pool_member_descriptor(message->pool, index)->text) {
        say(message, "%s", separator);
        say_type(message, names_type(parameter), true);
        separator = ", ";
    }
    say(message, ")");
}

// From 1, or 0 if the slot holds none.
static unsigned parameter_number(const Method *method, unsigned slot) {
    unsigned number = 1, end = !method_is_static(method);
    if (slot < end)
        return 0;
    FOR_EACH_PARAMETER (parameter, method->descriptor->text) {
        end += type_slot_count(descriptor_type(*parameter));
        if (slot < end)
            return number;
        number++;
    }
    return 0;
}

static void say_local(Message *message, uint32_t load_bci, unsigned slot, const OperandSources *at_use) {
    const Symbol *name = method_local_name(message->method, slot, load_bci);
    bool is_unchanged = slot < 64 && !(at_use->written_locals >> slot & 1);
    if (name)
        say(message, "%s", name->text);
    else if (is_unchanged && slot == 0 && !method_is_static(message->method))
        say(message, "this");
    else if (is_unchanged && parameter_number(message->method, slot))
        say(message, "<parameter%u>", parameter_number(message->method, slot));
    else
        say(message, "<local%u>", slot);
}

static bool is_call(uint8_t opcode) {
    return opcode >= JVM_OPC_invokevirtual && opcode <= JVM_OPC_invokeinterface;
}

// The instruction that pushed the slot `depth` below the top of the stack before `bci`.
static bool find_source(const Message *message, uint32_t bci, unsigned depth, uint32_t *source_bci,
                        Bytecode *source) {
    const OperandSources *state = message->states[bci];
    if (!state || depth >= state->size)
        return false;
    *source_bci = state->sources[state->size - 1 - depth];
    return bytecode_decode(message->method->code, *source_bci, source);
}

static bool say_operand(Message *message, uint32_t bci, unsigned depth, unsigned detail);

static void say_element(Message *message, uint32_t bci, unsigned detail) {
    message->nesting++;
    if (!say_operand(message, bci, 1, detail - 1))
        say(message, "<array>");
    say(message, "[");
    if (!say_operand(message, bci, 0, detail))
        say(message, "...");
    say(message, "]");
    message->nesting--;
}

// Writes the operand as a Java expression. False if it has none, or if no detail is left.
static bool say_operand(Message *message, uint32_t bci, unsigned depth, unsigned detail) {
    uint32_t source_bci;
    Bytecode source;
    if (detail == 0 || message->nesting > NESTING_LIMIT || message->length == MESSAGE_SIZE - 1 ||
        !find_source(message, bci, depth, &source_bci, &source))
        return false;
    bool is_two_bytes = message->method->code.data[source_bci] == JVM_OPC_sipush; // HotSpot drops their sign
    switch (source.opcode) {
    case JVM_OPC_iload:
    case JVM_OPC_aload: say_local(message, source_bci, source.index, message->states[bci]); return true;
    case JVM_OPC_aconst_null: say(message, "null"); return true;
    case JVM_OPC_sipush:
        say(message, "%d", is_two_bytes ? (uint16_t)source.value : source.value);
        return true;
    case JVM_OPC_iaload:
    case JVM_OPC_aaload: say_element(message, source_bci, detail); return true;
    case JVM_OPC_getstatic: say_member(message, source.index); return true;
    case JVM_OPC_getfield:
        if (say_operand(message, source_bci, 0, detail - 1))
            say(message, ".");
        say(message, "%s", pool_member_name(message->pool, source.index)->text);
        return true;
    case JVM_OPC_invokevirtual ... JVM_OPC_invokeinterface: say_method(message, source.index); return true;
    default: return false;
    }
}

static void say_cause(Message *message, uint32_t bci) {
    unsigned depth = operand_slots_taken(message->method, bci) - 1; // what was null is the first operand
    uint32_t source_bci;
    Bytecode source;
    if (!find_source(message, bci, depth, &source_bci, &source))
        return;
    say(message, " because %s\"", is_call(source.opcode) ? "the return value of " : "");
    if (say_operand(message, bci, depth, DETAIL_LIMIT))
        say(message, "\" is null");
}

static bool say_failed_call(Message *message, unsigned index) {
    if (symbol_equals(pool_member_name(message->pool, index),
                      "<init>")) // the program made the exception itself
        return false;
    say(message, "Cannot invoke \"");
    say_method(message, index);
    say(message, "\"");
    return true;
}

static bool say_failure(Message *message, const Bytecode *instruction) {
    static const char *const elements[] = {"int",    "long",         "float", "double",
                                           "object", "byte/boolean", "char",  "short"};
    uint8_t opcode = instruction->opcode;
    switch (opcode) {
    case JVM_OPC_iaload ... JVM_OPC_saload:
        say(message, "Cannot load from %s array", elements[opcode - JVM_OPC_iaload]);
        return true;
    case JVM_OPC_iastore ... JVM_OPC_sastore:
        say(message, "Cannot store to %s array", elements[opcode - JVM_OPC_iastore]);
        return true;
    case JVM_OPC_arraylength: say(message, "Cannot read the array length"); return true;
    case JVM_OPC_athrow: say(message, "Cannot throw exception"); return true;
    case JVM_OPC_monitorenter: say(message, "Cannot enter synchronized block"); return true;
    case JVM_OPC_monitorexit: say(message, "Cannot exit synchronized block"); return true;
    case JVM_OPC_getfield:
    case JVM_OPC_putfield:
        say(message, "Cannot %s field \"%s\"", opcode == JVM_OPC_getfield ? "read" : "assign",
            pool_member_name(message->pool, instruction->index)->text);
        return true;
    case JVM_OPC_invokevirtual:
    case JVM_OPC_invokespecial:
    case JVM_OPC_invokeinterface: return say_failed_call(message, instruction->index);
    default: return false;
    }
}

char *null_message(const Method *method, uint32_t bci) {
    Message message = {.method = method, .pool = &method->holder->pool, .text = malloc(MESSAGE_SIZE)};
    Bytecode instruction;
    if (!message.text || !bytecode_decode(method->code, bci, &instruction) ||
        !say_failure(&message, &instruction)) {
        free(message.text);
        return NULL;
    }
    Arena arena = {0};
    message.states = operand_sources_find(&arena, method, bci);
    if (message.states)
        say_cause(&message, bci);
    arena_destroy(&arena);
    return message.text;
}
