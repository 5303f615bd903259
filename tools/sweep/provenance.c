#include "tools/sweep/provenance.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <zlib.h>

#include "tools/host.h"
#include "tools/report/values.h"
#include "tools/version.h"

// The value in a line such as `KEY="value"` or `key : value`. Null if there is none.
static json_t *setting_in_file(const char *path, const char *key) {
    char *contents;
    size_t size;
    if (read_whole_file(path, &contents, &size) != STATUS_OK)
        return json_null();
    char *value = strstr(contents, key);
    if (value) {
        value += strlen(key);
        value += strspn(value, "\t :=\"");
        value[strcspn(value, "\"\n")] = '\0';
    }
    json_t *setting = value ? value_text(value) : json_null();
    free(contents);
    return setting;
}

json_t *provenance_machine(void) {
    struct utsname system;
    require(uname(&system), "identify this computer");
    return json_pack("{sososisIsosb}", "host", value_text(system.nodename), "processor",
                     setting_in_file("/proc/cpuinfo", "model name"), "cores", host_cpu_count(), "memory_mb",
                     (json_int_t)(host_memory_size() / MIB), "linux", value_text(system.release), "has_kvm",
                     host_has_working_kvm());
}

// Tells apart builds of one version, such as those before and after a change to a collector.
static const char *build_checksum(void) {
    static const char *const kernel_suffixes[] = {".efi", "-hosted"};
    static const char *text;
    if (text)
        return text;
    uLong checksum = 0;
    for (size_t i = 0; i < COUNT_OF(kernel_suffixes); i++) {
        char *path = text_format("%s%s", host_command_path(), kernel_suffixes[i]), *contents;
        size_t size;
        if (read_whole_file(path, &contents, &size) == STATUS_OK) {
            checksum = crc32_z(checksum, (const Bytef *)contents, size);
            free(contents);
        }
        free(path);
    }
    return text = text_format("%08lx", checksum);
}

json_t *provenance_jdk(const char *home) {
    char *release = text_format("%s/release", home);
    json_t *version = setting_in_file(release, "JAVA_VERSION=");
    free(release);
    return version;
}

json_t *provenance_version(void) {
    char *home = host_java_home();
    json_t *version =
        json_pack("{ssssso}", "ibrik", IBRIK_VERSION, "build", build_checksum(), "jdk", provenance_jdk(home));
    free(home);
    return version;
}
