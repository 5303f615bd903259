// The command line of `ibrik image`.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/image/image.h"
#include "tools/option_syntax.h"

#define LARGEST_ROOM (1024 * GIB)
enum { CPU_COUNT_LIMIT = 1024, INTERVAL_LIMIT = 1000000 };

static const char introduction[] =
    "Usage: ibrik image -o FILE [OPTIONS] JAVA-ARGUMENTS\n"
    "\n"
    "Makes the image of a USB stick from which a PC boots Ibrik and runs the program. It holds the class\n"
    "path, the module path and the JDK's modules that they need. Other files are named with --add.\n"
    "\n"
    "  ibrik image -o stick.img --add input.txt -Xlog:gc:gc.log -jar app.jar input.txt\n"
    "  ibrik run --image stick.img\n"
    "  ibrik results stick.img results\n"
    "\n"
    "Options, which come before the Java arguments:\n";

static void set_output(ImageRequest *request, const char *path) {
    request->output = path;
}

static void add_path(ImageRequest *request, const char *path) {
    words_add(&request->added_paths, "%s", path);
}

static void add_variable(ImageRequest *request, const char *text) {
    if (!strchr(text, '=') || *text == '=' || strpbrk(text, "\r\n"))
        fail("--env needs NAME=VALUE on one line, not '%s'", text);
    words_add(&request->variables, "%s", text);
}

static void set_room(ImageRequest *request, const char *text) {
    request->room = parse_size(text);
    if (request->room < MIB || request->room > LARGEST_ROOM)
        fail("--room needs a size from 1M to 1T, such as 500M or 2G, not '%s'", text);
}

static void set_cpus(ImageRequest *request, const char *text) {
    request->cpu_count = parse_whole_number("--cpus", text, 1, CPU_COUNT_LIMIT);
}

static void set_save_interval(ImageRequest *request, const char *text) {
    request->save_interval = parse_whole_number("--save-every", text, 1, INTERVAL_LIMIT);
}

static void set_kernel(ImageRequest *request, const char *path) {
    request->kernel = path;
}

typedef struct {
    const char *name, *value_name;                           // the latter is empty for a switch
    void (*apply)(ImageRequest *request, const char *value); // NULL for a switch
    size_t switch_offset;
    const char *description;
} ImageOption;

#define SWITCH(field) "", NULL, offsetof(ImageRequest, field)

static const ImageOption image_options[] = {
    {"-o", "FILE", set_output, 0, "the image"},
    {"--add", "PATH", add_path, 0, "a file or folder that the program reads by that path; can be repeated"},
    {"--room", "SIZE", set_room, 0, "free space for results (default: 512M if it may write files, else 12M)"},
    {"--all-modules", SWITCH(takes_all_modules), "take the whole JDK, for what is loaded by reflection"},
    {"--env", "NAME=VALUE", add_variable, 0, "an environment variable; can be repeated"},
    {"--cpus", "N", set_cpus, 0, "start at most N cores (default: all)"},
    {"--isolate", SWITCH(is_isolated),
     "keep core 0 for the compiler and devices, and the rest for the program"},
    {"--save-every", "SECONDS", set_save_interval, 0, "save results while the program runs, too"},
    {"--power-off", SWITCH(powers_off), "power off once the results are saved, without waiting for a key"},
    {"--display", SWITCH(shows_view), "open the live view at the start"},
    {"--self-check", SWITCH(checks_itself), "describe the PC instead of running a program"},
    {"--force", SWITCH(may_lose_results), "replace an image even if it holds results"},
    {"--kernel", "FILE", set_kernel, 0, "use another build of the kernel"},
};

bool image_take_option(ImageRequest *request, char ***arguments) {
    for (const ImageOption *option = image_options; option < image_options + COUNT_OF(image_options);
         option++) {
        if (!**arguments || !is_option(**arguments, option->name))
            continue;
        const char *value = take_option(arguments, option->name, option->value_name);
        if (option->apply)
            option->apply(request, value);
        else
            ((bool *)request)[option->switch_offset] = true;
        return true;
    }
    return false;
}

static int print_help(void) {
    fputs(introduction, stdout);
    for (const ImageOption *option = image_options; option < image_options + COUNT_OF(image_options);
         option++)
        print_option(option->name, option->value_name, option->description);
    return EXIT_SUCCESS;
}

int image_command(char **arguments) {
    ImageRequest request = {0};
    while (image_take_option(&request, &arguments))
        continue;
    if (asks_for_help(*arguments))
        return print_help();
    request.arguments = arguments + (*arguments && !strcmp(*arguments, "--"));
    if (!request.output)
        fail("`image` needs -o FILE before the Java arguments; see `ibrik image --help`");
    if (!*request.arguments && !request.checks_itself)
        fail("`image` needs a class, a jar or a source file; see `ibrik image --help`");
    image_check_output(&request);
    image_create(&request);
    return EXIT_SUCCESS;
}
