#include "jvm/heap/satb.h"

#include <stdlib.h>

enum { LOG_SIZE = 256 };

_Static_assert(sizeof(Tlab) + sizeof(SatbLog) <= sizeof((Cpu *)0)->guest, "a core's record holds its log");

bool satb_is_on;
static void (*take_log)(Ref *objects, size_t count);

bool satb_start(void) {
    Ref *entries = aligned_alloc(64, (size_t)cpu_count() * LOG_SIZE * sizeof(Ref));
    for (size_t i = 0; entries && i < cpu_count(); i++)
        satb_log_of(cpu_at(i))->entries = entries + i * LOG_SIZE;
    return entries != NULL;
}

static void hand_over(SatbLog *log) {
    take_log(log->entries + log->room, LOG_SIZE - log->room);
    log->room = LOG_SIZE;
}

void satb_overflow(Ref object) {
    SatbLog *log = satb_log_of(cpu_current());
    hand_over(log);
    log->entries[--log->room] = object;
}

void satb_turn_on(void (*take)(Ref *, size_t)) {
    take_log = take;
    for (unsigned i = 0; i < cpu_count(); i++) {
        SatbLog *log = satb_log_of(cpu_at(i));
        log->room = LOG_SIZE;
        log->is_on = true;
    }
    satb_is_on = true;
}

void satb_flush(void) {
    for (unsigned i = 0; i < cpu_count() && satb_is_on; i++)
        hand_over(satb_log_of(cpu_at(i)));
}

void satb_turn_off(bool keeps_entries) {
    if (keeps_entries)
        satb_flush();
    for (unsigned i = 0; i < cpu_count(); i++)
        satb_log_of(cpu_at(i))->is_on = false;
    satb_is_on = false;
}
