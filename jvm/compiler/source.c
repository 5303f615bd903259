// Takes a steady copy of the register code, which other cores are running, and finds its live slots.
#include "jvm/classfile/descriptor.h"
#include "jvm/compiler/ir.h"
#include "jvm/interpreter/profile.h"
#include "jvm/interpreter/site.h"
#include "jvm/interpreter/stack_walk.h"
#include "jvm/linker/memo.h"
#include "jvm/linker/well_known.h"
#include "jvm/threads/java_thread.h"

#include <string.h>

enum {
    INSTRUCTION_LIMIT = 8000,
    // A method that keeps finding new paths gets them all.
    COMPILATIONS_THAT_PRUNE = 4,
};

static Site *site_of(const Code *code, const InstructionInfo *info) {
    return translation_site(code->scopes[info->scope].method->translation, info->bci);
}

static bool is_field_access(Operation operation) {
    return (operation >= OP_get_byte && operation <= OP_put_ref) ||
           (operation >= OP_get_char && operation <= OP_put_short);
}

static void read_site(Graph *graph, const InstructionInfo *info, SourceInstruction *copy) {
    Site *site = site_of(graph->code, info);
    copy->is_unresolved = info->is_unresolved && !site_is_ready(site);
    if (info->is_unresolved && !copy->is_unresolved) {
        Operation operation = site_specialize(site, &copy->instruction, info->operation);
        copy->operation = operation == OP_put_any ? info->operation : operation;
        copy->needs_fence = operation == OP_put_any;
    }
    // Collectors clear a referent, and a program may wait for that in a loop.
    if (is_field_access(info->operation) && !copy->is_unresolved)
        copy->is_volatile = site->field->access & JVM_ACC_VOLATILE || field_is_referent(site->field);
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

static void read_instruction(Graph *graph, uint32_t index) {
    const InstructionInfo *info = &graph->code->infos[index];
    SourceInstruction *copy = &graph->source[index];
    *copy = (SourceInstruction){graph->code->instructions[index],
                                info->operation,
                                info->type,
                                .has_met_null = info->has_met_null,
                                .has_thrown = info->has_thrown,
                                .is_visited = info->is_visited ||
                                              graph->code->compilation_count >= COMPILATIONS_THAT_PRUNE};
    copy->has_class_profile =
        info->is_watched && !copy->is_visited && copy->instruction.number != NO_CLASS_YET;
    if (info->is_unresolved || is_field_access(info->operation))
        read_site(graph, info, copy);
    if (operation_is_call(info->operation) && operation_shape(info->operation) == SHAPE_RANGE &&
        copy->instruction.c >= COMPILED_ARGUMENT_LIMIT - 1)
        graph_refuse(graph, "a call has too many arguments");
    if (operation_traits(info->operation) & SAFEPOINT || info->is_unresolved)
        find_catchers(graph, index);
}

uint32_t source_successor_count(const Graph *graph, uint32_t index) {
    const SourceInstruction *source = &graph->source[index];
    unsigned traits = operation_traits(source->operation);
    return operation_is_switch(source->operation) ? source->instruction.table->count + 1
                                                  : (uint32_t) !!(traits & JUMPS) + !(traits & ENDS);
}

uint32_t source_successor(const Graph *graph, uint32_t index, uint32_t which) {
    const SourceInstruction *source = &graph->source[index];
    if (operation_is_switch(source->operation))
        return (uint32_t)(source->instruction.table->arms[which].target - graph->code->instructions);
    bool is_target = operation_traits(source->operation) & JUMPS && which == 0;
    return is_target ? (uint32_t)(source->instruction.target - graph->code->instructions) : index + 1;
}

uint32_t source_edge_count(const Graph *graph, uint32_t index, uint32_t which) {
    const SourceInstruction *source = &graph->source[index];
    return profile_edge_count(&source->instruction, source->operation, which) +
           graph->source[source_successor(graph, index, which)].is_visited;
}

static void add_reads(const Graph *graph, const SourceInstruction *source, uint32_t *live) {
    const Instruction *instruction = &source->instruction;
    Operation operation = source->operation;
    unsigned traits =
        operation == OP_return_value && source->type == TYPE_VOID ? 0 : operation_traits(operation);
    const uint16_t operands[] = {instruction->a, instruction->b, instruction->c, instruction->d,
                                 instruction->e};
    for (unsigned i = 0; i < COUNT_OF(operands); i++)
        if (traits & READS_A << MIN(i, 3))
            bit_set(live, operands[i]);
    for (unsigned i = 0; operation_is_call(operation) &&
                         i < (operation_shape(operation) == SHAPE_RANGE ? instruction->c : 4U);
         i++)
        if (call_argument(instruction, operation_shape(operation), i) != NO_SLOT)
            bit_set(live, call_argument(instruction, operation_shape(operation), i));
    for (unsigned i = 0; operation == OP_new_multi_array && i < instruction->c; i++)
        bit_set(live, instruction->b + i);
    const Method *method = graph->code->scopes[0].method;
    for (unsigned i = 0;
         (operation == OP_call_builtin || operation == OP_try_intrinsic) && i < method->argument_slots; i++)
        if (graph->parameter_types[i] != TYPE_VOID)
            bit_set(live, i);
}

// A handler finds the exception in a slot, so what was there does not reach it.
static void add_live_on_throw(const Graph *graph, uint32_t index, uint32_t *live) {
    const Code *code = graph->code;
    const SourceInstruction *source = &graph->source[index];
    for (unsigned i = 0; i < source->catcher_count; i++) {
        Catcher catcher = source->catchers[i];
        for (uint32_t word = 0; word < code_map_words(code->frame_size); word++)
            live[word] |= graph->source[catcher.instruction].live[word] &
                          ~(word == catcher.slot / 32 ? 1U << catcher.slot % 32 : 0);
    }
    if (source->holds_lock)
        FOR_EACH_SCOPE (walk, code, &code->infos[index])
            if (scope_walk_holds_lock(walk))
                bit_set(live, walk.scope->stack_base - 1U);
}

const uint32_t *source_live_on_throw(Graph *graph, uint32_t index) {
    if (!graph->source[index].catcher_count && !graph->source[index].holds_lock)
        return NULL;
    uint32_t *live = SCRATCH(graph, uint32_t, code_map_words(graph->code->frame_size));
    add_live_on_throw(graph, index, live);
    return live;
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

static bool writes_slot(const SourceInstruction *source) {
    return operation_traits(source->operation) & WRITES && source->type != TYPE_VOID;
}

// Returns whether it found more.
static bool update_liveness(const Graph *graph, uint32_t index, uint32_t *live) {
    const SourceInstruction *source = &graph->source[index];
    uint32_t words = code_map_words(graph->code->frame_size);
    for (uint32_t word = 0; word < words; word++)
        live[word] = 0;
    for (uint32_t i = 0, count = source_successor_count(graph, index); i < count; i++) {
        const uint32_t *after = graph->source[source_successor(graph, index, i)].live;
        for (uint32_t word = 0; word < words; word++)
            live[word] |= after[word];
    }
    if (writes_slot(source))
        bit_clear(live, source->instruction.a);
    add_reads(graph, source, live);
    add_live_on_throw(graph, index, live);
    bool has_changed = false;
    for (uint32_t word = 0; word < words; word++) {
        has_changed |= live[word] != source->live[word];
        source->live[word] = live[word];
    }
    return has_changed;
}

static bool has_news(const Graph *graph, uint32_t index, const uint32_t *changed_at, uint32_t since) {
    const SourceInstruction *source = &graph->source[index];
    for (uint32_t i = 0, count = source_successor_count(graph, index); i < count; i++)
        if (changed_at[source_successor(graph, index, i)] > since)
            return true;
    for (unsigned i = 0; i < source->catcher_count; i++)
        if (changed_at[source->catchers[i].instruction] > since)
            return true;
    return false;
}

// Steps are numbered through all the passes, so an instruction's last one was `count` steps ago.
static void find_live_slots(Graph *graph) {
    uint32_t count = graph->code->instruction_count;
    size_t words = code_map_words(graph->code->frame_size);
    uint32_t *sets = SCRATCH(graph, uint32_t, (count + 1) * words);
    uint32_t *changed_at = SCRATCH(graph, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        graph->source[i].live = sets + i * words;
    for (uint32_t step = 1, latest = 1, i = count - 1; step <= latest + count;
         step++, i = (i ? i : count) - 1)
        if ((step <= count || has_news(graph, i, changed_at, step - count - 1)) &&
            update_liveness(graph, i, sets + count * words))
            latest = changed_at[i] = step;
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
    find_live_slots(graph);
}

typedef struct {
    uint32_t from;          // plus one; zero until it is reached
    const Catcher *catcher; // NULL unless it is by an exception
} Arrival;

static Arrival *find_paths(Graph *graph) {
    Arrival *arrivals = SCRATCH(graph, Arrival, graph->code->instruction_count);
    VECTOR(uint32_t) work = {0};
    *APPEND(graph, work) = 0;
    while (work.count) {
        uint32_t index = work.items[--work.count];
        uint32_t ordinary = source_successor_count(graph, index);
        for (uint32_t i = 0; i < ordinary + graph->source[index].catcher_count; i++) {
            const Catcher *catcher = i < ordinary ? NULL : &graph->source[index].catchers[i - ordinary];
            uint32_t next = catcher ? catcher->instruction : source_successor(graph, index, i);
            if (!arrivals[next].from) {
                arrivals[next] = (Arrival){index + 1, catcher};
                *APPEND(graph, work) = next;
            }
        }
    }
    return arrivals;
}

// Verification has made sure that a live slot has the same type on every path, so any one path tells it.
BasicType *source_slot_types(Graph *graph, uint32_t index) {
    const Code *code = graph->code;
    const Arrival *arrivals = find_paths(graph);
    BasicType *types = memset(SCRATCH(graph, BasicType, code->frame_size), TYPE_VOID, code->frame_size);
    for (; index != 0; index = arrivals[index].from - 1) {
        if (!arrivals[index].from)
            graph_refuse(graph, "the loop cannot be reached");
        const SourceInstruction *source = &graph->source[arrivals[index].from - 1];
        const Catcher *catcher = arrivals[index].catcher;
        BasicType *type = catcher               ? &types[catcher->slot]
                          : writes_slot(source) ? &types[source->instruction.a]
                                                : NULL;
        if (type && *type == TYPE_VOID)
            *type = catcher ? TYPE_REFERENCE : source->type;
    }
    for (unsigned slot = 0; slot < code->frame_size; slot++)
        if (types[slot] == TYPE_VOID)
            types[slot] = graph->parameter_types[slot];
    return types;
}
