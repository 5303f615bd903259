// Which calls are inlined, and how their arms meet again.
#include "jvm/interpreter/builtins.h"
#include "jvm/interpreter/stack_walk.h"
#include "jvm/translator/translator.h"

// Sizes are in bytes of bytecode.
enum {
    TRIVIAL_SIZE = 12, // no larger than the call that it replaces
    ORDINARY_SIZE = 100,
    FORCED_SIZE = 600, // method handles and the like, which mostly fold away
    ORDINARY_DEPTH = 8,
    FORCED_DEPTH = 32,
    NODE_BUDGET = 600,
    FORCED_NODE_BUDGET = 2000,
    SCOPE_LIMIT = UINT8_MAX,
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

bool should_inline(const Translator *translator, const Method *callee, unsigned argument_slots,
                   BasicType result) {
    uint32_t size = callee->code.length;
    uint32_t depth = translator->current->depth;
    bool is_forced = callee->flags & METHOD_FORCE_INLINE && size <= FORCED_SIZE && !translator->is_cold;
    bool is_wanted = is_forced || size <= TRIVIAL_SIZE
                         ? depth < FORCED_DEPTH && translator->nodes.count < FORCED_NODE_BUDGET
                         : size <= ORDINARY_SIZE && depth < ORDINARY_DEPTH &&
                               translator->nodes.count < NODE_BUDGET && !translator->is_cold;
    // A method handle may drop a result, and only the JDK's checks tie its types to its target's.
    bool fits = callee->argument_slots == argument_slots &&
                (result == TYPE_VOID || stack_type(result) == stack_type(callee->return_type));
    return is_wanted && fits && times_active(translator, callee) <= SELF_INLINING_LIMIT &&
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
