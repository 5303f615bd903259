// The abstract frame: the operand stack and the locals.
#include "jvm/heap/object.h"
#include "jvm/translator/translator.h"

static const Operand unusable = {.type = TYPE_VOID};

Operand operand_constant(BasicType type, Value value) {
    bool is_object = type == TYPE_REFERENCE && value.ref;
    return (Operand){.type = stack_type(type),
                     .is_constant = true,
                     .is_non_null = is_object,
                     .exact = is_object ? ref_class(value.ref) : NULL,
                     .value = value};
}

// Only code that verification skips, as it does dead code in old classes, can fail these checks.
static void require(Translator *translator, bool condition) {
    if (UNLIKELY(!condition))
        translator_fail(translator, TRANSLATION_INCONSISTENT_STACK);
}

Operand *operand_at(Translator *translator, unsigned depth) {
    require(translator,
            translator->top >= depth + (translator->current ? translator->current->stack_base : 0));
    return &translator->slots[translator->top - depth];
}

static Operand *push_slot(Translator *translator, Operand operand) {
    require(translator, translator->top + 1 < translator->slot_capacity);
    translator->slots[translator->top] = operand;
    translator->frame_size = MAX(translator->frame_size, translator->top + 2); // one more for a void result
    return &translator->slots[translator->top++];
}

Operand *operand_push(Translator *translator, Operand operand) {
    if (operand.type == TYPE_VOID)
        return NULL;
    Operand *pushed = push_slot(translator, operand);
    if (type_slot_count(operand.type) == 2)
        push_slot(translator, unusable);
    return pushed;
}

Operand *operand_push_result(Translator *translator, BasicType type) {
    return operand_push(translator, operand_in_slot(type, translator->top));
}

void operand_drop(Translator *translator, unsigned slot_count) {
    translator->top = (uint32_t)(operand_at(translator, slot_count) - translator->slots);
}

static bool is_in_slot(const Operand *operand, uint32_t slot) {
    return operand->type != TYPE_VOID && !operand->is_constant && operand->slot == slot;
}

static Instruction load_of_object(Translator *translator, const Operand *operand, uint32_t slot) {
    Ref object = operand->value.ref;
    uint32_t class = ref_object(object)->class;
    uint32_t length = class_is_array(ref_class(object)) ? (uint32_t)array_length(object) : 0;
    return (Instruction){.a = (uint16_t)slot,
                         .b = (uint16_t) class,
                         .c = (uint16_t)(class >> 16),
                         .d = (uint16_t)length,
                         .e = (uint16_t)(length >> 16),
                         .root = operand->root ? operand->root : lasting_root(translator, object)};
}

// Returns the operand as it is once its value is in `slot`.
static Operand copy_to(Translator *translator, Operand operand, uint32_t slot) {
    if (operand.type == TYPE_VOID || is_in_slot(&operand, slot))
        return operand;
    Instruction instruction = {.a = (uint16_t)slot, .b = operand.slot, .wide = operand.value};
    Operation operation = operand.is_constant ? OP_constant : OP_move;
    if (operand.is_constant && operand.type == TYPE_REFERENCE && operand.value.ref) {
        instruction = load_of_object(translator, &operand, slot);
        operation = OP_load_root;
    }
    emit(translator, operation, instruction)->info.type = operand.type;
    return (Operand){operand.type,           .is_non_null = operand.is_non_null,
                     .slot = (uint16_t)slot, .is_boolean = operand.is_boolean,
                     .exact = operand.exact, .call_site = operand.call_site};
}

void operand_bring_home(Translator *translator, uint32_t slot) {
    translator->slots[slot] = copy_to(translator, translator->slots[slot], slot);
}

uint16_t operand_use(Translator *translator, unsigned depth) {
    const Operand *operand = operand_at(translator, depth);
    if (operand->is_constant)
        operand_bring_home(translator, translator->top - depth);
    return operand->slot;
}

void operands_bring_stack_home(Translator *translator, unsigned kept) {
    for (uint32_t slot = translator->current->stack_base; slot + kept < translator->top; slot++)
        operand_bring_home(translator, slot);
}

// A result that is only computed to be stored is computed in its final place.
void operand_pop_into(Translator *translator, BasicType type, uint32_t slot) {
    Operand *operand = operand_at(translator, type_slot_count(type));
    uint32_t home = (uint32_t)(operand - translator->slots);
    if (translator->can_retarget && is_in_slot(operand, home) && last_node(translator)->instruction.a == home)
        last_node(translator)->instruction.a = operand->slot = (uint16_t)slot;
    Operand stored = copy_to(translator, *operand, slot);
    if (is_in_slot(operand, home) && home != slot)
        last_node(translator)->uses_up_b = true;
    translator->top = home;
    translator->slots[slot] = stored;
    if (type_slot_count(type) == 2)
        translator->slots[slot + 1] = unusable;
}

// What an inlined method learns may hold on only one of its paths, so its callers do not hear of it.
void operand_note_non_null(Translator *translator, unsigned depth) {
    uint32_t checked = operand_at(translator, depth)->slot;
    for (uint32_t slot = MAX(checked, translator->current->locals); slot < translator->top; slot++)
        if (is_in_slot(&translator->slots[slot], checked))
            translator->slots[slot].is_non_null = true;
}

// A subroutine may keep a reference in a local for one caller and a number for another. So in a method that
// has any, each local gets a second slot for references, which always holds one.
static uint32_t local_slot(Translator *translator, BasicType type, uint32_t local) {
    const Activation *current = translator->current;
    require(translator, local + type_slot_count(type) <= current->method->max_locals);
    bool uses_second = current->flow.has_subroutines && type == TYPE_REFERENCE;
    return current->locals + local + (uses_second ? current->method->max_locals : 0);
}

void translate_load(Translator *translator, BasicType type, uint32_t local) {
    Operand operand = translator->slots[local_slot(translator, type, local)];
    operand.type = type;
    operand_push(translator, operand);
}

// An inlined method need not store a local that gets its only value from a constant or from its caller.
static bool fix_local(Translator *translator, const Operand *value, uint32_t local) {
    Activation *current = translator->current;
    if (!current->caller || current->flow.store_counts[local] != 1 ||
        local < current->method->argument_slots || (!value->is_constant && value->slot >= current->locals))
        return false;
    translator->slots[current->locals + local] = current->fixed_locals[local] = *value;
    return true;
}

// An ordinary method's own locals stay in their slots, where a stack walk may read them.
static bool may_defer_stores(const Activation *activation) {
    return activation->caller || activation->method->flags & METHOD_LAMBDA_FORM;
}

// A constant object stays in sight until the block ends, unless a handler could want it sooner. A lambda form
// chooses between two handles by storing each in the same local, and a customised one stores its own.
static bool defer_store(Translator *translator, const Operand *value, uint32_t slot) {
    const Activation *current = translator->current;
    if (!may_defer_stores(current) || current->method->handler_count || !value->is_constant ||
        !value->is_non_null)
        return false;
    translator->slots[slot] = *value;
    return true;
}

void operands_finish_stores(Translator *translator) {
    const Activation *current = translator->current;
    for (uint32_t local = 0; may_defer_stores(current) && local < current->method->max_locals; local++)
        if (current->fixed_locals[local].type == TYPE_VOID &&
            translator->slots[current->locals + local].is_constant)
            operand_bring_home(translator, current->locals + local);
}

void translate_store(Translator *translator, BasicType type, uint32_t local) {
    unsigned size = type_slot_count(type);
    const Operand *value = operand_at(translator, size);
    if (type == TYPE_REFERENCE && value->type != TYPE_REFERENCE)
        type = TYPE_INT; // a return address
    uint32_t slot = local_slot(translator, type, local);
    if (translator->current->fixed_locals[local].type != TYPE_VOID)
        return operand_drop(translator, size); // see stores_back
    for (uint32_t other = translator->current->stack_base; other + size < translator->top; other++)
        if (is_in_slot(&translator->slots[other], slot) ||
            is_in_slot(&translator->slots[other], slot + size - 1))
            operand_bring_home(translator, other);
    if (!fix_local(translator, value, local) && !defer_store(translator, value, slot)) {
        operand_pop_into(translator, type, slot);
        return;
    }
    operand_drop(translator, size);
    if (size == 2)
        translator->slots[slot + 1] = unusable;
}

// Slots from `lowest` up are being rewritten, so a value that is in one of them has to move along.
static void shuffle_one(Translator *translator, uint32_t to, uint32_t from, uint32_t lowest) {
    Operand operand = translator->slots[from];
    translator->slots[to] =
        !operand.is_constant && operand.slot >= lowest ? copy_to(translator, operand, to) : operand;
}

// Copies the top `count` slots to below the `skipped` slots under them.
static void duplicate(Translator *translator, unsigned count, unsigned skipped) {
    uint32_t lowest = (uint32_t)(operand_at(translator, count + skipped) - translator->slots);
    uint32_t old_top = translator->top;
    for (unsigned i = 0; i < count; i++)
        push_slot(translator, skipped ? unusable : translator->slots[lowest + i]);
    if (!skipped)
        return;
    for (uint32_t from = old_top; from-- > lowest;)
        shuffle_one(translator, from + count, from, lowest);
    for (unsigned i = 0; i < count; i++)
        shuffle_one(translator, lowest + i, lowest + count + skipped + i, lowest);
}

void translate_shuffle(Translator *translator, uint8_t opcode) {
    if (opcode == JVM_OPC_swap) {
        duplicate(translator, 1, 1);
        operand_drop(translator, 1);
    } else if (opcode >= JVM_OPC_dup) {
        duplicate(translator, 1 + (opcode - JVM_OPC_dup) / 3U, (opcode - JVM_OPC_dup) % 3U);
    } else {
        operand_drop(translator, opcode == JVM_OPC_pop ? 1 : 2);
    }
}
