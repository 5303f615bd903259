// Directory streams.
#include "kernel/files/directory.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "kernel/libc/exports.h"

typedef struct {
    int descriptor;
    Listing listing;
    unsigned dots_returned;
    struct dirent entry;
} DirectoryStream;

static DirectoryStream *libc_fdopendir(int descriptor) {
    DirectoryStream *stream = calloc(1, sizeof *stream);
    if (libc_result(stream == NULL ? ENOMEM : directory_list((Path){descriptor, "."}, &stream->listing)) !=
        0) {
        free(stream);
        return NULL;
    }
    stream->descriptor = descriptor;
    return stream;
}

static DirectoryStream *libc_opendir(const char *path) {
    int descriptor;
    if (libc_result(file_open(path, O_RDONLY | O_DIRECTORY, 0, &descriptor)) != 0)
        return NULL;
    DirectoryStream *stream = libc_fdopendir(descriptor);
    if (stream == NULL)
        file_close(descriptor);
    return stream;
}

static struct dirent *libc_readdir(DirectoryStream *stream) {
    static const char *const dots[] = {".", ".."};
    const char *name;
    mode_t type = S_IFDIR;
    if (stream->dots_returned < COUNT_OF(dots))
        name = dots[stream->dots_returned++];
    else if (!directory_next_entry(&stream->listing, &name, &type))
        return NULL;
    struct dirent *entry = &stream->entry;
    entry->d_ino = ++entry->d_off; // only stat knows the real number, and zero would mean a deleted entry
    entry->d_reclen = sizeof *entry;
    entry->d_type = IFTODT(type);
    memcpy(entry->d_name, name, MIN(strlen(name) + 1, sizeof entry->d_name - 1));
    return entry;
}

static int libc_dirfd(const DirectoryStream *stream) {
    return stream->descriptor;
}

static int libc_closedir(DirectoryStream *stream) {
    Status status = file_close(stream->descriptor);
    directory_free_listing(&stream->listing);
    free(stream);
    return libc_result(status);
}

const Export directory_exports[] = {EXPORT(fdopendir), EXPORT(opendir),  EXPORT_64(readdir),
                                    EXPORT(dirfd),     EXPORT(closedir), {0}};
