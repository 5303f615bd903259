#include "tools/confinement.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tools/host.h"

enum {
    OPEN_FILES = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE,
    MOVE_FILES = 1 << 13, // LANDLOCK_ACCESS_FS_REFER: any rule set forbids it unless it allows it
};

static void allow(int rules, const char *path) {
    int descriptor = open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    struct stat attributes;
    if (descriptor < 0 || fstat(descriptor, &attributes) != 0)
        return;
    struct landlock_path_beneath_attr rule = {
        .allowed_access = OPEN_FILES | (S_ISDIR(attributes.st_mode) ? MOVE_FILES : 0),
        .parent_fd = descriptor,
    };
    require(syscall(SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &rule, 0), "confine QEMU");
    close(descriptor);
}

// Landlock only allows, so each of the other entries of / gets a rule.
static void allow_all_but_hidden(int rules) {
    DIR *root = opendir("/");
    if (!root)
        fail("cannot list the root directory");
    for (const struct dirent *entry; (entry = readdir(root));) {
        char *path = text_format("/%s", entry->d_name);
        if (strcmp(path, "/.") != 0 && strcmp(path, "/..") != 0 && !path_is_hidden(path))
            allow(rules, path);
        free(path);
    }
    closedir(root);
}

void confine_to_ordinary_files(const Words *writable_directories) {
    struct landlock_ruleset_attr handled = {.handled_access_fs = OPEN_FILES | MOVE_FILES};
    int rules = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    if (rules < 0)
        return;
    allow_all_but_hidden(rules);
    for (size_t i = 0; i < writable_directories->count; i++)
        allow(rules, writable_directories->items[i]);
    allow(rules, "/dev/kvm"); // QEMU's 9P server opens no device for its guest
    require(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "confine QEMU");
    require(syscall(SYS_landlock_restrict_self, rules, 0), "confine QEMU");
    close(rules);
}
