#include "jvm/interpreter/builtins.h"

#include "jvm/interpreter/code.h"
#include "jvm/jni/native.h"
#include "jvm/linker/describe.h"
#include "jvm/linker/loader.h"
#include "jvm/options/options.h"
#include "jvm/runtime/exceptions.h"
#include "kernel/panic.h"

#include <stdlib.h>

typedef struct BuiltinTable {
    const Builtin *builtins;
    struct BuiltinTable *next; // of the same class
} BuiltinTable;

// By class name. Written only before Java code runs.
static AddressMap builtin_tables, intrinsic_tables, leaf_tables;

static void add_table(AddressMap *tables, const char *class_name, const Builtin *builtins) {
    Symbol *name = symbol_from(class_name);
    BuiltinTable *table = malloc(sizeof *table);
    ASSERT(name && table);
    *table = (BuiltinTable){builtins, address_map_get(tables, name)};
    ASSERT(address_map_put(tables, name, table));
}

void builtins_register(const char *class_name, const Builtin *builtins) {
    add_table(&builtin_tables, class_name, builtins);
}

void intrinsics_register(const char *class_name, const Builtin *intrinsics) {
    add_table(&intrinsic_tables, class_name, intrinsics);
}

void leaves_register(const char *class_name, const Builtin *leaves) {
    add_table(&leaf_tables, class_name, leaves);
}

static BuiltinFunction find_registered(AddressMap *tables, const Method *method) {
    if (method->holder->loader != &boot_loader)
        return NULL;
    for (const BuiltinTable *table = address_map_get(tables, method->holder->name); table;
         table = table->next)
        for (const Builtin *builtin = table->builtins; builtin->name; builtin++)
            if (symbol_equals(method->name, builtin->name) &&
                symbol_equals(method->descriptor, builtin->descriptor))
                return builtin->function;
    return NULL;
}

static Value call_native(JavaThread *thread, Value *locals) {
    return jni_call_native(thread, frame_header(locals)->method, locals);
}

// What the call asked for, which may be another method than the one selected.
static const Method *resolved_method(const FrameHeader *header) {
    const Site *site = frame_header(header->caller_frame)->method
                           ? code_site(header->caller_frame, header->caller_pc)
                           : NULL;
    return site && site->call.kind < CALL_ADAPTER ? site->call.method : header->method;
}

static Value throw_for_missing_body(JavaThread *thread, Value *locals) {
    // Making the error overwrites this frame.
    const FrameHeader saved = *frame_header(locals), *header = &saved;
    const Method *method = header->method;
    const Class *receiver = ref_class(locals[0].ref);
    // The error belongs to the caller, so this frame stays out of its stack trace.
    const Instruction *pc = thread->pc;
    thread->frame = header->caller_frame;
    thread->pc = header->caller_pc;
    if (method->failure_class)
        throw_new(thread, method->failure_class, "%s", method->failure_message);
    else
        THROW(thread, AbstractMethodError, "%s",
              describe_abstract_call(receiver, resolved_method(header), method).text);
    *frame_header(locals) = saved;
    thread->frame = locals;
    thread->pc = pc;
    return VALUE_VOID;
}

BuiltinFunction builtins_find(const Method *method) {
    if (method->failure_class || method->access & JVM_ACC_ABSTRACT)
        return throw_for_missing_body;
    BuiltinFunction registered = find_registered(&builtin_tables, method);
    return !registered && method->access & JVM_ACC_NATIVE ? call_native : registered;
}

BuiltinFunction builtins_find_intrinsic(const Method *method) {
    return find_registered(&intrinsic_tables, method);
}

// Under that stress every allocation collects.
BuiltinFunction builtins_find_leaf(const Method *method) {
    return options.stress_gc_in_runtime ? NULL : find_registered(&leaf_tables, method);
}
