#include "kernel/files/bulk.h"

#include "kernel/files/descriptor.h"
#include "kernel/files/namespace.h"
#include "kernel/files/regular.h"

Status bulk_create(BulkFile *bulk, const char *path, mode_t mode) {
    int descriptor;
    RETURN_IF_FAILED(file_open(path, O_WRONLY | O_CREAT | O_EXCL, mode, &descriptor));
    *bulk = (BulkFile){.file = descriptor_file(descriptor), .path = path};
    file_close(descriptor);
    const RegularFile *regular = (RegularFile *)bulk->file;
    if (regular->inode->mount->file_system->operations->begin_bulk != NULL)
        MOUNT_CALL(regular->inode->mount, begin_bulk, regular->handle);
    return STATUS_OK;
}

void bulk_write(BulkFile *bulk, const void *bytes, size_t size) {
    const RegularFile *regular = (RegularFile *)bulk->file;
    Transfer transfer = {(void *)bytes, size, (int64_t)bulk->size, 0};
    if (bulk->status == STATUS_OK)
        bulk->status = mount_write(regular->inode->mount, regular->handle, &transfer);
    bulk->size += transfer.count;
}

static void note(BulkFile *bulk, Status status) {
    if (bulk->status == STATUS_OK)
        bulk->status = status;
}

Status bulk_close(BulkFile *bulk) {
    const RegularFile *regular = (RegularFile *)bulk->file;
    Mount *mount = regular->inode->mount;
    if (mount->file_system->operations->end_bulk != NULL)
        note(bulk, MOUNT_CALL(mount, end_bulk, regular->handle, bulk->status == STATUS_OK));
    freshness_note_change(mount);
    note(bulk, open_file_release(bulk->file));
    if (bulk->status != STATUS_OK)
        namespace_remove(path_from(bulk->path), false);
    return bulk->status;
}
