#include "kernel/files/freshness.h"

#include "kernel/clock.h"

#define LIFETIME SECOND

static _Atomic uint64_t inputs, changes, removals;

Stamp freshness_stamp(void) {
    return (Stamp){clock_monotonic() + LIFETIME, inputs, changes, removals};
}

bool freshness_holds(const Stamp *stamp, Spoilage spoilage) {
    if (spoilage == SPOILED_BY_CHANGES && stamp->changes != changes)
        return false;
    if (spoilage != SPOILED_BY_HOST && stamp->removals != removals)
        return false;
    return stamp->inputs == inputs && clock_monotonic() < stamp->expiry;
}

void freshness_note_input(void) {
    inputs++;
}

void freshness_note_change(const Mount *mount) {
    if (mount->file_system->is_remote)
        changes++;
}

void freshness_note_removal(void) {
    removals++;
}
