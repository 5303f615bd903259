#include "tools/sweep/sweep.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/host.h"
#include "tools/image/results.h"
#include "tools/image/sweep.h"
#include "tools/report/values.h"
#include "tools/sweep/child.h"
#include "tools/sweep/minimum_heap.h"
#include "tools/sweep/provenance.h"
#include "tools/sweep/results.h"
#include "tools/sweep/summary.h"
#include "tools/sweep/trial.h"

typedef struct {
    Trial *missing;
    size_t missing_count;
    json_t *results; // of the runs that have finished
    json_t *names;   // of all runs, as keys
} Schedule;

// Two multiples can give the same heap, and then the same runs.
static void schedule_trial(Schedule *schedule, const Trial *trial, const char *folder) {
    char *name = trial_name(trial);
    if (!json_object_get(schedule->names, name)) {
        json_object_set_new(schedule->names, name, json_true());
        json_t *result = folder ? results_find(folder, name) : NULL;
        if (result)
            json_array_append_new(schedule->results, result);
        else
            schedule->missing[schedule->missing_count++] = *trial;
    }
    free(name);
}

// So that a drift in the machine's speed favours no configuration.
static void shuffle(Trial *trials, size_t count, unsigned seed) {
    srand48(seed);
    for (size_t left = count; left > 1; left--) {
        size_t index = (size_t)(drand48() * left);
        Trial chosen = trials[index];
        trials[index] = trials[left - 1];
        trials[left - 1] = chosen;
    }
}

// Without a folder, all runs are missing.
static Schedule make_schedule(const Plan *plan, const char *folder) {
    size_t configuration_count = plan->jvms.count * plan->collectors.count * plan->multiples.count;
    size_t count = configuration_count * (plan->last_repetition - plan->first_repetition + 1);
    Schedule schedule = {allocate_zeroed(count * sizeof(Trial)), 0, json_array(), json_object()};
    for (char **jvm = plan->jvms.items; *jvm; jvm++)
        for (char **collector = plan->collectors.items; *collector; collector++)
            for (char **multiple = plan->multiples.items; *multiple; multiple++) {
                unsigned heap = (unsigned)lround(strtod(*multiple, NULL) * plan->minimum_heap);
                for (unsigned i = plan->first_repetition; i <= plan->last_repetition; i++)
                    schedule_trial(&schedule, &(Trial){*jvm, *collector, *multiple, heap, i}, folder);
            }
    shuffle(schedule.missing, schedule.missing_count, plan->seed);
    return schedule;
}

static void perform_missing(Schedule *schedule, const Plan *plan, const char *folder) {
    size_t done_before = json_array_size(schedule->results), total = done_before + schedule->missing_count;
    if (done_before > 0)
        fprintf(stderr, "%zu of %zu runs are already in %s.\n", done_before, total, folder);
    double start = monotonic_seconds();
    for (size_t i = 0; i < schedule->missing_count; i++) {
        fprintf(stderr, "[%zu/%zu", done_before + i + 1, total);
        if (i > 0) {
            long left = lround((monotonic_seconds() - start) / i * (schedule->missing_count - i));
            fprintf(stderr, ", %ld:%02ld:%02ld left", left / 3600, left / 60 % 60, left % 60);
        }
        fputs("] ", stderr);
        json_t *result = trial_perform(&schedule->missing[i], plan, folder);
        results_store(folder, result);
        json_array_append_new(schedule->results, result);
    }
}

static void print_for_shell(const char *before, const char *word) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_+=.,:/";
    if (strchr(word, '\n'))
        fail("--print-commands gives each command one line, so no argument can hold a line end");
    const char *quote = *word && !word[strspn(word, plain)] ? "" : "'";
    printf("%s%s", before, quote);
    for (; *word; word++)
        printf(*word == '\'' ? "'\\''" : "%c", *word);
    fputs(quote, stdout);
}

static void print_command(const Trial *trial, const Plan *plan, const char *working_directory,
                          const char *java_home) {
    print_for_shell("cd ", working_directory);
    print_for_shell(" && JAVA_HOME=", java_home);
    const char *release = plan_hotspot_release(trial->jvm);
    if (release && *release) {
        char *home = trial_java_home(trial);
        printf(" JAVA_HOME_%s", release);
        print_for_shell("=", home);
        free(home);
    }
    print_for_shell(" ", host_command_path());
    print_for_shell(" sweep --dir ", plan->directory);
    printf(" --on %s --collectors %s --min-heap %uM", trial->jvm, trial->collector, plan->minimum_heap);
    print_for_shell(" --multiples ", trial->multiple);
    printf(" --only-repetition %u --timeout %u", trial->repetition, plan->timeout);
    if (plan->cpu_count)
        printf(" --cpus %u", plan->cpu_count);
    for (size_t i = 0; i < plan->run_options.count; i++)
        print_for_shell(" --run-option ", plan->run_options.items[i]);
    fputs(" --", stdout);
    for (char **argument = plan->arguments; *argument; argument++)
        print_for_shell(" ", *argument);
    putchar('\n');
}

static int print_commands(const Schedule *schedule, const Plan *plan) {
    char *working_directory = get_current_dir_name(), *java_home = host_java_home();
    if (!working_directory)
        fail("working directory: %s", strerror(errno));
    for (size_t i = 0; i < schedule->missing_count; i++)
        print_command(&schedule->missing[i], plan, working_directory, java_home);
    require(fflush(stdout), "write to standard output");
    free(working_directory);
    free(java_home);
    return EXIT_SUCCESS;
}

static int summarise(json_t *results, const Plan *plan) {
    Findings findings = summary_of_results(results, plan->ignores_window);
    outputs_write(&plan->outputs, &findings);
    for (size_t i = 0; i < json_array_size(results); i++)
        if (result_has_succeeded(json_array_get(results, i)))
            return EXIT_SUCCESS;
    return EXIT_FAILURE;
}

static int merge(const Plan *plan) {
    outputs_check(&plan->outputs);
    json_t *results = json_array();
    for (char **directory = plan->arguments; *directory; directory++) {
        char *folder = text_format("%s/runs", stick_may_be(*directory) ? stick_open_results(*directory).folder
                                                                       : *directory);
        results_load(results, folder);
        free(folder);
    }
    if (json_array_size(results) == 0)
        fail("no run has finished in %s", plan->arguments[0]);
    return summarise(results, plan);
}

static char *open_folder(const Plan *plan, const char *name) {
    char *folder = results_make_folder(plan->directory, name);
    json_t *results = json_pack("[{so}]", "experiment", trial_experiment(plan));
    results_load(results, folder); // refuses another experiment's
    json_t *version = provenance_version();
    if (json_array_size(results) > 1 &&
        !json_equal(version, json_object_get(json_array_get(results, 1), "version")))
        fprintf(stderr, "ibrik: %s has results of another build or JDK; delete it to run them again\n",
                folder);
    json_decref(version);
    json_decref(results);
    return folder;
}

int sweep_summarise(char **directories, const Outputs *outputs, bool ignores_window) {
    return merge(&(Plan){.arguments = directories, .outputs = *outputs, .ignores_window = ignores_window});
}

static int put_on_stick(Plan *plan) {
    if (!plan->minimum_heap)
        plan->minimum_heap = minimum_heap_find(plan, open_folder(plan, "search"));
    Schedule schedule = make_schedule(plan, NULL);
    stick_sweep_create(plan, schedule.missing, schedule.missing_count);
    free(schedule.missing);
    return EXIT_SUCCESS;
}

int sweep_command(char **arguments) {
    Plan plan;
    plan_parse(&plan, arguments);
    if (plan.merges)
        return merge(&plan);
    if (plan.image.output)
        return put_on_stick(&plan);
    char *folder = open_folder(&plan, "runs");
    outputs_check(&plan.outputs); // only now, since they may be in the new folder
    if (!plan.minimum_heap)
        plan.minimum_heap = minimum_heap_find(&plan, open_folder(&plan, "search"));
    Schedule schedule = make_schedule(&plan, folder);
    if (!plan.prints_commands)
        perform_missing(&schedule, &plan, folder);
    int status = plan.prints_commands ? print_commands(&schedule, &plan) : summarise(schedule.results, &plan);
    free(schedule.missing);
    return status;
}
