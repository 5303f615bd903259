// Tells the user what was not saved, or was saved under another name. For store.c, with its mutex.
#pragma once

#include "drivers/results/store.h"

// After a save that ended with `status`. Returns whether it had anything to say.
bool reports_make(ResultsStore *store, Status status, bool repeats_failures);
void reports_show_unsaved(ResultsStore *store, CharacterDevice *screen);
