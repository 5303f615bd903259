#include "tools/image/mtools.h"

#include <stdlib.h>
#include <string.h>

#include "tools/image/helper.h"

// The user's own settings could turn long names off.
static Helper mtools(void) {
    setenv("MTOOLS_NO_VFAT", "0", true);
    setenv("MTOOLS_LOWER_CASE", "0", true);
    return (Helper){.package = "mtools"};
}

char *mtools_name_volume(int descriptor, size_t offset) {
    return text_format("%s@@%zu", descriptor_path(descriptor), offset);
}

// mtools takes a path for a pattern. FAT allows no other wildcard in a name.
static char *pattern_for(const char *stick_path) {
    char *pattern = text_format("::/%s%s%s", stick_path, stick_path, stick_path),
         *end = pattern + strlen("::/");
    for (; *stick_path; stick_path++)
        end = *stick_path == '[' ? stpcpy(end, "[[]") : mempcpy(end, stick_path, 1);
    *end = '\0';
    return pattern;
}

bool mtools_has(const char *volume, const char *stick_path) {
    Helper helper = mtools();
    helper_try(&helper, COMMAND("mdir", "-i", volume, "-a", pattern_for(stick_path)));
    return !helper.has_failed;
}

Words mtools_list(const char *volume, const char *stick_path) {
    Words paths = {0};
    char *prefix = text_format("::/%s%s", stick_path, *stick_path ? "/" : "");
    Helper helper = mtools();
    helper_try(&helper, COMMAND("mdir", "-i", volume, "-/", "-a", "-b", prefix)); // fails if there is nothing
    for (char *line; (line = strsep(&helper.output, "\n"));)
        if (strncasecmp(line, prefix, strlen(prefix)) == 0 && line[strlen(prefix)])
            words_add(&paths, "%s", line + strlen(prefix));
    free(prefix);
    return paths;
}

void mtools_copy_out(const char *volume, const char *stick_path, const char *folder) {
    helper_run(mtools(), "copy the files out of the image",
               COMMAND("mcopy", "-i", volume, "-s", "-m", "-n", "-Q", pattern_for(stick_path), folder));
}
