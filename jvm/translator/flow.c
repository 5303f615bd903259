// Cuts a method into blocks, and finds which locals hold a reference at the start of each.
//
// A local counts for as long as it holds a reference on every path, whether or not it is read again. That is
// how long HotSpot's interpreter keeps an object alive, and programs that watch weak references rely on it.
#include "jvm/classfile/descriptor.h"
#include "jvm/linker/loader.h"
#include "jvm/translator/translator.h"

#include <string.h>

typedef struct {
    Translator *translator;
    const Method *method;
    Flow *flow;
    Arena *arena; // for the result, or NULL if that is not kept
    size_t words;
    bool *is_stale; // by block: its successors have not seen its current state
    uint32_t first_stale;
} Analysis;

typedef void EdgeVisitor(Analysis *analysis, uint32_t from, uint32_t to, const uint32_t *references);

static void *allocate(Analysis *analysis, size_t size) {
    Scratch *scratch = &analysis->translator->scratch;
    return analysis->arena ? scratch_require(scratch, arena_allocate(analysis->arena, size))
                           : scratch_allocate(scratch, size);
}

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
enum { STARTS_BLOCK = 1, STARTS_LOOP = 2, IS_SITE = 4, THROWS = 8 };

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
        marks[bci] |= flow_is_site(method, &bytecode)     ? IS_SITE
                      : bytecode.opcode == JVM_OPC_athrow ? THROWS
                                                          : 0;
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
    for (uint32_t bci = 0; bci < length; bci++)
        flow->block_count += flow->block_indexes[bci] & STARTS_BLOCK;
    Block *block = flow->blocks = allocate(analysis, flow->block_count * sizeof(Block));
    for (uint32_t bci = 0; bci < length; bci++) {
        unsigned mark = flow->block_indexes[bci];
        if (mark & STARTS_BLOCK) {
            block += bci > 0;
            flow->block_indexes[bci] = (uint16_t)(block - flow->blocks);
            *block = (Block){
                .start = bci, .first_site = (uint16_t)flow->site_count, .is_loop_header = mark & STARTS_LOOP};
        }
        flow->site_count += !!(mark & IS_SITE);
        block->end = bci + 1;
        block->end_site = (uint16_t)flow->site_count;
        block->throws |= !!(mark & THROWS);
    }
}

static void note_handlers(const Method *method, const Flow *flow) {
    const Block *end = flow->blocks + flow->block_count;
    for (uint16_t i = 0; i < method->handler_count; i++)
        for (Block *block = flow_block_at(flow, method->handlers[i].start);
             block < end && block->start < method->handlers[i].end; block++) {
            block->first_handler = block->end_handler ? block->first_handler : i;
            block->end_handler = i + 1;
        }
}

static void set_bit(uint32_t *bits, uint32_t index, bool value) {
    bits[index / 32] = (bits[index / 32] & ~(1U << index % 32)) | (uint32_t)value << index % 32;
}

static void merge(Analysis *analysis, UNUSED uint32_t from, uint32_t to, const uint32_t *references) {
    uint32_t index = analysis->flow->block_indexes[to];
    Block *block = &analysis->flow->blocks[index];
    bool has_changed = !block->references;
    if (has_changed)
        block->references = memcpy(allocate(analysis, analysis->words * sizeof *references), references,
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
    }
    if (falls_through(bytecode.opcode) && block->end < method->code.length)
        merge(analysis, block->start, block->end, after);
    FOR_EACH_HANDLER (i, method, block)
        merge(analysis, block->start, method->handlers[i].handler, throughout);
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

static Flow *analyze(Translator *translator, const Method *method, Arena *arena) {
    Analysis analysis = {translator, method, .arena = arena, .words = code_map_words(method->max_locals)};
    Flow *flow = analysis.flow = allocate(&analysis, sizeof(Flow));
    flow->block_indexes = allocate(&analysis, (method->code.length + 1) * sizeof(uint16_t));
    flow->store_counts = allocate(&analysis, method->max_locals);
    mark_block_starts(&analysis);
    make_blocks(&analysis);
    note_handlers(method, flow);
    find_references(&analysis);
    return flow;
}

// Most methods are translated once. One that is inlined is translated many times.
Flow flow_of(Translator *translator, const Method *method) {
    if (!is_hot(translator) || method == translator->method)
        return *analyze(translator, method, NULL);
    const Flow **kept = &method->translation->flow;
    if (!__atomic_load_n(kept, __ATOMIC_ACQUIRE)) // partner: the store below
        __atomic_store_n(kept, analyze(translator, method, &method->holder->loader->arena), __ATOMIC_RELEASE);
    Flow flow = **kept;
    flow.blocks =
        memcpy(SCRATCH(translator, Block, flow.block_count), flow.blocks, flow.block_count * sizeof(Block));
    return flow;
}

bool flow_block_is_cold(const Translator *translator, const Block *block) {
    const Activation *current = translator->current;
    if (!is_hot(translator) || current->is_cold || block->throws)
        return is_hot(translator);
    const Site *sites = current->method->translation->sites;
    for (const Site *site = sites + block->first_site; site < sites + block->end_site; site++)
        // Null passes a type test without resolving it.
        if (!site->is_resolved && site->opcode != JVM_OPC_checkcast && site->opcode != JVM_OPC_instanceof)
            return true;
    return false;
}
