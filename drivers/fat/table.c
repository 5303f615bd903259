#include "drivers/fat/table.h"

#include <errno.h>
#include <stdlib.h>

enum { BLOCK_ENTRIES = 8192, CLUSTER_MASK = 0x0fffffff, FIRST_END_MARK = 0x0ffffff8, FREE = 0 };

typedef struct TableBlock {
    uint32_t dirty_start, dirty_end;
    uint32_t entries[BLOCK_ENTRIES];
} TableBlock;

static size_t block_count(const FatVolume *volume) {
    return (volume->cluster_end + BLOCK_ENTRIES - 1) / BLOCK_ENTRIES;
}

Status fat_table_create(FatVolume *volume) {
    volume->too_many = volume->cluster_end;
    volume->blocks = calloc(block_count(volume), sizeof *volume->blocks);
    return volume->blocks ? STATUS_OK : ENOMEM;
}

void fat_table_destroy(FatVolume *volume) {
    for (size_t i = 0; volume->blocks && i < block_count(volume); i++)
        free(volume->blocks[i]);
    free(volume->blocks);
    free(volume->links.pairs);
    free(volume->freed.pairs);
}

// Entries

static Status load_block(FatVolume *volume, size_t index) {
    TableBlock *block = volume->blocks[index] = calloc(1, sizeof *block);
    if (!block)
        return fat_fail(volume, ENOMEM);
    uint64_t start = index * sizeof block->entries;
    return fat_read_bytes(volume, volume->table_offset + start, block->entries,
                          MIN(sizeof block->entries, volume->table_size - start));
}

static inline Status get(FatVolume *volume, uint32_t cluster, uint32_t *value) {
    *value = FAT_END_OF_CHAIN;
    if (!fat_is_cluster(volume, cluster))
        return fat_fail(volume, EUCLEAN);
    if (UNLIKELY(!volume->blocks[cluster / BLOCK_ENTRIES]))
        RETURN_IF_FAILED(load_block(volume, cluster / BLOCK_ENTRIES));
    *value = volume->blocks[cluster / BLOCK_ENTRIES]->entries[cluster % BLOCK_ENTRIES] & CLUSTER_MASK;
    return STATUS_OK;
}

// Of an entry that was read before. The upper four bits are reserved, and keep their value.
static void set(FatVolume *volume, uint32_t cluster, uint32_t value) {
    TableBlock *block = volume->blocks[cluster / BLOCK_ENTRIES];
    uint32_t index = cluster % BLOCK_ENTRIES;
    block->entries[index] = (block->entries[index] & ~CLUSTER_MASK) | value;
    block->dirty_start = block->dirty_end ? MIN(block->dirty_start, index) : index;
    block->dirty_end = MAX(block->dirty_end, index + 1);
}

Status fat_table_follow(FatVolume *volume, uint32_t cluster, uint32_t *next) {
    RETURN_IF_FAILED(get(volume, cluster, next));
    if (*next >= FIRST_END_MARK)
        *next = FAT_END_OF_CHAIN;
    else if (!fat_is_cluster(volume, *next))
        return fat_fail(volume, EUCLEAN);
    return STATUS_OK;
}

// Allocation

// Gives the `count`th free cluster from `next_free` on, and around.
static Status find_free(FatVolume *volume, uint64_t count, uint32_t *found) {
    if (count >= volume->too_many)
        return ENOSPC;
    uint32_t cluster = volume->next_free, wanted = count, value;
    for (uint32_t left = volume->cluster_end - FAT_FIRST_CLUSTER; left >= count; left--, cluster++) {
        if (!fat_is_cluster(volume, cluster))
            cluster = FAT_FIRST_CLUSTER;
        RETURN_IF_FAILED(get(volume, cluster, &value));
        if (value == FREE && --count == 0) {
            *found = cluster;
            return STATUS_OK;
        }
    }
    volume->too_many = wanted;
    return ENOSPC;
}

Status fat_table_check_room(FatVolume *volume, uint64_t cluster_count) {
    return cluster_count > 0 ? find_free(volume, cluster_count, &(uint32_t){0}) : STATUS_OK;
}

static Status remember(FatVolume *volume, ClusterPairs *list, ClusterPair pair) {
    if (list->count == list->capacity) {
        size_t capacity = 2 * list->capacity + 16;
        ClusterPair *grown = realloc(list->pairs, capacity * sizeof *grown);
        if (!grown)
            return fat_fail(volume, ENOMEM);
        *list = (ClusterPairs){grown, list->count, capacity};
    }
    list->pairs[list->count++] = pair;
    volume->has_changes = true;
    return STATUS_OK;
}

// A count that was wrong to begin with becomes unknown.
static void count_free(FatVolume *volume, int64_t change) {
    int64_t count = volume->free_count + change;
    volume->free_count =
        volume->free_count != UINT32_MAX && count >= 0 && count < volume->cluster_end ? count : UINT32_MAX;
}

static Status allocate_run(FatVolume *volume, uint32_t wanted, uint32_t *first, uint32_t *last) {
    RETURN_IF_FAILED(find_free(volume, 1, first));
    for (*last = *first; *last - *first + 1 < wanted && *last + 1 < volume->cluster_end; ++*last) {
        uint32_t value;
        RETURN_IF_FAILED(get(volume, *last + 1, &value));
        if (value != FREE)
            break;
        set(volume, *last, *last + 1);
    }
    set(volume, *last, FAT_END_OF_CHAIN);
    count_free(volume, -(int64_t)(*last - *first + 1));
    volume->next_free = *last + 1;
    volume->has_changes = true;
    return STATUS_OK;
}

Status fat_table_extend(FatVolume *volume, FatContents *chain, uint32_t wanted, uint32_t *added) {
    uint32_t first, last;
    RETURN_IF_FAILED(allocate_run(volume, wanted, &first, &last));
    if (chain->first && chain->last_allocated_in != volume->commit_number)
        RETURN_IF_FAILED(remember(volume, &volume->links, (ClusterPair){chain->last, first}));
    if (chain->first)
        set(volume, chain->last, first);
    else
        chain->first = first;
    chain->last = last;
    chain->last_allocated_in = volume->commit_number;
    *added = last - first + 1;
    return STATUS_OK;
}

Status fat_table_free_later(FatVolume *volume, uint32_t first, uint32_t cluster_limit) {
    return first ? remember(volume, &volume->freed, (ClusterPair){first, cluster_limit}) : STATUS_OK;
}

// Committing

static Status write_block(FatVolume *volume, size_t index, unsigned copy) {
    const TableBlock *block = volume->blocks[index];
    size_t start = align_down(block->dirty_start * sizeof(uint32_t), volume->sector_size);
    size_t end = align_up(block->dirty_end * sizeof(uint32_t), volume->sector_size);
    uint64_t offset = volume->table_offset + copy * volume->table_size + index * sizeof block->entries;
    return fat_write_bytes(volume, offset + start, (const char *)block->entries + start, end - start);
}

// A copy at a time, since flash memory is quick only in sequence.
static Status write_dirty_blocks(FatVolume *volume) {
    for (unsigned copy = 0; copy < volume->table_count; copy++)
        for (size_t i = 0; i < block_count(volume); i++) {
            if (!volume->blocks[i] || volume->blocks[i]->dirty_end == 0)
                continue;
            RETURN_IF_FAILED(write_block(volume, i, copy));
            if (copy == volume->table_count - 1)
                volume->blocks[i]->dirty_end = 0;
        }
    return STATUS_OK;
}

Status fat_table_write_new_chains(FatVolume *volume) {
    for (size_t i = 0; i < volume->links.count; i++)
        set(volume, volume->links.pairs[i].first, FAT_END_OF_CHAIN);
    return write_dirty_blocks(volume);
}

Status fat_table_write_links(FatVolume *volume) {
    for (size_t i = 0; i < volume->links.count; i++)
        set(volume, volume->links.pairs[i].first, volume->links.pairs[i].second);
    volume->links.count = 0;
    return write_dirty_blocks(volume);
}

// The limit keeps a damaged chain from taking another file's clusters with it.
static Status free_chain(FatVolume *volume, uint32_t cluster, uint32_t limit) {
    for (uint32_t next; limit > 0 && cluster != FAT_END_OF_CHAIN; limit--, cluster = next) {
        RETURN_IF_FAILED(fat_table_follow(volume, cluster, &next));
        set(volume, cluster, FREE);
        count_free(volume, 1);
        volume->too_many = volume->cluster_end;
    }
    return STATUS_OK;
}

Status fat_table_write_freed(FatVolume *volume) {
    for (size_t i = 0; i < volume->freed.count; i++)
        RETURN_IF_FAILED(free_chain(volume, volume->freed.pairs[i].first, volume->freed.pairs[i].second));
    volume->freed.count = 0;
    return write_dirty_blocks(volume);
}
