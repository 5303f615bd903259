#include "jvm/interpreter/profile.h"

#include "jvm/interpreter/tiers.h"
#include "jvm/linker/loader.h"
#include "jvm/linker/well_known.h"

// Fewer calls than these say too little.
enum { CALLS_TO_TRUST = 16, CALLS_FOR_NEWS = 100 };

static bool loader_outlives(const Loader *loader, const Method *method) {
    const Loader *own = method->holder->loader;
    return loader && (loader->is_permanent || loader == own || loader == own->host);
}

// Hot code will hold the class without keeping it alive, so only one that outlives the method is noted.
static bool outlives(const Class *class, const Method *method) {
    return loader_outlives(class->loader, method);
}

// Method.invoke calls a generated class that has a loader to itself. To keep that alive keeps nothing else,
// if the class that it reflects outlives the method.
static bool adopt_accessor(const Class *class, const Method *method) {
    Ref loader = *class->loader->object;
    if (!loader || ref_class(loader) != LOADED_CLASS(DelegatingClassLoader))
        return false;
    Ref parent = GET_REF(loader, ClassLoader, parent);
    return (!parent || loader_outlives(loader_of_object(parent), method)) &&
           root_add(&method->holder->loader->roots, *class->mirror);
}

// A third class takes a call from the rarer of the two, and takes its place once it has none. So a class that
// most calls have is found, however late it comes.
void profile_note_receiver(Site *site, const Class *class) {
    uint32_t address = (uint32_t)(uintptr_t) class;
    uint16_t *calls = site->receiver_calls;
    bool is_known = site->receivers[0] == address || site->receivers[1] == address;
    unsigned i = is_known ? site->receivers[1] == address : calls[1] < calls[0];
    if (site->calls == UINT16_MAX)
        return;
    site->calls++;
    if (is_known) {
        calls[i]++;
    } else if (calls[i] > 1) {
        calls[i]--;
    } else if (outlives(class, site->caller) ||
               (!site->receivers[i] && adopt_accessor(class, site->caller))) {
        site->receivers[i] = address;
        calls[i] = 1;
    }
}

void profile_note_class(Instruction *instruction, const Class *class, const Method *method) {
    instruction->number = instruction->number == NO_CLASS_YET && outlives(class, method)
                              ? (int32_t)(uintptr_t) class
                              : SEVERAL_CLASSES;
}

Context profile_context_of_call(Context caller, uint32_t bci, const Method *callee) {
    for (uint32_t i = caller.scope + 1; caller.code && i < caller.code->scope_count; i++) {
        const Scope *scope = &caller.code->scopes[i];
        if (scope->method == callee && scope->caller == caller.scope && scope->caller_bci == bci)
            return (Context){caller.code, i};
    }
    return (Context){__atomic_load_n(&callee->translation->newest, __ATOMIC_ACQUIRE),
                     0}; // partner: publish_code
}

static void add_receiver(CallProfile *profile, uint32_t class, uint32_t calls) {
    if (!class || !calls || profile->count == RECEIVER_LIMIT)
        return;
    Receiver *place = &profile->receivers[profile->count++];
    for (; place > profile->receivers && place[-1].calls < calls; place--)
        *place = place[-1];
    *place = (Receiver){(const Class *)(uintptr_t) class, calls};
}

static void add_site(CallProfile *profile, const Site *site) {
    profile->calls += site->calls;
    for (unsigned i = 0; i < COUNT_OF(site->receivers); i++)
        add_receiver(profile, site->receivers[i], site->receiver_calls[i]);
}

static const Site *own_site(const Code *code, uint32_t index) {
    return code->infos[index].has_own_site ? code->instructions[index].site : NULL;
}

// In hot code a call is a row of tests for the classes that were expected, and a general call for the rest.
CallProfile profile_of_call(Context context, const Site *site) {
    const Code *code = context.code;
    CallProfile profile = {0};
    for (uint32_t i = 0; code && code->generation && i < code->instruction_count; i++) {
        const Instruction *instruction = &code->instructions[i];
        if (code->infos[i].bci != site->bci || code->infos[i].scope != context.scope)
            continue;
        if (code->infos[i].operation == OP_unless_class) {
            uint32_t calls = profile_edge_count(instruction, OP_unless_class, 1);
            profile.calls += calls;
            add_receiver(&profile, (uint32_t)instruction->number, calls);
        } else if (own_site(code, i)) {
            add_site(&profile, own_site(code, i));
        }
    }
    if (profile.calls < CALLS_TO_TRUST) {
        profile = (CallProfile){0};
        add_site(&profile, site);
    }
    return profile;
}

float profile_frequency(const Site *site) {
    return (float)site->calls / (float)MAX(tiers_cold_calls(site->caller->translation), 1);
}

bool profile_has_news(const Code *code) {
    for (uint32_t i = 0; i < code->instruction_count; i++) {
        const Site *site = own_site(code, i);
        uint32_t calls = site ? MAX(site->receiver_calls[0], site->receiver_calls[1]) : 0;
        if (calls >= CALLS_FOR_NEWS && calls > site->calls / 2U)
            return true;
    }
    return false;
}
