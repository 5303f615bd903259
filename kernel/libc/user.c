// Users and groups, from the host's /etc/passwd and /etc/group.
#include <grp.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernel/files/identity.h"
#include "kernel/libc/exports.h"

enum {
    NAME_FIELD,
    PASSWORD_FIELD,
    NUMBER_FIELD,
    GROUP_FIELD,
    COMMENT_FIELD,
    HOME_FIELD,
    SHELL_FIELD,
    FIELD_COUNT
};

// By name, or without one by number.
typedef struct {
    const char *name;
    unsigned number;
    char *buffer;
    size_t buffer_size;
} Query;

static bool answers(const char *line, const Query *query) {
    size_t name_length = strcspn(line, ":");
    if (query->name != NULL)
        return strlen(query->name) == name_length && strncmp(line, query->name, name_length) == 0;
    const char *number = line[name_length] == ':' ? strchr(line + name_length + 1, ':') : NULL;
    return number != NULL && strtoul(number + 1, NULL, 10) == query->number;
}

// Leaves the line in the query's buffer, cut into `fields`. ENOENT if there is none.
static Status find_entry(const char *path, const Query *query, char *fields[FIELD_COUNT]) {
    char *contents;
    size_t size;
    RETURN_IF_FAILED(file_read_whole(path, &contents, &size));
    Status status = ENOENT;
    for (char *rest = contents, *line; status == ENOENT && (line = strsep(&rest, "\n")) != NULL;)
        if (answers(line, query))
            status = (size_t)snprintf(query->buffer, query->buffer_size, "%s", line) < query->buffer_size
                         ? STATUS_OK
                         : ERANGE;
    free(contents);
    char *rest = query->buffer;
    for (size_t i = 0; status == STATUS_OK && i < FIELD_COUNT; i++)
        fields[i] = strsep(&rest, ":") ?: "";
    return status;
}

// The JDK looks at errno, too, to tell a missing entry from a failure.
static Status conclude(Status status) {
    status = status == ENOENT ? STATUS_OK : status;
    thread_current()->error_number = status;
    return status;
}

static int find_user(Query query, struct passwd *user, struct passwd **result) {
    char *fields[FIELD_COUNT];
    Status status = find_entry("/etc/passwd", &query, fields);
    *result = status == STATUS_OK ? user : NULL;
    if (status == STATUS_OK)
        *user = (struct passwd){.pw_name = fields[NAME_FIELD],
                                .pw_passwd = fields[PASSWORD_FIELD],
                                .pw_uid = strtoul(fields[NUMBER_FIELD], NULL, 10),
                                .pw_gid = strtoul(fields[GROUP_FIELD], NULL, 10),
                                .pw_gecos = fields[COMMENT_FIELD],
                                .pw_dir = fields[HOME_FIELD],
                                .pw_shell = fields[SHELL_FIELD]};
    return conclude(status);
}

// The members are left out.
static int find_group(Query query, struct group *group, struct group **result) {
    static char *no_members[1];
    char *fields[FIELD_COUNT];
    Status status = find_entry("/etc/group", &query, fields);
    *result = status == STATUS_OK ? group : NULL;
    if (status == STATUS_OK)
        *group = (struct group){fields[NAME_FIELD], fields[PASSWORD_FIELD],
                                strtoul(fields[NUMBER_FIELD], NULL, 10), no_members};
    return conclude(status);
}

static int libc_getpwuid_r(uid_t number, struct passwd *user, char *buffer, size_t size,
                           struct passwd **result) {
    return find_user((Query){NULL, number, buffer, size}, user, result);
}

static int libc_getpwnam_r(const char *name, struct passwd *user, char *buffer, size_t size,
                           struct passwd **result) {
    return find_user((Query){name, 0, buffer, size}, user, result);
}

static int libc_getgrgid_r(gid_t number, struct group *group, char *buffer, size_t size,
                           struct group **result) {
    return find_group((Query){NULL, number, buffer, size}, group, result);
}

static int libc_getgrnam_r(const char *name, struct group *group, char *buffer, size_t size,
                           struct group **result) {
    return find_group((Query){name, 0, buffer, size}, group, result);
}

// A user whom the host knows from a directory service is in no file, but the login shell's variables tell
// enough.
static struct passwd *libc_getpwuid(uid_t number) {
    static struct passwd user;
    static char buffer[KIB];
    struct passwd *result;
    libc_getpwuid_r(number, &user, buffer, sizeof buffer, &result);
    if (result != NULL || number != identity.user)
        return result;
    user = (struct passwd){libc_environment_variable("USER"), "", number, identity.group, "",
                           libc_environment_variable("HOME"), ""};
    return user.pw_name != NULL && user.pw_dir != NULL ? &user : NULL;
}

static uid_t libc_getuid(void) {
    return identity.user;
}

static gid_t libc_getgid(void) {
    return identity.group;
}

static int libc_getgroups(int capacity, gid_t *groups) {
    if (capacity > 0)
        groups[0] = identity.group;
    return 1;
}

const Export user_exports[] = {
    EXPORT(getpwuid_r),
    EXPORT(getpwnam_r),
    EXPORT(getgrgid_r),
    EXPORT(getgrnam_r),
    EXPORT(getpwuid),
    EXPORT(getuid),
    EXPORT_AS(geteuid, getuid),
    EXPORT(getgid),
    EXPORT_AS(getegid, getgid),
    EXPORT(getgroups),
    {0},
};
