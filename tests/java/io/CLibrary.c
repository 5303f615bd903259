// Each part appends what it observes to the report, which must be the same as with glibc.
#include <ctype.h>
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <jni.h>
#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>

enum { THREAD_COUNT = 3, INCREMENTS = 2000 };

static char report[4096];

#define REPORT(...) snprintf(report + strlen(report), sizeof report - strlen(report), __VA_ARGS__)

static void try_text(void) {
    volatile double half = 0.5;
    REPORT("%5.2f %a %e %d\n", sin(half), pow(half, 3), exp(half), toupper(report[0] + 'a'));
    errno = 0;
    long number = strtol("99999999999999999999", NULL, 10);
    REPORT("%ld %s\n", number, strerror(errno));
    srand(7);
    REPORT("%d\n", rand());
}

static void try_calendar(void) {
    static const time_t times[] = {0, -1, 951782400, 4107542399, -11644473600};
    for (size_t i = 0; i < sizeof times / sizeof times[0]; i++) {
        struct tm date;
        char text[64];
        strftime(text, sizeof text, "%F %T %a %j", gmtime_r(&times[i], &date));
        date.tm_mon += 14;
        REPORT("%s %ld\n", text, (long)timegm(&date));
    }
}

static void try_streams(void) {
    FILE *file = fopen("stream", "w+");
    for (int i = 0; i < 2000; i++)
        fprintf(file, "item %d,\n", i);
    REPORT("%ld\n", ftell(file));
    rewind(file);
    long sum = 0;
    for (int number; fscanf(file, " item %d,", &number) == 1;)
        sum += number;
    REPORT("%ld %d\n", sum, feof(file) != 0);
    fseek(file, 5, SEEK_SET);
    fputc('X', file);
    fseek(file, 0, SEEK_SET);
    ungetc(toupper(fgetc(file)), file);
    char *line = NULL;
    size_t capacity = 0;
    while (ftell(file) < 10 && getline(&line, &capacity, file) > 0)
        REPORT("%s", line);
    free(line);
    fclose(file);
    remove("stream");
    DIR *absent = opendir("stream");
    REPORT("%d %s\n", absent == NULL, strerror(errno));
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t arrival = PTHREAD_COND_INITIALIZER;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_key_t key;
static int arrived, total, destroyed;
static __thread long own_count = 5;

static void count_destruction(void *counter) {
    __atomic_fetch_add((int *)counter, 1, __ATOMIC_RELAXED);
}

static void create_key(void) {
    pthread_key_create(&key, count_destruction);
}

static void *count(void *counter) {
    pthread_once(&once, create_key);
    pthread_setspecific(key, counter);
    pthread_mutex_lock(&mutex);
    for (arrived++; arrived < THREAD_COUNT;)
        pthread_cond_wait(&arrival, &mutex);
    pthread_cond_broadcast(&arrival);
    pthread_mutex_unlock(&mutex);
    for (int i = 0; i < INCREMENTS; i++) {
        pthread_mutex_lock(&mutex);
        total++;
        own_count++;
        pthread_mutex_unlock(&mutex);
    }
    pthread_exit((void *)own_count);
}

static void try_threads(void) {
    pthread_t threads[THREAD_COUNT];
    void *result = NULL;
    for (int i = 0; i < THREAD_COUNT; i++)
        pthread_create(&threads[i], NULL, count, &destroyed);
    for (int i = 0; i < THREAD_COUNT; i++)
        pthread_join(threads[i], &result);
    REPORT("%d %ld %ld %d\n", total, (long)result, own_count, destroyed);
    pthread_mutex_lock(&mutex);
    REPORT("%s\n", strerror(pthread_cond_timedwait(&arrival, &mutex, &(struct timespec){.tv_sec = 1})));
    REPORT("%s\n", strerror(pthread_mutex_trylock(&mutex)));
    pthread_mutex_unlock(&mutex);
}

static void try_the_rest(void) {
    static jmp_buf jump;
    if (setjmp(jump) == 0)
        longjmp(jump, 1);
    char *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REPORT("%d\n", page[100]);
    munmap(page, 1);
    double (*root)(double) = dlsym(dlopen("libm.so.6", RTLD_NOW), "cbrt");
    REPORT("%g\n", root(27));
    if (dlopen("libabsent.so", RTLD_NOW) == NULL)
        REPORT("%s\n", dlerror());
}

static void *old_symbol(const char *name) {
    return dlsym(dlopen("libc.so.6", RTLD_NOW), name);
}

// What libraries that were built against an older glibc import, as other vendors' JDKs are.
static void try_old_names(void) {
    char *(*duplicate)(const char *) = old_symbol("__strdup");
    char *(*tokenize)(char *, const char *, char **) = old_symbol("__strtok_r");
    int (*is_infinite)(double) = old_symbol("__isinf"), (*is_nan)(double) = old_symbol("__isnan");
    char *copy = duplicate("a:b"), *rest;
    REPORT("%s %d %d %d\n", tokenize(copy, ":", &rest), is_infinite(-INFINITY), is_infinite(1),
           !!is_nan(NAN));
    free(copy);
    mode_t mask = umask(027);
    REPORT("%o\n", umask(mask));
}

JNIEXPORT jstring JNICALL Java_CLibrary_report(JNIEnv *env, __attribute__((unused)) jclass owner) {
    try_text();
    try_calendar();
    try_streams();
    try_threads();
    try_the_rest();
    try_old_names();
    return (*env)->NewStringUTF(env, report);
}
