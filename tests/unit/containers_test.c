// The kernel's containers, each against a plain model.
#include <stdlib.h>
#include <string.h>

#include "kernel/files/byte_queue.h"
#include "kernel/files/sparse.h"
#include "kernel/hash_table.h"
#include "kernel/virtual.h"
#include "tests/unit/test.h"

TEST(a_hash_table_keeps_equal_hashes_in_order_as_it_grows_and_shrinks) {
    enum { COUNT = 6000, HASHES = 2000, KEPT = 10 };
    static HashNode nodes[COUNT];
    static HashTable table;
    for (size_t i = 0; i < COUNT; i++)
        hash_table_add(&table, &nodes[i], (uint64_t)(i % HASHES) << 32);
    CHECK((size_t)1 << table.bucket_bits >= COUNT);
    for (size_t i = 0; i < COUNT; i++)
        if (i % HASHES >= KEPT)
            hash_table_remove(&table, &nodes[i]);
    CHECK((size_t)1 << table.bucket_bits < HASHES);
    for (size_t hash = 0; hash < HASHES; hash++) {
        size_t found = 0;
        FOR_EACH_WITH_HASH (node, &table, (uint64_t)hash << 32)
            CHECK(node == &nodes[COUNT + hash - (++found * HASHES)]);
        CHECK_EQUAL(found, hash < KEPT ? COUNT / HASHES : 0);
    }
    size_t visited = 0;
    for (const HashNode *node = NULL; (node = hash_table_next(&table, node));)
        visited++;
    CHECK_EQUAL(visited, KEPT * COUNT / HASHES);
}

TEST(a_byte_queue_keeps_order_and_gives_its_memory_back) {
    enum { LARGEST = 70000 };
    static uint8_t bytes[LARGEST];
    ByteQueue queue = {0};
    size_t written = 0, read = 0;
    for (unsigned step = 0, seed = 1; step < 1000 || queue.size > 0; step++) {
        size_t size = rand_r(&seed) % (step % 7 == 0 ? LARGEST : 700), skipped = rand_r(&seed) % 3000;
        if (step < 1000 && rand_r(&seed) % 2) {
            for (size_t i = 0; i < size; i++)
                bytes[i] = written++ % 251;
            CHECK_EQUAL(byte_queue_append(&queue, bytes, size), STATUS_OK);
            continue;
        }
        if (byte_queue_peek(&queue, skipped, bytes, 1) > 0)
            CHECK_EQUAL(bytes[0], (read + skipped) % 251);
        size_t count = byte_queue_take(&queue, bytes, size);
        CHECK_EQUAL(count, MIN(size, written - read));
        for (size_t i = 0; i < count; i++)
            REQUIRE(bytes[i] == read++ % 251);
    }
    CHECK_EQUAL(byte_queue_append(&queue, bytes, LARGEST), STATUS_OK);
    byte_queue_drop(&queue, LARGEST);
    CHECK(queue.segments.first == NULL);
}

TEST(sparse_contents_take_memory_only_where_they_are_written) {
    SparseContents contents = {0};
    size_t free_bytes = physical_free_bytes();
    // Each value straddles the edge between two pages, and some that between two trees.
    for (uint64_t bits = 12; bits < 63; bits++)
        CHECK_EQUAL(sparse_write(&contents, &bits, sizeof bits, (UINT64_C(1) << bits) - 1), sizeof bits);
    CHECK(free_bytes - physical_free_bytes() < 4 * MIB);
    for (uint64_t bits = 62, value; bits >= 12; bits--) {
        uint64_t offset = (UINT64_C(1) << bits) - 1;
        sparse_cut(&contents, offset + 1);
        sparse_read(&contents, &value, sizeof value, offset);
        CHECK_EQUAL(value, bits);
        sparse_cut(&contents, offset);
        sparse_read(&contents, &value, sizeof value, offset);
        CHECK_EQUAL(value, 0);
    }
    sparse_cut(&contents, 0);
    CHECK_EQUAL(contents.page_count, 0);
    CHECK_EQUAL(physical_free_bytes(), free_bytes);
}
