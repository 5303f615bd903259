#include "tools/image/room.h"

#include <fnmatch.h>
#include <jansson.h>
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

// For each class, the classes that it names. jdeps's lines for them read "   SUBJECT -> TARGET PLACE".
static json_t *read_graph(const char *references) {
    json_t *graph = json_object();
    char *copy = text_format("%s", references);
    for (char *rest = copy, *line; (line = strsep(&rest, "\n"));) {
        char *arrow = strstr(line, " -> ");
        if (*line != ' ' || !arrow)
            continue;
        char *target = arrow + strlen(" -> "), *subject = line + strspn(line, " ");
        subject[strcspn(subject, " ")] = '\0';
        if (!json_object_get(graph, subject))
            json_object_set_new_nocheck(graph, subject, json_array());
        json_array_append_new(json_object_get(graph, subject),
                              json_stringn_nocheck(target, strcspn(target, " ")));
    }
    free(copy);
    return graph;
}

// Without a `start`, from any class. A class leaves the graph when it is reached, which ends cycles.
static bool leads_to_files(const char *references, const char *start) {
    json_t *graph = read_graph(references), *reached = json_array(), *targets;
    const char *subject;
    json_object_foreach (graph, subject, targets)
        if (!start || strcmp(subject, start) == 0)
            json_array_extend(reached, targets);
    bool leads = false;
    for (size_t i = 0; !leads && i < json_array_size(reached); i++) {
        const char *class = json_string_value(json_array_get(reached, i));
        leads = may_write(class);
        json_array_extend(reached, json_object_get(graph, class));
        json_object_del(graph, class);
    }
    json_decref(reached);
    json_decref(graph);
    return leads;
}

// A class path often holds other programs too. A jar, a module or a source file is one whole.
static bool may_write_files(const Options *parsed, const char *references) {
    Words outputs = program_output_files(parsed);
    bool has_outputs = outputs.count > 0;
    words_destroy(&outputs);
    if (has_outputs || !references || options_property(parsed, "java.library.path"))
        return true;
    return parsed->mode != LAUNCH_NOTHING &&
           leads_to_files(references, parsed->mode == LAUNCH_CLASS ? parsed->main : NULL);
}

// A program may well write as much as it reads. A dump is larger than its heap, whose headers are small.
size_t room_choose(const Options *parsed, size_t program_size, const char *references) {
    size_t room = program_size + (may_write_files(parsed, references) ? ROOM_FOR_FILES : ROOM_FOR_OUTPUT);
    if (parsed->heap_dump_on_out_of_memory_error)
        room +=
            parsed->is_set.max_heap_size ? 3 * MIN(parsed->max_heap_size, 32 * GIB) : ROOM_FOR_UNKNOWN_HEAP;
    return room;
}
