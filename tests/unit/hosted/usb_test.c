// The USB stack against usb_model.h, for what QEMU cannot show. tests/cli/usb_test.sh has the rest.
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "drivers/keyboard_layout.h"
#include "drivers/usb/descriptors.h"
#include "tests/unit/hosted/usb_steps.h"

// Controllers

TEST(usb_works_on_every_kind_of_controller) {
    static const unsigned scratchpad_counts[] = {0, 1, 34, 1023};
    for (unsigned kind = 0; kind < 8; kind++) {
        model_begin((ModelOptions){.scratchpad_count = scratchpad_counts[(kind + kind / 4) % 4],
                                   .has_large_contexts = kind & 1,
                                   .has_32_bit_dma = kind & 2,
                                   .has_no_interrupts = kind & 4});
        ModelDevice *disk = plug(USB3_PORT, model_disk(MODEL_SUPER));
        expect_working_keyboard(plug(USB2_PORT, model_keyboard(MODEL_FULL)));
        expect_working_disk(disk);
        CHECK_EQUAL(write_and_compare(disks[0], disk, 1, BLOCK_TRANSFER_LIMIT / 512), STATUS_OK);
        CHECK_EQUAL(disk->disk.largest_transfer, kind & 2 ? 64 * KIB : MIB);
        CHECK_EQUAL(usb_model.controller_resets, 1);
        end_with_warnings("");
    }
}

TEST(usb_overrules_firmware_that_keeps_the_controller) {
    model_begin((ModelOptions){.firmware_hangs = true});
    expect_working_disk(plug(USB2_PORT, model_disk(MODEL_HIGH)));
    end_with_warnings("USB model: the firmware did not hand the controller over; taking it\n");
}

TEST(a_usb_controller_that_never_answers_costs_a_time_out_and_a_message) {
    static const ModelOptions faults[] = {
        {.never_halts = true}, {.never_resets = true}, {.ignores_commands = true}, {.is_absent = true}};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        model_begin(faults[i]);
        ModelDevice *disk = plug(USB2_PORT, model_disk(MODEL_HIGH));
        model_run_thread(12 * SECOND);
        unsigned rounds = usb_model.rounds;
        model_run_thread(SECOND);
        CHECK_EQUAL(usb_model.rounds, rounds);
        CHECK(strstr(description(), "not running"));
        CHECK(strstr(usb_model.warnings, "the controller has failed") &&
              strchr(usb_model.warnings, '\n')[1] == '\0');
        CHECK_EQUAL(find_disks(), faults[i].is_absent ? ENODEV : ETIMEDOUT);
        CHECK(usb_model.now < 30 * SECOND);
        usb_model.options = (ModelOptions){0};
        expect_working_disk(disk);
        model_end();
    }
}

TEST(a_usb_controller_that_hangs_in_a_transfer_loses_its_dma) {
    model_begin((ModelOptions){0});
    ModelDevice *disk = plug(USB2_PORT, model_disk(MODEL_HIGH));
    expect_working_disk(disk);
    disk->disk.next_fault = FAULT_HANG;
    usb_model.options = (ModelOptions){.ignores_commands = true, .never_halts = true};
    CHECK_EQUAL(write_and_compare(disks[0], disk, 0, 8), ETIMEDOUT);
    CHECK(!usb_model.is_dma_allowed);
    usb_model.options = (ModelOptions){0};
    expect_working_disk(disk);
    model_end();
}

TEST(idle_usb_devices_cost_nothing_but_where_there_are_no_interrupts) {
    for (unsigned kind = 0; kind < 3; kind++) {
        model_begin((ModelOptions){.has_no_interrupts = kind == 1, .loses_interrupts = kind == 2});
        ModelDevice *hub = plug(USB2_PORT, model_hub(MODEL_HIGH)),
                    *disk = plug(USB3_PORT, model_disk(MODEL_SUPER));
        expect_working_keyboard(model_plug(&hub->ports[0], model_keyboard(MODEL_LOW)));
        usb_model.rounds = 0;
        model_run_thread(SECOND);
        CHECK(kind > 0 ? usb_model.rounds <= 100 : usb_model.rounds == 0);
        CHECK_EQUAL(disk->disk.commands, 0);
        end_with_warnings("");
    }
}

TEST(usb_survives_the_failure_of_any_allocation) {
    for (unsigned failing = 1;; failing++) {
        model_begin((ModelOptions){.scratchpad_count = 2, .has_32_bit_dma = true});
        ModelDevice *hub = plug(USB2_PORT, model_hub(MODEL_HIGH));
        ModelDevice *disk = model_plug(&hub->ports[0], model_disk(MODEL_HIGH));
        model_plug(&hub->ports[1], model_keyboard(MODEL_LOW));
        usb_model.failing_allocation = failing;
        Status status = find_disks();
        CHECK(status == STATUS_OK || status == ENOMEM);
        bool has_failed = usb_model.failing_allocation == 0;
        usb_model.failing_allocation = 0;
        expect_working_disk(disk);
        model_end();
        if (!has_failed) {
            CHECK(failing > 20);
            return;
        }
    }
}

// Who drives

static unsigned sleeps_left;
static ModelDevice *saved_disk;

static void save_after_some_sleeps(void) {
    if (sleeps_left && --sleeps_left == 0)
        expect_working_disk(saved_disk);
}

TEST(a_disk_is_found_wherever_the_usb_thread_was_stopped) {
    for (unsigned sleeps = 1; sleeps_left == 0; sleeps += 1 + sleeps / 64) {
        model_begin((ModelOptions){0});
        ModelDevice *hub = plug(USB2_PORT, model_hub(MODEL_HIGH));
        ModelDevice *keyboard = model_plug(&hub->ports[0], model_keyboard(MODEL_LOW));
        saved_disk = model_plug(&hub->ports[1], model_disk(MODEL_HIGH));
        sleeps_left = sleeps;
        usb_model.while_thread_sleeps = save_after_some_sleeps;
        expect_working_keyboard(keyboard);
        CHECK(sleeps_left == 0 || sleeps > 50);
        end_with_warnings("");
    }
    sleeps_left = 0;
}

static void write_with_a_stall(void) {
    saved_disk->disk.next_fault = FAULT_STALLED_DATA;
    CHECK_EQUAL(write_and_compare(disks[0], saved_disk, 0, 1), STATUS_OK);
}

TEST(a_disk_recovers_while_the_usb_thread_is_busy_with_another_device) {
    model_begin((ModelOptions){0});
    model_run_thread(SECOND);
    expect_working_disk(saved_disk = plug(USB3_PORT, model_disk(MODEL_SUPER)));
    usb_model.while_thread_sleeps = write_with_a_stall;
    expect_working_keyboard(plug(USB2_PORT, model_keyboard(MODEL_FULL)));
    CHECK_EQUAL(usb_model.controller_resets, 1);
    end_with_warnings("");
}

TEST(a_usb_disk_is_found_after_a_panic_inside_the_driver) {
    model_begin((ModelOptions){0});
    ModelDevice *disk = plug(USB3_PORT, model_disk(MODEL_SUPER));
    expect_working_disk(disk);
    usb_model.host.is_entered = usb_model.has_panicked = true;
    CHECK_EQUAL(write_and_compare(disks[0], disk, 0, 1), ENODEV);
    expect_working_disk(disk);
    end_with_warnings("");
}

TEST(a_user_of_usb_disks_hears_hubs_and_keyboards_without_the_thread) {
    model_begin((ModelOptions){0});
    ModelDevice *hub = plug(USB2_PORT, model_hub(MODEL_HIGH));
    ModelDevice *keyboard = model_plug(&hub->ports[0], model_keyboard(MODEL_LOW));
    CHECK(find_disks() == STATUS_OK && disk_count == 0);
    SEND_REPORT(keyboard, 0, 0, USAGE_A);
    SEND_REPORT(keyboard, 0);
    expect_working_disk(model_plug(&hub->ports[1], model_disk(MODEL_HIGH)));
    CHECK_EQUAL(keyboard->reports_sent, 2); // else the key would repeat for as long as saving takes
    CHECK_STRING(typed_text(), "a");
    end_with_warnings("");
}

// Hubs and plugs

TEST(usb_hubs_route_and_translate) {
    model_begin((ModelOptions){.has_large_contexts = true, .scratchpad_count = 4});
    ModelDevice *fast =
        model_plug(&plug(USB3_PORT + 1, model_hub(MODEL_SUPER))->ports[3], model_hub(MODEL_SUPER));
    ModelDevice *high = model_plug(&plug(USB2_PORT, model_hub(MODEL_HIGH))->ports[1], model_hub(MODEL_HIGH));
    ModelDevice *full = model_plug(&high->ports[2], model_hub(MODEL_FULL));
    ModelDevice *disk = model_plug(&fast->ports[0], model_disk(MODEL_SUPER));
    expect_working_keyboard(model_plug(&full->ports[3], model_keyboard(MODEL_LOW)));
    expect_working_disk(disk);
    CHECK_STRING(disks[0]->model, "USB port 2.4.1: Ibrik Model stick");
    CHECK_STRING(description(),
                 "USB model: xHCI 1.10, 6 ports, 64-bit DMA, 64-byte contexts, 4 scratchpads, interrupts\n"
                 "  port 2: 1234:5678 \"Mod?l\", super speed, hub\n"
                 "  port 2.4: 1234:5678 \"Mod?l\", super speed, hub\n"
                 "  port 2.4.1: 1234:5678 \"Mod?l\", super speed, disk\n"
                 "  port 3: 1234:5678 \"Mod?l\", high speed, hub\n"
                 "  port 3.2: 1234:5678 \"Mod?l\", high speed, hub\n"
                 "  port 3.2.3: 1234:5678 \"Mod?l\", full speed, hub\n"
                 "  port 3.2.3.4: 1234:5678 \"Mod?l\", low speed, keyboard\n");
    end_with_warnings("");
}

TEST(five_usb_hubs_in_a_row_work_and_a_sixth_is_refused) {
    model_begin((ModelOptions){0});
    ModelDevice *hub = plug(USB2_PORT, model_hub(MODEL_HIGH));
    for (unsigned i = 1; i < 5; i++)
        hub = model_plug(&hub->ports[3], model_hub(MODEL_HIGH));
    model_plug(&hub->ports[0], model_hub(MODEL_HIGH));
    expect_working_disk(model_plug(&hub->ports[1], model_disk(MODEL_HIGH)));
    end_with_warnings("USB model: port 3.4.4.4.4.1: giving up on the device: Too many links\n");
}

TEST(a_failed_usb3_link_gets_a_warm_reset) {
    for (unsigned has_hub = 0; has_hub <= 1; has_hub++) {
        model_begin((ModelOptions){0});
        ModelPort *port =
            has_hub ? &plug(USB3_PORT, model_hub(MODEL_SUPER))->ports[0] : &usb_model.ports[USB3_PORT];
        port->is_inactive = true;
        expect_working_disk(model_plug(port, model_disk(MODEL_SUPER)));
        end_with_warnings("");
    }
}

TEST(usb_devices_come_and_go_without_leaks) {
    model_begin((ModelOptions){0});
    ModelDevice *hub = model_hub(MODEL_HIGH), *keyboard = model_keyboard(MODEL_LOW);
    ModelDevice *disk = model_plug(&hub->ports[0], model_disk(MODEL_HIGH));
    model_run_thread(SECOND);
    unsigned allocations = usb_model.live_allocations;
    for (unsigned i = 0; i < 24; i++) { // enough to take the ring of commands round
        plug(USB2_PORT + i % 4, hub);
        expect_working_keyboard(model_plug(&hub->ports[1 + i % 3], keyboard));
        expect_working_disk(disk);
        model_unplug(keyboard->port);
        model_run_thread(i % 2 * SECOND);
        model_unplug(hub->port);
        model_run_thread(SECOND);
        CHECK_EQUAL(usb_model.live_allocations, allocations);
        CHECK_EQUAL(write_and_compare(disks[0], disk, 0, 1), ENODEV);
    }
    end_with_warnings("");
}

TEST(a_usb_device_that_never_answers_holds_up_no_other) {
    for (unsigned ignores_address = 0; ignores_address <= 1; ignores_address++) {
        model_begin((ModelOptions){0});
        ModelDevice *hub = plug(USB2_PORT, model_hub(MODEL_HIGH));
        ModelDevice *broken = model_plug(&hub->ports[0], model_keyboard(MODEL_FULL));
        broken->ignores_address = ignores_address;
        broken->ignores_requests = true;
        expect_working_disk(model_plug(&hub->ports[1], model_disk(MODEL_HIGH)));
        model_run_thread(10 * SECOND);
        CHECK(broken->resets == 2 && !hub->ports[0].is_enabled);
        CHECK_EQUAL(hub->translator_clears > 0, !ignores_address);
        CHECK(strstr(description(), "port 3.1: failed: Connection timed out"));
        model_unplug(broken->port);
        expect_working_keyboard(model_plug(&hub->ports[0], model_keyboard(MODEL_FULL)));
        end_with_warnings("USB model: port 3.1: giving up on the device: Connection timed out\n");
    }
}

TEST(a_usb_hub_that_stops_answering_is_given_up_on) {
    model_begin((ModelOptions){0});
    ModelDevice *hub = plug(USB2_PORT, model_hub(MODEL_HIGH));
    expect_working_keyboard(model_plug(&hub->ports[0], model_keyboard(MODEL_LOW)));
    hub->ignores_requests = true;
    model_plug(&hub->ports[1], model_keyboard(MODEL_LOW));
    model_run_thread(15 * SECOND);
    end_with_warnings("USB model: port 3: giving up on the device: Connection timed out\n");
}

static unsigned chaos_seed;
static ModelDevice *chaos_hub, *chaos_keyboard;

static void flip_plug(ModelPort *port, ModelDevice *device) {
    if (device->port)
        model_unplug(port);
    else
        model_plug(port, device);
}

static void disturb_at_random(void) {
    switch (rand_r(&chaos_seed) % 40) {
    case 0: flip_plug(&usb_model.ports[USB2_PORT], chaos_hub); break;
    case 1: flip_plug(&chaos_hub->ports[0], chaos_keyboard); break;
    case 2: flip_plug(&chaos_hub->ports[1], saved_disk); break;
    default: break;
    }
}

TEST(usb_plugs_may_be_pulled_at_any_moment) {
    for (unsigned seed = 1; seed <= 40; seed++) {
        model_begin((ModelOptions){0});
        chaos_seed = seed;
        chaos_hub = plug(USB2_PORT, model_hub(MODEL_HIGH));
        chaos_keyboard = model_plug(&chaos_hub->ports[0], model_keyboard(MODEL_FULL));
        saved_disk = model_plug(&chaos_hub->ports[1], model_disk(MODEL_HIGH));
        usb_model.while_thread_sleeps = disturb_at_random;
        for (unsigned i = 0; i < 100; i++) {
            model_run_thread(50 * MILLISECOND);
            disturb_at_random();
        }
        usb_model.while_thread_sleeps = NULL;
        if (!chaos_hub->port)
            plug(USB2_PORT, chaos_hub);
        if (!chaos_keyboard->port)
            model_plug(&chaos_hub->ports[0], chaos_keyboard);
        if (!saved_disk->port)
            model_plug(&chaos_hub->ports[1], saved_disk);
        expect_working_keyboard(chaos_keyboard);
        expect_working_disk(saved_disk);
        model_end();
    }
}

// Descriptors

TEST(usb_devices_with_damaged_descriptors_do_no_harm) {
    ModelDevice *(*const kinds[])(unsigned) = {model_keyboard, model_hub, model_disk};
    unsigned seed = 1, refusals = 0;
    for (unsigned i = 0; i < 150; i++) {
        model_begin((ModelOptions){0});
        ModelDevice *device = plug(USB2_PORT, kinds[i % 3](i % 2 ? MODEL_FULL : MODEL_HIGH));
        ModelDevice *keyboard = plug(USB2_PORT + 1, model_keyboard(MODEL_LOW));
        for (unsigned j = 0; j < 3; j++)
            device->configuration[rand_r(&seed) % device->configuration_size] =
                rand_r(&seed) >> rand_r(&seed) % 32;
        device->descriptor[rand_r(&seed) % sizeof device->descriptor] = rand_r(&seed);
        device->configuration_size -= i % 5 ? 0 : rand_r(&seed) % device->configuration_size;
        expect_working_keyboard(keyboard);
        refusals += usb_model.warnings[0] != '\0';
        model_end();
    }
    CHECK(refusals > 10 && refusals < 140);
}

TEST(usb_descriptors_are_read_within_their_bounds) {
    static const uint8_t likely_bytes[] = {0, 1, 2, 3, 4, 5, 6, 7, 9, 0x30, 0x81, 0xff};
    unsigned seed = 1, endpoints = 0;
    for (unsigned i = 0; i < 20000; i++) {
        size_t size = 9 + rand_r(&seed) % 80;
        uint8_t *bytes = malloc(size);
        for (size_t j = 0; j < size; j++)
            bytes[j] = likely_bytes[rand_r(&seed) % sizeof likely_bytes];
        memcpy(bytes, "\x09\2\0\0\1\1\0\0\0\x09\4\0\0\1\3\1\1\0\7\5", MIN(size, 2U + i % 19));
        UsbConfiguration configuration;
        CHECK_EQUAL(usb_parse_configuration(bytes, size, &configuration), STATUS_OK);
        for (unsigned j = 0; j < configuration.interface_count * PIPE_COUNT; j++) {
            UsbEndpointInfo info = configuration.interfaces[j / PIPE_COUNT].endpoints[j % PIPE_COUNT];
            CHECK(info.max_packet_size == 0 ||
                  (info.max_packet_size <= 1024 && info.address % 16 && info.burst < 16));
            endpoints += info.max_packet_size != 0;
        }
        char text[8];
        bytes[0] = rand_r(&seed);
        bytes[1] = DESCRIPTOR_STRING;
        usb_parse_string(bytes, size, text, sizeof text);
        CHECK(strlen(text) < sizeof text);
        free(bytes);
    }
    CHECK(endpoints > 10);
}

// Keyboards

TEST(usb_reports_become_presses_and_lights) {
    model_begin((ModelOptions){0});
    ModelDevice *keyboard = plug(USB2_PORT, model_keyboard(MODEL_LOW));
    model_run_thread(SECOND);
    SEND_REPORT(keyboard, LEFT_SHIFT, 0, USAGE_A);
    SEND_REPORT(keyboard, 0, 0, USAGE_A, USAGE_A + 1);
    SEND_REPORT(keyboard, 0, 0, 1, 1, 1, 1, 1, 1); // too many keys
    SEND_REPORT(keyboard, 0, 0, USAGE_A + 1, USAGE_A + 2, USAGE_A);
    SEND_REPORT(keyboard, 0, 0, USAGE_CAPS_LOCK);
    SEND_REPORT(keyboard, 0, 0, USAGE_A);
    CHECK_STRING(typed_text(), "AbcA");
    CHECK_EQUAL(keyboard->lights, 2);
    SEND_REPORT(keyboard, LEFT_SHIFT, 0, USAGE_CAPS_LOCK, USAGE_A);
    CHECK_STRING(typed_text(), "");
    CHECK_EQUAL(keyboard->lights, 0);
    model_unplug(keyboard->port); // which releases Shift and A
    expect_working_keyboard(plug(USB2_PORT, keyboard));
    end_with_warnings("");
}

TEST(a_usb_keyboard_outlives_some_errors_but_not_endless_ones) {
    model_begin((ModelOptions){0});
    ModelDevice *keyboard = plug(USB2_PORT, model_keyboard(MODEL_FULL));
    expect_working_keyboard(keyboard);
    SEND_REPORT(keyboard, 0); // so that the data toggle is odd
    model_run_thread(SECOND);
    keyboard->has_broken_interrupts = true;
    model_run_thread(200 * MILLISECOND);
    keyboard->has_broken_interrupts = false;
    expect_working_keyboard(keyboard);
    CHECK_EQUAL(keyboard->resets, 1);
    keyboard->has_broken_interrupts = true;
    model_run_thread(5 * SECOND);
    end_with_warnings("USB model: port 3: giving up on the device: Input/output error\n");
}
