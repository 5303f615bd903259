// The five invoke bytecodes. Hot code finds each call's target where it can: from the site, from what is
// known about the receiver, from a constant method handle, or by testing for the classes seen so far.
#include "jvm/classfile/descriptor.h"
#include "jvm/interpreter/call_site_trust.h"
#include "jvm/interpreter/site.h"
#include "jvm/invoke/member_name.h"
#include "jvm/linker/loader.h"
#include "jvm/translator/translator.h"

#include <string.h>

enum { TEST_LIMIT = 3 }; // classes of receiver, at one call

typedef struct {
    Site *site;
    unsigned argument_slots;
    Join join; // its slot is that of the first argument
} Call;

static CallShape pass_arguments(Translator *translator, unsigned count, Instruction *instruction) {
    uint16_t *operands[] = {&instruction->b, &instruction->c, &instruction->d, &instruction->e};
    unsigned needed = count && operand_at(translator, 1)->type == TYPE_VOID ? count - 1 : count;
    instruction->callee_frame = (uint16_t)(translator->top + FRAME_HEADER_SLOTS);
    if (needed <= COUNT_OF(operands)) {
        for (unsigned i = 0; i < COUNT_OF(operands); i++)
            *operands[i] = i < needed && operand_at(translator, count - i)->type != TYPE_VOID
                               ? operand_use(translator, count - i)
                               : instruction->callee_frame;
        return needed <= 1 ? SHAPE_1 : needed == 2 ? SHAPE_2 : SHAPE_4;
    }
    instruction->b = (uint16_t)(operand_at(translator, count) - translator->slots);
    instruction->c = (uint16_t)needed;
    uint32_t values = 0;
    for (uint32_t i = 0; i < count; i++) {
        operand_bring_home(translator, instruction->b + i);
        values |= i < CALL_ARGUMENT_MASK_BITS && translator->slots[instruction->b + i].type != TYPE_VOID
                      ? 1U << i
                      : 0;
    }
    instruction->d = (uint16_t)values;
    instruction->e = (uint16_t)(values >> 16);
    return SHAPE_RANGE;
}

static void emit_call(Translator *translator, const Call *call, Operation kind, Instruction instruction) {
    CallShape shape = pass_arguments(translator, call->argument_slots, &instruction);
    emit_result(translator, kind + shape, instruction, call->argument_slots, call->join.type);
}

static void call_generally(Translator *translator, Call *call) {
    const ResolvedCall *resolved = &call->site->call;
    if (resolved->kind == CALL_VIRTUAL && !resolved->receiver_class)
        emit_call(translator, call, OP_call_virtual_1, (Instruction){.number = resolved->table_index});
    else if (resolved->kind == CALL_INTERFACE &&
             (!resolved->receiver_class || resolved->receiver_class == resolved->method->holder))
        emit_call(translator, call, OP_call_interface_1,
                  (Instruction){.number = resolved->table_index, .class = resolved->method->holder});
    else
        emit_call(translator, call, OP_call_selected_1, (Instruction){.site = call->site});
    join_arm(translator, &call->join);
}

// The site belongs to the outermost method, so it can note the classes of that one's loader.
static void call_with_own_site(Translator *translator, Call *call) {
    Site *site = LASTING(translator, Site, 1);
    *site = (Site){.opcode = call->site->opcode, .caller = translator->method, .call = call->site->call};
    emit_call(translator, call, OP_call_selected_1, (Instruction){.site = site});
    last_node(translator)->info.has_own_site = true;
    join_arm(translator, &call->join);
}

static void keep_alive(Translator *translator, const Class *class) {
    if (!class->loader->is_permanent && class->loader != translator->method->holder->loader)
        lasting_root(translator, *class->mirror);
}

static void call_known(Translator *translator, Call *call, Method *callee) {
    keep_alive(translator, callee->holder);
    bool has_receiver = !method_is_static(callee);
    if (callee->return_type != call->join.type || !translate_intrinsic(translator, callee)) {
        if (should_inline(translator, callee, call->argument_slots, &call->join)) {
            if (has_receiver)
                translate_null_check(translator, call->argument_slots);
            return translate_body(translator, callee, flow_of(translator, callee), &call->join);
        }
        bool may_be_null = has_receiver && !operand_at(translator, call->argument_slots)->is_non_null;
        emit_call(translator, call, may_be_null ? OP_call_direct_1 : OP_call_static_1,
                  (Instruction){.method = callee});
    }
    join_arm(translator, &call->join);
}

// A test pays if it lets the callee be inlined, or saves the search of an itable.
static Method *worthwhile_target(const Translator *translator, const Call *call, const Class *receiver) {
    Method *target = site_target(call->site, receiver);
    bool pays = target && (call->site->call.kind == CALL_INTERFACE ||
                           should_inline(translator, target, call->argument_slots, &call->join));
    return pays ? target : NULL;
}

// The last node is a branch that is not taken if the receiver is as described, and so leads to `target`.
// Translation goes on where it is taken.
static void call_unless_taken(Translator *translator, Call *call, Operand receiver, Method *target) {
    unsigned count = call->argument_slots;
    Operand *arguments = operand_at(translator, count);
    Operand *saved = memcpy(SCRATCH(translator, Operand, count), arguments, count * sizeof *saved);
    Label otherwise = last_node(translator)->target = label_new(translator);
    arguments[0] = receiver;
    call->join.is_only_arm = false;
    call_known(translator, call, target);
    label_bind(translator, otherwise);
    memcpy(arguments, saved, count * sizeof *saved);
    translator->top = call->join.slot + count;
}

static void call_if_class(Translator *translator, Call *call, const Class *class, Method *target) {
    keep_alive(translator, class);
    emit(translator, OP_unless_class,
         (Instruction){.b = operand_use(translator, call->argument_slots),
                       .number = (int32_t)(uintptr_t) class});
    Operand receiver = *operand_at(translator, call->argument_slots);
    receiver.exact = class;
    receiver.is_non_null = true;
    call_unless_taken(translator, call, receiver, target);
}

static void call_rarely(Translator *translator, Call *call) {
    bool was_cold = translator->is_cold;
    translator->is_cold = true;
    call_generally(translator, call);
    translator->is_cold = was_cold;
}

// Tests for each class that makes up a good part of the calls which get that far.
static void call_by_profile(Translator *translator, Call *call) {
    CallProfile profile = profile_of_call(translator->current->context, call->site);
    float frequency = call->join.frequency;
    uint32_t left = profile.calls;
    bool wants_news = is_for_compiler(translator);
    for (unsigned i = 0; i < MIN(profile.count, TEST_LIMIT) && profile.receivers[i].calls >= left / 3; i++) {
        Receiver receiver = profile.receivers[i];
        call->join.frequency = frequency * (float)receiver.calls / (float)MAX(profile.calls, 1);
        Method *target = worthwhile_target(translator, call, receiver.class);
        wants_news &= target != NULL;
        if (!target)
            break;
        call_if_class(translator, call, receiver.class, target);
        left -= MIN(left, receiver.calls);
    }
    translator->is_cold = profile.calls && !left;
    (wants_news ? call_with_own_site : call_generally)(translator, call);
    translator->is_cold = false;
}

// The interpreter pays for the question, so there it must buy more than a direct call.
static bool call_by_hierarchy(Translator *translator, Call *call) {
    const ResolvedCall *resolved = &call->site->call;
    Method *method = resolved->method;
    const Class *holder = method->holder;
    if (resolved->kind != CALL_VIRTUAL || resolved->receiver_class || method->is_overridden ||
        class_is_interface(holder) || method->access & JVM_ACC_ABSTRACT || method->failure_class ||
        !(is_for_compiler(translator) ||
          should_inline(translator, method, call->argument_slots, &call->join)))
        return false;
    emit(translator, OP_if_overridden,
         (Instruction){.c = (uint16_t)(method - holder->methods), .number = (int32_t)(uintptr_t)holder});
    call_unless_taken(translator, call, *operand_at(translator, call->argument_slots), method);
    return true;
}

static void call_on_receiver(Translator *translator, Call *call) {
    const Class *exact = operand_at(translator, call->argument_slots)->exact;
    Method *target = exact ? site_target(call->site, exact) : NULL;
    if (target)
        return call_known(translator, call, target);
    if (translator->is_cold || call_by_hierarchy(translator, call))
        call_rarely(translator, call);
    else
        call_by_profile(translator, call);
}

static void call_adapter(Translator *translator, Call *call) {
    const Ref *appendix = call->site->call.appendix;
    if (call->site->opcode != JVM_OPC_invokedynamic)
        translate_null_check(translator, call->argument_slots);
    if (appendix) {
        operand_push(translator, operand_constant(TYPE_REFERENCE, value_ref(*appendix)))->root = appendix;
        call->argument_slots++;
    }
    call_known(translator, call, call->site->call.method);
}

static Ref constant_object(Translator *translator, unsigned depth) {
    const Operand *operand = operand_at(translator, depth);
    return operand->is_constant ? operand->value.ref : 0;
}

// The method is asked for by its index, as if by an invokevirtual that has noted no receivers.
static void call_virtual_member(Translator *translator, Call *call, Ref member_name) {
    Site site = {.opcode = JVM_OPC_invokevirtual,
                 .caller = call->site->caller,
                 .bci = call->site->bci,
                 .call = {CALL_VIRTUAL, member_name_table_index(member_name), member_name_method(member_name),
                          NULL, NULL}};
    keep_alive(translator, site.call.method->holder);
    Site *own = call->site;
    call->site = &site;
    call_on_receiver(translator, call);
    call->site = own;
}

static Ref likely_handle(Translator *translator, const Call *call) {
    Ref site = operand_at(translator, call->argument_slots)->call_site;
    return site && is_for_compiler(translator) && !translator->is_cold ? call_site_trust_target(site) : 0;
}

// A call site seldom changes its target, so the present one is tested for, and then is a constant.
static void call_likely_handle(Translator *translator, Call *call, Ref handle) {
    Operand constant = operand_constant(TYPE_REFERENCE, value_ref(handle));
    Instruction test = {.b = operand_use(translator, call->argument_slots)};
    operand_push(translator, constant);
    test.c = operand_use(translator, 1);
    emit(translator, OP_if_ne, test);
    translator->holdings.has_targets = true;
    operand_drop(translator, 1);
    call_unless_taken(translator, call, constant, method_handle_entry(handle));
    call_rarely(translator, call);
}

static void call_through_handle(Translator *translator, Call *call) {
    CallKind kind = call->site->call.kind;
    Ref handle = kind == CALL_INVOKE_BASIC ? constant_object(translator, call->argument_slots) : 0;
    Ref likely = kind == CALL_INVOKE_BASIC ? likely_handle(translator, call) : 0;
    Ref member_name =
        kind != CALL_INVOKE_BASIC && kind != CALL_LINK_TO_INTERFACE ? constant_object(translator, 1) : 0;
    if (handle) {
        call_known(translator, call, method_handle_entry(handle));
    } else if (likely) {
        call_likely_handle(translator, call, likely);
    } else if (!member_name || member_name_kind(member_name) >= CALL_INVOKE_BASIC) {
        call_generally(translator, call);
    } else {
        operand_drop(translator, 1);
        call->argument_slots--;
        if (kind == CALL_LINK_TO_VIRTUAL)
            call_virtual_member(translator, call, member_name);
        else
            call_known(translator, call, member_name_method(member_name));
    }
}

static void call_resolved(Translator *translator, Call *call) {
    const ResolvedCall *resolved = &call->site->call;
    call->join.frequency = translator->current->frequency * profile_frequency(call->site);
    if (resolved->kind == CALL_STATIC || (resolved->kind == CALL_DIRECT && !resolved->receiver_class))
        call_known(translator, call, resolved->method);
    else if (resolved->kind == CALL_ADAPTER)
        call_adapter(translator, call);
    else if (resolved->kind >= CALL_INVOKE_BASIC)
        call_through_handle(translator, call);
    else
        call_on_receiver(translator, call);
    join_finish(translator, &call->join);
}

void translate_call(Translator *translator, const Bytecode *bytecode) {
    const Symbol *descriptor =
        pool_member_descriptor(&translator->current->method->holder->pool, bytecode->index);
    Site *site = current_site(translator);
    uint32_t first = (uint32_t)(operand_at(translator, site->argument_slots) - translator->slots);
    Call call = {
        site, site->argument_slots, {descriptor_return_type(descriptor->text), first, .is_only_arm = true}};
    if (is_hot(translator) && site_is_ready(site)) {
        call_resolved(translator, &call);
    } else {
        emit_call(translator, &call, OP_call_selected_1, (Instruction){0});
        last_node(translator)->info.is_unresolved = true;
    }
    // A method cuts down what it returns, but a handle's target may have another type than the call.
    if (call.join.type == TYPE_BOOLEAN && translator->is_reachable && site_is_ready(site) &&
        site->call.kind < CALL_ADAPTER)
        operand_at(translator, 1)->is_boolean = true;
}
