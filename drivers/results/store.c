#include "drivers/results/store.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "drivers/results/reports.h"
#include "kernel/clock.h"
#include "kernel/files/memory.h"

enum { FOLDER_NUMBER_LIMIT = 1000000 };

static time_t now(void) {
    return (time_t)(clock_wall() / SECOND);
}

// The volume

static void disconnect(ResultsStore *store) {
    mirror_forget(&store->output);
    mirror_forget(&store->files);
    if (store->target.volume)
        fat_unmount(store->target.volume);
    store->target.volume = NULL;
    store->target.folder = NULL;
}

// Nothing that is known of a medium is trusted once it has failed, or has been away.
static Status connect(ResultsStore *store) {
    store->reason = NULL;
    if (store->target.volume && fat_check_presence(store->target.volume) == STATUS_OK)
        return STATUS_OK;
    disconnect(store);
    Partition partition;
    RETURN_IF_FAILED(store->find_partition(store, store->partition_buffer, &partition, &store->reason));
    return fat_mount(&partition, &store->target.volume);
}

// Opens the folders of `path` up to its last slash, and leaves the rest of it.
static Status open_folders(ResultsStore *store, const char **path, bool may_create, FatDirectory **folder) {
    RETURN_IF_FAILED(fat_open_root(store->target.volume, folder));
    for (const char *slash; (slash = strchr(*path, '/')); *path = slash + 1) {
        char name[NAME_SIZE];
        snprintf(name, sizeof name, "%.*s", (int)(slash - *path), *path);
        RETURN_IF_FAILED(fat_open_directory(*folder, name, may_create, now(), folder));
    }
    return STATUS_OK;
}

// A folder that the user has renamed to "0007 with G1" still counts.
static void note_number(const char *name, void *highest) {
    unsigned long number = strtoul(name, NULL, 10);
    if (number < FOLDER_NUMBER_LIMIT)
        *(unsigned *)highest = MAX(*(unsigned *)highest, number);
}

static Status make_numbered_folder(ResultsStore *store) {
    const char *path = store->parent;
    FatDirectory *parent;
    unsigned number = 0;
    RETURN_IF_FAILED(open_folders(store, &path, true, &parent));
    RETURN_IF_FAILED(fat_open_directory(parent, path, true, now(), &parent));
    RETURN_IF_FAILED(fat_list(parent, note_number, &number));
    char name[sizeof "4294967295"];
    Status status;
    do {
        snprintf(name, sizeof name, "%04u", ++number);
        status = fat_open(parent, name, &(FatContents){0});
    } while (status == STATUS_OK || status == EISDIR);
    RETURN_IF_FAILED(fat_open_directory(parent, name, true, now(), &store->target.folder));
    store->folder_number = number;
    return STATUS_OK;
}

static Status open_target(ResultsStore *store) {
    RETURN_IF_FAILED(connect(store));
    return store->target.folder ? STATUS_OK : make_numbered_folder(store);
}

// Saving

// The output goes first, in case there is no room for all. New names are durable before old ones go.
static Status update(ResultsStore *store) {
    Status output = mirror_copy(&store->output, &store->target),
           files = mirror_copy(&store->files, &store->target);
    RETURN_IF_FAILED(fat_commit(store->target.volume));
    mirror_prune(&store->files);
    RETURN_IF_FAILED(fat_commit(store->target.volume));
    return output != STATUS_OK ? output : files;
}

static Status save(ResultsStore *store, bool repeats_reports) {
    Status status = open_target(store);
    if (status == STATUS_OK && (status = update(store)) == ENOSPC)
        status = update(store); // with what the first round has freed
    if (store->is_quiet)
        return status;
    // The reports are output too.
    if (reports_make(store, status, repeats_reports) && store->target.folder) {
        mirror_copy(&store->output, &store->target);
        fat_commit(store->target.volume);
    }
    return status;
}

Status store_save(ResultsStore *store) {
    MUTEX_GUARD(&store->mutex);
    return save(store, true);
}

Status store_save_alone(ResultsStore *store) {
    store->is_quiet = true;
    return store->mutex.holder ? EBUSY : save(store, false);
}

void store_show_unsaved(ResultsStore *store, CharacterDevice *screen) {
    MUTEX_GUARD(&store->mutex);
    if (!store->target.folder || fat_failure(store->target.volume) != STATUS_OK) {
        disconnect(store);
        mirror_copy(&store->files, &store->target); // fails for all that needs saving
    }
    reports_show_unsaved(store, screen);
}

// The keeper

static Status synchronize(MemoryKeeper *keeper) {
    ResultsStore *store = CONTAINER_OF(keeper, ResultsStore, keeper);
    MUTEX_GUARD(&store->mutex);
    return save(store, false);
}

// The rest is saved first, so that the large file cannot take its room.
static MemoryOffload *begin_offload(MemoryKeeper *keeper) {
    ResultsStore *store = CONTAINER_OF(keeper, ResultsStore, keeper);
    mutex_lock(&store->mutex);
    SavedFile *file =
        save(store, false) == STATUS_OK ? saved_file_create(store->target.volume, store->part_size) : NULL;
    MemoryOffload *offload = file ? saved_file_open_offload(file) : NULL;
    if (!offload) {
        saved_file_free(file);
        mutex_unlock(&store->mutex);
    }
    return offload;
}

static Status end_offload(MemoryKeeper *keeper, MemoryOffload *offload, bool is_complete) {
    ResultsStore *store = CONTAINER_OF(keeper, ResultsStore, keeper);
    saved_file_seal_offload(offload);
    if (is_complete)
        update(store);
    SavedFile *file = saved_file_behind(offload);
    bool is_published = file->published_count > 0;
    if (!is_published)
        saved_file_free(file);
    Status status = fat_commit(store->target.volume);
    mutex_unlock(&store->mutex);
    return status != STATUS_OK || is_published ? status : ENOSPC;
}

// The buffers are taken now, since the program's files may leave no memory.
Status store_start(ResultsStore *store, FileSystem *files) {
    store->keeper = (MemoryKeeper){synchronize, begin_offload, end_offload};
    store->output = (Mirror){.source = memory_create_file_system(0777), .name = ""};
    store->files = (Mirror){.source = files, .since = memory_now(), .name = store->files_folder};
    store->target = (MirrorTarget){.part_size = store->part_size, .buffer = partition_allocate_buffer()};
    store->partition_buffer = partition_allocate_buffer();
    memory_set_keeper(files, &store->keeper);
    return store->target.buffer && store->partition_buffer ? STATUS_OK : ENOMEM;
}

static Status append_to(FileSystem *output, FileHandle handle, const char *bytes, size_t size) {
    struct stat attributes;
    RETURN_IF_FAILED(output->operations->get_open_attributes(output, handle, &attributes));
    for (size_t done = 0, count; done < size; done += count)
        RETURN_IF_FAILED(output->operations->write(output, handle, bytes + done, size - done,
                                                   attributes.st_size + done, &count));
    return STATUS_OK;
}

Status store_append(ResultsStore *store, const char *name, const void *bytes, size_t size) {
    FileSystem *output = store->output.source;
    FileHandle handle;
    SPIN_GUARD(&store->append_lock);
    if (output->operations->open(output, name, O_WRONLY, 0, &handle) != STATUS_OK)
        RETURN_IF_FAILED(output->operations->open(output, name, O_WRONLY | O_CREAT | O_EXCL, 0666, &handle));
    Status status = append_to(output, handle, bytes, size);
    output->operations->close(output, handle);
    return status;
}

// Other files of the medium

static Status read_file(ResultsStore *store, const char *path, char **bytes, size_t *size) {
    FatDirectory *folder;
    FatContents contents;
    RETURN_IF_FAILED(connect(store));
    RETURN_IF_FAILED(open_folders(store, &path, false, &folder));
    RETURN_IF_FAILED(fat_open(folder, path, &contents));
    *size = contents.size;
    *bytes = calloc(1, *size + 1);
    return *bytes ? fat_read(store->target.volume, &contents, 0, *bytes, *size) : ENOMEM;
}

Status store_read_file(ResultsStore *store, const char *path, char **contents, size_t *size) {
    MUTEX_GUARD(&store->mutex);
    *contents = NULL;
    Status status = read_file(store, path, contents, size);
    if (status != STATUS_OK) {
        free(*contents);
        *contents = NULL;
    }
    return status;
}

static Status write_file(ResultsStore *store, const char *path, const void *bytes, size_t size,
                         FatContents *contents) {
    FatDirectory *folder;
    RETURN_IF_FAILED(open_folders(store, &path, true, &folder));
    RETURN_IF_FAILED(fat_append(store->target.volume, contents, bytes, size));
    return fat_publish(folder, path, contents, now());
}

Status store_write_file(ResultsStore *store, const char *path, const void *contents, size_t size) {
    MUTEX_GUARD(&store->mutex);
    Status status = connect(store);
    if (status == STATUS_OK) {
        FatContents written = {0};
        if ((status = write_file(store, path, contents, size, &written)) != STATUS_OK)
            fat_discard(store->target.volume, &written);
        Status committed = fat_commit(store->target.volume);
        status = status != STATUS_OK ? status : committed;
    }
    if (status != STATUS_OK)
        reports_make(store, status, true);
    return status;
}
