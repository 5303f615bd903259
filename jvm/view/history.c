#include "jvm/view/history.h"

#include "kernel/lock.h"

static bool is_recording;
static SpinLock lock;
static History recorded;

void history_start(void) {
    is_recording = true;
}

Moment history_moment(const History *history, uint64_t number) {
    Moment moment = history->moments[number % MOMENT_COUNT];
    return moment.number == number ? moment : (Moment){.number = number};
}

static Moment *claim_moment(uint64_t number) {
    Moment *moment = &recorded.moments[number % MOMENT_COUNT];
    *moment = history_moment(&recorded, number);
    return moment;
}

#define FOR_EACH_MOMENT(number, start, end)                                                    \
    for (uint64_t last_ = (end) / MOMENT_LENGTH,                                               \
                  number = MAX((start) / MOMENT_LENGTH, last_ - MIN(last_, MOMENT_COUNT - 1)); \
         number <= last_; number++)

static void note_occupancy(uint64_t time, size_t used) {
    Moment *moment = claim_moment(time / MOMENT_LENGTH);
    moment->least_used = moment->most_used ? MIN(moment->least_used, used) : used;
    moment->most_used = MAX(moment->most_used, used);
    moment->last_used = used;
}

static void note_concurrent_time(uint64_t now) {
    FOR_EACH_MOMENT(number, recorded.phase_start, now) {
        claim_moment(number)->was_concurrent = true;
    }
}

static void add_episode(Episode episode) {
    recorded.episodes[recorded.episode_count++ % EPISODE_COUNT] = episode;
}

static EpisodeKind kind_of(const Collection *collection) {
    return collection->is_cycle_step ? EPISODE_CYCLE_STEP
           : collection->is_full     ? EPISODE_FULL
                                     : EPISODE_YOUNG;
}

static void record_collection(const Collection *collection) {
    Episode episode = {kind_of(collection),
                       collection_name(collection),
                       collection->start,
                       collection->end - collection->start,
                       collection_used_bytes(collection->before),
                       collection_used_bytes(collection->after)};
    add_episode(episode);
    note_occupancy(collection->end, episode.used_before);
    note_occupancy(collection->end, episode.used_after);
    FOR_EACH_MOMENT(number, collection->start, collection->end) {
        Moment *moment = claim_moment(number);
        if (episode.duration > moment->longest_pause) {
            moment->longest_pause = episode.duration;
            moment->longest_kind = episode.kind;
        }
    }
    recorded.pause_count++;
    recorded.paused_time += episode.duration;
    recorded.longest_pause = MAX(recorded.longest_pause, episode.duration);
}

void history_record_pause(const Pause *pause) {
    if (!is_recording)
        return;
    SPIN_GUARD(&lock);
    for (unsigned i = 0; i < pause->count; i++)
        record_collection(&pause->collections[i]);
}

void history_record_phase(const char *name) {
    if (!is_recording)
        return;
    SPIN_GUARD(&lock);
    uint64_t now = clock_monotonic();
    if (recorded.phase) {
        note_concurrent_time(now);
        add_episode((Episode){EPISODE_CONCURRENT, recorded.phase, recorded.phase_start,
                              .duration = now - recorded.phase_start});
    }
    recorded.phase = name;
    recorded.phase_start = now;
}

void history_sample(uint64_t now, size_t used, History *copy) {
    SPIN_GUARD(&lock);
    note_occupancy(now, used);
    if (recorded.phase)
        note_concurrent_time(now);
    *copy = recorded;
}
