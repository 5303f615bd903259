// The class-file parser (JVMS 4), with the format checks of JVMS 4.8. It never blocks or collects.
#pragma once

#include "jvm/classfile/arena.h"
#include "jvm/classfile/class.h"
#include "jvm/classfile/class_error.h"

enum { CLASS_VERSION_OLDEST = 45, CLASS_VERSION_NEWEST = 61 };

typedef struct {
    Bytes bytes;                // the parser copies what it keeps
    const Symbol *name;         // that the class must have, or NULL if the caller does not know it
    bool is_trusted;            // skips the costly checks: names, descriptors, UTF-8, flags and duplicates
    bool has_lenient_names;     // HotSpot does not check names for the boot and platform loaders
    bool is_privileged;         // the JDK's own annotations, such as @Stable, count
    bool is_hidden;             // is named after `name`, whatever the file says, as NAME+0xADDRESS
    bool allows_preview;        // --enable-preview
    uint16_t spare_field_count; // zeroed room after the last of `fields`, for injected ones
} ClassSource;

// Fills in what the class file says, in a zeroed `class` that is already at its final address: `name`,
// `is_hidden`, versions, `access`, `pool` (with an empty `resolved`), `this_index`, `super_index`,
// `interface_indexes` with a zeroed `interfaces` to match, fields, methods and attributes. The rest is the
// linker's, including each method's `entry` and `table_index` and each field's `offset`.
//
// On failure it fills in `error` and leaves `arena` as it was; `class` then holds rubbish.
bool class_parse(Class *class, Arena *arena, const ClassSource *source, ClassError *error);
