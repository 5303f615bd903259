#include <stdatomic.h>
#include <unistd.h>

#include "kernel/hosted/hosted.h"
#include "tests/unit/test.h"
#include "tests/unit/threads.h"

typedef struct {
    int ends[2];
    atomic_uint started_count, bytes_read;
} Pipe;

static void read_a_byte(void *argument) {
    Pipe *channel = argument;
    channel->started_count++;
    channel->bytes_read += read(channel->ends[0], &(char){0}, 1);
}

static void wait_for_a_byte(UNUSED unsigned number, void *channel) {
    CHECK_EQUAL(hosted_run_blocking(read_a_byte, channel), STATUS_OK);
}

TEST(a_blocking_system_call_holds_up_neither_a_core_nor_a_stop) {
    Pipe channel = {0};
    REQUIRE(pipe(channel.ends) == 0);
    unsigned count = cpu_count() + 1;
    ThreadGroup group;
    group_start(&group, count, wait_for_a_byte, &channel);
    while (channel.started_count < count)
        test_nap();
    cpu_stop_world();
    cpu_resume_world();
    for (unsigned i = 0; i < count; i++)
        CHECK_EQUAL(write(channel.ends[1], "", 1), 1);
    group_join(&group);
    CHECK_EQUAL(channel.bytes_read, count);
    close(channel.ends[0]);
    close(channel.ends[1]);
}
