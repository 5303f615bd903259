// The loader's reading of displays and disks that QEMU does not have.
#include <string.h>

#include "boot/display.h"
#include "boot/partition.h"
#include "tests/unit/test.h"

static BootFramebuffer describe(EFI_GRAPHICS_PIXEL_FORMAT format, EFI_PIXEL_BITMASK masks,
                                uint32_t line_pixels) {
    EFI_GRAPHICS_OUTPUT_MODE_INFORMATION information = {0, 1366, 768, format, masks, line_pixels};
    return display_describe(&(EFI_GRAPHICS_OUTPUT_PROTOCOL_MODE){
        .Info = &information, .FrameBufferBase = 0x400000000000, .FrameBufferSize = 256 * MIB});
}

TEST(every_pixel_format_becomes_masks_and_a_pitch) {
    EFI_PIXEL_BITMASK none = {0};
    BootFramebuffer rgb = describe(PixelRedGreenBlueReserved8BitPerColor, none, 1408);
    CHECK(rgb.address == 0x400000000000 && rgb.width == 1366 && rgb.pitch == 5632 && rgb.size == 5632 * 768);
    CHECK(rgb.pixel_size == 4 && rgb.red_mask == 0xFF && rgb.blue_mask == 0xFF0000);
    CHECK_EQUAL(describe(PixelBlueGreenRedReserved8BitPerColor, none, 1366).red_mask, 0xFF0000);
    CHECK_EQUAL(describe(PixelBitMask, (EFI_PIXEL_BITMASK){0x7C00, 0x3E0, 0x1F, 0}, 1376).pitch, 2752);
    CHECK_EQUAL(describe(PixelBitMask, (EFI_PIXEL_BITMASK){0xFF0000, 0xFF00, 0xFF, 0}, 1366).pixel_size, 3);
    CHECK_EQUAL(describe(PixelBitMask, (EFI_PIXEL_BITMASK){0x3FF00000, 0xFFC00, 0x3FF, 0}, 1366).pixel_size,
                4);
}

TEST(a_display_without_a_usable_buffer_is_none) {
    EFI_PIXEL_BITMASK none = {0};
    CHECK_EQUAL(describe(PixelBltOnly, none, 1366).address, 0);
    CHECK_EQUAL(describe(PixelBitMask, none, 1366).address, 0);
    CHECK_EQUAL(describe(PixelBlueGreenRedReserved8BitPerColor, none, 1000).address, 0);
    CHECK_EQUAL(display_describe(NULL).address, 0);
}

#define PCI_NODE 1, 1, 6, 0, 0, 0x14
#define END_NODE 0x7F, 0xFF, 4, 0
#define PARTITION_NODE(scheme)                                                                              \
    4, 1, 42, 0, 1, 0, 0, 0, 0, 8, 0, 0, 1, 0, 0, 0, 0, 0, 2, 0, 0, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, \
        11, 12, 13, 14, 15, 16, scheme, scheme

TEST(only_a_gpt_partition_is_identified) {
    enum { MBR = 1, GPT };
    BootPartition found = {0};
    REQUIRE(partition_read_device_path(&found, (uint8_t[]){PCI_NODE, PARTITION_NODE(GPT), END_NODE}));
    CHECK(found.first_block == 0x100000800 && found.block_count == 0x20000 && found.device_path_size == 52);
    CHECK(found.guid[0] == 1 && found.guid[15] == 16);
    CHECK(!partition_read_device_path(&found, (uint8_t[]){PCI_NODE, PARTITION_NODE(MBR), END_NODE}));
    CHECK(
        !partition_read_device_path(&found, (uint8_t[]){PARTITION_NODE(MBR), PARTITION_NODE(GPT), END_NODE}));
    CHECK(!partition_read_device_path(&found, (uint8_t[]){PCI_NODE, END_NODE}));
    CHECK(!partition_read_device_path(&found, (uint8_t[]){END_NODE}));
    CHECK(!partition_read_device_path(&found, (uint8_t[]){1, 1, 0, 0}));
}

enum { BLOCK_SIZE = 512, BLOCK_COUNT = 40 };
static uint8_t blocks[BLOCK_COUNT][BLOCK_SIZE];
static EFI_STATUS write_status;
static unsigned write_count;

static EFI_STATUS EFIAPI read_block(UNUSED EFI_BLOCK_IO *disk, UNUSED UINT32 medium, EFI_LBA number,
                                    UINTN size, void *buffer) {
    memcpy(buffer, blocks[number], size);
    return EFI_SUCCESS;
}

static EFI_STATUS EFIAPI write_block(UNUSED EFI_BLOCK_IO *disk, UNUSED UINT32 medium, EFI_LBA number,
                                     UINTN size, void *buffer) {
    write_count++;
    memcpy(blocks[number], buffer, EFI_ERROR(write_status) ? 0 : size);
    return write_status;
}

static EFI_STATUS EFIAPI flush(UNUSED EFI_BLOCK_IO *disk) {
    return EFI_UNSUPPORTED;
}

static void format(uint8_t reserved_count) {
    memset(blocks, 0, sizeof blocks);
    blocks[0][12] = BLOCK_SIZE >> 8;
    blocks[0][14] = reserved_count;
    blocks[0][36] = 1;
    memcpy(&blocks[0][510], (uint8_t[]){0x55, 0xAA}, 2);
    write_status = EFI_SUCCESS;
    write_count = 0;
}

static BootPartition mark(uint8_t serial) {
    BootPartition partition = {.block_size = BLOCK_SIZE, .mark = MARK_PREFIX};
    partition.mark[BOOT_MARK_SIZE - 1] = serial;
    EFI_BLOCK_IO disk = {.Media = &(EFI_BLOCK_IO_MEDIA){0},
                         .ReadBlocks = read_block,
                         .WriteBlocks = write_block,
                         .FlushBlocks = flush};
    partition.state = partition_write_mark(&partition, &disk, (uint8_t[BLOCK_SIZE]){0});
    return partition;
}

TEST(the_mark_takes_one_unused_reserved_sector_and_keeps_to_it) {
    format(32);
    blocks[16][BLOCK_SIZE - 1] = 0xCC; // some boot manager's
    for (uint8_t serial = 1; serial <= 2; serial++) {
        BootPartition marked = mark(serial);
        CHECK(marked.state == BOOT_PARTITION_MARKED && marked.mark_block == 17 && write_count == serial);
        CHECK(memcmp(blocks[17], marked.mark, BOOT_MARK_SIZE) == 0);
    }
}

TEST(no_mark_is_written_where_it_could_do_harm) {
    format(16);
    CHECK_EQUAL(mark(1).state, BOOT_PARTITION_NO_ROOM);
    blocks[0][14] = 32;
    blocks[0][22] = 1; // FAT16
    CHECK_EQUAL(mark(1).state, BOOT_PARTITION_NO_ROOM);
    CHECK_EQUAL(write_count, 0);
    format(32);
    write_status = EFI_WRITE_PROTECTED;
    CHECK_EQUAL(mark(1).state, BOOT_PARTITION_NOT_WRITTEN);
}
