// Appending nodes, with their reference maps.
#include "jvm/translator/translator.h"

Label label_new(Translator *translator) {
    (void)APPEND(translator, translator->labels);
    return translator->labels.count - 1;
}

void label_bind(Translator *translator, Label label) {
    translator->labels.items[label] = translator->nodes.count;
    translator->is_reachable = true;
    translator->can_retarget = false;
}

static void write_map(const Translator *translator, uint32_t end, uint32_t *map) {
    const Activation *current = translator->current;
    uint32_t first = current ? current->locals : 0;
    for (uint32_t word = 0; word < code_map_words(end); word++)
        map[word] = word < code_map_words(first) ? current->outer_map[word] : 0;
    for (uint32_t slot = first; slot < end; slot++) {
        const Operand *operand = &translator->slots[slot];
        map[slot / 32] |=
            (uint32_t)((operand->type == TYPE_REFERENCE) & !operand->is_constant & (operand->slot == slot))
            << slot % 32;
    }
}

uint32_t *map_below(Translator *translator, uint32_t end) {
    uint32_t *map = SCRATCH(translator, uint32_t, code_map_words(end));
    write_map(translator, end, map);
    return map;
}

// Returns the map's number. Neighbours often have the same map, and share it.
static uint32_t record_map(Translator *translator) {
    uint32_t start = translator->maps.count, words = code_map_words(translator->top);
    for (uint32_t i = 0; i <= words; i++)
        *APPEND(translator, translator->maps) = words;
    uint32_t *maps = translator->maps.items;
    write_map(translator, translator->top, maps + start + 1);
    bool is_repeated = start > 0;
    for (uint32_t i = 0; is_repeated && i <= words; i++)
        is_repeated = maps[start + i] == maps[translator->last_map + i];
    if (is_repeated) {
        translator->maps.count = start;
        return translator->map_count - 1;
    }
    translator->last_map = start;
    return translator->map_count++;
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
