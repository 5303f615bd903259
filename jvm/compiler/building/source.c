// Takes a steady copy of the register code, which other cores are running.
#include "jvm/classfile/descriptor.h"
#include "jvm/compiler/passes.h"
#include "jvm/interpreter/profile.h"
#include "jvm/interpreter/site.h"
#include "jvm/interpreter/stack_walk.h"
#include "jvm/linker/memo.h"
#include "jvm/linker/well_known.h"
#include "jvm/threads/java_thread.h"

#include <string.h>

enum {
    INSTRUCTION_LIMIT = 8000,
    // A method that keeps finding new paths gets them all, and the sooner the more it costs to compile.
    LEAST_REPLACEMENTS = 4,
    MOST_REPLACEMENTS = 10,
    REPLACED_INSTRUCTIONS = 3000,
};

static Site *site_of(const Code *code, const InstructionInfo *info) {
    return translation_site(code->scopes[info->scope].method->translation, info->bci);
}

static bool is_field_access(Operation operation) {
    return (operation >= OP_get_byte && operation <= OP_put_ref) ||
           (operation >= OP_get_char && operation <= OP_put_short);
}

// For an instruction that was translated before its site was resolved.
static void read_site(Graph *graph, const InstructionInfo *info, SourceInstruction *copy) {
    Site *site = site_of(graph->code, info);
    copy->is_unresolved = !site_is_ready(site);
    if (copy->is_unresolved)
        return;
    Operation operation = site_specialize(site, &copy->instruction, info->operation);
    copy->operation = operation == OP_put_any ? info->operation : operation;
    copy->needs_fence = operation == OP_put_any;
    copy->is_volatile = is_field_access(info->operation) && field_changes_unseen(site->field);
}

// NULL if the class is not resolved yet.
static const Class *caught_type(const Method *method, unsigned entry) {
    unsigned index = method->handlers[entry].catch_type_index;
    if (!index)
        return LOADED_CLASS(Object);
    const Class *memo =
        __atomic_load_n(&method->holder->pool.resolved[index], __ATOMIC_ACQUIRE); // partner: memo_record
    return (uintptr_t)memo & MEMO_ERROR_TAG ? NULL : memo;
}

static bool may_catch_lack_of_memory(const Method *method, unsigned entry) {
    unsigned index = method->handlers[entry].catch_type_index;
    const Symbol *name = index ? pool_text(&method->holder->pool, index) : NULL;
    return name && (symbol_equals(name, "java/lang/OutOfMemoryError") ||
                    symbol_equals(name, "java/lang/VirtualMachineError") ||
                    symbol_equals(name, "java/lang/Error") || symbol_equals(name, "java/lang/Throwable"));
}

// Leaving a synchronized method is left to the interpreter.
static void find_catchers(Graph *graph, uint32_t index) {
    const Code *code = graph->code;
    SourceInstruction *source = &graph->source[index];
    VECTOR(Catcher) catchers = {0};
    FOR_EACH_SCOPE (walk, code, &code->infos[index]) {
        for (unsigned i = 0; i < walk.scope->method->handler_count; i++)
            if (scope_walk_catcher(walk, i)) {
                source->catches_lack_of_memory |= may_catch_lack_of_memory(walk.scope->method, i);
                *APPEND(graph, catchers) = (Catcher){
                    (uint32_t)(scope_walk_catcher(walk, i) - code->instructions), walk.scope->stack_base,
                    source->has_thrown && !source->holds_lock ? caught_type(walk.scope->method, i) : NULL};
            }
        source->holds_lock |= scope_walk_holds_lock(walk);
    }
    source->is_caught = catchers.count && catchers.items[0].type && !source->is_unresolved &&
                        (operation_is_call(source->operation) || source->operation == OP_throw);
    if (catchers.count > UINT16_MAX)
        graph_refuse(graph, "too large");
    source->catchers = catchers.items;
    source->catcher_count = (uint16_t)catchers.count;
}

static bool is_unpredictable(const Code *code) {
    return code->replacement_count >= LEAST_REPLACEMENTS &&
           code->replacement_count >= MIN(REPLACED_INSTRUCTIONS / code->instruction_count, MOST_REPLACEMENTS);
}

static void read_instruction(Graph *graph, uint32_t index) {
    const InstructionInfo *info = &graph->code->infos[index];
    SourceInstruction *copy = &graph->source[index];
    *copy = (SourceInstruction){graph->code->instructions[index],
                                info->operation,
                                info->type,
                                .is_volatile = info->is_volatile,
                                .has_met_null = info->has_met_null,
                                .has_thrown = info->has_thrown,
                                .is_visited = info->is_visited || is_unpredictable(graph->code)};
    copy->has_class_profile =
        info->is_watched && !copy->is_visited && copy->instruction.number != NO_CLASS_YET;
    if (info->is_unresolved)
        read_site(graph, info, copy);
    if (operation_is_call(info->operation) && operation_shape(info->operation) == SHAPE_RANGE &&
        copy->instruction.c >= COMPILED_ARGUMENT_LIMIT - 1)
        graph_refuse(graph, "a call has too many arguments");
    if (graph->code->scopes[info->scope].is_protected &&
        (operation_traits(info->operation) & SAFEPOINT || info->is_unresolved))
        find_catchers(graph, index);
}

bool source_is_protected(const Graph *graph, uint32_t index) {
    FOR_EACH_SCOPE (walk, graph->code, &graph->code->infos[index]) {
        for (unsigned i = 0; i < walk.scope->method->handler_count; i++)
            if (scope_walk_catcher(walk, i))
                return true;
        if (scope_walk_holds_lock(walk))
            return true;
    }
    return false;
}

uint32_t source_edge_count(const Graph *graph, uint32_t index, uint32_t which) {
    const SourceInstruction *source = &graph->source[index];
    return profile_edge_count(&source->instruction, source->operation, which) +
           graph->source[source_successor(graph, index, which)].is_visited;
}

static void find_parameter_types(Graph *graph) {
    const Method *method = graph->code->scopes[0].method;
    BasicType *type = graph->parameter_types = SCRATCH(graph, BasicType, graph->code->frame_size);
    memset(type, TYPE_VOID, graph->code->frame_size);
    if (!method_is_static(method))
        *type++ = TYPE_REFERENCE;
    FOR_EACH_PARAMETER (parameter, method->descriptor->text) {
        *type = stack_type(descriptor_type(*parameter));
        type += type_slot_count(*type);
    }
}

void source_read(Graph *graph) {
    const Code *code = graph->code;
    const Method *method = code->scopes[0].method;
    if (code->instruction_count > INSTRUCTION_LIMIT || code->frame_size > COMPILED_FRAME_SLOT_LIMIT)
        graph_refuse(graph, "too large");
    if (method->argument_slots >= COMPILED_ARGUMENT_LIMIT)
        graph_refuse(graph, "too many parameters");
    if (stack_walk_reads_locals_of(method) || method->translation->has_subroutines)
        graph_refuse(graph, "needs an interpreted frame");
    graph->source = SCRATCH(graph, SourceInstruction, code->instruction_count);
    for (uint32_t i = 0; i < code->instruction_count; i++)
        read_instruction(graph, i);
    find_parameter_types(graph);
}
