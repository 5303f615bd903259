// Incremental update: what has changed behind the back of CMS's marker, and must be looked at again.
//
// A store into an old object dirties its card. Precleaning scans the marked objects on such a card while the
// program runs, and leaves the card *precleaned*, which a young collection still takes as dirty. A young
// collection cleans cards, so it first copies the dirty ones to the *mod-union table*. What it promotes is
// marked at once, and noted so that precleaning scans it.
#pragma once

#include "jvm/heap/workers.h"

void cms_changes_start(void);

// In a young collection during marking: before it scans the cards, for what it promotes, and at its end.
void cms_changes_save_cards(void);
void cms_changes_note_promoted(const Worker *worker, const char *start, const char *end);
void cms_changes_note_unused(const Worker *worker, const char *start, const char *end); // part of the above
void cms_changes_note_large_objects(void);

// For the leader: hands the changes so far to the next marking_trace. Returns the number of cards and of
// card-sized pieces of promoted objects that it has scanned.
size_t cms_changes_preclean(void);
// In the initial mark: hands over what the young generation refers to.
void cms_changes_scan_young(void);
// In the remark: that, and all changes that are left.
void cms_changes_rescan(void);
// In a pause that cuts marking short.
void cms_changes_forget(void);
