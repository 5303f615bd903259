#include "tools/image/room.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "tools/image/program.h"

#define ROOM_FOR_OUTPUT (12 * MIB) // keeps hello world's image under 64 MB
#define ROOM_FOR_FILES (512 * MIB)
#define ROOM_FOR_UNKNOWN_HEAP (4 * GIB)

// These classes write files, or call code that jdeps cannot see.
static bool may_write(const char *class) {
    return fnmatch("@(java.*File*|java.nio.file.*|java.io.PrintWriter|com.sun.management.HotSpotDiagnostic*|"
                   "java.lang.reflect.*|java.util.ServiceLoader)",
                   class, FNM_EXTMATCH) == 0;
}

// A line is "   SUBJECT -> TARGET PLACE".
static char *target_of(const char *line) {
    const char *arrow = strstr(line, " -> "), *target = arrow ? arrow + strlen(" -> ") : "";
    return text_format("%.*s", (int)strcspn(target, " \n"), target);
}

// Each line is struck out as it is read, which ends cycles.
static bool leads_to_files(char *references, const char *subject) {
    char *start = text_format("\n   %s ", subject);
    bool leads = false;
    for (char *line = references; !leads && (line = strstr(line, start));) {
        line[1] = '#';
        char *target = target_of(line);
        leads =
            may_write(target) || (fnmatch("java.*", target, 0) != 0 && leads_to_files(references, target));
        free(target);
    }
    free(start);
    return leads;
}

static bool names_files(const char *references) {
    bool names = false;
    for (const char *line = references; !names && (line = strstr(line, "\n   ")); line++) {
        char *target = target_of(line);
        names = may_write(target);
        free(target);
    }
    return names;
}

// A class path often holds other programs too. A jar, a module or a source file is one whole.
static bool may_write_files(const Options *parsed, char *references) {
    Words outputs = program_output_files(parsed);
    bool has_outputs = outputs.count > 0;
    words_destroy(&outputs);
    if (has_outputs || !references || options_property(parsed, "java.library.path"))
        return true;
    if (parsed->mode == LAUNCH_CLASS)
        return leads_to_files(references, parsed->main);
    return parsed->mode != LAUNCH_NOTHING && names_files(references);
}

// A program may well write as much as it reads. A dump is larger than its heap, whose headers are small.
size_t room_choose(const Options *parsed, size_t program_size, char *references) {
    size_t room = program_size + (may_write_files(parsed, references) ? ROOM_FOR_FILES : ROOM_FOR_OUTPUT);
    if (parsed->heap_dump_on_out_of_memory_error)
        room +=
            parsed->is_set.max_heap_size ? 3 * MIN(parsed->max_heap_size, 32 * GIB) : ROOM_FOR_UNKNOWN_HEAP;
    return room;
}
