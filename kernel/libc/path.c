// Opening, naming and removing files.
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "kernel/files/identity.h"
#include "kernel/files/namespace.h"
#include "kernel/libc/exports.h"

static int libc_openat(int directory, const char *name, int flags, mode_t mode) {
    int descriptor;
    return RESULT_OR(namespace_open((Path){directory, name}, flags, mode, &descriptor), descriptor);
}

static int libc_open(const char *path, int flags, mode_t mode) {
    return libc_openat(AT_FDCWD, path, flags, mode);
}

// The template ends in six Xs, which become random letters.
static int libc_mkostemp(char *template, int flags) {
    enum { RANDOM_LETTERS = 6, ALPHABET_SIZE = 26 };
    size_t length = strlen(template);
    if (length < RANDOM_LETTERS || strspn(template + length - RANDOM_LETTERS, "X") != RANDOM_LETTERS)
        return libc_result(EINVAL);
    int descriptor;
    Status status;
    do {
        uint8_t *letters = (uint8_t *)template + length - RANDOM_LETTERS;
        entropy_fill(letters, RANDOM_LETTERS);
        for (size_t i = 0; i < RANDOM_LETTERS; i++)
            letters[i] = 'a' + (letters[i] % ALPHABET_SIZE);
        status = file_open(template, flags | O_RDWR | O_CREAT | O_EXCL, 0600, &descriptor);
    } while (status == EEXIST);
    return RESULT_OR(status, descriptor);
}

static int libc_mkstemp(char *template) {
    return libc_mkostemp(template, 0);
}

static int libc_mkdir(const char *path, mode_t mode) {
    return libc_result(namespace_make_directory(path_from(path), mode));
}

// As for a user without the privilege to make devices.
static int libc_mknod(void) {
    return libc_result(EPERM);
}

static mode_t libc_umask(mode_t mask) {
    mode_t previous = ~identity.creation_modes & 0777;
    identity.creation_modes = 07777 & ~(mask & 0777);
    return previous;
}

static int libc_symlink(const char *target, const char *path) {
    return libc_result(namespace_make_symbolic_link(path_from(path), target));
}

static int libc_link(const char *existing_path, const char *new_path) {
    return libc_result(namespace_link(path_from(existing_path), path_from(new_path)));
}

static int libc_renameat(int old_directory, const char *old_name, int new_directory, const char *new_name) {
    return libc_result(namespace_rename((Path){old_directory, old_name}, (Path){new_directory, new_name}));
}

static int libc_rename(const char *old_path, const char *new_path) {
    return libc_renameat(AT_FDCWD, old_path, AT_FDCWD, new_path);
}

static int libc_unlinkat(int directory, const char *name, int flags) {
    return libc_result(namespace_remove((Path){directory, name}, flags & AT_REMOVEDIR));
}

static int libc_unlink(const char *path) {
    return libc_unlinkat(AT_FDCWD, path, 0);
}

static int libc_rmdir(const char *path) {
    return libc_unlinkat(AT_FDCWD, path, AT_REMOVEDIR);
}

static int libc_remove(const char *path) {
    Status status = namespace_remove(path_from(path), false);
    return status == EISDIR ? libc_rmdir(path) : libc_result(status);
}

static ssize_t libc_readlink(const char *path, char *buffer, size_t size) {
    char target[PATH_SIZE];
    if (libc_result(namespace_read_link(path_from(path), target)) != 0)
        return -1;
    size_t length = MIN(strlen(target), size);
    memcpy(buffer, target, length); // NOLINT(bugprone-not-null-terminated-result): nor is readlink's
    return (ssize_t)length;
}

// Into the caller's buffer, or without one into a new block.
static char *return_path(const char *path, char *buffer, size_t size) {
    if (buffer == NULL)
        return strdup(path);
    return POINTER_OR_NULL(strlen(path) < size ? STATUS_OK : ERANGE, memcpy(buffer, path, strlen(path) + 1));
}

static char *libc_realpath(const char *path, char *buffer) {
    char real_path[PATH_SIZE];
    return POINTER_OR_NULL(file_real_path(path, real_path), return_path(real_path, buffer, PATH_SIZE));
}

static char *libc___realpath_chk(const char *path, char *buffer, size_t capacity) {
    libc_check_fit(PATH_SIZE, capacity);
    return libc_realpath(path, buffer);
}

static char *libc_getcwd(char *buffer, size_t size) {
    return return_path(path_working_directory(), buffer, size);
}

static long libc_pathconf(UNUSED const char *path, int name) {
    switch (name) {
    case _PC_NAME_MAX: return NAME_SIZE - 1;
    case _PC_PATH_MAX: return PATH_SIZE;
    default: return libc_result(EINVAL);
    }
}

const Export path_exports[] = {
    EXPORT_64(open),
    EXPORT_AS(__open_2, open),
    EXPORT_AS(__open64_2, open),
    EXPORT_64(openat),
    EXPORT_64(mkostemp),
    EXPORT_64(mkstemp),
    EXPORT(mkdir),
    EXPORT(mknod),
    EXPORT_AS(__xmknod, mknod),
    EXPORT(umask),
    EXPORT(symlink),
    EXPORT(link),
    EXPORT(renameat),
    EXPORT(rename),
    EXPORT(unlinkat),
    EXPORT(unlink),
    EXPORT(rmdir),
    EXPORT(remove),
    EXPORT(readlink),
    EXPORT(realpath),
    EXPORT(__realpath_chk),
    EXPORT(getcwd),
    EXPORT(pathconf),
    {0},
};
