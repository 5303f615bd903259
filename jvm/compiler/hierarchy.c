#include "jvm/compiler/hierarchy.h"

#include "jvm/compiler/code_cache.h"
#include "jvm/compiler/x86_64/assembler.h"

static void divert_where_overridden(CompiledCode *code) {
    for (Detour *detour = code->detours; code->start && detour < code->detours + code->detour_count; detour++)
        if (detour->method && __atomic_load_n(&detour->method->is_overridden, __ATOMIC_SEQ_CST)) {
            patch_jump(code->start + detour->from, code->start + detour->to);
            ((Code *)code->source)->has_late_calls = true;
        }
}

// Each side sets its flag and then reads the other's, so at least one of them patches the code.
void hierarchy_adopt(CompiledCode *code) {
    for (Detour *detour = code->detours; detour < code->detours + code->detour_count; detour++)
        if (detour->method)
            __atomic_store_n(&detour->method->is_assumed_final, true, __ATOMIC_SEQ_CST);
    divert_where_overridden(code);
}

void hierarchy_note_overrides(const Class *class) {
    bool affects_code = false;
    for (uint32_t i = 0; class->super && !class_is_interface(class) && i < class->super->vtable_length; i++) {
        Method *inherited = class->super->vtable[i];
        if (class->vtable[i] == inherited)
            continue;
        if (!inherited->is_overridden)
            __atomic_store_n(&inherited->is_overridden, true, __ATOMIC_SEQ_CST);
        affects_code |= __atomic_load_n(&inherited->is_assumed_final, __ATOMIC_SEQ_CST);
    }
    if (!affects_code)
        return;
    cpu_stop_world(); // no core may be in the middle of an instruction that is being rewritten
    code_cache_visit(divert_where_overridden);
    for (uint32_t i = 0; i < class->super->vtable_length; i++)
        class->super->vtable[i]->is_assumed_final &= !class->super->vtable[i]->is_overridden;
    cpu_resume_world();
}
