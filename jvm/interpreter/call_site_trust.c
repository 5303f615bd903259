#include "jvm/interpreter/call_site_trust.h"

#include "jvm/compiler/code_cache.h"
#include "jvm/linker/well_known.h"

// A site's `trust` is odd while hot code builds on its target, and rises whenever that begins or ends.
enum { IS_TRUSTED = 1, MOST_DISAPPOINTMENTS = 8 };

static int32_t *trust_of(Ref site) {
    return &KNOWN_FIELD(int32_t, site, CallSite, trust);
}

// Each side writes and then reads what the other writes, so a change cannot be missed.
Ref call_site_trust_target(Ref site) {
    if (*trust_of(site) >= 2 * MOST_DISAPPOINTMENTS)
        return 0;
    __atomic_fetch_or(trust_of(site), IS_TRUSTED, __ATOMIC_SEQ_CST);
    return GET_REF(site, CallSite, target);
}

void call_site_set_target(JavaThread *thread, Ref site, Ref target) {
    Ref old = barrier_exchange(field_address(site, OFFSET_OF(CallSite, target)), target);
    int32_t trust = __atomic_load_n(trust_of(site), __ATOMIC_SEQ_CST);
    if (old != target && trust & IS_TRUSTED && __sync_bool_compare_and_swap(trust_of(site), trust, trust + 1))
        code_cache_drop_users_of(handle_new(thread, old));
}
