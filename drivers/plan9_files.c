// An open file's handle is its fid. An operation on a path walks to a new fid, uses it, and clunks it.
#include "drivers/plan9_files.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "drivers/deterministic.h"
#include "drivers/plan9_message.h"

enum { ROOT_FID = 0, NO_FID = -1, WALK_NAME_LIMIT = 16, BASIC_ATTRIBUTES = 0x7ff, LISTING_SIZE = 32 * 1024 };

typedef struct {
    FileSystem file_system;
    Virtio9p *device;
    gid_t group;
    _Atomic uint32_t last_fid;
} Share;

typedef struct __attribute__((packed)) {
    uint8_t type;
    uint32_t version;
    uint64_t path; // tells files apart, as an inode number does
} Qid;

typedef struct __attribute__((packed)) {
    uint64_t valid;
    Qid qid;
    uint32_t mode, user, group;
    uint64_t link_count, device, size, block_size, block_count;
    struct timespec access_time, modification_time, change_time;
} AttributesReply;

typedef struct __attribute__((packed)) {
    uint32_t type, block_size;
    uint64_t blocks, free_blocks, available_blocks, files, free_files, id;
    uint32_t name_limit;
} UsageReply;

typedef struct __attribute__((packed)) {
    Qid qid;
    uint64_t next_offset;
    uint8_t type;
    uint16_t name_length;
    char name[];
} ListingEntry;

_Static_assert(sizeof(AttributesReply) == 121 && sizeof(UsageReply) == 60 && sizeof(ListingEntry) == 24,
               "Rgetattr, Rstatfs and an entry of Rreaddir");

static Share *share_of(FileSystem *file_system) {
    return CONTAINER_OF(file_system, Share, file_system);
}

static Status call(FileSystem *file_system, Plan9Message *message) {
    return plan9_call(share_of(file_system)->device, message);
}

static Status call_for(FileSystem *file_system, Plan9Message *message, void *reply, size_t size) {
    Status status = call(file_system, message);
    return status == STATUS_OK ? plan9_get(message, reply, size) : status;
}

static Status call_to_create(FileSystem *file_system, Plan9Message *message) {
    Qid created;
    Status status = call_for(file_system, message, &created, sizeof created);
    if (status == STATUS_OK)
        deterministic_note_new_file(created.path);
    return status;
}

static void clunk(FileSystem *file_system, FileHandle fid) {
    plan9_clunk(share_of(file_system)->device, fid);
}

static Status clunk_and_return(FileSystem *file_system, FileHandle fid, Status status) {
    clunk(file_system, fid);
    return status;
}

// Walks as many of the names from `*path` to `end` as one request may hold, and advances `*path`.
static Status walk_some(FileSystem *file_system, uint32_t from, uint32_t to, const char **path,
                        const char *end) {
    Plan9Message message;
    plan9_begin(&message, PLAN9_WALK, from);
    plan9_put32(&message, to);
    uint8_t *count_field = message.bytes + message.size;
    plan9_put16(&message, 0);
    uint16_t count = 0, walked;
    for (; *path < end && count < WALK_NAME_LIMIT; count++) {
        size_t length = strcspn(*path, "/");
        plan9_put_text(&message, *path, length);
        *path += length + ((*path)[length] == '/');
    }
    memcpy(count_field, &count, sizeof count);
    Status status = call_for(file_system, &message, &walked, sizeof walked);
    // A walk that fails after its first name does not say why.
    return status == STATUS_OK && walked < count ? ENOENT : status;
}

static Status walk_until(FileSystem *file_system, const char *path, const char *end, FileHandle *fid) {
    *fid = ++share_of(file_system)->last_fid;
    Status status = walk_some(file_system, ROOT_FID, *fid, &path, end);
    if (status != STATUS_OK)
        return status;
    while (path < end && status == STATUS_OK)
        status = walk_some(file_system, *fid, *fid, &path, end);
    return status == STATUS_OK ? status : clunk_and_return(file_system, *fid, status);
}

static Status walk(FileSystem *file_system, const char *path, FileHandle *fid) {
    return walk_until(file_system, path, path + strlen(path), fid);
}

static const char *last_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static Status walk_to_parent(FileSystem *file_system, const char *path, FileHandle *fid) {
    return walk_until(file_system, path, last_name(path), fid);
}

// Starts a request of the common form: a directory's fid, then a name in it.
static Status begin_in_parent(FileSystem *file_system, Plan9Message *message, Plan9Type type,
                              const char *path, FileHandle *parent) {
    Status status = walk_to_parent(file_system, path, parent);
    plan9_begin(message, type, *parent);
    plan9_put_string(message, last_name(path));
    return status;
}

static Status get_open_attributes(FileSystem *file_system, FileHandle fid, struct stat *attributes) {
    Plan9Message message;
    AttributesReply reply;
    plan9_begin(&message, PLAN9_GETATTR, fid);
    plan9_put64(&message, BASIC_ATTRIBUTES);
    Status status = call_for(file_system, &message, &reply, sizeof reply);
    if (status != STATUS_OK)
        return status;
    *attributes = (struct stat){
        .st_ino = reply.qid.path,
        .st_mode = reply.mode,
        .st_uid = reply.user,
        .st_gid = reply.group,
        .st_nlink = reply.link_count,
        .st_rdev = reply.device,
        .st_size = (off_t)reply.size,
        .st_blksize = 4 * KIB, // the reply's is the size of the largest message
        .st_blocks = (blkcnt_t)reply.block_count,
        .st_atim = reply.access_time,
        .st_mtim = reply.modification_time,
        .st_ctim = reply.change_time,
    };
    deterministic_settle_attributes(attributes);
    return STATUS_OK;
}

static Status get_attributes(FileSystem *file_system, const char *path, struct stat *attributes) {
    FileHandle fid;
    Status status = walk(file_system, path, &fid);
    if (status != STATUS_OK)
        return status;
    return clunk_and_return(file_system, fid, get_open_attributes(file_system, fid, attributes));
}

static Status change_open_attributes(FileSystem *file_system, FileHandle fid, const AttributeChange *change) {
    Plan9Message message;
    plan9_begin(&message, PLAN9_SETATTR, fid);
    plan9_put32(&message, change->fields);
    plan9_put32(&message, change->mode);
    plan9_put32(&message, change->user);
    plan9_put32(&message, change->group);
    plan9_put64(&message, change->size);
    plan9_put64(&message, change->access_time.tv_sec);
    plan9_put64(&message, change->access_time.tv_nsec);
    plan9_put64(&message, change->modification_time.tv_sec);
    plan9_put64(&message, change->modification_time.tv_nsec);
    return call(file_system, &message);
}

static Status change_attributes(FileSystem *file_system, const char *path, const AttributeChange *change) {
    FileHandle fid;
    Status status = walk(file_system, path, &fid);
    if (status != STATUS_OK)
        return status;
    return clunk_and_return(file_system, fid, change_open_attributes(file_system, fid, change));
}

// For the requests that hold only a fid. Leaves the rest of the reply in `message`.
static Status ask_about(FileSystem *file_system, const char *path, Plan9Type type, Plan9Message *message,
                        void *reply, size_t size) {
    FileHandle fid;
    Status status = walk(file_system, path, &fid);
    if (status != STATUS_OK)
        return status;
    plan9_begin(message, type, fid);
    return clunk_and_return(file_system, fid, call_for(file_system, message, reply, size));
}

static Status read_link(FileSystem *file_system, const char *path, char target[PATH_SIZE]) {
    Plan9Message message;
    uint16_t length;
    Status status = ask_about(file_system, path, PLAN9_READLINK, &message, &length, sizeof length);
    if (status != STATUS_OK)
        return status;
    if (length >= PATH_SIZE)
        return ENAMETOOLONG;
    target[length] = '\0';
    return plan9_get(&message, target, length);
}

static Status get_usage(FileSystem *file_system, const char *path, struct statvfs *usage) {
    Plan9Message message;
    UsageReply reply;
    Status status = ask_about(file_system, path, PLAN9_STATFS, &message, &reply, sizeof reply);
    if (status == STATUS_OK)
        *usage = (struct statvfs){
            .f_bsize = reply.block_size,
            .f_frsize = reply.block_size,
            .f_blocks = reply.blocks,
            .f_bfree = reply.free_blocks,
            .f_bavail = reply.available_blocks,
            .f_files = reply.files,
            .f_ffree = reply.free_files,
            .f_favail = reply.free_files,
            .f_fsid = reply.id,
            .f_namemax = reply.name_limit,
        };
    return status;
}

static Status make_directory(FileSystem *file_system, const char *path, mode_t mode) {
    Plan9Message message;
    FileHandle parent;
    Status status = begin_in_parent(file_system, &message, PLAN9_MKDIR, path, &parent);
    if (status != STATUS_OK)
        return status;
    plan9_put32(&message, mode);
    plan9_put32(&message, share_of(file_system)->group);
    return clunk_and_return(file_system, parent, call_to_create(file_system, &message));
}

static Status make_symbolic_link(FileSystem *file_system, const char *path, const char *target) {
    Plan9Message message;
    FileHandle parent;
    Status status = begin_in_parent(file_system, &message, PLAN9_SYMLINK, path, &parent);
    if (status != STATUS_OK)
        return status;
    plan9_put_string(&message, target);
    plan9_put32(&message, share_of(file_system)->group);
    return clunk_and_return(file_system, parent, call_to_create(file_system, &message));
}

static Status remove_entry(FileSystem *file_system, const char *path, bool is_directory) {
    Plan9Message message;
    FileHandle parent;
    Status status = begin_in_parent(file_system, &message, PLAN9_UNLINKAT, path, &parent);
    if (status != STATUS_OK)
        return status;
    plan9_put32(&message, is_directory ? AT_REMOVEDIR : 0);
    return clunk_and_return(file_system, parent, call(file_system, &message));
}

static Status link_file(FileSystem *file_system, const char *existing_path, const char *new_path) {
    FileHandle file, parent;
    Status status = walk(file_system, existing_path, &file);
    if (status != STATUS_OK)
        return status;
    status = walk_to_parent(file_system, new_path, &parent);
    if (status == STATUS_OK) {
        Plan9Message message;
        plan9_begin(&message, PLAN9_LINK, parent);
        plan9_put32(&message, file);
        plan9_put_string(&message, last_name(new_path));
        status = clunk_and_return(file_system, parent, call(file_system, &message));
    }
    return clunk_and_return(file_system, file, status);
}

static Status rename_entry(FileSystem *file_system, const char *old_path, const char *new_path) {
    Plan9Message message;
    FileHandle old_parent, new_parent;
    Status status = begin_in_parent(file_system, &message, PLAN9_RENAMEAT, old_path, &old_parent);
    if (status != STATUS_OK)
        return status;
    status = walk_to_parent(file_system, new_path, &new_parent);
    if (status == STATUS_OK) {
        plan9_put32(&message, new_parent);
        plan9_put_string(&message, last_name(new_path));
        status = clunk_and_return(file_system, new_parent, call(file_system, &message));
    }
    return clunk_and_return(file_system, old_parent, status);
}

// The protocol's flags have Linux's values.
static Status open_file(FileSystem *file_system, const char *path, int flags, mode_t mode, FileHandle *fid) {
    Plan9Message message;
    Status status = flags & O_CREAT ? begin_in_parent(file_system, &message, PLAN9_CREATE, path, fid)
                                    : walk(file_system, path, fid);
    if (status != STATUS_OK)
        return status;
    if (flags & O_CREAT) { // turns the directory's fid into the new file's
        plan9_put32(&message, flags);
        plan9_put32(&message, mode);
        plan9_put32(&message, share_of(file_system)->group);
    } else {
        plan9_begin(&message, PLAN9_OPEN, *fid);
        plan9_put32(&message, flags);
    }
    status = (flags & O_CREAT ? call_to_create : call)(file_system, &message);
    return status == STATUS_OK ? status : clunk_and_return(file_system, *fid, status);
}

static Status transfer(FileSystem *file_system, Plan9Message *message, size_t size, uint64_t offset,
                       size_t *count) {
    uint32_t transferred = 0;
    message->data_size = MIN(size, PLAN9_DATA_LIMIT);
    plan9_put64(message, offset);
    plan9_put32(message, message->data_size);
    Status status = call_for(file_system, message, &transferred, sizeof transferred);
    *count = transferred;
    return status;
}

static Status read_file(FileSystem *file_system, FileHandle fid, void *buffer, size_t size, uint64_t offset,
                        size_t *count) {
    Plan9Message message;
    plan9_begin(&message, PLAN9_READ, fid);
    message.data_received = buffer;
    return transfer(file_system, &message, size, offset, count);
}

static Status write_file(FileSystem *file_system, FileHandle fid, const void *buffer, size_t size,
                         uint64_t offset, size_t *count) {
    Plan9Message message;
    plan9_begin(&message, PLAN9_WRITE, fid);
    message.data_sent = buffer;
    return transfer(file_system, &message, size, offset, count);
}

static Status synchronize(FileSystem *file_system, FileHandle fid) {
    Plan9Message message;
    plan9_begin(&message, PLAN9_FSYNC, fid);
    plan9_put32(&message, false); // not only the data
    return call(file_system, &message);
}

static Status visit_entries(const char *entries, size_t size, uint64_t *offset, DirectoryVisitor *visit,
                            void *argument) {
    Status status = STATUS_OK;
    for (size_t position = 0; position < size && status == STATUS_OK;) {
        const ListingEntry *entry = (const ListingEntry *)(entries + position);
        char name[NAME_SIZE];
        if (entry->name_length >= sizeof name)
            return ENAMETOOLONG;
        *(char *)mempcpy(name, entry->name, entry->name_length) = '\0';
        status = visit(argument, name, DTTOIF(entry->type));
        *offset = entry->next_offset;
        position += sizeof *entry + entry->name_length;
    }
    return status;
}

static Status list_open(FileSystem *file_system, FileHandle fid, DirectoryVisitor *visit, void *argument) {
    char *entries = malloc(LISTING_SIZE);
    Status status = entries ? STATUS_OK : ENOMEM;
    uint64_t offset = 0;
    for (size_t size = LISTING_SIZE; size > 0 && status == STATUS_OK;) {
        Plan9Message message;
        plan9_begin(&message, PLAN9_READDIR, fid);
        message.data_received = entries;
        status = transfer(file_system, &message, LISTING_SIZE, offset, &size);
        if (status == STATUS_OK)
            status = visit_entries(entries, size, &offset, visit, argument);
    }
    free(entries);
    return status;
}

static Status list(FileSystem *file_system, const char *path, DirectoryVisitor *visit, void *argument) {
    FileHandle fid;
    Status status = open_file(file_system, path, O_RDONLY | O_DIRECTORY, 0, &fid);
    if (status != STATUS_OK)
        return status;
    return clunk_and_return(file_system, fid, list_open(file_system, fid, visit, argument));
}

static const FileSystemOperations operations = {
    .get_attributes = get_attributes,
    .change_attributes = change_attributes,
    .read_link = read_link,
    .list = list,
    .make_directory = make_directory,
    .make_symbolic_link = make_symbolic_link,
    .link = link_file,
    .rename = rename_entry,
    .remove = remove_entry,
    .get_usage = get_usage,
    .open = open_file,
    .close = clunk,
    .read = read_file,
    .write = write_file,
    .get_open_attributes = get_open_attributes,
    .change_open_attributes = change_open_attributes,
    .synchronize = synchronize,
};

static Status agree_on_version(Virtio9p *device) {
    uint32_t wanted_size = PLAN9_DATA_LIMIT + PLAN9_MESSAGE_LIMIT, size;
    Plan9Message message;
    plan9_begin(&message, PLAN9_VERSION, wanted_size);
    plan9_put_string(&message, "9P2000.L");
    Status status = plan9_call(device, &message);
    if (status == STATUS_OK)
        status = plan9_get(&message, &size, sizeof size);
    return status == STATUS_OK && size != wanted_size ? EPROTO : status;
}

Status plan9_attach(Virtio9p *device, uid_t user, gid_t group, FileSystem **file_system) {
    Plan9Message message;
    plan9_begin(&message, PLAN9_ATTACH, ROOT_FID);
    plan9_put32(&message, NO_FID);  // no authentication
    plan9_put_string(&message, ""); // the user is given by number
    plan9_put_string(&message, ""); // a device has only one tree
    plan9_put32(&message, user);
    Status status = agree_on_version(device);
    if (status == STATUS_OK)
        status = plan9_call(device, &message);
    if (status != STATUS_OK)
        return status;
    Share *share = malloc(sizeof *share);
    if (!share)
        return ENOMEM;
    *share = (Share){.file_system = {&operations, .is_remote = true}, .device = device, .group = group};
    *file_system = &share->file_system;
    return STATUS_OK;
}
