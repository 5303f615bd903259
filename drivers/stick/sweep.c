#include "drivers/stick/sweep.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "drivers/results.h"
#include "drivers/stick/text.h"
#include "kernel/clock.h"
#include "kernel/x86_64/port.h"
#include "kernel/x86_64/processor.h"

#define BEGUN_PATH STICK_RESULTS "/" SWEEP_BEGUN
#define ALL_BEGUN_PATH STICK_RESULTS "/" SWEEP_ALL_BEGUN

static char *begun_before; // the text of SWEEP_BEGUN

static Status read_begun(void) {
    char *file = NULL;
    size_t size = 0;
    Status status = results_read_medium(BEGUN_PATH, &file, &size);
    if (status != STATUS_OK && status != ENOENT)
        return status;
    begun_before = text_decode(file ?: "", &size);
    free(file);
    return begun_before ? STATUS_OK : ENOMEM;
}

static bool was_begun(const char *name) {
    size_t length = strlen(name);
    for (const char *found = begun_before; (found = strstr(found, name)); found++)
        if ((found == begun_before || strchr("\r\n", found[-1])) && strchr(" \t\r\n", found[length]))
            return true;
    return false;
}

typedef struct {
    char *name, *options; // of the first that is left
    unsigned count, left_count;
} Runs;

static Runs survey(char *text) {
    Runs runs = {0};
    for (char *line; (line = text_next_line(&text));) {
        if (!*line || *line == '#')
            continue;
        runs.count++;
        char *name = strsep(&line, " \t");
        if (!was_begun(name) && runs.left_count++ == 0) {
            runs.name = name;
            runs.options = line;
        }
    }
    return runs;
}

static Status mark_as_begun(const Runs *runs) {
    static const char all_begun[] =
        "Delete this file if you delete lines of " SWEEP_BEGUN " to repeat runs.\r\n";
    size_t length = strlen(begun_before);
    char *text;
    int size = asprintf(&text, "%s%s%s\r\n", begun_before,
                        length && begun_before[length - 1] != '\n' ? "\r\n" : "", runs->name);
    if (size < 0)
        return ENOMEM;
    Status status = results_write_medium(BEGUN_PATH, text, size);
    free(text);
    RETURN_IF_FAILED(status);
    return runs->left_count > 1 ? STATUS_OK
                                : results_write_medium(ALL_BEGUN_PATH, all_begun, strlen(all_begun));
}

// Saved at once, so that even a run that resets the PC has a folder which says what it was.
static Status describe_run(const char *name) {
    char processor_text[PROCESSOR_NAME_SIZE], *text;
    processor_name(processor_text);
    int size =
        asprintf(&text,
                 "name = %s\nstarted = %lu\nprocessor = %s\ncores = %u\nmemory_mb = %zu\n"
                 "firmware = %s %#x\nemulated = %s\n",
                 name, clock_wall() / SECOND, processor_text, cpu_count(), physical_total_bytes() / MIB,
                 handover.firmware_vendor, handover.firmware_revision, processor.is_emulated ? "yes" : "no");
    if (size < 0)
        return ENOMEM;
    Status status = results_append(RESULT_RUN, text, size);
    free(text);
    return status ?: results_save();
}

static Status put_options_first(char *options, Launch *launch) {
    char **arguments = calloc(strlen(options ?: "") + launch->argument_count + 1, sizeof *arguments);
    if (!arguments)
        return ENOMEM;
    int count = 0;
    for (char *word; (word = strsep(&options, " \t"));)
        if (*word)
            arguments[count++] = word;
    memcpy(arguments + count, launch->arguments, launch->argument_count * sizeof *arguments);
    launch->arguments = arguments;
    launch->argument_count += count;
    return STATUS_OK;
}

Status sweep_begin_run(char *text, Launch *launch, bool *is_any_left) {
    RETURN_IF_FAILED(read_begun());
    Runs runs = survey(text);
    *is_any_left = runs.left_count > 0;
    if (!*is_any_left)
        return STATUS_OK;
    system_print(2, "[%u/%u] %s\n", runs.count - runs.left_count + 1, runs.count, runs.name);
    RETURN_IF_FAILED(describe_run(runs.name));
    RETURN_IF_FAILED(mark_as_begun(&runs));
    return put_options_first(runs.options, launch);
}

Status sweep_forget_run(void) {
    return results_write_medium(BEGUN_PATH, begun_before, strlen(begun_before));
}
