// What the `java` command does once the JVM is up: finds the main class and runs it.
#pragma once

#include "jvm/threads/java_thread.h"

// Returns the exit status, and leaves an uncaught exception pending.
int launcher_run(JavaThread *thread);
