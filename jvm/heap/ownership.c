#include "jvm/heap/ownership.h"

#include "kernel/cpu.h"

#include <stdlib.h>
#include <string.h>

// Taking a block away costs as much as the atomic claims of about this many bytes.
enum { BYTES_FOR_EACH_WAIT = 4 * KIB, FREE_WAITS = 16 };

Owner *block_owners;

// Workers for which there are no numbers share every block.
bool ownership_start(void) {
    for (unsigned i = 0; i < workers.limit; i++)
        workers.all[i].as_owner = OWNER_FIRST_WORKER + i <= UINT8_MAX ? OWNER_FIRST_WORKER + i : OWNER_SHARED;
    block_owners =
        calloc((uintptr_t)(regions.start + regions_bytes(regions.limit)) >> BLOCK_SHIFT, sizeof(Owner));
    return block_owners != NULL;
}

static void set_owners(const Region *region, Owner owner) {
    memset(ownership_entry(region_first_ref(region)), owner, regions.size >> BLOCK_SHIFT);
}

void ownership_offer(const Region *region) {
    set_owners(region, workers.active == 1 ? workers.all->as_owner : OWNER_NOBODY);
}

void ownership_withdraw(const Region *region) {
    set_owners(region, OWNER_NOT_CONDEMNED);
}

static bool change_owner(Ref object, Owner from, Owner to) {
    return __sync_bool_compare_and_swap(ownership_entry(object), from, to);
}

// The waiting worker is outside its own turn, so no two wait for each other.
static void await_end_of_turn(Worker *owner) {
    unsigned turn = __atomic_load_n(&owner->turn, __ATOMIC_ACQUIRE), rounds = 0;
    for (; turn % 2 && __atomic_load_n(&owner->turn, __ATOMIC_ACQUIRE) == turn; cpu_relax(&rounds))
        if (!owner->is_turn_awaited)
            owner->is_turn_awaited = true;
}

// Where references lead all over the heap, nearly every block would be taken away again.
static bool does_owning_pay(const Worker *worker) {
    return worker->wait_count < FREE_WAITS + worker->copied_bytes / BYTES_FOR_EACH_WAIT;
}

void ownership_admit(Worker *worker, Ref object) {
    unsigned rounds = 0;
    for (Owner owner; (owner = ownership_of(object)) != worker->as_owner && owner != OWNER_SHARED;) {
        if (owner == OWNER_NOBODY) {
            change_owner(object, owner, does_owning_pay(worker) ? worker->as_owner : OWNER_SHARED);
        } else if (owner != OWNER_LEAVING && change_owner(object, owner, OWNER_LEAVING)) {
            await_end_of_turn(&workers.all[owner - OWNER_FIRST_WORKER]);
            __atomic_store_n(ownership_entry(object), OWNER_SHARED,
                             __ATOMIC_RELEASE); // partner: ownership_of
            worker->wait_count++;
        } else {
            cpu_relax(&rounds);
        }
    }
}
