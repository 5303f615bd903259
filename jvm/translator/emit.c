// Appending nodes, with their reference maps.
#include "jvm/translator/translator.h"
#include "kernel/panic.h"

#include <string.h>

Label label_new(Translator *translator) {
    (void)APPEND(translator, translator->labels);
    return translator->labels.count - 1;
}

void label_bind(Translator *translator, Label label) {
    translator->labels.items[label] = translator->nodes.count;
    translator->is_reachable = true;
    translator->can_retarget = false;
}

static uint32_t map_word(const Translator *translator, uint32_t first_slot) {
    uint32_t bits = 0;
    for (uint32_t slot = first_slot; slot < MIN(first_slot + 32, translator->top); slot++) {
        const Operand *operand = &translator->slots[slot];
        bits |= (uint32_t)(operand->type == TYPE_REFERENCE && !operand->is_constant && operand->slot == slot)
                << slot % 32;
    }
    return bits;
}

// Returns the map's number. Neighbours often have the same map, and share it.
static uint32_t record_map(Translator *translator) {
    uint32_t words = code_map_words(translator->slot_capacity);
    ASSERT(words > 0);
    for (uint32_t i = 0; i < words; i++)
        *APPEND(translator, translator->maps) = map_word(translator, i * 32);
    const uint32_t *map = translator->maps.items + translator->maps.count - words;
    bool is_repeated = translator->maps.count > words;
    for (uint32_t i = 0; is_repeated && i < words; i++)
        is_repeated = map[i] == (map - words)[i];
    if (is_repeated)
        translator->maps.count -= words;
    return translator->maps.count / words - 1;
}

Node *emit(Translator *translator, Operation operation, Instruction instruction) {
    unsigned traits = operation_traits(operation);
    const Activation *current = translator->current;
    // Any unresolved instruction can collect, even if its operation cannot.
    bool needs_map = traits & SAFEPOINT || operation == OP_load_root;
    InstructionInfo info = {.operation = operation,
                            .type = TYPE_VOID,
                            .is_cold = translator->is_cold,
                            .is_outside_body = translator->is_outside_body,
                            .scope = current ? (uint16_t)current->scope : 0,
                            .bci = current ? (uint16_t)current->bci : 0,
                            .map = needs_map ? record_map(translator) : 0};
    Node *node = APPEND(translator, translator->nodes);
    *node = (Node){.instruction = instruction, .info = info};
    translator->can_retarget = false;
    if (traits & ENDS)
        translator->is_reachable = false;
    return node;
}

Operand *emit_result(Translator *translator, Operation operation, Instruction instruction, unsigned consumed,
                     BasicType type) {
    instruction.a = (uint16_t)(translator->top - consumed);
    emit(translator, operation, instruction)->info.type = stack_type(type);
    operand_drop(translator, consumed);
    translator->can_retarget = type != TYPE_VOID;
    return operand_push_result(translator, type);
}

void emit_jump(Translator *translator, Operation operation, Label target) {
    emit(translator, operation, (Instruction){0})->target = target;
}
