// Clocks, sleeping and the calendar. Local time is UTC here; Java finds and applies its time zone by itself.
#include <stdio.h>
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>

#include "kernel/clock.h"
#include "kernel/libc/exports.h"
#include "kernel/lock.h"

enum {
    SECONDS_PER_DAY = 24 * 60 * 60,
    DAYS_PER_ERA = (400 * 365) + 97, // the calendar repeats every 400 years
    DAYS_FROM_YEAR_ZERO = 719528,    // to 1970-01-01, a Thursday
    THURSDAY = 4,
    FIRST_YEAR = 1900,
};

static Status read_clock(clockid_t clock, uint64_t *time) {
    switch (clock) {
    case CLOCK_REALTIME:
    case CLOCK_REALTIME_COARSE: *time = clock_wall(); return STATUS_OK;
    case CLOCK_MONOTONIC:
    case CLOCK_MONOTONIC_RAW:
    case CLOCK_MONOTONIC_COARSE:
    case CLOCK_BOOTTIME: *time = clock_monotonic(); return STATUS_OK;
    case CLOCK_THREAD_CPUTIME_ID: *time = thread_cpu_time(thread_current()); return STATUS_OK;
    case CLOCK_PROCESS_CPUTIME_ID: *time = cpu_busy_time(); return STATUS_OK;
    default: return EINVAL;
    }
}

static int libc_clock_gettime(clockid_t clock, struct timespec *result) {
    uint64_t time;
    return RESULT_OR(read_clock(clock, &time), (*result = clock_to_timespec(time), 0));
}

static int libc_clock_getres(clockid_t clock, struct timespec *result) {
    uint64_t time;
    return RESULT_OR(read_clock(clock, &time), (*result = clock_to_timespec(1), 0));
}

static int libc_gettimeofday(struct timeval *result) {
    struct timespec now = clock_to_timespec(clock_wall());
    *result = (struct timeval){now.tv_sec, now.tv_nsec / (long)MICROSECOND};
    return 0;
}

static time_t libc_time(time_t *result) {
    time_t now = (time_t)(clock_wall() / SECOND);
    if (result != NULL)
        *result = now;
    return now;
}

static clock_t libc_clock(void) {
    return (clock_t)(cpu_busy_time() / (SECOND / CLOCKS_PER_SEC));
}

static clock_t libc_times(struct tms *used) {
    *used = (struct tms){.tms_utime = (clock_t)(cpu_busy_time() / (SECOND / TICKS_PER_SECOND))};
    return (clock_t)(clock_monotonic() / (SECOND / TICKS_PER_SECOND));
}

uint64_t libc_nanoseconds(const struct timespec *time) {
    return time->tv_sec < 0 ? 0 : (MIN((uint64_t)time->tv_sec, INT64_MAX / SECOND) * SECOND) + time->tv_nsec;
}

// On a condition, since parking would take the permit that belongs to the Java thread.
static int sleep_for(uint64_t duration) {
    Mutex mutex = {0};
    Condition never = {0};
    MUTEX_GUARD(&mutex);
    for (uint64_t deadline = clock_monotonic() + duration; condition_wait(&never, &mutex, deadline);)
        continue;
    return 0;
}

static int libc_nanosleep(const struct timespec *duration) {
    return sleep_for(libc_nanoseconds(duration));
}

static int libc_usleep(unsigned microseconds) {
    return sleep_for(microseconds * MICROSECOND);
}

static int libc_sleep(unsigned seconds) {
    return sleep_for(seconds * SECOND);
}

// The calendar

static int64_t floor_divide(int64_t dividend, int64_t divisor) {
    return (dividend / divisor) - (dividend % divisor < 0);
}

// Since 1970. `month` counts from zero, and may run over into other years.
static int64_t days_before(int64_t year, int64_t month) {
    // Years are taken to start in March, which puts the leap day last and gives the months a period of five.
    year += floor_divide(month - 2, 12);
    month -= 2 + (12 * floor_divide(month - 2, 12));
    int64_t leap_days = floor_divide(year, 4) - floor_divide(year, 100) + floor_divide(year, 400);
    return (year * 365) + leap_days + (((153 * month) + 2) / 5) + 31 + 29 - DAYS_FROM_YEAR_ZERO;
}

static struct tm *libc_gmtime_r(const time_t *time, struct tm *date) {
    int64_t days = floor_divide(*time, SECONDS_PER_DAY);
    int seconds = (int)(*time - (days * SECONDS_PER_DAY));
    int64_t year = floor_divide((days + DAYS_FROM_YEAR_ZERO) * 400, DAYS_PER_ERA) + 1;
    while (days_before(year, 0) > days)
        year--;
    int month = 11;
    while (days_before(year, month) > days)
        month--;
    *date = (struct tm){.tm_sec = seconds % 60,
                        .tm_min = seconds / 60 % 60,
                        .tm_hour = seconds / 3600,
                        .tm_mday = (int)(days - days_before(year, month)) + 1,
                        .tm_mon = month,
                        .tm_year = (int)(year - FIRST_YEAR),
                        .tm_wday = (int)(days + THURSDAY - (7 * floor_divide(days + THURSDAY, 7))),
                        .tm_yday = (int)(days - days_before(year, 0)),
                        .tm_zone = "UTC"};
    return date;
}

static struct tm *libc_gmtime(const time_t *time) {
    static struct tm date;
    return libc_gmtime_r(time, &date);
}

static time_t libc_timegm(struct tm *date) {
    int64_t days = days_before((int64_t)date->tm_year + FIRST_YEAR, date->tm_mon) + date->tm_mday - 1;
    time_t time = (days * SECONDS_PER_DAY) + (date->tm_hour * 3600L) + (date->tm_min * 60L) + date->tm_sec;
    libc_gmtime_r(&time, date);
    return time;
}

static char *libc_ctime(const time_t *time) {
    static char text[64];
    strftime(text, sizeof text, "%a %b %e %H:%M:%S %Y\n", libc_gmtime(time));
    return text;
}

static void libc_tzset(void) {}

const Export time_exports[] = {
    EXPORT(clock_gettime),
    EXPORT(clock_getres),
    EXPORT(gettimeofday),
    EXPORT(time),
    EXPORT(clock),
    EXPORT(times),
    EXPORT(nanosleep),
    EXPORT(usleep),
    EXPORT(sleep),
    EXPORT(gmtime_r),
    EXPORT(gmtime),
    EXPORT_AS(localtime_r, gmtime_r),
    EXPORT_AS(localtime, gmtime),
    EXPORT(timegm),
    EXPORT_AS(mktime, timegm),
    EXPORT(ctime),
    EXPORT(tzset),
    BORROW(strftime),
    BORROW(difftime),
    {0},
};
