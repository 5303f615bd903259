// The table of flags.h as data, for whoever parses, lists or reports flags by name.
#pragma once

#include "jvm/options/options.h"

typedef enum { FLAG_BOOLEAN, FLAG_SIZE, FLAG_NUMBER, FLAG_REAL, FLAG_TEXT } FlagType;

typedef struct {
    FlagType type;
    const char *name, *description;
    size_t offset, is_set_offset; // in Options
    uint64_t least, greatest;
} FlagRow;

// Ends with a zeroed row.
extern const FlagRow options_flags[];
// By CollectorChoice; they have only a name and a description. Ends with a zeroed row.
extern const FlagRow options_collectors[];

static inline const void *options_flag_field(const Options *parsed, const FlagRow *row) {
    return (const char *)parsed + row->offset;
}

static inline bool options_flag_is_set(const Options *parsed, const FlagRow *row) {
    return ((const bool *)parsed)[row->is_set_offset];
}
