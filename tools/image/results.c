#include "tools/image/results.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "boot/layout.h"
#include "tools/host.h"
#include "tools/image/disk.h"
#include "tools/image/helper.h"
#include "tools/image/mtools.h"
#include "tools/image/sweep.h"
#include "tools/option_syntax.h"
#include "tools/report/gc_log.h"
#include "tools/sweep/results.h"

static const char help[] =
    "Usage: ibrik results STICK DIR\n"
    "\n"
    "Copies what a PC saved on a stick into DIR: a numbered folder for each boot, with the output, the\n"
    "exit status and the program's files. STICK is an image, a device, or the folder where it is mounted.\n"
    "Nothing in DIR is overwritten, and the stick is not changed.\n"
    "\n"
    "  ibrik results stick.img results\n"
    "  ibrik report results -o report.html\n"
    "\n"
    "  --help                print this\n";

static bool has(const char *folder, const char *name) {
    char *path = text_format("%s/%s", folder, name);
    bool exists = access(path, F_OK) == 0;
    free(path);
    return exists;
}

bool stick_may_be(const char *path) {
    enum { GPT_HEADER_OFFSET = 512 };
    struct stat attributes;
    if (stat(path, &attributes) != 0)
        return false;
    if (!S_ISREG(attributes.st_mode))
        return S_ISDIR(attributes.st_mode) || S_ISBLK(attributes.st_mode);
    char signature[sizeof "EFI PART"] = "";
    int file = open(path, O_RDONLY | O_CLOEXEC);
    bool is_disk =
        pread(file, signature, sizeof signature - 1, GPT_HEADER_OFFSET) > 0 && !strcmp(signature, "EFI PART");
    close(file);
    return is_disk;
}

static int compare_names(const FTSENT **left, const FTSENT **right) {
    return strverscmp((*left)->fts_name, (*right)->fts_name);
}

// Their paths from `folder`. Those of folders end with a slash, and come before what they hold.
static Words list_tree(const char *folder) {
    Words paths = {0};
    char *top = text_format("%s/.", folder);
    FTS *tree = fts_open((char *[]){top, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, compare_names);
    for (const FTSENT *found; tree && (found = fts_read(tree));)
        if (found->fts_level > 0 && (found->fts_info == FTS_F || found->fts_info == FTS_D))
            words_add(&paths, "%s%s", found->fts_path + strlen(top) + 1, found->fts_info == FTS_D ? "/" : "");
    if (tree)
        fts_close(tree);
    free(top);
    return paths;
}

// What a source's results are copied from: a volume of mtools.h, or else a folder.
typedef struct {
    char *volume, *folder;
} Source;

static Source open_source(const char *path) {
    if (!path_is_folder(path))
        return (Source){.volume = disk_open_volume(path)};
    return (Source){.folder = text_format(has(path, STICK_SETTINGS) ? "%s/" STICK_RESULTS : "%s", path)};
}

// mtools spells what it cannot read of a name as an underscore, and so may write one file over another.
static void copy_from_volume(const char *volume, const char *folder) {
    mtools_copy_out(volume, STICK_RESULTS, folder);
    Words stored = mtools_list(volume, STICK_RESULTS), copied = list_tree(folder);
    if (copied.count != stored.count)
        fail("mtools cannot tell some of the results' names apart; mount the stick, and name that folder "
             "instead");
    words_destroy(&stored);
    words_destroy(&copied);
}

static StickResults unpack(Source source, const char *scratch) {
    StickResults results = {.folder = text_format("%s/" STICK_RESULTS, scratch)};
    if (source.volume && mtools_list(source.volume, STICK_RESULTS).count > 0)
        copy_from_volume(source.volume, results.folder);
    else if (source.folder && path_is_folder(source.folder))
        helper_run((Helper){.package = "coreutils"}, "copy the results",
                   COMMAND("cp", "-RTH", "--preserve=timestamps", "--no-preserve=mode", "--", source.folder,
                           results.folder));
    else
        require(mkdir(results.folder, 0777), "create a temporary folder");
    int before = require(open(".", O_PATH | O_CLOEXEC), "open the working directory");
    require(chdir(results.folder), "enter a temporary folder");
    unlink(SWEEP_BEGUN); // the kernel's notes to itself, which change as it goes on
    unlink(SWEEP_ALL_BEGUN);
    results.is_sweep = stick_sweep_import();
    require(fchdir(before), "return to the working directory");
    close(before);
    return results;
}

StickResults stick_open_results(const char *path) {
    Source source = open_source(path);
    if (source.folder && (has(source.folder, "runs") || !has(source.folder, SWEEP_PLAN)))
        return (StickResults){source.folder, has(source.folder, "runs")};
    return unpack(source, scratch_create(NULL));
}

static bool holds_gc_log(const char *path) {
    GcLog *log = gc_log_read(path, (Scope){.kind = SCOPE_ALL});
    bool holds = !log->error && log->collector;
    gc_log_destroy(log);
    return holds;
}

// A log begins by naming its collector. Heap dumps are too large to look through.
Words stick_find_logs(const char *folder) {
    Words all = list_tree(folder), logs = {0};
    for (size_t i = 0; i < all.count; i++) {
        char *path = text_format("%s/%s", folder, all.items[i]);
        if (fnmatch("*@(/|.hprof*)", path, FNM_EXTMATCH) != 0 && holds_gc_log(path))
            words_add(&logs, "%s", all.items[i]);
        free(path);
    }
    words_destroy(&all);
    return logs;
}

static bool is_same_file(const char *left_path, const char *right_path) {
    FILE *left = fopen(left_path, "re"), *right = fopen(right_path, "re");
    static char left_block[64 * KIB], right_block[sizeof left_block];
    bool is_same = left && right;
    for (size_t count = 1; is_same && count > 0;) {
        count = fread(left_block, 1, sizeof left_block, left);
        is_same = fread(right_block, 1, sizeof right_block, right) == count && !ferror(right) &&
                  memcmp(left_block, right_block, count) == 0;
    }
    if (left)
        fclose(left);
    if (right)
        fclose(right);
    return is_same;
}

static bool names_folder(const char *path) {
    return path[strlen(path) - 1] == '/';
}

// A link in the way counts as a difference, wherever it leads.
static void check_nothing_differs(const Words *paths, const char *from, const char *to) {
    for (size_t i = 0; i < paths->count; i++) {
        bool is_folder = names_folder(paths->items[i]);
        char *source = text_format("%s/%s", from, paths->items[i]);
        char *target = text_format("%s/%.*s", to, (int)strlen(paths->items[i]) - is_folder, paths->items[i]);
        struct stat attributes;
        if (lstat(target, &attributes) == 0 &&
            !(is_folder ? S_ISDIR(attributes.st_mode)
                        : S_ISREG(attributes.st_mode) && is_same_file(source, target)))
            fail("%s exists, and differs from the stick's; nothing was copied, so name another folder",
                 target);
        free(source);
        free(target);
    }
}

// Returns how many boots' folders are new.
static size_t move_new(const Words *paths, const char *from, const char *to) {
    size_t new_count = 0;
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = paths->items[i];
        char *source = text_format("%s/%s", from, path), *target = text_format("%s/%s", to, path);
        if (access(target, F_OK) != 0) {
            if ((names_folder(path) ? mkdir(target, 0777) : rename(source, target)) != 0)
                fail("cannot write %s: %s", target, strerror(errno));
            new_count += fnmatch("[0-9]*/", path, FNM_PATHNAME) == 0;
        }
        free(source);
        free(target);
    }
    return new_count;
}

static size_t count_boots(const Words *paths) {
    size_t count = 0;
    for (size_t i = 0; i < paths->count; i++)
        count += fnmatch("[0-9]*/", paths->items[i], FNM_PATHNAME) == 0;
    return count;
}

int results_command(char **arguments) {
    if (asks_for_help(arguments[0]))
        return fputs(help, stdout) < 0;
    if (!arguments[0] || !arguments[1] || arguments[2] || !*arguments[1])
        fail("`results` needs a stick and a folder, as in `ibrik results stick.img results`");
    Source source = open_source(arguments[0]);
    if (source.folder && !has(arguments[0], STICK_SETTINGS))
        fail("%s is not where a stick is mounted, for it has no " STICK_SETTINGS, arguments[0]);
    Words paths = source.folder ? list_tree(source.folder) : mtools_list(source.volume, STICK_RESULTS);
    size_t boot_count = count_boots(&paths);
    words_destroy(&paths);
    if (boot_count == 0)
        fail("%s holds no results: no PC has saved any on it", arguments[0]);
    const char *folder = arguments[1];
    free(results_make_folder(folder, "."));
    if (source.folder && path_is_within(realpath(folder, NULL), realpath(source.folder, NULL)))
        fail("%s is among the stick's own results; name a folder of this computer", folder);
    StickResults results = unpack(source, scratch_create(folder));
    paths = list_tree(results.folder);
    check_nothing_differs(&paths, results.folder, folder);
    size_t new_count = move_new(&paths, results.folder, folder);
    printf("%s has the results of %zu boot%s, %zu of them new.\n", folder, boot_count,
           boot_count == 1 ? "" : "s", new_count);
    return EXIT_SUCCESS;
}
