#include "jvm/classfile/symbol.h"
#include "jvm/linker/address_map.h"
#include "tests/unit/test.h"

enum { KEY_COUNT = 1000 };

// The map never reads a key.
static Symbol keys[KEY_COUNT];

TEST(address_map_finds_the_keys_that_remain_after_removals) {
    AddressMap map = {0};
    CHECK(!address_map_get(&map, &keys[0]));
    for (size_t i = 0; i < KEY_COUNT; i++)
        REQUIRE(address_map_put(&map, &keys[i], &keys[i]));
    for (size_t kept_every = 2; kept_every <= 8; kept_every *= 2) {
        FOR_EACH_SLOT(slot, &map) {
            if (((const Symbol *)slot->key - keys) % kept_every)
                slot->value = NULL;
        }
        address_map_remove_null_values(&map);
        CHECK_EQUAL(map.count, KEY_COUNT / kept_every);
        for (size_t i = 0; i < KEY_COUNT; i++)
            CHECK(address_map_get(&map, &keys[i]) == (i % kept_every ? NULL : &keys[i]));
    }
    address_map_destroy(&map);
}
