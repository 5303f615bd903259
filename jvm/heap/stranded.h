// Clearing up after an evacuation that ran out of room.
#pragma once

// On the active workers. In each region that `has_stranded`, leaves only the objects that stayed, with their
// headers restored and fillers between them.
void stranded_tidy(void);
