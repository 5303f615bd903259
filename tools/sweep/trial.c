#include "tools/sweep/trial.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "tools/host.h"
#include "tools/report/gc_log.h"
#include "tools/report/log_line.h"
#include "tools/report/values.h"
#include "tools/sweep/provenance.h"

char *trial_name(const Trial *trial) {
    return text_format("%s-%s-%uM-%u", trial->jvm, trial->collector, trial->heap, trial->repetition);
}

static json_t *texts(char *const *words) {
    json_t *array = json_array();
    for (; words && *words; words++)
        json_array_append_new(array, value_text(*words));
    return array;
}

json_t *trial_experiment(const Plan *plan) {
    return json_pack("{sososo}", "arguments", texts(plan->arguments), "cpus",
                     plan->cpu_count ? json_integer(plan->cpu_count) : json_null(), "run_options",
                     texts(plan->run_options.items));
}

char *trial_java_home(const Trial *trial) {
    const char *release = plan_hotspot_release(trial->jvm);
    return release && *release ? host_other_java_home(release) : host_java_home();
}

static void add_hotspot(Words *command, const Trial *trial, const Plan *plan) {
    char *home = trial_java_home(trial);
    words_add(command, "%s/bin/java", home);
    if (plan->cpu_count)
        words_add(command, "-XX:ActiveProcessorCount=%u", plan->cpu_count);
    free(home);
}

static void add_ibrik(Words *command, const Trial *trial, const Plan *plan, const char *folder) {
    words_add(command, "%s", host_command_path());
    words_add(command, "run");
    WORDS_ADD_OPTION(command, "--writable", "%s", folder);
    if (strcmp(trial->jvm, "hosted") == 0)
        words_add(command, "--hosted");
    if (plan->cpu_count)
        WORDS_ADD_OPTION(command, "--cpus", "%u", plan->cpu_count);
    for (size_t i = 0; i < plan->run_options.count; i++)
        words_add(command, "%s", plan->run_options.items[i]);
}

static bool is_on_hotspot(const Trial *trial) {
    return plan_hotspot_release(trial->jvm) != NULL;
}

void trial_add_java_options(Words *command, const Trial *trial, const char *log_path) {
    words_add(command, "-XX:+Use%sGC", trial->collector);
    words_add(command, "-Xms%um", trial->heap);
    words_add(command, "-Xmx%um", trial->heap);
    words_add(command, "-Xlog:gc*,safepoint%s:file=%s:uptimenanos,level,tags:filecount=0",
              is_on_hotspot(trial) ? "" : ",noise", log_path);
}

static Words command_of(const Trial *trial, const Plan *plan, const char *folder, const char *log_path) {
    Words command = {0};
    if (is_on_hotspot(trial))
        add_hotspot(&command, trial, plan);
    else
        add_ibrik(&command, trial, plan, folder);
    trial_add_java_options(&command, trial, log_path);
    for (char **argument = plan->arguments; *argument; argument++)
        words_add(&command, "%s", *argument);
    return command;
}

static void keep_first_complaint(void *context, const Line *line) {
    static const char *const signs[] = {"Error", "Exception", "ibrik: ", "Unrecognized", "panic"};
    char **complaint = context;
    for (size_t i = 0; i < COUNT_OF(signs) && !*complaint; i++)
        if (strstr(line->text, signs[i]))
            *complaint = text_format(": %.160s", line->text);
}

static char *describe_status(int status, const char *output_path) {
    char *complaint = NULL;
    free(lines_visit(output_path, keep_first_complaint, &complaint));
    char *description = text_format("exit status %d%s", status, complaint ? complaint : "");
    free(complaint);
    return description;
}

// An argument file, or an edit on the stick, can override the sweep's size. A JVM rounds it only a little.
static bool had_another_heap(const json_t *result, const GcLog *log) {
    double wanted = member_number(result, "heap_mb") * MIB;
    return fabs(log->heap_limit - wanted) > fmax(8 * MIB, wanted / 20);
}

// NULL for a run that can be counted.
static char *find_failure(const json_t *result, const Ending *ending, const GcLog *log,
                          const char *output_path) {
    const char *collector = member_text(result, "collector");
    if (ending->has_timed_out)
        return text_format("timed out");
    if (ending->status == NO_EXIT_STATUS)
        return text_format("the PC was reset, hung or lost power");
    if (ending->status != 0)
        return describe_status(ending->status, output_path);
    if (log->error)
        return text_format("%s", log->error);
    if (!log->collector || strcmp(log->collector, collector) != 0)
        return text_format("this JVM has no collector %s", collector);
    if (had_another_heap(result, log))
        return text_format("another option has set the heap to %.0fM", log->heap_limit / MIB);
    if (!log->has_exit_line || log->damaged_line_count > 0)
        return text_format("%s is incomplete", log->path);
    return NULL;
}

static void put_measurements(json_t *figures, const GcLog *log, int64_t time, bool has_failed) {
    double unit = has_failed ? NAN : MILLISECOND; // a failed run has no figures
    const Tally *pauses = &log->activity->pauses.all, *stalls = &log->activity->stalls.all;
    json_object_set_new(figures, "time_ms", value_number((double)time / unit));
    json_object_set_new(figures, "pause_ms", value_number((double)pauses->total / unit));
    json_object_set_new(figures, "longest_pause_ms", value_number((double)pauses->longest / unit));
    json_object_set_new(figures, "pauses", has_failed ? json_null() : json_integer(pauses->count));
    json_object_set_new(figures, "stall_ms", value_number((double)stalls->total / unit));
}

static json_t *measure_window(const char *log_path) {
    GcLog *log = gc_log_read(log_path, (Scope){.kind = SCOPE_MARKED});
    json_t *figures = json_object();
    put_measurements(figures, log, log->end - log->start, false);
    gc_log_destroy(log);
    return figures;
}

void trial_conclude(json_t *result, Ending ending, const char *log_path, const char *output_path) {
    GcLog *log = gc_log_read(log_path, (Scope){.kind = SCOPE_ALL});
    char *failure = find_failure(result, &ending, log, output_path);
    json_object_set_new(result, "exit_status",
                        ending.status == NO_EXIT_STATUS ? json_null() : json_integer(ending.status));
    json_object_set_new(result, "wall_ms", value_number(ending.seconds * 1000));
    json_object_set_new(result, "failure", failure ? value_text(failure) : json_null());
    put_measurements(result, log, log->end, failure != NULL);
    json_object_set_new(result, "window",
                        log->has_marks && !failure ? measure_window(log_path) : json_null());
    gc_log_destroy(log);
    free(failure);
}

json_t *trial_describe(const Trial *trial, const Plan *plan, const Words *command) {
    char date[32], *name = trial_name(trial);
    strftime(date, sizeof date, "%FT%TZ", gmtime(&(time_t){time(NULL)}));
    json_t *result =
        json_pack("{sssssssisisisssosososo}", "name", name, "jvm", trial->jvm, "collector", trial->collector,
                  "heap_mb", trial->heap, "minimum_heap_mb", plan->minimum_heap, "repetition",
                  trial->repetition, "started", date, "experiment", trial_experiment(plan), "command",
                  texts(command->items), "machine", provenance_machine(), "version", provenance_version());
    if (is_on_hotspot(trial)) {
        char *home = trial_java_home(trial);
        json_object_set_new(result, "hotspot_version", provenance_jdk(home));
        free(home);
    }
    free(name);
    return result;
}

json_t *trial_perform(const Trial *trial, const Plan *plan, const char *folder) {
    char *name = trial_name(trial);
    char *log_path = text_format("%s/%s.log", folder, name),
         *output_path = text_format("%s/%s.out", folder, name);
    Words command = command_of(trial, plan, folder, log_path);
    json_t *result = trial_describe(trial, plan, &command);
    fprintf(stderr, "%s: ", name);
    unlink(log_path); // that of an interrupted run
    trial_conclude(result, child_run(&command, output_path, plan->timeout), log_path, output_path);
    if (*member_text(result, "failure"))
        fprintf(stderr, "FAILED, %s\n", member_text(result, "failure"));
    else
        fprintf(stderr, "%.0f ms\n", member_number(result, "time_ms"));
    words_destroy(&command);
    free(output_path);
    free(log_path);
    free(name);
    return result;
}
