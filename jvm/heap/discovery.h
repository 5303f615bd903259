// How a trace treats java.lang.ref. It sets aside each Reference whose referent it has not reached, and then
// decides them from the strongest kind to the weakest. Only the setting aside may be concurrent.
#pragma once

#include "jvm/heap/workers.h"

typedef struct Discovery {
    Ref (*survivor)(Ref object); // the tracer's
    bool clears_soft_references;
} Discovery;

// For the active workers.
void discovery_begin(Discovery chosen);
// Whether the reference was set aside. If not, the trace treats its referent as strong.
bool discovery_claim(Worker *worker, Ref reference, const Class *class);
// References that are first reached after this, through a resurrected object, keep their referents.
void discovery_end(void);
size_t discovery_count(void);

// The steps, in order. Every worker finishes one before any starts the next.
void discovery_settle_weak(Worker *worker); // soft ones too; and it finds which objects are to be finalized
bool discovery_has_finalizable(void);
void discovery_resurrect(Worker *worker); // the trace goes on from these objects
void discovery_settle_phantoms(Worker *worker);

// After each collection. The emptier the heap, the longer an unused soft reference lasts.
void discovery_note_free_bytes(size_t bytes);

// The references that the Reference Handler is to queue, linked by `discovered`. A slot of roots_strong.
extern Ref *discovery_pending;
