#include "jvm/heap/satb.h"

#include "jvm/heap/marking.h"
#include "kernel/panic.h"

#include <stdlib.h>

enum { LOG_SIZE = 256 };

_Static_assert(sizeof(Tlab) + sizeof(SatbLog) <= sizeof((Cpu *)0)->guest, "a core's record holds its log");

bool satb_is_on;

static void hand_over(SatbLog *log) {
    marking_add(log->entries + log->room, LOG_SIZE - log->room);
    log->room = LOG_SIZE;
}

void satb_overflow(Ref object) {
    SatbLog *log = satb_log_of(cpu_current());
    hand_over(log);
    log->entries[--log->room] = object;
}

void satb_turn_on(void) {
    for (unsigned i = 0; i < cpu_count(); i++) {
        SatbLog *log = satb_log_of(cpu_at(i));
        if (!log->entries && !(log->entries = aligned_alloc(64, LOG_SIZE * sizeof(Ref))))
            panic_out_of_memory();
        log->room = LOG_SIZE;
    }
    satb_is_on = true;
}

void satb_turn_off(bool keeps_entries) {
    for (unsigned i = 0; i < cpu_count() && satb_is_on && keeps_entries; i++)
        hand_over(satb_log_of(cpu_at(i)));
    satb_is_on = false;
}
