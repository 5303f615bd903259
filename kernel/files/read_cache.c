#include "kernel/files/read_cache.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "kernel/virtual.h"

#define BLOCK_SIZE READ_CACHE_BLOCK_SIZE
#define STRETCH_SIZE (7 * BLOCK_SIZE) // the most that one 9p request carries
#define RUN_BEFORE_STRETCH (4 * BLOCK_SIZE)

enum { CACHE_SHARE_OF_MEMORY = 16, SLOT_COUNT = 512 };

typedef struct Block {
    uint64_t offset;
    size_t size;
    char bytes[BLOCK_SIZE];
} Block;

typedef struct Stretch {
    uint64_t offset;
    size_t size;
    char bytes[STRETCH_SIZE];
} Stretch;

static _Atomic size_t block_count; // of all files; a stretch counts as several

static bool is_cache_full(void) {
    return block_count * BLOCK_SIZE > physical_total_bytes() / CACHE_SHARE_OF_MEMORY;
}

static void drop_stretch(Inode *inode) {
    if (inode->stretch != NULL)
        block_count -= STRETCH_SIZE / BLOCK_SIZE;
    free(inode->stretch);
    inode->stretch = NULL;
    inode->run_start = inode->run_end;
}

void read_cache_drop(Inode *inode) {
    drop_stretch(inode);
    block_count -= inode->block_count;
    for (Block **slot = inode->blocks; inode->block_count > 0; slot++) {
        inode->block_count -= *slot != NULL;
        free(*slot);
    }
    free(inode->blocks);
    inode->blocks = NULL;
}

// Once the cache has its share of memory, a file makes do with the blocks that it has.
static Block *obtain_block(Inode *inode, size_t index) {
    if (inode->block_count > 0 && is_cache_full()) {
        while (inode->blocks[index] == NULL)
            index = (index + 1) % SLOT_COUNT;
        Block *taken = inode->blocks[index];
        inode->blocks[index] = NULL;
        return taken;
    }
    Block *block = malloc(sizeof *block);
    inode->block_count += block != NULL;
    block_count += block != NULL;
    return block;
}

static Block **slot_for(Inode *inode, uint64_t offset) {
    return &inode->blocks[offset / BLOCK_SIZE % SLOT_COUNT];
}

static Status load_block(Inode *inode, FileHandle handle, uint64_t offset, size_t size) {
    Block **slot = slot_for(inode, offset);
    if (*slot == NULL && (*slot = obtain_block(inode, slot - inode->blocks)) == NULL)
        return ENOMEM;
    inode_send_gathered(inode);
    Transfer transfer = {(*slot)->bytes, size, (int64_t)offset, 0};
    Status status = mount_read(inode->mount, handle, &transfer);
    (*slot)->offset = offset;
    (*slot)->size = transfer.count;
    return status;
}

static Status read_blocks(Inode *inode, FileHandle handle, Transfer *transfer, uint64_t file_size) {
    if (inode->blocks == NULL && (inode->blocks = calloc(SLOT_COUNT, sizeof(Block *))) == NULL)
        return ENOMEM;
    while (transfer->count < transfer->size && transfer->offset + transfer->count < file_size) {
        uint64_t position = transfer->offset + transfer->count;
        uint64_t start = align_down(position, BLOCK_SIZE);
        size_t size = MIN(BLOCK_SIZE, file_size - start);
        Block **slot = slot_for(inode, start);
        if (*slot == NULL || (*slot)->offset != start || (*slot)->size != size)
            RETURN_IF_FAILED(load_block(inode, handle, start, size));
        size_t skipped = position - start;
        if (skipped >= (*slot)->size) // the host has shortened the file
            break;
        size_t count = MIN((*slot)->size - skipped, transfer->size - transfer->count);
        memcpy((char *)transfer->buffer + transfer->count, (*slot)->bytes + skipped, count);
        transfer->count += count;
    }
    return STATUS_OK;
}

// Reading straight through takes fewer requests this way, and leaves no blocks that will not be read again.
static bool continues_long_run(Inode *inode, const Transfer *transfer) {
    if ((uint64_t)transfer->offset != inode->run_end)
        inode->run_start = transfer->offset;
    inode->run_end = transfer->offset + transfer->size;
    if (transfer->offset - inode->run_start < RUN_BEFORE_STRETCH)
        return false;
    if (inode->stretch == NULL && !is_cache_full() && (inode->stretch = malloc(sizeof(Stretch))) != NULL) {
        inode->stretch->offset = inode->stretch->size = 0;
        block_count += STRETCH_SIZE / BLOCK_SIZE;
    }
    return inode->stretch != NULL;
}

static Status read_stretch(Inode *inode, FileHandle handle, Transfer *transfer, uint64_t file_size) {
    Stretch *stretch = inode->stretch;
    uint64_t position = transfer->offset;
    if (position < stretch->offset || position + transfer->size > stretch->offset + stretch->size) {
        inode_send_gathered(inode);
        Transfer ahead = {stretch->bytes, MIN(STRETCH_SIZE, file_size - position), transfer->offset, 0};
        Status status = mount_read(inode->mount, handle, &ahead);
        stretch->offset = position;
        stretch->size = ahead.count;
        RETURN_IF_FAILED(status);
    }
    transfer->count = MIN(transfer->size, stretch->offset + stretch->size - position);
    memcpy(transfer->buffer, stretch->bytes + (position - stretch->offset), transfer->count);
    return STATUS_OK;
}

Status read_cache_read(Inode *inode, FileHandle handle, Transfer *transfer, uint64_t file_size) {
    return (continues_long_run(inode, transfer) ? read_stretch : read_blocks)(inode, handle, transfer,
                                                                              file_size);
}

void read_cache_note_write(Inode *inode, const Transfer *written) {
    drop_stretch(inode);
    for (size_t done = 0; inode->blocks != NULL && done < written->count;) {
        uint64_t position = written->offset + done;
        size_t skipped = position % BLOCK_SIZE;
        size_t count = MIN(BLOCK_SIZE - skipped, written->count - done);
        Block *block = *slot_for(inode, position);
        // A write that leaves a gap makes the block shorter than the file says, so it is read again.
        if (block != NULL && block->offset == position - skipped && skipped <= block->size) {
            memcpy(block->bytes + skipped, (char *)written->buffer + done, count);
            block->size = MAX(block->size, skipped + count);
        }
        done += count;
    }
}
