// Walks a method's blocks. A block is translated once control is known to reach it, so the side of a branch
// that a constant rules out is never looked at. Between blocks, the whole operand stack is at home.
#include "jvm/classfile/descriptor.h"
#include "jvm/interpreter/tiers.h"
#include "jvm/linker/members.h"
#include "jvm/translator/translator.h"

static bool is_synchronized(const Method *method) {
    return method->access & JVM_ACC_SYNCHRONIZED;
}

static bool has_stack_of(const Block *block, const Operand *stack, uint32_t depth) {
    bool matches = block->stack_depth == depth;
    for (uint32_t i = 0; matches && i < depth; i++)
        matches = (block->stack_types[i] == TYPE_REFERENCE) == (stack[i].type == TYPE_REFERENCE);
    return matches;
}

static Label reach(Translator *translator, Block *block, const Operand *stack, uint32_t depth) {
    Activation *current = translator->current;
    if (block->is_reached) {
        if (!has_stack_of(block, stack, depth))
            translator_fail(translator, TRANSLATION_INCONSISTENT_STACK);
        return block->label;
    }
    block->is_reached = true;
    block->stack_depth = depth;
    block->stack_types = depth ? SCRATCH(translator, BasicType, depth) : NULL;
    for (uint32_t i = 0; i < depth; i++)
        block->stack_types[i] = stack[i].type;
    current->first_pending = MIN(current->first_pending, (uint32_t)(block - current->flow.blocks));
    current->pending_count++;
    return block->label = label_new(translator);
}

static Block *block_at(Translator *translator, uint32_t bci) {
    const Activation *current = translator->current;
    if (bci >= current->method->code.length || !flow_block_at(&current->flow, bci)->references)
        translator_fail(translator, TRANSLATION_INCONSISTENT_STACK);
    return flow_block_at(&current->flow, bci);
}

Label block_reach(Translator *translator, uint32_t bci, unsigned consumed) {
    operands_finish_stores(translator);
    operands_bring_stack_home(translator, consumed);
    const Operand *stack = &translator->slots[translator->current->stack_base];
    return reach(translator, block_at(translator, bci), stack,
                 (uint32_t)(operand_at(translator, consumed) - stack));
}

static void reach_handlers(Translator *translator, const Block *block) {
    const Method *method = translator->current->method;
    const Operand exception = {.type = TYPE_REFERENCE};
    FOR_EACH_HANDLER (i, method, block)
        translator->catchers.items[translator->current->scope][i] =
            reach(translator, block_at(translator, method->handlers[i].handler), &exception, 1);
}

static void begin_block(Translator *translator, Block *block) {
    Activation *current = translator->current;
    block->is_translated = true;
    current->block = block;
    current->site = current->method->translation->sites + block->first_site;
    current->bci = current->next_bci = block->start;
    reach_handlers(translator, block);
}

void translate_goto(Translator *translator, uint32_t bci) {
    Activation *current = translator->current;
    Block *block = block_at(translator, bci);
    uint8_t first = current->method->code.data[bci];
    if (first >= JVM_OPC_ireturn && first <= JVM_OPC_return) {
        // Returning here keeps a constant result, such as a comparison's, in sight.
        translate_return(translator, current->method->return_type);
    } else if (block->predecessor_count == 1 && !block->is_reached && !block->is_loop_header &&
               !current->flow.has_subroutines &&
               flow_block_is_cold(translator, block) == translator->is_cold) {
        begin_block(translator, block); // nothing else leads there, so all that is known still holds
    } else {
        Label label = block_reach(translator, bci, 0);
        emit_jump(translator, bci <= current->bci ? OP_loop : OP_jump, label);
    }
}

static void load_block_state(Translator *translator, const Block *block) {
    const Activation *current = translator->current;
    uint32_t count = current->method->max_locals;
    for (uint32_t local = 0, slot = current->locals; slot < current->stack_base; local++, slot++) {
        // What follows the locals is the lock, or the reference slots of a method with subroutines.
        bool is_reference = local >= count || (!current->flow.has_subroutines &&
                                               block->references[local / 32] >> local % 32 & 1);
        bool is_fixed = local < count && current->fixed_locals[local].type != TYPE_VOID;
        translator->slots[slot] = is_fixed ? current->fixed_locals[local]
                                           : operand_in_slot(is_reference ? TYPE_REFERENCE : TYPE_INT, slot);
    }
    translator->top = current->stack_base;
    for (uint32_t i = 0; i < block->stack_depth; i++)
        operand_push_result(translator, block->stack_types[i]); // a long brings its second half
}

static LoopCounter *counter_at(const Translation *translation, uint32_t bci) {
    LoopCounter *counter = translation->counters;
    while (counter->bci != bci)
        counter++;
    return counter;
}

// A running loop can change to newer code at its header, if the operand stack is empty there.
static void translate_loop_header(Translator *translator, const Block *block) {
    *APPEND(translator, translator->loops) = (LoopLabel){(uint16_t)block->start, block->label};
    LoopCounter *counter = counter_at(translator->method->translation, block->start);
    bool is_known =
        counter->hot_generation || counter->countdown < ITERATIONS_UNTIL_HOT - ITERATIONS_UNTIL_KNOWN;
    if (!is_hot(translator) || (!is_known && translator->generation < LAST_GENERATION))
        emit(translator, OP_count_loop, (Instruction){.counter = counter});
    else if (!counter->hot_generation)
        counter->hot_generation = (uint16_t)translator->generation;
}

static void translate_until_jump(Translator *translator) {
    Activation *current = translator->current;
    while (translator->is_reachable &&
           !(current->join && current->join->is_reached && current->join->is_only_arm)) {
        Bytecode bytecode;
        if (current->next_bci == current->block->end) {
            translate_goto(translator, current->next_bci);
            continue;
        }
        current->bci = current->next_bci;
        bytecode_decode(current->method->code, current->bci, &bytecode);
        current->next_bci += bytecode.length;
        translate_bytecode(translator, &bytecode);
    }
}

static void translate_pending_blocks(Translator *translator) {
    Activation *current = translator->current;
    while (current->pending_count) {
        Block *block = &current->flow.blocks[current->first_pending++];
        if (!block->is_reached || block->is_translated)
            continue;
        current->pending_count--;
        translator->is_cold = flow_block_is_cold(translator, block);
        label_bind(translator, block->label);
        load_block_state(translator, block);
        begin_block(translator, block);
        if (block->is_loop_header && !current->caller && block->stack_depth == 0)
            translate_loop_header(translator, block);
        if (block->is_loop_header && is_for_compiler(translator))
            emit(translator, OP_count_to_compile, (Instruction){.number = compiler_loop_threshold()});
        translate_until_jump(translator);
    }
}

void translate_locking(Translator *translator, const Method *method, uint32_t locals, uint32_t slot) {
    while (translator->top < slot)
        operand_push_result(translator, TYPE_INT);
    Operand *lock =
        operand_push(translator, method_is_static(method)
                                     ? operand_constant(TYPE_REFERENCE, value_ref(*method->holder->mirror))
                                     : translator->slots[locals]);
    if (method_is_static(method))
        lock->root = method->holder->mirror;
    operand_bring_home(translator, slot);
    emit(translator, OP_monitor_enter, (Instruction){.b = (uint16_t)slot})->info.is_outside_body = true;
}

void translate_unlocking(Translator *translator, const Scope *scope) {
    if (is_synchronized(scope->method))
        emit(translator, OP_monitor_exit, (Instruction){.b = scope->stack_base - 1})->info.is_outside_body =
            true;
}

void translate_return_to_caller(Translator *translator, BasicType type) {
    uint16_t result = type == TYPE_VOID ? 0 : operand_use(translator, type_slot_count(type));
    translate_unlocking(translator, translator->scopes.items);
    emit(translator, OP_return_value, (Instruction){.b = result})->info.type = stack_type(type);
}

void translate_return(Translator *translator, BasicType type) {
    Activation *current = translator->current;
    translate_narrowing(translator, current->method->return_type);
    if (!current->join) {
        translate_return_to_caller(translator, type);
        return;
    }
    translate_unlocking(translator, &translator->scopes.items[current->scope]);
    current->join->is_only_arm &= current->pending_count == 0 && translator->is_cold == current->is_cold;
    join_arm(translator, current->join);
}

// A parameter that is never assigned stays wherever the caller has it.
static void take_arguments(Translator *translator) {
    Activation *current = translator->current;
    for (uint32_t local = 0; local < current->method->max_locals; local++) {
        uint32_t slot = current->locals + local;
        const Operand *argument = &translator->slots[slot];
        current->fixed_locals[local].type = TYPE_VOID;
        if (local >= current->method->argument_slots)
            translator->slots[slot].is_constant = false; // left over from the caller's stack
        if (local >= current->method->argument_slots || current->flow.has_subroutines)
            continue;
        if (current->flow.store_counts[local] ||
            (!argument->is_constant && argument->slot >= current->locals))
            operand_bring_home(translator, slot);
        if (!current->flow.store_counts[local])
            current->fixed_locals[local] = *argument;
    }
}

// See local_slot.
static void fill_reference_slots(Translator *translator) {
    const Activation *current = translator->current;
    for (uint32_t local = 0; local < current->method->max_locals; local++) {
        Operand parameter = translator->slots[current->locals + local];
        bool is_reference = local < current->method->argument_slots && parameter.type == TYPE_REFERENCE;
        uint32_t slot = current->locals + current->method->max_locals + local;
        translator->slots[slot] = is_reference ? parameter : operand_constant(TYPE_REFERENCE, value_ref(0));
        operand_bring_home(translator, slot);
    }
}

// Every constructor ends up in Object's, which is where an object with a finalizer is registered.
static void register_finalizer(Translator *translator) {
    const Operand *object = &translator->slots[translator->current->locals];
    if (!object->exact || object->exact->has_finalizer)
        emit(translator, OP_register_finalizer, (Instruction){.b = object->slot});
}

void translate_body(Translator *translator, Method *method, Flow flow, Join *join) {
    uint32_t locals = join ? join->slot : 0;
    Activation *caller = translator->current;
    Activation activation = {caller,
                             method,
                             flow,
                             .scope = translator->scopes.count,
                             .locals = locals,
                             .depth = caller ? caller->depth + 1 : 0,
                             .outer_map = map_below(translator, locals),
                             .is_cold = translator->is_cold,
                             .join = join,
                             .context = profile_context_of_call(caller ? caller->context : (Context){0},
                                                                caller ? caller->bci : 0, method),
                             .frequency = join ? join->frequency : 1};
    activation.stack_base =
        locals + method->max_locals * (activation.flow.has_subroutines ? 2 : 1) + is_synchronized(method);
    activation.fixed_locals = SCRATCH(translator, Operand, method->max_locals);
    translator->frame_size = MAX(translator->frame_size, activation.stack_base + 1);
    bool is_protected = method->handler_count || is_synchronized(method) ||
                        (caller && translator->scopes.items[caller->scope].is_protected);
    *APPEND(translator, translator->scopes) =
        (Scope){method, caller ? (uint16_t)caller->scope : 0, caller ? (uint16_t)caller->bci : 0,
                .stack_base = (uint16_t)activation.stack_base, .is_protected = is_protected};
    *APPEND(translator, translator->catchers) = SCRATCH(translator, Label, method->handler_count);
    translator->current = &activation;
    if (!method->holder->super && method_is_constructor(method))
        register_finalizer(translator);
    take_arguments(translator);
    if (caller && is_synchronized(method))
        translate_locking(translator, method, locals, activation.stack_base - 1);
    if (activation.flow.has_subroutines)
        fill_reference_slots(translator);
    translator->top = activation.stack_base;
    emit_jump(translator, OP_jump, block_reach(translator, 0, 0));
    translate_pending_blocks(translator);
    translator->current = caller;
    translator->is_cold = activation.is_cold;
}
