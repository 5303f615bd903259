// What all open files with the same contents share: for a remote file, its attributes, the blocks that were
// read ahead, and the small writes that are gathered into one request.
//
// Gathered writes reach the host when the file is read, examined, synchronized or closed, and otherwise
// within a tenth of a second. As with NFS, a failure is then reported by the next write, synchronization or
// close.
#pragma once

#include "kernel/files/freshness.h"
#include "kernel/files/open_file.h"
#include "kernel/files/pager.h"
#include "kernel/hash_table.h"
#include "kernel/lock.h"

typedef struct Inode {
    Mount *mount;
    ino_t number;

    // Guarded by the lock of the table of inodes.
    HashNode in_table;
    unsigned users;

    Mutex lock;             // guards the rest, and the positions of its open files
    struct stat attributes; // for a remote file st_size follows the program's writes
    Stamp stamp;
    struct Block **blocks; // NULL until one is read
    size_t block_count;
    struct Stretch *stretch;     // takes the blocks' place for a file that is read straight through
    uint64_t run_start, run_end; // of the latest reads, which followed on from each other
    struct Gathering *gathering;
    Status late_failure;
    // QEMU finds even an open file's attributes by its path. So once a remote file has lost its name, they
    // are kept here alone, and its size may be less than the host's.
    bool is_nameless;
    PagedFile paged; // while the file is mapped, nothing is read ahead or gathered
} Inode;

// Held while a file loses its name, and while a remote one is opened and identified, which goes by its path.
// Taken before the other locks.
extern Mutex inode_naming_lock;

Status inode_acquire(Mount *mount, FileHandle handle, Inode **acquired);
void inode_release(Inode *inode);

// These need the inode's lock, except for a read of a file that is not remote.
Status inode_read(Inode *inode, FileHandle handle, Transfer *transfer);
Status inode_write(Inode *inode, FileHandle handle, Transfer *transfer);
Status inode_size(Inode *inode, FileHandle handle, int64_t *size);
Status inode_get_attributes(Inode *inode, FileHandle handle, struct stat *attributes);
Status inode_change_attributes(Inode *inode, FileHandle handle, const AttributeChange *change);
// Tells whether there were any. A failure is kept for later.
bool inode_send_gathered(Inode *inode);
// Sends the gathered writes, and reports any failure that has not been reported.
Status inode_flush(Inode *inode);
// Leaves the contents to the driver alone, as the pager needs.
Status inode_stop_caching(Inode *inode, FileHandle handle);

// These take the locks that they need. The first tells whether it had anything to send.
bool inode_flush_if_open(Mount *mount, const struct stat *attributes);
void inode_note_name_lost(Mount *mount, const struct stat *attributes);
void inode_flush_all(void);
