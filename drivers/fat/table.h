// The file allocation table, cached in blocks. Every failure but ENOSPC ends the volume's use.
#pragma once

#include "drivers/fat/volume.h"

Status fat_table_create(FatVolume *volume);
void fat_table_destroy(FatVolume *volume);

// `*next` is a cluster, or FAT_END_OF_CHAIN.
Status fat_table_follow(FatVolume *volume, uint32_t cluster, uint32_t *next);
Status fat_table_check_room(FatVolume *volume, uint64_t cluster_count);
// Adds from one to `wanted` consecutive clusters to the chain. They end at its new `last`.
Status fat_table_extend(FatVolume *volume, FatContents *chain, uint32_t wanted, uint32_t *added);
Status fat_table_free_later(FatVolume *volume, uint32_t first, uint32_t cluster_limit);

// The steps of a commit, in their order.
Status fat_table_write_new_chains(FatVolume *volume);
Status fat_table_write_links(FatVolume *volume);
Status fat_table_write_freed(FatVolume *volume);
