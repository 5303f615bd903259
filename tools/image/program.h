// Finds the files that a Java command line reads, and adds them to a stick where the same words will find
// them.
#pragma once

#include "jvm/options/options.h"
#include "tools/image/contents.h"

// The class path with what its manifests name, the module paths, the source file and java.library.path. Also
// makes the folders for the JVM's logs, and refuses a log that would not be saved.
void program_add(Contents *contents, const Options *parsed);
// Points out arguments and properties that name a file of the host which the stick lacks.
void program_mention_missing_files(const Contents *contents, const Options *parsed, bool has_used_add);
// The source file to run, or NULL.
const char *program_source_file(const Options *parsed);
// The logs, the timeline and the heap dump.
Words program_output_files(const Options *parsed);
