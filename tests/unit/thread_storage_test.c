#include "kernel/thread_storage.h"

#include <errno.h>

#include "tests/unit/test.h"

TEST(a_deleted_key_makes_room_for_one_that_starts_empty) {
    for (unsigned i = 0; i < 5000; i++) {
        StorageKey key;
        REQUIRE(thread_storage_create_key(&key, NULL) == STATUS_OK);
        CHECK(thread_storage_get(key) == NULL);
        CHECK(thread_storage_set(key, &key) == STATUS_OK && thread_storage_get(key) == &key);
        thread_storage_delete_key(key);
        CHECK_EQUAL(thread_storage_set(key, &key), EINVAL);
    }
}
