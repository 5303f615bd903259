#include "tools/host.h"

#include <cpuid.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <libgen.h>
#include <limits.h>
#include <linux/kvm.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SUPPORTED_JAVA_VERSION = 17 };

static bool is_program(const char *path) {
    struct stat attributes;
    return stat(path, &attributes) == 0 && S_ISREG(attributes.st_mode) && access(path, X_OK) == 0;
}

char *host_find_program(const char *name) {
    const char *search_path = getenv("PATH");
    for (const char *entry = search_path; entry; entry = strchr(entry, ':') ? strchr(entry, ':') + 1 : NULL) {
        int length = (int)strcspn(entry, ":");
        char *path = length ? text_format("%.*s/%s", length, entry, name) : text_format("./%s", name);
        if (is_program(path))
            return path;
        free(path);
    }
    return NULL;
}

// NULL unless the folder has a `release` file that gives one.
static char *java_version(const char *home) {
    static const char key[] = "JAVA_VERSION=\"";
    char *path = text_format("%s/release", home), *release = NULL;
    size_t size;
    const char *line = read_whole_file(path, &release, &size) == STATUS_OK ? strstr(release, key) : NULL;
    char *version = line ? strndup(line + strlen(key), strcspn(line + strlen(key), "\"\n")) : NULL;
    free(release);
    free(path);
    return version;
}

static bool is_jdk_of(const char *home, long release) {
    char *version = java_version(home);
    bool is_that = version && strtol(version, NULL, 10) == release;
    free(version);
    return is_that;
}

// Distributions keep their JDKs side by side. NULL if there is no such one.
static char *find_installed_jdk(long release) {
    glob_t homes = {0};
    char *found = NULL;
    glob("/usr/lib/jvm/*", 0, NULL, &homes);
    for (size_t i = 0; i < homes.gl_pathc && !found; i++)
        if (is_jdk_of(homes.gl_pathv[i], release))
            found = realpath(homes.gl_pathv[i], NULL);
    globfree(&homes);
    return found;
}

char *host_other_java_home(const char *release) {
    char *variable = text_format("JAVA_HOME_%s", release);
    const char *chosen = getenv(variable);
    char *home = chosen && *chosen ? realpath(chosen, NULL) : find_installed_jdk(strtol(release, NULL, 10));
    if (!home || !is_jdk_of(home, strtol(release, NULL, 10)))
        fail("there is no JDK %s in %s; point %s at one", release,
             chosen && *chosen ? chosen : "/usr/lib/jvm", variable);
    free(variable);
    return home;
}

static char *jdk_advice(void) {
    const char *home = find_installed_jdk(SUPPORTED_JAVA_VERSION);
    if (home)
        return text_format("set JAVA_HOME=%s", home);
    return text_format(
        "install OpenJDK 17 (Debian package openjdk-17-jdk-headless) or point JAVA_HOME at one");
}

// Version managers put a script in place of the link, and only the JVM that it starts knows its home.
static char *ask_for_home(const char *java) {
    static const char key[] = " java.home = ";
    setenv("IBRIK_JAVA", java, true);
    FILE *settings = popen("\"$IBRIK_JAVA\" -XshowSettings:properties -version 2>&1 </dev/null", "re");
    unsetenv("IBRIK_JAVA");
    char line[PATH_MAX + sizeof key], *home = NULL;
    while (settings && fgets(line, sizeof line, settings))
        if (!home && strstr(line, key))
            home = realpath(strtok(strstr(line, key) + strlen(key), "\n") ?: "", NULL);
    if (settings)
        pclose(settings);
    return home;
}

static bool is_jdk(const char *home) {
    char *version = java_version(home);
    bool has_version = version != NULL;
    free(version);
    return has_version;
}

static char *home_of(const char *java) {
    char *real_java = realpath(java, NULL);
    if (!real_java)
        fail("%s: %s", java, strerror(errno));
    char *home = dirname(dirname(real_java));
    return is_jdk(home) ? home : ask_for_home(java) ?: home;
}

// JAVA_HOME may be a prefix whose bin/java is a link into the JDK, as /usr is.
static char *locate_java_home(void) {
    const char *chosen = getenv("JAVA_HOME");
    bool is_chosen = chosen && *chosen;
    char *home = is_chosen ? realpath(chosen, NULL) : NULL;
    if (is_chosen && !home)
        fail("JAVA_HOME is %s: %s", chosen, strerror(errno));
    char *java = is_chosen ? text_format("%s/bin/java", home) : host_find_program("java");
    if (!java)
        fail("there is no `java` on PATH: %s", jdk_advice());
    if (!is_chosen || (!is_jdk(home) && is_program(java)))
        home = home_of(java);
    free(java);
    return home;
}

static void check_java_version(const char *home) {
    char *version = java_version(home);
    if (!version)
        fail("%s is not a JDK, since no `release` file there gives its version: %s", home, jdk_advice());
    if (!is_jdk_of(home, SUPPORTED_JAVA_VERSION))
        fail("the JDK at %s is version %s, but Ibrik needs %d: %s", home, version, SUPPORTED_JAVA_VERSION,
             jdk_advice());
    free(version);
}

char *host_java_home(void) {
    char *home = locate_java_home();
    check_java_version(home);
    char *modules = text_format("%s/lib/modules", home);
    if (access(modules, R_OK) != 0)
        fail("the JDK's classes are missing: %s: %s", modules, strerror(errno));
    free(modules);
    return home;
}

const char *host_command_path(void) {
    static char *path;
    if (!path)
        path = realpath("/proc/self/exe", NULL);
    if (!path)
        fail("cannot tell where this command is: %s", strerror(errno));
    return path;
}

char *host_companion_file(const char *name) {
    char *command = text_format("%s", host_command_path());
    char *path = text_format("%s/%s", dirname(command), name);
    if (access(path, R_OK) != 0)
        fail("%s: %s; `make` builds it", path, strerror(errno));
    free(command);
    return path;
}

unsigned host_cpu_count(void) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) // the host has more than a set can hold
        return CPU_SETSIZE;
    return CPU_COUNT(&allowed);
}

size_t host_memory_size(void) {
    return (size_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
}

static bool has_feature_in_ecx(unsigned leaf, unsigned bit) {
    unsigned eax, ebx, ecx, edx;
    return __get_cpuid(leaf, &eax, &ebx, &ecx, &edx) && ecx >> bit & 1;
}

// Inside some virtual machines /dev/kvm opens although the processor shows neither VMX nor SVM. Firmware then
// hangs with "KVM internal error".
bool host_has_working_kvm(void) {
    enum { VMX_BIT = 5, SVM_BIT = 2 };
    if (!has_feature_in_ecx(1, VMX_BIT) && !has_feature_in_ecx(0x80000001, SVM_BIT))
        return false;
    int kvm = open("/dev/kvm", O_RDWR | O_CLOEXEC);
    if (kvm < 0)
        return false;
    int machine = ioctl(kvm, KVM_CREATE_VM, 0);
    if (machine >= 0)
        close(machine);
    close(kvm);
    return machine >= 0;
}

bool path_is_within(const char *path, const char *directory) {
    size_t length = strcmp(directory, "/") == 0 ? 0 : strlen(directory);
    return strncmp(path, directory, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

bool path_is_hidden(const char *path) {
    return path_is_within(path, "/proc") || path_is_within(path, "/sys") || path_is_within(path, "/dev");
}
