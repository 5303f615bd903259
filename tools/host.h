// Finds what the command needs on the user's computer. What is missing ends it, with advice.
#pragma once

#include "tools/support.h"

// From JAVA_HOME, or else the `java` on PATH. Its version is one that the JVM supports.
char *host_java_home(void);
// A JDK of another release, such as "25", to compare with: JAVA_HOME_25, or else one in /usr/lib/jvm.
char *host_other_java_home(const char *release);
// NULL if PATH has no such program.
char *host_find_program(const char *name);
const char *host_command_path(void);
// A file that was built with the command, and lies beside it.
char *host_companion_file(const char *name);

unsigned host_cpu_count(void);
size_t host_memory_size(void);
bool host_has_working_kvm(void);

// Whether `path` is `directory` or lies below it. Both are real paths.
bool path_is_within(const char *path, const char *directory);
// Whether a real path lies in /proc, /sys or /dev, which programs are not shown.
bool path_is_hidden(const char *path);
