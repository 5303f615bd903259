// What a run leaves on the medium that it booted from. docs/files.md gives the layout.
//
// All of it waits in RAM. The disk is first touched by a save: results_save, a program's explicit sync, or a
// heap dump. Each boot that saves takes a new folder, numbered one above the highest there.
// For threads. What saves may block, and says on standard error what it could not save.
#pragma once

#include "kernel/files/driver.h"

typedef struct {
    FileSystem *files;      // from memory_create_file_system. What it holds now is saved only once changed
    const char *parent;     // the folder on the medium that holds the numbered ones, such as "results"
    uint64_t save_interval; // in nanoseconds. Unless zero, a thread saves this often
} ResultsSettings;

// Once, before the rest. Touches no device.
void results_start(const ResultsSettings *settings);

// Adds to the file `name` in this boot's folder. Never blocks.
Status results_append(const char *name, const void *bytes, size_t size);

// Saves what has changed. After a failure all is still in RAM, and the next call looks for the medium again.
Status results_save(void);
// Of this boot's folder, from 1. Zero until a save has made it.
unsigned results_folder_number(void);
// Prints the start of each of the program's files that is not saved, for when the medium stays out of reach.
void results_show_unsaved(CharacterDevice *screen);

// For an exit hook, once a panic has frozen the other cores. The panic's text is recorded unasked. Fails with
// EBUSY, and writes nothing, if the panic interrupted a save, and panics again if it needs a spin lock that
// is held. Prints nothing.
Status results_save_after_panic(void);

// Other files of the medium, by their path from its root. The caller frees `*contents`, which ends in a NUL.
Status results_read_medium(const char *path, char **contents, size_t *size);
// Creates the file and its folders, or replaces it. A power cut leaves the old contents or the new.
Status results_write_medium(const char *path, const void *contents, size_t size);
