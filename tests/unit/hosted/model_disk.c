#include "tests/unit/hosted/model_disk.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "kernel/panic.h"
#include "kernel/thread.h"

static uint8_t *sector_at(const ModelDisk *disk, uint64_t sector) {
    return disk->bytes + sector * disk->device.sector_size;
}

static void check_request(const ModelDisk *disk, uint64_t sector, size_t count, const void *buffer) {
    ASSERT(count > 0 && count * disk->device.sector_size <= BLOCK_TRANSFER_LIMIT);
    ASSERT(sector + count <= disk->device.sector_count && (uintptr_t)buffer % SMALL_PAGE_SIZE == 0);
}

static Status read_sectors(BlockDevice *device, uint64_t sector, size_t count, void *buffer) {
    ModelDisk *disk = (ModelDisk *)device;
    check_request(disk, sector, count, buffer);
    RETURN_IF_FAILED(disk->failure);
    disk->read_count++;
    memcpy(buffer, sector_at(disk, sector), count * device->sector_size);
    return STATUS_OK;
}

static void write_sector(ModelDisk *disk, uint64_t sector, const uint8_t *bytes) {
    size_t size = disk->device.sector_size;
    if (__builtin_popcountl(disk->journal_size) <= 1)
        disk->journal = realloc(disk->journal, (2 * disk->journal_size + 1) * sizeof *disk->journal);
    uint8_t *copies = malloc(2 * size);
    memcpy(copies, sector_at(disk, sector), size);
    memcpy(copies + size, bytes, size);
    disk->journal[disk->journal_size] =
        (JournalEntry){sector, disk->write_count, disk->flush_count, copies, copies + size};
    model_disk_redo(disk, disk->journal_size++);
}

static Status write_sectors(BlockDevice *device, uint64_t sector, size_t count, const void *buffer) {
    ModelDisk *disk = (ModelDisk *)device;
    check_request(disk, sector, count, buffer);
    if (disk->writes_until_failure > 0 && --disk->writes_until_failure == 0)
        disk->failure = EIO;
    RETURN_IF_FAILED(disk->failure);
    for (size_t i = 0; i < count; i++)
        write_sector(disk, sector + i, (const uint8_t *)buffer + i * device->sector_size);
    disk->write_count++;
    return STATUS_OK;
}

static Status flush(BlockDevice *device) {
    ModelDisk *disk = (ModelDisk *)device;
    disk->flush_count += disk->failure == STATUS_OK;
    return disk->failure;
}

void model_disk_open(ModelDisk *disk, uint32_t sector_size, uint64_t size, const char *prepare) {
    static const BlockOperations operations = {read_sectors, write_sectors, flush};
    *disk = (ModelDisk){
        .device = {.operations = &operations, .sector_size = sector_size, .sector_count = size / sector_size},
        .folder = "/tmp/ibrik-disk-XXXXXX"};
    ASSERT(mkdtemp(disk->folder) && model_disk_shell(disk, "truncate --size %lu image && %s", size, prepare));
    char path[64];
    snprintf(path, sizeof path, "%s/image", disk->folder);
    int descriptor = open(path, O_RDWR);
    disk->bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    ASSERT(disk->bytes != MAP_FAILED);
    close(descriptor);
}

void model_disk_close(ModelDisk *disk) {
    for (size_t i = 0; i < disk->journal_size; i++)
        free(disk->journal[i].before);
    free(disk->journal);
    munmap(disk->bytes, disk->device.sector_count * disk->device.sector_size);
    ASSERT(model_disk_shell(disk, "rm -r %s", disk->folder));
}

void model_disk_undo(ModelDisk *disk, size_t start, bool forgets) {
    for (size_t i = disk->journal_size; i-- > start;) {
        memcpy(sector_at(disk, disk->journal[i].sector), disk->journal[i].before, disk->device.sector_size);
        if (forgets)
            free(disk->journal[--disk->journal_size].before);
    }
}

void model_disk_redo(ModelDisk *disk, size_t index) {
    memcpy(sector_at(disk, disk->journal[index].sector), disk->journal[index].after,
           disk->device.sector_size);
}

// Linux's library must not be left for another of the kernel's threads while it waits.
bool model_disk_shell(const ModelDisk *disk, const char *format, ...) {
    char *command, *script;
    va_list arguments;
    va_start(arguments, format);
    ASSERT(vasprintf(&command, format, arguments) >= 0);
    va_end(arguments);
    ASSERT(asprintf(&script,
                    "export PATH=$PATH:/usr/sbin:/sbin LC_ALL=C.UTF-8 TZ=UTC; cd %s || exit\n"
                    "output=$({ %s\n} 2>&1) || { printf '%%s\\n' \"$output\"; false; }",
                    disk->folder, command) >= 0);
    thread_defer_preemption(thread_current());
    int status = system(script);
    thread_allow_preemption(thread_current());
    free(command);
    free(script);
    return status == 0;
}
