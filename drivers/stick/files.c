#include "drivers/stick/files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "kernel/clock.h"
#include "kernel/files/mapping.h"
#include "kernel/panic.h"
#include "kernel/physical.h"
#include "kernel/x86_64/time.h"

enum { SECTOR_SIZE = 512 };

typedef struct {
    const char *path; // from the root
    const BootFile *file;
    const char *contents;
    size_t size;
} Node;

// Sorted by path, so that the root comes first, and all that lies below a folder is together.
static Node *nodes;
static size_t node_count;

static const BootFile *file_at(uint64_t address) {
    return address ? physical_to_pointer(address) : NULL;
}

#define FOR_EACH_BOOT_FILE(file) \
    for (const BootFile *file = file_at(handover.first_file); file; file = file_at((file)->next)) // NOLINT

const BootFile *stick_find_file(const char *stick_path) {
    FOR_EACH_BOOT_FILE(file)
    if (strcasecmp(file->path, stick_path) == 0)
        return file;
    return NULL;
}

// NULL unless `path` lies below the folder.
static const char *path_below(const char *path, const char *folder) {
    size_t length = strlen(folder);
    if (length == 0)
        return *path ? path : NULL;
    return strncmp(path, folder, length) == 0 && path[length] == '/' ? path + length + 1 : NULL;
}

static struct timespec time_of(const BootFile *file) {
    return clock_to_timespec(time_seconds_since_1970(file->modified) * SECOND);
}

static int compare_nodes(const void *left, const void *right) {
    return strcmp(((const Node *)left)->path, ((const Node *)right)->path);
}

static Node *find(const char *path) {
    return bsearch(&(Node){.path = path}, nodes, node_count, sizeof *nodes, compare_nodes);
}

static mode_t type_of(const Node *node) {
    return node->file->is_directory ? S_IFDIR : S_IFREG;
}

static Status get_open_attributes(UNUSED FileSystem *file_system, FileHandle handle,
                                  struct stat *attributes) {
    const Node *node = &nodes[handle];
    *attributes = (struct stat){.st_ino = handle + 1,
                                .st_mode = type_of(node) | (node->file->is_directory ? 0755 : 0644),
                                .st_nlink = 1,
                                .st_size = (off_t)node->size,
                                .st_blksize = SMALL_PAGE_SIZE,
                                .st_blocks = (blkcnt_t)(align_up(node->size, SECTOR_SIZE) / SECTOR_SIZE)};
    attributes->st_atim = attributes->st_mtim = attributes->st_ctim = time_of(node->file);
    return STATUS_OK;
}

static Status open_file(UNUSED FileSystem *file_system, const char *path, UNUSED int flags,
                        UNUSED mode_t mode, FileHandle *handle) {
    const Node *node = find(path);
    if (!node)
        return ENOENT;
    *handle = node - nodes;
    return STATUS_OK;
}

static Status get_attributes(FileSystem *file_system, const char *path, struct stat *attributes) {
    FileHandle handle;
    RETURN_IF_FAILED(open_file(file_system, path, O_RDONLY, 0, &handle));
    return get_open_attributes(file_system, handle, attributes);
}

static Status read_link(UNUSED FileSystem *file_system, const char *path, UNUSED char target[PATH_SIZE]) {
    return find(path) ? EINVAL : ENOENT;
}

static Status list(UNUSED FileSystem *file_system, const char *path, DirectoryVisitor *visit,
                   void *argument) {
    const Node *node = find(path);
    if (!node)
        return ENOENT;
    for (node++; node < nodes + node_count && strncmp(node->path, path, strlen(path)) == 0; node++) {
        const char *name = path_below(node->path, path);
        if (name && !strchr(name, '/'))
            RETURN_IF_FAILED(visit(argument, name, type_of(node)));
    }
    return STATUS_OK;
}

static Status get_usage(UNUSED FileSystem *file_system, UNUSED const char *path, struct statvfs *usage) {
    *usage = (struct statvfs){.f_bsize = SMALL_PAGE_SIZE,
                              .f_frsize = SMALL_PAGE_SIZE,
                              .f_files = node_count,
                              .f_flag = ST_RDONLY,
                              .f_namemax = NAME_SIZE - 1};
    for (size_t i = 0; i < node_count; i++)
        usage->f_blocks += align_up(nodes[i].size, SMALL_PAGE_SIZE) / SMALL_PAGE_SIZE;
    return STATUS_OK;
}

static void close_file(UNUSED FileSystem *file_system, UNUSED FileHandle handle) {}

static Status synchronize(UNUSED FileSystem *file_system, UNUSED FileHandle handle) {
    return STATUS_OK;
}

static Status read_file(UNUSED FileSystem *file_system, FileHandle handle, void *buffer, size_t size,
                        uint64_t offset, size_t *count) {
    const Node *node = &nodes[handle];
    offset = MIN(offset, node->size);
    *count = MIN(size, node->size - offset);
    memcpy(buffer, node->contents + offset, *count);
    return STATUS_OK;
}

// The JDK's classes are used where they lie. Only a mapping that may be written, or that reaches beyond what
// the loader read, is a copy.
static Status map(FileSystem *file_system, FileHandle handle, size_t size, int protection, UNUSED int flags,
                  uint64_t offset, void **start) {
    const Node *node = &nodes[handle];
    if (!(protection & PROT_WRITE) && node->contents == physical_to_pointer(node->file->contents) &&
        offset + size <= align_up(node->size, SMALL_PAGE_SIZE)) {
        *start = (char *)node->contents + offset;
        return STATUS_OK;
    }
    RETURN_IF_FAILED(mapping_create(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE, 0, start));
    return read_file(file_system, handle, *start, size, offset, &(size_t){0});
}

static void unmap(UNUSED FileSystem *file_system, void *start, size_t size) {
    if ((uintptr_t)start < DIRECT_MAP_START)
        mapping_remove(start, size);
}

// The mount is read-only, so nothing that changes a file is ever called.
static const FileSystemOperations operations = {
    .get_attributes = get_attributes,
    .read_link = read_link,
    .list = list,
    .get_usage = get_usage,
    .open = open_file,
    .close = close_file,
    .read = read_file,
    .get_open_attributes = get_open_attributes,
    .synchronize = synchronize,
    .map = map,
    .unmap = unmap,
};

static void add_node(const char *path, const BootFile *file) {
    nodes[node_count++] = (Node){path, file, physical_to_pointer(file->contents), file->size};
}

FileSystem *stick_files_create(void) {
    static FileSystem file_system = {&operations, false};
    static const BootFile folder = {.modified = {1970, 1, 1, 0, 0, 0}, .is_directory = true};
    size_t count = 2;
    FOR_EACH_BOOT_FILE(file)
    count++;
    if (!(nodes = calloc(count, sizeof *nodes)))
        panic_out_of_memory();
    add_node("", &folder);
    add_node(STICK_PROGRAM, &folder);
    FOR_EACH_BOOT_FILE(file)
    if (strcmp(file->path, STICK_FILES) != 0 && strcmp(file->path, STICK_PROGRAM) != 0 &&
        !path_below(file->path, STICK_PROGRAM))
        add_node(path_below(file->path, STICK_FILES) ?: file->path, file);
    qsort(nodes, node_count, sizeof *nodes, compare_nodes);
    return &file_system;
}

void stick_files_replace(const char *path, const char *contents, size_t size) {
    Node *node = find(path);
    node->contents = contents;
    node->size = size;
}

// Piece by piece, so that a file never takes its memory twice.
static Status move_contents(FileSystem *destination, FileHandle handle, const BootFile *file) {
    size_t given = 0;
    for (size_t done = 0, count; done < file->size;) {
        RETURN_IF_FAILED(destination->operations->write(destination, handle,
                                                        physical_to_pointer(file->contents + done),
                                                        MIN(file->size - done, MIB), done, &count));
        done += count;
        size_t end = done == file->size ? align_up(done, SMALL_PAGE_SIZE) : align_down(done, SMALL_PAGE_SIZE);
        if (file->contents >= MIB) // firmware goes on using the first megabyte
            physical_add(file->contents + given, end - given);
        given = end;
    }
    return STATUS_OK;
}

static Status move_file(FileSystem *destination, const char *path, const BootFile *file) {
    const FileSystemOperations *writer = destination->operations;
    if (file->is_directory)
        return writer->make_directory(destination, path, 0755);
    FileHandle handle;
    RETURN_IF_FAILED(writer->open(destination, path, O_WRONLY | O_CREAT | O_EXCL, 0644, &handle));
    Status status = move_contents(destination, handle, file);
    writer->close(destination, handle);
    AttributeChange change = {.fields = CHANGE_MODIFICATION_TIME, .modification_time = time_of(file)};
    return status ?: writer->change_attributes(destination, path, &change);
}

Status stick_files_move_program(FileSystem *destination) {
    FOR_EACH_BOOT_FILE(file)
    if (path_below(file->path, STICK_PROGRAM))
        RETURN_IF_FAILED(move_file(destination, path_below(file->path, STICK_PROGRAM), file));
    return STATUS_OK;
}
