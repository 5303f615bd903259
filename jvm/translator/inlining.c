// Which calls are inlined, and how their arms meet again.
#include "jvm/interpreter/builtins.h"
#include "jvm/interpreter/stack_walk.h"
#include "jvm/translator/translator.h"

// Sizes are in bytes of bytecode.
enum {
    TRIVIAL_SIZE = 12, // no larger than the call that it replaces
    ORDINARY_SIZE = 325,
    FORCED_SIZE = 600, // method handles and the like, which mostly fold away
    ORDINARY_DEPTH = 18,
    FORCED_DEPTH = 100,
    NODES_THAT_DOUBLE_THE_PRICE = 150,
    NODE_BUDGET = 1200,
    FORCED_NODE_BUDGET = 3000,
    SCOPE_LIMIT = 2000,
    SELF_INLINING_LIMIT = 1,
};

// Inlined code reuses what its method has resolved.
static bool can_inline(const Translator *translator, const Method *callee) {
    const Translation *translation =
        __atomic_load_n(&callee->translation, __ATOMIC_ACQUIRE); // partner: translate_first
    return translation && !(callee->flags & METHOD_DONT_INLINE) && !translation->has_subroutines &&
           !stack_walk_reads_locals_of(callee) && !builtins_find(callee) &&
           !builtins_find_intrinsic(callee) && translator->scopes.count < SCOPE_LIMIT &&
           translator->top + callee->max_locals + callee->max_stack + SPARE_STACK_SLOTS <
               translator->slot_capacity;
}

static unsigned times_active(const Translator *translator, const Method *method) {
    unsigned count = 0;
    for (const Activation *activation = translator->current; activation; activation = activation->caller)
        count += activation->method == method;
    return count;
}

static unsigned ordinary_depth(const Translator *translator) {
    unsigned depth = 0;
    for (const Activation *activation = translator->current; activation; activation = activation->caller)
        depth += !(activation->method->flags & METHOD_FORCE_INLINE);
    return depth;
}

// A callee must be called often for its size, and the more so the larger the code has grown. At first, one of
// 50 bytes needs a call in 30 of the outermost method's, and one of 300 needs two in three.
static bool pays_for_its_size(const Translator *translator, const Method *callee, float frequency) {
    float size = (float)callee->code.length,
          growth = (float)translator->nodes.count / NODES_THAT_DOUBLE_THE_PRICE;
    float price = size * (1 + size / 50) / 3000;
    return size <= ORDINARY_SIZE && translator->nodes.count < NODE_BUDGET &&
           frequency >= price * (1 + growth * growth);
}

bool should_inline(const Translator *translator, const Method *callee, unsigned argument_slots,
                   const Join *join) {
    uint32_t size = callee->code.length;
    uint32_t depth = translator->current->depth;
    BasicType result = join->type;
    bool is_forced = callee->flags & METHOD_FORCE_INLINE && size <= FORCED_SIZE && !translator->is_cold;
    bool is_wanted = is_forced || size <= TRIVIAL_SIZE
                         ? depth < FORCED_DEPTH && translator->nodes.count < FORCED_NODE_BUDGET
                         : ordinary_depth(translator) < ORDINARY_DEPTH && !translator->is_cold &&
                               pays_for_its_size(translator, callee, join->frequency);
    // A method handle may drop a result, and only the JDK's checks tie its types to its target's.
    bool fits = callee->argument_slots == argument_slots &&
                (result == TYPE_VOID || stack_type(result) == stack_type(callee->return_type));
    // Many links of one chain of method handles run the same method, so forced inlining is no recursion.
    return is_wanted && fits && (is_forced || times_active(translator, callee) <= SELF_INLINING_LIMIT) &&
           can_inline(translator, callee);
}

// With only one arm, the result may stay a constant, or stay where the caller has it.
void join_arm(Translator *translator, Join *join) {
    unsigned size = type_slot_count(join->type);
    const Operand *result = operand_at(translator, size);
    if (size && join->is_only_arm && (result->is_constant || result->slot < join->slot)) {
        Operand kept = *result;
        translator->top = join->slot;
        operand_push(translator, kept);
    } else if (size) {
        operand_pop_into(translator, join->type, join->slot);
    }
    translator->top = join->slot + size;
    join->is_reached = true;
    if (join->is_only_arm)
        return;
    if (join->label == NO_LABEL)
        join->label = label_new(translator);
    emit_jump(translator, OP_jump, join->label);
}

void join_finish(Translator *translator, const Join *join) {
    if (join->label == NO_LABEL)
        return;
    label_bind(translator, join->label);
    translator->top = join->slot;
    operand_push_result(translator, join->type);
}
