// The table of mounts, in which Java looks up a file's FileStore.
#include "kernel/files/mount.h"

#include <mntent.h>

#include "kernel/libc/exports.h"
#include "kernel/libc/stream.h"

// The JDK first reads the stream's lines to size its buffer, so it has to be a real stream. It is empty.
static Stream *libc_setmntent(void) {
    int descriptor;
    return POINTER_OR_NULL(file_open("/dev/null", O_RDONLY, 0, &descriptor),
                           stdio_open_descriptor(descriptor));
}

static struct mntent *libc_getmntent_r(Stream *stream, struct mntent *entry) {
    const Mount *mount = mount_latest();
    stream->mounts_returned++;
    while (mount != NULL && mount->device != stream->mounts_returned)
        mount = mount->next;
    if (mount == NULL)
        return NULL;
    *entry = (struct mntent){.mnt_fsname = (char *)mount->type,
                             .mnt_dir = (char *)mount->path,
                             .mnt_type = (char *)mount->type,
                             .mnt_opts = mount->is_writable ? "rw" : "ro"};
    return entry;
}

const Export mount_exports[] = {EXPORT(setmntent), EXPORT(getmntent_r), {0}};
