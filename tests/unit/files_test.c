// The tree of mounts, the caches for remote files, and mapped files. Java tests cover what HotSpot can judge.
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "kernel/fault.h"
#include "kernel/files/descriptor.h"
#include "kernel/files/mapping.h"
#include "kernel/files/memory.h"
#include "kernel/files/namespace.h"
#include "kernel/files/pager.h"
#include "kernel/virtual.h"
#include "tests/unit/test.h"
#include "tests/unit/threads.h"

static File *open_or_null(const char *path, int flags) {
    int descriptor;
    if (file_open(path, flags, 0644, &descriptor) != STATUS_OK)
        return NULL;
    File *file = descriptor_file(descriptor);
    file_close(descriptor);
    return file;
}

static size_t read_at(File *file, void *buffer, size_t size, size_t offset) {
    Transfer transfer = {buffer, size, (int64_t)offset, 0};
    CHECK_EQUAL(open_file_read(file, &transfer), STATUS_OK);
    return transfer.count;
}

static void write_at(File *file, const void *buffer, size_t size, size_t offset) {
    Transfer transfer = {(void *)buffer, size, (int64_t)offset, 0};
    CHECK_EQUAL(open_file_write(file, &transfer), STATUS_OK);
    CHECK_EQUAL(transfer.count, size);
}

static void resize(File *file, size_t size) {
    CHECK_EQUAL(
        file->operations->change_attributes(file, &(AttributeChange){.fields = CHANGE_SIZE, .size = size}),
        STATUS_OK);
}

static void close_and_remove(File *file, const char *path) {
    CHECK_EQUAL(open_file_release(file), STATUS_OK);
    CHECK_EQUAL(namespace_remove(path_from(path), false), STATUS_OK);
}

static void mount_read_only_file(void) {
    struct stat attributes;
    if (file_status("/sealed/file", &attributes) == STATUS_OK)
        return;
    FileSystem *file_system = memory_create_file_system(0777);
    FileHandle handle;
    REQUIRE(file_system->operations->open(file_system, "file", O_RDWR | O_CREAT | O_EXCL, 0666, &handle) ==
            STATUS_OK);
    file_system->operations->close(file_system, handle);
    files_mount("/sealed", file_system, false);
}

TEST(a_read_only_mount_refuses_changes) {
    mount_read_only_file();
    int descriptor;
    CHECK_EQUAL(file_open("/sealed/file", O_WRONLY, 0, &descriptor), EROFS);
    CHECK_EQUAL(file_open("/sealed/file", O_RDONLY | O_TRUNC, 0, &descriptor), EROFS);
    CHECK_EQUAL(namespace_make_directory(path_from("/sealed/new"), 0755), EROFS);
    CHECK_EQUAL(namespace_remove(path_from("/sealed/file"), false), EROFS);
    CHECK_EQUAL(namespace_link(path_from("/sealed/file"), path_from("/tmp/ibrik-link")), EXDEV);
}

TEST(a_link_leads_across_mounts_and_gains_no_rights) {
    mount_read_only_file();
    int descriptor;
    char path[PATH_SIZE];
    REQUIRE(namespace_make_symbolic_link(path_from("/tmp/ibrik-link"), "../sealed") == STATUS_OK);
    CHECK_EQUAL(file_real_path("/tmp/ibrik-link/./file", path), STATUS_OK);
    CHECK_STRING(path, "/sealed/file");
    CHECK_EQUAL(file_open("/tmp/ibrik-link/file", O_RDWR, 0, &descriptor), EROFS);
    CHECK_EQUAL(file_real_path("/tmp/ibrik-link/file/", path), ENOTDIR);
    CHECK_EQUAL(namespace_remove(path_from("/tmp/ibrik-link"), false), STATUS_OK);

    REQUIRE(namespace_make_symbolic_link(path_from("/tmp/ibrik-link"), "ibrik-link") == STATUS_OK);
    CHECK_EQUAL(file_real_path("/tmp/ibrik-link", path), ELOOP);
    CHECK_EQUAL(namespace_remove(path_from("/tmp/ibrik-link"), false), STATUS_OK);
}

// A file system in memory that claims to be remote, and counts what would be round trips.

static const FileSystemOperations *memory_operations;
static _Atomic unsigned read_count, write_count;
static _Atomic Status read_failure;

// Like the host, and unlike memory, it answers a large request whole.
static Status count_read(FileSystem *file_system, FileHandle handle, void *buffer, size_t size,
                         uint64_t offset, size_t *count) {
    read_count++;
    RETURN_IF_FAILED(read_failure);
    *count = 0;
    for (size_t part = 1; part > 0 && *count < size; *count += part)
        RETURN_IF_FAILED(memory_operations->read(file_system, handle, (char *)buffer + *count, size - *count,
                                                 offset + *count, &part));
    return STATUS_OK;
}

static Status count_write(FileSystem *file_system, FileHandle handle, const void *buffer, size_t size,
                          uint64_t offset, size_t *count) {
    write_count++;
    return memory_operations->write(file_system, handle, buffer, size, offset, count);
}

static File *create_remote(const char *path) {
    static FileSystemOperations operations;
    if (memory_operations == NULL) {
        FileSystem *file_system = memory_create_file_system(0777);
        memory_operations = file_system->operations;
        operations = *memory_operations;
        operations.read = count_read;
        operations.write = count_write;
        operations.find_frames = NULL;
        *file_system = (FileSystem){&operations, true};
        files_mount("/remote", file_system, true);
    }
    read_count = write_count = 0;
    return open_or_null(path, O_RDWR | O_CREAT);
}

TEST(small_transfers_share_round_trips) {
    enum { COUNT = 2000 };
    File *file = create_remote("/remote/small");
    REQUIRE(file != NULL);
    for (size_t i = 0; i < COUNT; i++)
        write_at(file, &i, sizeof i, i * sizeof i);
    struct stat attributes;
    CHECK_EQUAL(file_status("/remote/small", &attributes), STATUS_OK);
    CHECK_EQUAL(attributes.st_size, COUNT * sizeof(size_t));
    for (size_t i = 0, value; i < COUNT; i++)
        CHECK(read_at(file, &value, sizeof value, i * sizeof i) == sizeof value && value == i);
    CHECK(write_count < COUNT / 10 && read_count < COUNT / 10);
    close_and_remove(file, "/remote/small");
}

TEST(a_file_that_is_read_straight_through_comes_in_long_stretches_and_shows_changes) {
    enum { RECORD_COUNT = 1000, CHANGED = 700 };
    static char record[3001];
    File *file = create_remote("/remote/long");
    REQUIRE(file != NULL);
    for (size_t i = 0; i < RECORD_COUNT; i++)
        write_at(file, memset(record, (char)i, sizeof record), sizeof record, i * sizeof record);
    for (size_t i = 0; i < RECORD_COUNT; i++) {
        if (i == CHANGED - 1)
            write_at(file, "x", 1, CHANGED * sizeof record);
        CHECK_EQUAL(read_at(file, record, sizeof record, i * sizeof record), sizeof record);
        CHECK(record[0] == (i == CHANGED ? 'x' : (char)i) && record[sizeof record - 1] == (char)i);
    }
    CHECK_EQUAL(read_at(file, record, sizeof record, RECORD_COUNT * sizeof record), 0);
    CHECK(read_count < RECORD_COUNT * sizeof record / (128 * KIB));
    close_and_remove(file, "/remote/long");
}

TEST(a_gathered_write_goes_out_by_itself) {
    File *file = create_remote("/remote/log");
    REQUIRE(file != NULL);
    write_at(file, "line", 4, 0);
    while (write_count == 0)
        test_nap();
    CHECK_EQUAL(write_count, 1);
    close_and_remove(file, "/remote/log");
}

enum { MODEL_SIZE = 300 * 1000 };

typedef struct {
    File *files[2];
    char *mapped; // may be NULL
    unsigned seed;
    size_t size;
    char contents[MODEL_SIZE], buffer[MODEL_SIZE];
} Model;

static void take_random_step(Model *model) {
    File *file = model->files[rand_r(&model->seed) % 2];
    size_t offset = rand_r(&model->seed) % MODEL_SIZE;
    size_t size = 1 + (rand_r(&model->seed) % (rand_r(&model->seed) % 8 == 0 ? MODEL_SIZE : 3000));
    size = MIN(size, MODEL_SIZE - offset);
    size_t within = offset < model->size ? MIN(size, model->size - offset) : 0;
    int action = rand_r(&model->seed) % 16;
    if (action == 0) {
        resize(file, offset);
        memset(model->contents + offset, 0, MODEL_SIZE - offset);
        model->size = offset;
    } else if (action < 6) {
        write_at(file, memset(model->contents + offset, rand_r(&model->seed), size), size, offset);
        model->size = MAX(model->size, offset + size);
    } else if (action < 9 && model->mapped != NULL) {
        CHECK(memcmp(model->mapped + offset, model->contents + offset, within) == 0);
        memcpy(model->mapped + offset, memset(model->contents + offset, rand_r(&model->seed), within),
               within);
    } else {
        CHECK_EQUAL(read_at(file, model->buffer, size, offset), within);
        CHECK(memcmp(model->buffer, model->contents + offset, within) == 0);
    }
}

static void compare_with_model(File *file, const char *path, bool is_mapped) {
    static Model model;
    memset(&model, 0, sizeof model);
    model.files[0] = file;
    model.files[1] = open_or_null(path, O_RDWR);
    REQUIRE(model.files[0] != NULL && model.files[1] != NULL);
    if (is_mapped)
        REQUIRE(mapping_create(file, MODEL_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, 0,
                               (void **)&model.mapped) == STATUS_OK);
    for (int step = 0; step < 300; step++)
        take_random_step(&model);
    if (is_mapped)
        CHECK_EQUAL(mapping_remove(model.mapped, MODEL_SIZE), STATUS_OK);
    open_file_release(model.files[1]);
    CHECK_EQUAL(read_at(file, model.buffer, MODEL_SIZE, 0), model.size);
    CHECK(memcmp(model.buffer, model.contents, model.size) == 0);
    close_and_remove(file, path);
}

TEST(caches_never_show_stale_contents) {
    compare_with_model(create_remote("/remote/cached"), "/remote/cached", false);
}

TEST(mappings_and_transfers_see_each_other) {
    compare_with_model(create_remote("/remote/mapped"), "/remote/mapped", true);
    compare_with_model(open_or_null("/tmp/ibrik-mapped", O_RDWR | O_CREAT), "/tmp/ibrik-mapped", true);
}

TEST(a_mapping_is_paged_in_on_demand_and_keeps_to_its_share_of_memory) {
    size_t size = align_down(physical_total_bytes() / 16 * 5, MIB);
    File *file = create_remote("/remote/large");
    REQUIRE(file != NULL);
    resize(file, size);
    char *mapped;
    REQUIRE(mapping_create(file, size, PROT_READ | PROT_WRITE, MAP_SHARED, 0, (void **)&mapped) == STATUS_OK);
    CHECK_EQUAL(read_count, 0);
    mapped[0] = 'x';
    CHECK_EQUAL(read_count, 1);
    for (size_t offset = 1; offset < size; offset += 64 * KIB)
        CHECK_EQUAL(mapped[offset], 0);
    CHECK(!virtual_is_committed(mapped));
    CHECK_EQUAL(mapped[0], 'x');

    size_t more_than_is_free = physical_free_bytes() + MIB;
    void *rest = virtual_reserve(more_than_is_free);
    CHECK_EQUAL(virtual_commit(rest, more_than_is_free, COMMIT_UNINITIALIZED), STATUS_OK);
    virtual_release(rest, more_than_is_free);
    CHECK_EQUAL(mapping_remove(mapped, size), STATUS_OK);
    close_and_remove(file, "/remote/large");
}

TEST(a_mapping_that_is_read_straight_through_is_loaded_in_runs) {
    enum { CHUNK = 64 * KIB, CHUNK_COUNT = 40, SIZE = CHUNK_COUNT * CHUNK, STORED = 20 };
    File *file = create_remote("/remote/scanned");
    REQUIRE(file != NULL);
    for (size_t i = 0; i < CHUNK_COUNT; i++)
        write_at(file, &i, sizeof i, i * CHUNK);
    size_t *mapped, stride = CHUNK / sizeof *mapped;
    REQUIRE(mapping_create(file, SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, 0, (void **)&mapped) == STATUS_OK);
    mapped[STORED * stride] = 0;
    for (size_t i = 0; i < CHUNK_COUNT; i++)
        CHECK_EQUAL(mapped[i * stride], i == STORED ? 0 : i);
    CHECK(read_count < CHUNK_COUNT / 2);
    CHECK_EQUAL(mapping_remove(mapped, SIZE), STATUS_OK);
    close_and_remove(file, "/remote/scanned");
}

TEST(a_file_in_memory_is_mapped_without_a_copy_until_it_is_stored_to) {
    enum { SIZE = 128 * KIB };
    static char contents[SIZE];
    File *file = open_or_null("/tmp/ibrik-shown", O_RDWR | O_CREAT);
    REQUIRE(file != NULL);
    write_at(file, memset(contents, 'a', SIZE), SIZE, 0);
    volatile char *mapped;
    REQUIRE(mapping_create(file, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE, 0, (void **)&mapped) ==
            STATUS_OK);
    CHECK(mapped[0] == 'a' && mapped[SIZE - 1] == 'a');
    CHECK(virtual_is_resident((char *)mapped) && !virtual_is_committed((char *)mapped));
    mapped[0] = 'b';
    CHECK(read_at(file, contents, 1, 0) == 1 && contents[0] == 'a' && mapped[0] == 'b');
    resize(file, 1);
    CHECK(!virtual_is_resident((char *)mapped + SIZE - 1));
    CHECK_EQUAL(mapping_remove((void *)mapped, SIZE), STATUS_OK);
    close_and_remove(file, "/tmp/ibrik-shown");
}

static _Atomic unsigned lost_page_count;

static void count_lost_page(void) {
    lost_page_count++;
}

TEST(a_page_that_cannot_be_read_is_reported_and_never_written_back) {
    enum { SIZE = 4 * MIB }; // more than is ever lent at once
    File *file = create_remote("/remote/failing");
    REQUIRE(file != NULL);
    write_at(file, "kept", 4, SIZE - 4);
    volatile char *mapped;
    REQUIRE(mapping_create(file, SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, 0, (void **)&mapped) == STATUS_OK);
    fault_on_lost_page(count_lost_page);
    read_failure = EIO;
    CHECK_EQUAL(mapped[SIZE - 4], 0);
    CHECK_EQUAL(lost_page_count, 1);
    memset((char *)mapped, 'x', SIZE);
    read_failure = STATUS_OK;
    CHECK_EQUAL(mapping_synchronize((char *)mapped + 1), STATUS_OK);
    pager_guard_ends();
    unsigned reported = lost_page_count;
    CHECK(mapped[0] == 0 && mapped[SIZE - 4] == 'k');
    CHECK_EQUAL(lost_page_count, reported);
    fault_on_lost_page(NULL);
    CHECK_EQUAL(mapping_remove((void *)mapped, SIZE), STATUS_OK);
    close_and_remove(file, "/remote/failing");
}

TEST(a_small_mapped_file_takes_one_page_and_private_stores_follow_its_size) {
    enum { SIZE = 100 * KIB, LATER = 20 * KIB };
    File *file = create_remote("/remote/growing");
    REQUIRE(file != NULL);
    write_at(file, "abc", 3, 0);
    volatile char *mapped;
    REQUIRE(mapping_create(file, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE, 0, (void **)&mapped) ==
            STATUS_OK);
    mapped[0] = mapped[2] = 'X';
    CHECK(!virtual_is_committed((char *)mapped + SMALL_PAGE_SIZE));
    write_at(file, "d", 1, LATER);
    CHECK(mapped[LATER] == 'd' && mapped[0] == 'X');
    mapped[LATER] = 'Y';
    resize(file, 2);
    resize(file, SIZE);
    CHECK(mapped[0] == 'X' && mapped[1] == 'b' && mapped[2] == 0 && mapped[LATER] == 0);
    CHECK_EQUAL(mapping_remove((void *)mapped, SIZE), STATUS_OK);
    close_and_remove(file, "/remote/growing");
}

TEST(a_private_mapping_leaves_the_file_alone_and_can_be_written_from) {
    File *file = create_remote("/remote/private");
    REQUIRE(file != NULL);
    write_at(file, "abc", 3, 0);
    char *mapped;
    REQUIRE(mapping_create(file, 3, PROT_READ | PROT_WRITE, MAP_PRIVATE, 0, (void **)&mapped) == STATUS_OK);
    write_at(file, mapped, 3, 3);
    mapped[0] = 'X';
    CHECK_EQUAL(mapping_remove(mapped, 3), STATUS_OK);
    char contents[8] = "";
    read_at(file, contents, sizeof contents - 1, 0);
    CHECK_STRING(contents, "abcabc");
    close_and_remove(file, "/remote/private");
}
