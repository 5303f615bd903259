#include "jvm/invoke/call_sites.h"

#include "jvm/heap/allocate.h"
#include "jvm/invoke/constants.h"
#include "jvm/invoke/member_name.h"
#include "jvm/invoke/spin.h"
#include "jvm/linker/arrays.h"
#include "jvm/linker/failure.h"
#include "jvm/linker/initialize.h"
#include "jvm/linker/loader.h"
#include "jvm/linker/member_reference.h"
#include "jvm/linker/memo.h"
#include "jvm/linker/mirror.h"
#include "jvm/threads/java_stack.h"

typedef struct {
    Method *method;
    const Ref *appendix;
} Adapter;

// The pool keeps a list of these for each InvokeDynamic entry.
typedef struct DynamicSite {
    struct DynamicSite *next;
    const Method *caller;
    uint32_t bci;
    void *memo; // Adapter
} DynamicSite;

static Handle new_appendix_box(JavaThread *thread) {
    return handle_new(thread, allocate_array(thread, array_classes[TYPE_REFERENCE], 1));
}

static Adapter *keep_adapter(JavaThread *thread, const Class *holder, Method *method, Ref appendix) {
    Loader *loader = holder->loader;
    Adapter *adapter = loader_depend_on(thread, loader, method->holder)
                           ? loader_allocate(thread, loader, sizeof(Adapter))
                           : NULL;
    if (!adapter)
        return NULL;
    adapter->method = method;
    if (appendix && !(adapter->appendix = loader_add_root(thread, loader, appendix)))
        return NULL;
    return class_initialize(thread, method->holder) ? adapter : NULL;
}

// From what an upcall has just returned, or thrown.
static Adapter *keep_answer(JavaThread *thread, const Class *holder, Ref member_name, Handle appendix_box) {
    return thread->exception ? NULL
                             : keep_adapter(thread, holder, member_name_method(member_name),
                                            array_get_ref(*appendix_box, 0));
}

static bool plan_call(const Adapter *adapter, ResolvedCall *call) {
    if (adapter)
        *call = (ResolvedCall){.kind = CALL_ADAPTER,
                               .method = adapter->method,
                               .table_index = NO_TABLE_INDEX,
                               .appendix = adapter->appendix};
    return adapter;
}

static DynamicSite *find_site(JavaThread *thread, const Method *caller, uint32_t bci, unsigned index) {
    Class *holder = caller->holder;
    spin_lock(&linker_lock);
    DynamicSite *first = holder->pool.resolved[index];
    DynamicSite *site = first;
    while (site && (site->caller != caller || site->bci != bci))
        site = site->next;
    if (!site && (site = ARENA_NEW(&holder->loader->arena, DynamicSite, 1))) {
        *site = (DynamicSite){.next = first, .caller = caller, .bci = bci};
        holder->pool.resolved[index] = site;
    }
    spin_unlock(&linker_lock);
    return or_out_of_memory(thread, site);
}

static Adapter *run_bootstrap(JavaThread *thread, Class *holder, unsigned index) {
    HANDLE_SCOPE(thread);
    Bootstrap bootstrap;
    Handle box = new_appendix_box(thread);
    if (!*box || !bootstrap_prepare(thread, holder, index, &bootstrap))
        return NULL;
    Value member_name =
        CALL_KNOWN(thread, MethodHandleNatives, linkCallSite, value_ref(class_mirror(holder)),
                   value_int((int32_t)index), value_ref(*bootstrap.method), value_ref(*bootstrap.name),
                   value_ref(*bootstrap.type), value_ref(*bootstrap.arguments), value_ref(*box));
    return keep_answer(thread, holder, member_name.ref, box);
}

static Adapter *link_site(JavaThread *thread, Class *holder, unsigned index) {
    HANDLE_SCOPE(thread);
    Ref *appendix = handle_new(thread, 0);
    Method *spun = java_stack_check_native(thread) ? spin_call_site(thread, holder, index, appendix) : NULL;
    if (spun)
        return keep_adapter(thread, holder, spun, *appendix);
    return thread->exception ? NULL : run_bootstrap(thread, holder, index);
}

bool call_site_link_dynamic(JavaThread *thread, Method *caller, uint32_t bci, unsigned index,
                            ResolvedCall *call) {
    DynamicSite *site = find_site(thread, caller, bci, index);
    Adapter *adapter = site ? memo_recall(thread, &site->memo) : NULL;
    if (!adapter && !thread->exception)
        adapter = memo_record(thread, caller->holder, &site->memo, link_site(thread, caller->holder, index));
    return plan_call(adapter, call);
}

CallKind call_site_kind(const Method *declaration) {
    static const char *const names[] = {
        [CALL_INVOKE_BASIC] = "invokeBasic",          [CALL_LINK_TO_STATIC] = "linkToStatic",
        [CALL_LINK_TO_SPECIAL] = "linkToSpecial",     [CALL_LINK_TO_VIRTUAL] = "linkToVirtual",
        [CALL_LINK_TO_INTERFACE] = "linkToInterface",
    };
    for (int kind = CALL_INVOKE_BASIC; kind <= CALL_LINK_TO_INTERFACE; kind++)
        if (symbol_equals(declaration->name, names[kind]))
            return kind;
    return CALL_ADAPTER;
}

static Adapter *link_method(JavaThread *thread, Class *holder, const Method *declaration,
                            const Symbol *descriptor) {
    HANDLE_SCOPE(thread);
    Handle box = new_appendix_box(thread);
    Handle name = handle_new(thread, *box ? resolve_string(thread, declaration->name) : 0);
    Handle type = handle_new(thread, *name ? invoke_method_type(thread, holder, descriptor) : 0);
    if (thread->exception)
        return NULL;
    Value member_name =
        CALL_KNOWN(thread, MethodHandleNatives, linkMethod, value_ref(class_mirror(holder)),
                   value_int(JVM_REF_invokeVirtual), value_ref(class_mirror(declaration->holder)),
                   value_ref(*name), value_ref(*type), value_ref(*box));
    return keep_answer(thread, holder, member_name.ref, box);
}

bool call_site_link_polymorphic(JavaThread *thread, Class *holder, unsigned index, Method *declaration,
                                ResolvedCall *call) {
    *call = (ResolvedCall){
        .kind = call_site_kind(declaration), .method = declaration, .table_index = NO_TABLE_INDEX};
    if (call->kind != CALL_ADAPTER)
        return true;
    void **slot = &holder->pool.resolved[index];
    Adapter *adapter = memo_recall(thread, slot);
    if (!adapter && !thread->exception)
        adapter = memo_record(
            thread, holder, slot,
            link_method(thread, holder, declaration, pool_member_descriptor(&holder->pool, index)));
    return plan_call(adapter, call);
}
