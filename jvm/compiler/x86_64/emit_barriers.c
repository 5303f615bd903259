#include "jvm/compiler/x86_64/emit_barriers.h"

#include "jvm/interpreter/handlers.h"
#include "jvm/linker/well_known.h"

#define LOG_FIELD(member) memory_per_core(SATB_LOG_OFFSET + offsetof(SatbLog, member))

enum { COMPARE_BYTE_WITH_NUMBER = 0x80, VARIANT_COMPARE = 7 };

// What the slow paths call, with the address of the slot.

static Ref *slot_argument(const JavaThread *thread) {
    return (Ref *)thread->arguments[0].bits;
}

static Value load_slowly(JavaThread *thread) {
    return value_ref(barrier_load(slot_argument(thread)));
}

static Value load_referent_slowly(JavaThread *thread) {
    Ref *slot = slot_argument(thread);
    return value_ref(barrier_load_any(object_ref((char *)slot - OFFSET_OF(Reference, referent)), slot));
}

static Value log_slowly(JavaThread *thread) {
    barrier_before_store(slot_argument(thread));
    return VALUE_VOID;
}

// The result is in rax. It keeps rcx, which `place` may use.
static void emit_slow_call(Generator *generator, RuntimeFunction function, Place place) {
    Assembler *assembler = &generator->assembler;
    assemble(assembler, X86_LEA | WIDE, RAX, place);
    assemble_move(assembler, thread_argument(0), in_register(RAX));
    assemble_constant(assembler, RAX, (uintptr_t)function);
    assemble_short_form(assembler, X86_PUSH, RCX);
    assemble_call(assembler, stubs.call_runtime);
    assemble_short_form(assembler, X86_POP, RCX);
}

static void emit_jump_if_set(Generator *generator, Place flag, CodeLabel to) {
    ASSEMBLE_WITH(generator, COMPARE_BYTE_WITH_NUMBER, VARIANT_COMPARE, flag, 0, 1);
    assemble_jump(&generator->assembler, IF_NOT_EQUAL, to);
}

// As barrier_load does. The check is off the path of whatever uses the reference.
static void emit_healing(Generator *generator, Place place, Register loaded) {
    Assembler *assembler = &generator->assembler;
    CodeLabel done = assembler_new_label(assembler);
    CodeLabel stale = begin_slow_path(generator);
    emit_slow_call(generator, load_slowly, place);
    assemble(assembler, X86_LOAD, loaded, in_register(RAX));
    end_slow_path(generator, done);
    assemble(assembler, X86_LOAD, RAX, in_register(loaded));
    assemble_with(assembler, X86_SHIFT_BY_NUMBER, VARIANT_SHR, in_register(RAX), (int32_t)load_barrier.shift,
                  1);
    emit_jump_if_set(generator, memory_at(RAX, (int32_t)(uintptr_t)load_barrier.is_stale), stale);
    assembler_bind(assembler, done);
}

static bool may_read_referent(const Generator *generator, const Node *load) {
    if (!(barrier_kind & BARRIER_SNAPSHOT))
        return false;
    if (load->kind == NODE_LOAD_RAW)
        return !node_is_constant(load->inputs[1]) ||
               load->inputs[1]->number == OFFSET_OF(Reference, referent);
    const SourceInstruction *source = &generator->graph->source[load->instruction];
    return source->operation == OP_get_ref && source->instruction.e == READS_REFERENT;
}

// Jumps to `other` unless `place`, of a raw load, is the referent of the Reference in its index register.
static void emit_referent_test(Generator *generator, Place place, CodeLabel other) {
    Assembler *assembler = &generator->assembler;
    if (place.base != NO_REGISTER) {
        assemble_arithmetic(assembler, X86_CMP | WIDE, in_register(place.base),
                            (int32_t)OFFSET_OF(Reference, referent));
        assemble_jump(assembler, IF_NOT_EQUAL, other);
    }
    assemble(assembler, X86_LOAD, RAX, in_object(place.index, offsetof(Object, class)));
    assemble_with(assembler, COMPARE_BYTE_WITH_NUMBER, VARIANT_COMPARE,
                  memory_at(RAX, offsetof(Class, layout)), LAYOUT_WEAK_REFERENCE, 1);
    assemble_jump(assembler, IF_NOT_EQUAL, other);
}

// As barrier_load_any does.
static void emit_referent_guard(Generator *generator, const Node *load, Place place, Register result) {
    Assembler *assembler = &generator->assembler;
    CodeLabel done = assembler_new_label(assembler);
    CodeLabel guarded = begin_slow_path(generator);
    if (load->kind == NODE_LOAD_RAW)
        emit_referent_test(generator, place, done);
    emit_slow_call(generator, load_referent_slowly, place);
    assemble(assembler, X86_LOAD, result, in_register(RAX));
    end_slow_path(generator, done);
    assemble_constant(assembler, RAX,
                      (uintptr_t)(barrier_kind & BARRIER_LOAD ? &load_barrier.guards_weak : &satb_is_on));
    emit_jump_if_set(generator, memory_at(RAX, 0), guarded);
    assembler_bind(assembler, done);
}

bool load_has_barrier(const Generator *generator, const Node *load) {
    bool is_in_heap = load->kind >= NODE_LOAD_FIELD && load->kind <= NODE_LOAD_RAW;
    return is_in_heap && load->memory_type == TYPE_REFERENCE &&
           (barrier_kind & BARRIER_LOAD || may_read_referent(generator, load));
}

void emit_after_load(Generator *generator, const Node *load, Place place, Register result) {
    if (barrier_kind & BARRIER_LOAD)
        emit_healing(generator, place, result);
    if (may_read_referent(generator, load))
        emit_referent_guard(generator, load, place, result);
}

// A snapshot is taken at a safepoint. If there was none since the allocation, it holds nothing of the object.
static bool stores_into_new_object(const Generator *generator, const Node *store) {
    const Node *object = store->inputs[0];
    if ((object->kind != NODE_NEW_INSTANCE && object->kind != NODE_NEW_ARRAY) ||
        object->block != store->block)
        return false;
    for (uint32_t id = object->id + 1; id < store->id; id++)
        if (!cannot_reach_safepoint(generator->values.items[id]))
            return false;
    return true;
}

bool initializes_instance(const Generator *generator, const Node *store) {
    return store->inputs[0]->kind == NODE_NEW_INSTANCE && stores_into_new_object(generator, store);
}

// As satb_log does, for the reference in rax. Jumps to `full` if there is no room.
static void emit_logging(Generator *generator, CodeLabel full) {
    Assembler *assembler = &generator->assembler;
    assemble_arithmetic(assembler, X86_CMP | WIDE, LOG_FIELD(room), 0);
    assemble_jump(assembler, IF_EQUAL, full);
    assemble_short_form(assembler, X86_PUSH, RCX);
    assemble_arithmetic(assembler, X86_SUB | WIDE, LOG_FIELD(room), 1);
    assemble_move(assembler, in_register(RCX), LOG_FIELD(room));
    assemble_with(assembler, X86_SHIFT_BY_NUMBER | WIDE, VARIANT_SHL, in_register(RCX),
                  __builtin_ctz(sizeof(Ref)), 1);
    assemble(assembler, X86_ADD | WIDE, RCX, LOG_FIELD(entries));
    assemble(assembler, X86_STORE, RAX, memory_at(RCX, 0));
    assemble_short_form(assembler, X86_POP, RCX);
}

// As barrier_before_store does.
void emit_before_store(Generator *generator, const Node *store, Place place) {
    Assembler *assembler = &generator->assembler;
    if (store->memory_type != TYPE_REFERENCE || !(barrier_kind & BARRIER_SNAPSHOT) ||
        stores_into_new_object(generator, store))
        return;
    CodeLabel done = assembler_new_label(assembler);
    CodeLabel full = begin_slow_path(generator);
    emit_slow_call(generator, log_slowly, place);
    end_slow_path(generator, done);
    CodeLabel marking = begin_slow_path(generator);
    assemble(assembler, X86_LOAD, RAX, place);
    assemble(assembler, X86_TEST, RAX, in_register(RAX));
    assemble_jump(assembler, IF_EQUAL, done);
    emit_logging(generator, full);
    end_slow_path(generator, done);
    emit_jump_if_set(generator, LOG_FIELD(is_on), marking);
    assembler_bind(assembler, done);
}

void emit_before_update(Generator *generator, const Node *update, Place place, Register scratch) {
    if (update->memory_type == TYPE_REFERENCE && barrier_kind & BARRIER_LOAD) {
        ASSEMBLE(generator, X86_LOAD, scratch, place);
        emit_healing(generator, place, scratch);
    }
    emit_before_store(generator, update, place);
}

// As plain_store does.
void emit_after_store(Generator *generator, Place place, const Node *value) {
    Assembler *assembler = &generator->assembler;
    if (value->type != TYPE_REFERENCE || node_is_constant(value) || !(barrier_kind & BARRIER_CARD))
        return;
    // A field's card follows from the reference in fewer bytes.
    bool is_field = place.base == NO_REGISTER;
    unsigned width = is_field ? 0 : WIDE;
    assemble(assembler, X86_LEA | width, RAX,
             is_field ? memory_at(place.index, place.displacement >> REF_SHIFT) : place);
    assemble_with(assembler, X86_SHIFT_BY_NUMBER | width, VARIANT_SHR, in_register(RAX),
                  CARD_SHIFT - (is_field ? REF_SHIFT : 0), 1);
    assemble_constant(assembler, RCX, (uintptr_t)barrier_cards);
    assemble_with(assembler, X86_STORE_NUMBER_BYTE, 0, memory_indexed(RCX, RAX, 0, 0), CARD_DIRTY, 1);
}
