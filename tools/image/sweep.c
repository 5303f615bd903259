#include "tools/image/sweep.h"

#include <dirent.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "boot/layout.h"
#include "jvm/options/options.h"
#include "tools/image/helper.h"
#include "tools/report/values.h"
#include "tools/sweep/results.h"

#define LOG_NAME "sweep-gc.log"
#define ROOM_FOR_RUN (8 * MIB)

static void check_collector(const char *collector) {
    char *arguments[] = {text_format("-XX:+Use%sGC", collector), "-version"};
    Options parsed;
    if (!options_parse(&parsed, &(OptionsHost){0}, COUNT_OF(arguments), arguments))
        fail("--collectors %s: %s", collector, parsed.error);
    if (!parsed.is_set.collector)
        fail("--collectors %s: Ibrik has no such collector", collector);
    options_destroy(&parsed);
}

// The plan is each run's result, as far as that is known beforehand.
void stick_sweep_create(const Plan *plan, const Trial *trials, size_t count) {
    for (size_t i = 0; i < plan->collectors.count; i++)
        check_collector(plan->collectors.items[i]);
    char *runs;
    size_t size;
    FILE *text = open_memstream(&runs, &size);
    fputs("# A line for each run: its name, and the options that go before those of " STICK_ARGUMENTS ".\r\n",
          text);
    json_t *results = json_object();
    for (const Trial *trial = trials; trial < trials + count; trial++) {
        Words command = {0};
        trial_add_java_options(&command, trial, LOG_NAME);
        fputs(trial_name(trial), text);
        for (size_t i = 0; i < command.count; i++)
            fprintf(text, " %s", command.items[i]);
        fputs("\r\n", text);
        for (char **argument = plan->arguments; *argument; argument++)
            words_add(&command, "%s", *argument);
        json_object_set_new(results, trial_name(trial), trial_describe(trial, plan, &command));
        words_destroy(&command);
    }
    fclose(text);
    ImageRequest request = plan->image;
    request.arguments = plan->arguments;
    request.cpu_count = plan->cpu_count;
    request.timeout = plan->timeout;
    request.runs = runs;
    request.plan = json_dumps(json_pack("{siso}", "format", STICK_FORMAT, "runs", results), JSON_INDENT(1));
    request.room_for_runs = count * ROOM_FOR_RUN;
    image_create(&request);
    printf("It holds %zu runs. The PC restarts for each, and powers off after the last.\n", count);
}

// NULL if the folder lacks it.
static char *read_result_file(const char *folder, const char *name, size_t *size) {
    char *path = text_format("%s/%s", folder, name), *contents;
    Status status = read_whole_file(path, &contents, size);
    if (status != STATUS_OK && status != ENOENT && status != ENOTDIR)
        fail("cannot read %s: %s", path, strerror(status));
    free(path);
    return status == STATUS_OK ? contents : NULL;
}

static json_t *read_facts(const char *folder) {
    char *text = read_result_file(folder, RESULT_RUN, &(size_t){0}), *rest = text;
    json_t *facts = json_object();
    for (char *line; (line = strsep(&rest, "\r\n"));) {
        const char *equals = strstr(line, " = ");
        if (equals)
            object_put(facts, line, equals - line, value_text(equals + strlen(" = ")));
    }
    free(text);
    return facts;
}

static json_int_t number_of(const json_t *facts, const char *key) {
    return strtoll(member_text(facts, key), NULL, 10);
}

static void describe_machine(json_t *result, const json_t *facts) {
    char date[32] = "";
    const struct tm *started = gmtime(&(time_t){number_of(facts, "started")});
    if (started)
        strftime(date, sizeof date, "%FT%TZ", started);
    json_object_set_new(result, "started", json_string(date));
    json_object_set_new(result, "machine",
                        json_pack("{sssssIsIsssb}", "host", "stick", "processor",
                                  member_text(facts, "processor"), "cores", number_of(facts, "cores"),
                                  "memory_mb", number_of(facts, "memory_mb"), "firmware",
                                  member_text(facts, "firmware"), "is_emulated",
                                  !strcmp(member_text(facts, "emulated"), "yes")));
}

static void join_files(const char *path, const char *folder, const char *const *names) {
    FILE *joined = fopen(path, "we");
    for (; joined && *names; names++) {
        size_t size;
        char *contents = read_result_file(folder, *names, &size);
        if (contents)
            fwrite(contents, 1, size, joined);
        free(contents);
    }
    if (!joined || ferror(joined) | fclose(joined))
        fail("cannot write %s: %s", path, strerror(errno));
}

static Ending read_ending(const char *folder) {
    char *text = read_result_file(folder, RESULT_STATUS, &(size_t){0});
    Ending ending = {.status = NO_EXIT_STATUS, .seconds = NAN};
    if (text && *text) {
        ending.status = (int)strtol(text, NULL, 10);
        ending.has_timed_out = strstr(text, RESULT_TIMED_OUT) != NULL;
    }
    free(text);
    return ending;
}

static void import_run(json_t *result, const char *folder, const json_t *facts) {
    const char *name = member_text(result, "name");
    char *log_path = text_format("runs/%s.log", name), *output_path = text_format("runs/%s.out", name);
    join_files(log_path, folder, COMMAND(RESULT_FILES "/" LOG_NAME));
    join_files(output_path, folder, COMMAND(RESULT_PANIC, RESULT_OUTPUT, RESULT_ERRORS));
    describe_machine(result, facts);
    json_object_set_new(result, "folder", value_text(folder));
    trial_conclude(result, read_ending(folder), log_path, output_path);
    results_store("runs", result);
    free(log_path);
    free(output_path);
}

static json_t *load_plan(void) {
    json_error_t error;
    json_t *plan = json_load_file(SWEEP_PLAN, 0, &error), *runs, *result;
    int format;
    if (!plan || json_unpack_ex(plan, &error, 0, "{siso}", "format", &format, "runs", &runs) != 0)
        fail("the stick's " SWEEP_PLAN " is damaged: %s", error.text);
    if (format > STICK_FORMAT)
        fail("this sweep is from a later release of Ibrik");
    const char *name;
    json_object_foreach (runs, name, result)
        if (strchr(name, '/') || strcmp(name, member_text(result, "name")) != 0)
            fail("the stick's " SWEEP_PLAN " is damaged: a run has a wrong name");
    return runs;
}

// The folders are taken in order, so of a run that was repeated the last counts.
bool stick_sweep_import(void) {
    if (access(SWEEP_PLAN, F_OK) != 0)
        return false;
    json_t *runs = load_plan(), *found = json_object();
    free(results_make_folder(".", "runs"));
    struct dirent **entries;
    int count = require(scandir(".", &entries, NULL, versionsort), "list the results");
    for (int i = 0; i < count; i++) {
        json_t *facts = entries[i]->d_name[0] == '.' ? json_object() : read_facts(entries[i]->d_name);
        json_t *result = json_object_get(runs, member_text(facts, "name"));
        if (result) {
            import_run(result, entries[i]->d_name, facts);
            json_object_set_new(found, member_text(facts, "name"), json_true());
        }
        json_decref(facts);
        free(entries[i]);
    }
    free(entries);
    if (json_object_size(found) < json_object_size(runs))
        fprintf(stderr, "ibrik: the PC has done %zu of the sweep's %zu runs; it goes on when started again\n",
                json_object_size(found), json_object_size(runs));
    return true;
}
