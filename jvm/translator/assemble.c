// Turns the laid-out nodes into a Code.
#include "jvm/interpreter/handlers.h"
#include "jvm/interpreter/hot_code.h"
#include "jvm/interpreter/profile.h"
#include "jvm/linker/loader.h"
#include "jvm/translator/translator.h"

#include <string.h>

typedef struct {
    Translator *translator;
    Code *code;
    uint32_t *places; // by node; a dropped node has the place of the next
} Assembly;

void *lasting_allocate(Translator *translator, size_t size) {
    return scratch_require(&translator->scratch,
                           is_hot(translator)
                               ? hot_code_allocate(&translator->holdings, size)
                               : arena_allocate(&translator->method->holder->loader->arena, size));
}

// Sharing a root lets the compiler see that two constants are one.
const Ref *lasting_root(Translator *translator, Ref object) {
    for (const CodeRoot *root = translator->holdings.roots; root; root = root->next)
        if (*root->slot == object)
            return root->slot;
    CodeRoot *root = LASTING(translator, CodeRoot, 1);
    *root = (CodeRoot){
        scratch_require(&translator->scratch, root_add(&translator->method->holder->loader->roots, object)),
        translator->holdings.roots};
    return (translator->holdings.roots = root)->slot;
}

static bool is_needed(const Translator *translator, const Node *node) {
    return !node->is_dropped &&
           (node->info.operation != OP_reserve_frame || translator->frame_size > FRAME_UNCHECKED_SLOTS);
}

static void assign_places(Assembly *assembly) {
    const Translator *translator = assembly->translator;
    for (uint32_t i = 0; i < translator->order.count; i++) {
        uint32_t index = translator->order.items[i];
        assembly->places[index] = assembly->code->instruction_count;
        assembly->code->instruction_count += is_needed(translator, &translator->nodes.items[index]);
    }
}

static const Instruction *instruction_at(const Assembly *assembly, Label label) {
    return &assembly->code->instructions[assembly->places[assembly->translator->labels.items[label]]];
}

static void write_instruction(const Assembly *assembly, const Node *node, uint32_t place) {
    Instruction *instruction = &assembly->code->instructions[place];
    Operation operation = node->info.operation;
    *instruction = node->instruction;
    assembly->code->infos[place] = node->info;
    assembly->code->infos[place].map *= code_map_words(assembly->code->frame_size);
    if (operation_traits(operation) & JUMPS)
        instruction->target = instruction_at(assembly, node->target);
    else if (operation == OP_reserve_frame)
        instruction->number = assembly->code->frame_size;
    else if (operation_is_switch(operation))
        for (SwitchArm *arm = instruction->table->arms;
             arm <= instruction->table->arms + instruction->table->count; arm++)
            arm->target = instruction_at(assembly, arm->label);
}

static void set_handlers(const Code *code, bool gathers_profile) {
    for (uint32_t i = code->instruction_count; i-- > 0;) {
        InstructionInfo *info = &code->infos[i];
        Handler counting =
            handlers_counting_branches[info->operation] ?: handlers_noting_class[info->operation];
        info->is_watched = gathers_profile && counting && !info->is_unresolved;
        code->instructions[i].handler = info->is_watched ? counting : code_handler(code, i);
    }
}

// The maps were recorded before the frame's size was known.
static uint32_t *widen_maps(Translator *translator) {
    size_t words = code_map_words(translator->frame_size);
    uint32_t *maps = LASTING(translator, uint32_t, translator->map_count * words);
    const uint32_t *recorded = translator->maps.items;
    for (size_t i = 0; i < translator->map_count; i++, recorded += 1 + recorded[0])
        for (size_t word = 0; word < recorded[0]; word++)
            maps[i * words + word] = recorded[1 + word];
    return maps;
}

static void write_catchers(const Assembly *assembly, Scope *scope, const Label *labels) {
    if (scope->method->handler_count)
        scope->catchers = LASTING(assembly->translator, const Instruction *, scope->method->handler_count);
    for (unsigned i = 0; i < scope->method->handler_count; i++)
        if (labels[i] != NO_LABEL)
            scope->catchers[i] = instruction_at(assembly, labels[i]);
}

static void write_tables(const Assembly *assembly) {
    Translator *translator = assembly->translator;
    Code *code = assembly->code;
    code->maps = widen_maps(translator);
    code->scope_count = (uint16_t)translator->scopes.count;
    code->scopes = memcpy(LASTING(translator, Scope, translator->scopes.count), translator->scopes.items,
                          translator->scopes.count * sizeof(Scope));
    for (uint32_t scope = 0; scope < translator->catchers.count; scope++)
        write_catchers(assembly, &code->scopes[scope], translator->catchers.items[scope]);
    code->loop_entry_count = (uint16_t)translator->loops.count;
    code->loop_entries = LASTING(translator, LoopEntry, code->loop_entry_count);
    for (unsigned i = 0; i < code->loop_entry_count; i++)
        code->loop_entries[i] = (LoopEntry){translator->loops.items[i].bci,
                                            instruction_at(assembly, translator->loops.items[i].label)};
}

Code *assemble_code(Translator *translator) {
    Code *code = LASTING(translator, Code, 1);
    code->frame_size = (uint16_t)translator->frame_size;
    code->generation = (uint16_t)translator->generation;
    Assembly assembly = {translator, code, SCRATCH(translator, uint32_t, translator->nodes.count)};
    assign_places(&assembly);
    code->instructions = LASTING(translator, Instruction, code->instruction_count);
    code->infos = LASTING(translator, InstructionInfo, code->instruction_count);
    for (uint32_t i = 0; i < translator->order.count; i++) {
        uint32_t index = translator->order.items[i];
        if (is_needed(translator, &translator->nodes.items[index]))
            write_instruction(&assembly, &translator->nodes.items[index], assembly.places[index]);
    }
    set_handlers(code, is_for_compiler(translator));
    write_tables(&assembly);
    return code;
}
