// Finding, loading and defining classes (JVMS 5.3). Names are internal ("java/lang/String", "[I"). Unless it
// says otherwise, a function here can run Java code, and returns NULL with an exception pending if it fails.
// The caller keeps `loader` alive. Nothing here links or initialises.
#pragma once

#include "jvm/linker/loader.h"

// Registers builtins, opens the run-time image and loads the early well-known classes. Runs no Java code, but
// needs the heap and a current thread.
void linker_start(JavaThread *thread, const char *java_home);

// A missing class is a NoClassDefFoundError.
Class *class_load(JavaThread *thread, Loader *loader, Symbol *name);
Class *class_load_named(JavaThread *thread, Loader *loader, const char *name);
// As Class.forName does: a missing class is a ClassNotFoundException.
Class *class_for_name(JavaThread *thread, Loader *loader, const char *name);
// If the boot loader has no such class, returns NULL with no exception pending.
Class *class_load_boot_if_present(JavaThread *thread, Symbol *name);
// The type, primitive and void included, whose descriptor starts at `descriptor`.
Class *class_load_descriptor(JavaThread *thread, Loader *loader, const char *descriptor);
// A Class[] of the parameter types.
Ref class_load_parameter_types(JavaThread *thread, Loader *loader, const char *method_descriptor);

// The internal form of a String with dots. The caller releases it. Can collect only when it fails.
Symbol *name_from_binary(JavaThread *thread, Ref binary_name);

// What `loader` has already defined or initiated, array classes included, or NULL. Never collects or throws.
Class *class_find_loaded(Loader *loader, Symbol *name);

typedef enum {
    ORIGIN_PROGRAM,
    ORIGIN_JVM, // see jvm/invoke/spin.h
    // The boot loader takes no lock: threads may race to define a class, and the losers get the winner's.
    ORIGIN_IMAGE,
    ORIGIN_BOOT_PATH,
} ClassOrigin;

typedef struct {
    ClassOrigin origin;
    const char *name; // what the class file must say, or NULL; for a hidden class, what to call it
    Bytes bytes;      // copied
    Handle protection_domain, class_data; // may be NULL
    const char *source;                   // for the log; may be NULL
    bool is_hidden;
    bool is_strong;     // hidden, but unloaded only with its class loader
    bool is_privileged; // may use the JDK's private annotations, whatever its loader
    Class *nest_host;   // of a hidden class that joins a nest
} ClassDefinition;

// The mirror of a hidden class is left in the caller's handle scope, which keeps the class alive.
Class *class_define(JavaThread *thread, Loader *loader, const ClassDefinition *definition);
