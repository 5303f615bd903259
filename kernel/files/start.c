// Completes the tree of mounts, and leaves it in order at exit.
#include <string.h>

#include "kernel/files/devices.h"
#include "kernel/files/identity.h"
#include "kernel/files/inode.h"
#include "kernel/files/memory.h"
#include "kernel/files/path.h"

// A writable directory of the host may lie under a cover, as one in /dev/shm does.
static void make_way_to(const Mount *inner, Mount *cover) {
    char path[PATH_SIZE];
    const char *inner_path = mount_inner_path(cover, inner->path);
    size_t length = strlen(inner_path);
    for (size_t end = 1; end <= length; end++)
        if (end == length || inner_path[end] == '/') {
            memcpy(path, inner_path, end);
            path[end] = '\0';
            MOUNT_CALL(cover, make_directory, path, 0755);
        }
}

static Mount *cover(const char *path, const char *type) {
    Mount *mount = mount_add(path, memory_create_file_system(0755), type, false);
    for (const Mount *inner = mount->next; inner != NULL; inner = inner->next)
        if (strncmp(inner->path, path, mount->path_length) == 0 && inner->path[mount->path_length] == '/')
            make_way_to(inner, mount);
    return mount;
}

void files_start(const Launch *launch) {
    identity = (Identity){launch->user_id, launch->group_id, 07777 & ~launch->umask};
    path_set_working_directory(launch->working_directory);

    Mount *devices = cover("/dev", "devtmpfs");
    devices->has_devices = true;
    devices_populate(devices->file_system);
    cover("/proc", "proc");
    cover("/sys", "sysfs");

    Mount *below = mount_around("/tmp");
    if (!below->is_writable)
        mount_add("/tmp", memory_create_file_system(S_ISVTX | 0777), "tmpfs", true)->below = below;
}

void files_flush(void) {
    inode_flush_all();
    pager_write_back_all();
}
