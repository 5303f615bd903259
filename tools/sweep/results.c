#include "tools/sweep/results.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/report/values.h"
#include "tools/support.h"

char *results_make_folder(const char *directory, const char *name) {
    char *path = text_format("%s/%s/", directory, name), *slash = path;
    for (char *next; (next = strchr(slash + 1, '/')); *slash = '/') {
        slash = next;
        *slash = '\0';
        if (mkdir(path, 0777) != 0 && errno != EEXIST)
            fail("cannot create the folder %s: %s", path, strerror(errno));
    }
    *slash = '\0';
    return path;
}

void results_store(const char *folder, const json_t *result) {
    char *path = text_format("%s/%s.json", folder, member_text(result, "name"));
    char *unfinished = text_format("%s.%d", path, getpid());
    if (json_dump_file(result, unfinished, JSON_INDENT(2) | JSON_REAL_PRECISION(15)) != 0 ||
        rename(unfinished, path) != 0)
        fail("cannot write %s: %s", path, strerror(errno));
    free(unfinished);
    free(path);
}

bool result_has_succeeded(const json_t *result) {
    return json_is_null(json_object_get(result, "failure"));
}

static json_t *load(const char *path) {
    json_error_t error;
    json_t *result = json_load_file(path, 0, &error);
    if (!result || json_unpack_ex(result, &error, JSON_VALIDATE_ONLY, "{sssssssisisosososos{}}", "name",
                                  "jvm", "collector", "heap_mb", "minimum_heap_mb", "failure", "time_ms",
                                  "pause_ms", "experiment", "machine") != 0)
        fail("%s is not a run's result (%s); delete it to repeat that run", path, error.text);
    return result;
}

json_t *results_find(const char *folder, const char *name) {
    char *path = text_format("%s/%s.json", folder, name);
    json_t *result = access(path, F_OK) == 0 ? load(path) : NULL;
    free(path);
    return result;
}

static int is_result(const struct dirent *entry) {
    const char *extension = strrchr(entry->d_name, '.');
    return extension && entry->d_name[0] != '.' && strcmp(extension, ".json") == 0;
}

static void add(json_t *results, const char *path) {
    json_t *result = load(path), *first = json_array_get(results, 0);
    if (first && !json_equal(json_object_get(first, "experiment"), json_object_get(result, "experiment")))
        fail("%s is from a sweep with other Java arguments, --cpus or --run-option; give each its own --dir",
             path);
    json_array_append_new(results, result);
}

void results_load(json_t *results, const char *folder) {
    struct dirent **entries;
    int count = scandir(folder, &entries, is_result, versionsort);
    if (count < 0)
        fail("cannot read %s: %s", folder, strerror(errno));
    for (int i = 0; i < count; i++) {
        char *path = text_format("%s/%s", folder, entries[i]->d_name);
        add(results, path);
        free(path);
        free(entries[i]);
    }
    free(entries);
}
