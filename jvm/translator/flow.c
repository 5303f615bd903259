// Cuts a method into blocks, and finds which locals hold a reference at the start of each.
//
// A local counts for as long as it holds a reference on every path, whether or not it is read again. That is
// how long HotSpot's interpreter keeps an object alive, and programs that watch weak references rely on it.
#include "jvm/classfile/descriptor.h"
#include "jvm/translator/translator.h"
#include "kernel/panic.h"

#include <string.h>

typedef struct {
    Translator *translator;
    const Method *method;
    Flow *flow;
    size_t words;
    bool *is_stale; // by block: its successors have not seen its current state
    uint32_t first_stale;
} Analysis;

typedef void EdgeVisitor(Analysis *analysis, uint32_t from, uint32_t to, const uint32_t *references);

static bool is_switch(uint8_t opcode) {
    return opcode == JVM_OPC_tableswitch || opcode == JVM_OPC_lookupswitch;
}

static bool has_target(uint8_t opcode) {
    return (opcode >= JVM_OPC_ifeq && opcode <= JVM_OPC_jsr) || is_switch(opcode) ||
           opcode == JVM_OPC_ifnull || opcode == JVM_OPC_ifnonnull;
}

// A jsr counts as falling through, to where its subroutine returns.
static bool falls_through(uint8_t opcode) {
    return opcode != JVM_OPC_goto && opcode != JVM_OPC_athrow &&
           !(opcode >= JVM_OPC_ret && opcode <= JVM_OPC_return);
}

static unsigned stored_slots(uint8_t opcode) {
    if (opcode == JVM_OPC_lstore || opcode == JVM_OPC_dstore)
        return 2;
    return (opcode >= JVM_OPC_istore && opcode <= JVM_OPC_astore) || opcode == JVM_OPC_iinc;
}

bool flow_is_site(const Method *method, const Bytecode *bytecode) {
    switch (bytecode->opcode) {
    case JVM_OPC_ldc:
    case JVM_OPC_ldc2_w: {
        uint8_t tag = method->holder->pool.tags[bytecode->index];
        return tag < JVM_CONSTANT_Integer || tag > JVM_CONSTANT_Double;
    }
    case JVM_OPC_getstatic ... JVM_OPC_new:
    case JVM_OPC_anewarray:
    case JVM_OPC_checkcast:
    case JVM_OPC_instanceof:
    case JVM_OPC_multianewarray: return true;
    default: return false;
    }
}

static void visit_targets(Analysis *analysis, uint32_t bci, const Bytecode *bytecode, EdgeVisitor *visit,
                          const uint32_t *references) {
    if (has_target(bytecode->opcode))
        visit(analysis, bci, (uint32_t)bytecode->target, references);
    for (uint32_t i = 0; is_switch(bytecode->opcode) && i < (uint32_t)bytecode->value; i++)
        visit(analysis, bci, (uint32_t)bytecode_switch_case(analysis->method->code, bci, i).target,
              references);
}

// Until the blocks are numbered, `block_indexes` holds these.
enum { STARTS_BLOCK = 1, STARTS_LOOP = 2 };

static void mark_target(Analysis *analysis, uint32_t from, uint32_t to, UNUSED const uint32_t *references) {
    analysis->flow->block_indexes[to] |= to <= from ? STARTS_BLOCK | STARTS_LOOP : STARTS_BLOCK;
}

// A lambda form casts a local and stores it back, which changes nothing. Follows which local is on top of the
// stack, and returns whether the bytecode is such a store.
static bool stores_back(const Method *method, const Bytecode *bytecode, uint32_t *local_on_top) {
    bool is_same = bytecode->opcode == JVM_OPC_astore && bytecode->index == *local_on_top;
    if (bytecode->opcode != JVM_OPC_checkcast && bytecode->opcode != JVM_OPC_dup)
        *local_on_top = bytecode->opcode == JVM_OPC_aload ? bytecode->index : NO_SLOT;
    return is_same && method->flags & METHOD_LAMBDA_FORM;
}

static void mark_block_starts(Analysis *analysis) {
    const Method *method = analysis->method;
    Flow *flow = analysis->flow;
    uint16_t *marks = flow->block_indexes;
    uint32_t local_on_top = NO_SLOT;
    Bytecode bytecode;
    FOR_EACH_BYTECODE (bytecode, bci, method, 0, method->code.length) {
        visit_targets(analysis, bci, &bytecode, mark_target, NULL);
        if (has_target(bytecode.opcode) || !falls_through(bytecode.opcode))
            marks[bci + bytecode.length] |= STARTS_BLOCK;
        unsigned stored = stores_back(method, &bytecode, &local_on_top) ? 0 : stored_slots(bytecode.opcode);
        for (uint32_t local = bytecode.index; local < bytecode.index + stored; local++)
            if (local >= method->max_locals)
                translator_fail(analysis->translator, TRANSLATION_INCONSISTENT_STACK);
            else if (flow->store_counts[local] < 2)
                flow->store_counts[local]++;
        flow->site_count += flow_is_site(method, &bytecode);
        flow->has_subroutines |= bytecode.opcode == JVM_OPC_jsr;
    }
    marks[0] |= STARTS_BLOCK;
    for (const ExceptionHandler *entry = method->handlers; entry < method->handlers + method->handler_count;
         entry++) {
        marks[entry->start] |= STARTS_BLOCK;
        marks[entry->end] |= STARTS_BLOCK;
        marks[entry->handler] |= STARTS_BLOCK;
    }
}

static void make_blocks(Analysis *analysis) {
    Flow *flow = analysis->flow;
    uint32_t length = analysis->method->code.length;
    VECTOR(Block) blocks = {0};
    for (uint32_t bci = 0; bci < length; bci++) {
        unsigned mark = flow->block_indexes[bci];
        if (!mark)
            continue;
        if (blocks.count)
            blocks.items[blocks.count - 1].end = bci;
        flow->block_indexes[bci] = (uint16_t)blocks.count;
        *APPEND(analysis->translator, blocks) =
            (Block){.start = bci, .end = length, .is_loop_header = mark & STARTS_LOOP};
    }
    ASSERT(blocks.items); // a method has code
    flow->blocks = blocks.items;
    flow->block_count = blocks.count;
}

static void set_bit(uint32_t *bits, uint32_t index, bool value) {
    bits[index / 32] = (bits[index / 32] & ~(1U << index % 32)) | (uint32_t)value << index % 32;
}

static void merge(Analysis *analysis, UNUSED uint32_t from, uint32_t to, const uint32_t *references) {
    uint32_t index = analysis->flow->block_indexes[to];
    Block *block = &analysis->flow->blocks[index];
    bool has_changed = !block->references;
    if (has_changed)
        block->references = memcpy(SCRATCH(analysis->translator, uint32_t, analysis->words), references,
                                   analysis->words * sizeof *references);
    for (size_t i = 0; i < analysis->words; i++) {
        has_changed |= (block->references[i] & ~references[i]) != 0;
        block->references[i] &= references[i];
    }
    // An edge that is followed twice is counted twice, which only costs a chance to skip a merge.
    block->predecessor_count++;
    if (has_changed) {
        analysis->is_stale[index] = true;
        analysis->first_stale = MIN(analysis->first_stale, index);
    }
}

// Code that has never run, or that ends in a throw, is kept out of the way of the rest.
static bool suggests_cold(const Method *method, uint32_t bci, const Bytecode *bytecode) {
    if (bytecode->opcode == JVM_OPC_checkcast || bytecode->opcode == JVM_OPC_instanceof)
        return false; // null passes these without resolving them
    return bytecode->opcode == JVM_OPC_athrow ||
           (flow_is_site(method, bytecode) && !translation_site(method->translation, bci)->is_resolved);
}

// `after` becomes the state at the block's end, and `throughout` what holds at every point in it.
static void propagate(Analysis *analysis, Block *block, uint32_t *after, uint32_t *throughout) {
    const Method *method = analysis->method;
    memcpy(after, block->references, analysis->words * sizeof *after);
    memcpy(throughout, after, analysis->words * sizeof *after);
    Bytecode bytecode = {0};
    FOR_EACH_BYTECODE (bytecode, bci, method, block->start, block->end) {
        for (unsigned i = 0; i < stored_slots(bytecode.opcode); i++) {
            set_bit(after, bytecode.index + i, bytecode.opcode == JVM_OPC_astore);
            if (bytecode.opcode != JVM_OPC_astore)
                set_bit(throughout, bytecode.index + i, false);
        }
        visit_targets(analysis, bci, &bytecode, merge, after);
        block->is_cold |= is_hot(analysis->translator) && suggests_cold(method, bci, &bytecode);
    }
    if (falls_through(bytecode.opcode) && block->end < method->code.length)
        merge(analysis, block->start, block->end, after);
    for (const ExceptionHandler *entry = method->handlers; entry < method->handlers + method->handler_count;
         entry++)
        if (block->start >= entry->start && block->start < entry->end)
            merge(analysis, block->start, entry->handler, throughout);
}

static void mark_reference_parameters(const Method *method, uint32_t *references) {
    uint32_t local = 0;
    if (!method_is_static(method))
        set_bit(references, local++, true);
    FOR_EACH_PARAMETER (parameter, method->descriptor->text) {
        BasicType type = descriptor_type(*parameter);
        set_bit(references, local, type == TYPE_REFERENCE);
        local += type_slot_count(type);
    }
}

static void find_references(Analysis *analysis) {
    Flow *flow = analysis->flow;
    uint32_t *after = SCRATCH(analysis->translator, uint32_t, analysis->words);
    uint32_t *throughout = SCRATCH(analysis->translator, uint32_t, analysis->words);
    analysis->is_stale = SCRATCH(analysis->translator, bool, flow->block_count);
    mark_reference_parameters(analysis->method, after);
    merge(analysis, 0, 0, after);
    while (analysis->first_stale < flow->block_count) {
        uint32_t index = analysis->first_stale++;
        if (analysis->is_stale[index]) {
            analysis->is_stale[index] = false;
            propagate(analysis, &flow->blocks[index], after, throughout);
        }
    }
}

void flow_analyze(Translator *translator, const Method *method, Flow *flow) {
    *flow = (Flow){.block_indexes = SCRATCH(translator, uint16_t, method->code.length + 1),
                   .store_counts = SCRATCH(translator, uint8_t, method->max_locals)};
    Analysis analysis = {translator, method, flow, .words = code_map_words(method->max_locals)};
    mark_block_starts(&analysis);
    make_blocks(&analysis);
    find_references(&analysis);
}
