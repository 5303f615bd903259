// What ZGC does about references, weak roots and loaders once marking has ended, while the program runs.
//
// Until the collector has cleared a weak place, the barrier hides an unmarked object in it. If there are
// objects to finalize, a second marking goes on from them once the soft and weak references are cleared, and
// only then is the rest decided. These are for the leader.
#pragma once

#include "jvm/heap/barrier.h"

// The LoadBarrier's.
Ref z_weak_load(Ref *slot, ReferenceStrength strength, bool keeps_alive);

// In the pause that begins marking.
void z_weak_begin(void);
// Before the pause that may end it: forgets the final references whose objects have been reached.
void z_weak_drop_living_finals(void);
// In the pause that has ended a marking. Returns whether there are objects to finalize.
bool z_weak_end_marking(void);
// Clears soft and weak references. If there are objects to finalize, it leaves them for z_mark_continue.
void z_weak_process_references(void);
// After the last marking: clears phantom references and weak roots, and unloads classes.
void z_weak_process_phantoms(void);
// In the next pause, after which the marks are not needed.
void z_weak_end(void);
