// Puts the nodes in their final order, with as few jumps as it can.
#include "jvm/translator/translator.h"

enum { THREADING_LIMIT = 8, LOOP_TEST_LIMIT = 4 };

static uint32_t target_of(const Translator *translator, const Node *node) {
    return translator->labels.items[node->target];
}

static Label label_at(Translator *translator, uint32_t node) {
    Label label = label_new(translator);
    translator->labels.items[label] = node;
    return label;
}

static unsigned traits_of(const Node *node) {
    return operation_traits(node->info.operation);
}

// Makes the branch go when it did not, and stay when it did. False if no operation does that.
static bool invert(Node *node) {
#define OPPOSITES(first, second, swaps)                                 \
    case OP_##first: opposite = OP_##second, is_swapped = swaps; break; \
    case OP_##second:                                                   \
        opposite = OP_##first, is_swapped = swaps;                      \
        break;
#define FLOATING_OPPOSITES(type)                 \
    OPPOSITES(if_eq_##type, if_ne_##type, false) \
    OPPOSITES(if_lt_##type, unless_lt_##type, false) OPPOSITES(if_le_##type, unless_le_##type, false)
    Operation opposite;
    bool is_swapped;
    switch (node->info.operation) {
        OPPOSITES(if_eq, if_ne, false)
        OPPOSITES(if_lt, if_le, true)
        OPPOSITES(if_eq_constant, if_ne_constant, false)
        OPPOSITES(if_lt_constant, if_ge_constant, false)
        OPPOSITES(if_eq_long, if_ne_long, false)
        OPPOSITES(if_lt_long, if_le_long, true)
        FLOATING_OPPOSITES(float)
        FLOATING_OPPOSITES(double)
    default: return false;
    }
    node->info.operation = opposite;
    if (is_swapped)
        node->instruction = (Instruction){.b = node->instruction.c, .c = node->instruction.b};
    return true;
}

static uint32_t skip_jumps(const Translator *translator, uint32_t index) {
    for (unsigned i = 0; i < THREADING_LIMIT && translator->nodes.items[index].info.operation == OP_jump; i++)
        index = target_of(translator, &translator->nodes.items[index]);
    return index;
}

// An inlined predicate stores true or false, which its callers may hand on, and jumps to a test of it. It may
// as well jump to the outcome.
static void thread_constant(Translator *translator, uint32_t index) {
    Node *store = &translator->nodes.items[index];
    uint32_t test_index = skip_jumps(translator, index + 1), slot = store->instruction.a;
    const Node *test = &translator->nodes.items[test_index];
    for (unsigned i = 0; i < THREADING_LIMIT && test->info.operation == OP_move && test->uses_up_b &&
                         test->instruction.b == slot;
         i++) {
        slot = test->instruction.a;
        test = &translator->nodes.items[test_index = skip_jumps(translator, test_index + 1)];
    }
    Operation operation = test->info.operation;
    if ((operation != OP_if_eq_constant && operation != OP_if_ne_constant) || !test->uses_up_b ||
        test->instruction.b != slot || target_of(translator, test) <= test_index)
        return;
    bool is_taken =
        (store->instruction.wide.i == test->instruction.number) == (operation == OP_if_eq_constant);
    store->info.operation = OP_jump;
    store->target = is_taken ? test->target : label_at(translator, test_index + 1);
}

static void thread_jumps(Translator *translator) {
    for (uint32_t i = 0; i < translator->nodes.count; i++)
        if (translator->nodes.items[i].info.operation == OP_constant)
            thread_constant(translator, i);
    for (uint32_t i = NO_LABEL + 1; i < translator->labels.count; i++)
        translator->labels.items[i] = skip_jumps(translator, translator->labels.items[i]);
}

typedef struct {
    Translator *translator;
    bool *is_live;
    VECTOR(uint32_t) work;
} Reachability;

static void reach_label(Reachability *reachability, Label label) {
    uint32_t index = reachability->translator->labels.items[label];
    if (label != NO_LABEL && !reachability->translator->nodes.items[index].is_target) {
        reachability->translator->nodes.items[index].is_target = true;
        *APPEND(reachability->translator, reachability->work) = index;
    }
}

static void reach_run(Reachability *reachability, uint32_t index) {
    for (; !reachability->is_live[index]; index++) {
        const Node *node = &reachability->translator->nodes.items[index];
        reachability->is_live[index] = true;
        if (traits_of(node) & JUMPS)
            reach_label(reachability, node->target);
        if (operation_is_switch(node->info.operation))
            for (uint32_t i = 0; i <= node->instruction.table->count; i++)
                reach_label(reachability, node->instruction.table->arms[i].label);
        if (traits_of(node) & ENDS)
            return;
    }
}

static Reachability find_live_nodes(Translator *translator) {
    Reachability reachability = {translator, .is_live = SCRATCH(translator, bool, translator->nodes.count)};
    reach_run(&reachability, 0);
    for (uint32_t scope = 0; scope < translator->catchers.count; scope++)
        for (unsigned i = 0; i < translator->scopes.items[scope].method->handler_count; i++)
            reach_label(&reachability, translator->catchers.items[scope][i]);
    for (uint32_t i = 0; i < translator->loops.count; i++)
        reach_label(&reachability, translator->loops.items[i].label);
    while (reachability.work.count)
        reach_run(&reachability, reachability.work.items[--reachability.work.count]);
    return reachability;
}

static void place_copy(Translator *translator, Node node) {
    *APPEND(translator, translator->order) = translator->nodes.count;
    *APPEND(translator, translator->nodes) = node;
}

// javac tests a loop's condition at the top and jumps back to it. Repeating the test at the bottom saves a
// dispatch in every round. The `loop` node stays as a dropped one, for the labels that are bound to it.
static void rotate_loop(Translator *translator, uint32_t index) {
    uint32_t header = target_of(translator, &translator->nodes.items[index]);
    uint32_t test_index = header;
    while (test_index < header + LOOP_TEST_LIMIT &&
           !(traits_of(&translator->nodes.items[test_index]) & (JUMPS | ENDS)))
        test_index++;
    Node test = translator->nodes.items[test_index];
    if (!invert(&test) || target_of(translator, &test) <= index)
        return;
    translator->nodes.items[index].is_dropped = true;
    for (uint32_t i = header; i < test_index; i++)
        place_copy(translator, translator->nodes.items[i]);
    Node exit = {.info.operation = OP_jump, .target = test.target};
    test.target = label_at(translator, skip_jumps(translator, test_index + 1));
    place_copy(translator, test);
    place_copy(translator, exit);
}

static void place_live_nodes(Translator *translator, const bool *is_live) {
    uint32_t count = translator->nodes.count;
    for (int is_cold = false; is_cold <= is_hot(translator); is_cold++)
        for (uint32_t i = 0; i < count; i++) {
            if (!is_live[i] || translator->nodes.items[i].info.is_cold != is_cold)
                continue;
            *APPEND(translator, translator->order) = i;
            if (translator->nodes.items[i].info.operation == OP_loop && is_hot(translator) && !is_cold &&
                !is_for_compiler(translator))
                rotate_loop(translator, i);
        }
}

// A jump to the next node is dropped, and so is one that a branch only skips.
static void drop_jumps(Translator *translator) {
    const uint32_t *order = translator->order.items;
    for (uint32_t i = 1; i + 1 < translator->order.count; i++) {
        Node *jump = &translator->nodes.items[order[i]];
        Node *before = &translator->nodes.items[order[i - 1]];
        if (jump->info.operation != OP_jump)
            continue;
        jump->is_dropped = target_of(translator, jump) == order[i + 1];
        if (!jump->is_dropped && !jump->is_target && traits_of(before) & JUMPS &&
            target_of(translator, before) == order[i + 1] && invert(before)) {
            before->target = jump->target;
            jump->is_dropped = true;
        }
    }
}

void layout(Translator *translator) {
    thread_jumps(translator);
    Reachability reachability = find_live_nodes(translator);
    place_live_nodes(translator, reachability.is_live);
    drop_jumps(translator);
}
