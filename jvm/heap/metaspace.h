// When class metadata calls for a collection. The linker's way in is metaspace_make_room.
#pragma once

// In the stopped world, once classes have been unloaded.
void metaspace_after_collection(void);
