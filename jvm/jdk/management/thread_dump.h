// The dump of all threads, with their locks and deadlocks, that SIGQUIT asks for.
#pragma once

// Prints it on standard output, in the form of HotSpot's. It needs no room in the heap. A safepoint.
void thread_dump_print(void);
