#include "tools/image/texts.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "boot/layout.h"
#include "tools/version.h"

#define END "\r\n"

static void print_word(FILE *text, const char *word) {
    static const char meanings[] = "\n\r\t\f\"\\", letters[] = "nrtf\"\\";
    if (*word && !strpbrk(word, " \t\n\r\f\"'#\\")) {
        fputs(word, text);
        return;
    }
    fputc('"', text);
    for (; *word; word++) {
        const char *special = strchr(meanings, *word);
        if (special)
            fputc('\\', text);
        fputc(special ? letters[special - meanings] : *word, text);
    }
    fputc('"', text);
}

// Each option starts a line. The main class and its arguments share the last.
char *texts_arguments(const Options *parsed) {
    char *result;
    size_t size;
    FILE *text = open_memstream(&result, &size);
    fputs("# What follows `java` on a command line, as in its @argument files." END
          "# Paths start in the folder `" STICK_PROGRAM "`. Put quotes around a word with a space or a #.",
          text);
    TextList words = parsed->command_line;
    size_t main_index =
        words.count - parsed->arguments.count - (parsed->main && parsed->mode != LAUNCH_SOURCE);
    bool is_named_by_option = parsed->mode == LAUNCH_JAR || parsed->mode == LAUNCH_MODULE;
    for (size_t i = 0; i < words.count; i++) {
        bool is_option = i <= main_index && words.items[i][0] == '-';
        fputs(is_option || i == 0 || (i == main_index && !is_named_by_option) ? END : " ", text);
        print_word(text, words.items[i]);
    }
    fputs(END, text);
    fclose(text);
    return result;
}

static const char *yes_or_no(bool value) {
    return value ? "yes" : "no";
}

char *texts_settings(const ImageRequest *request) {
    char *result;
    size_t size;
    FILE *text = open_memstream(&result, &size);
    fprintf(text, "# Written by Ibrik " IBRIK_VERSION "." END "format = %d" END, STICK_FORMAT);
    fprintf(text, END "# Describe this PC instead of running the program." END "self-check = %s" END,
            yes_or_no(request->checks_itself));
    fprintf(text, END "# Open the live view at the start." END "display = %s" END,
            yes_or_no(request->shows_view));
    fprintf(text,
            END "# Power off once the results are saved, without waiting for a key." END "power-off = %s" END,
            yes_or_no(request->powers_off));
    fprintf(text, END "# Start at most this many cores; 0 for all." END "cpus = %u" END, request->cpu_count);
    fprintf(text, END "# Seconds between saves while the program runs; 0 for none." END "save-every = %u" END,
            request->save_interval);
    fprintf(text, END "# Seconds after which the program is stopped; 0 for never." END "timeout = %u" END,
            request->timeout);
    fputs(END "# Any number of lines such as: env = NAME=VALUE" END, text);
    for (size_t i = 0; i < request->variables.count; i++)
        fprintf(text, "env = %s" END, request->variables.items[i]);
    fclose(text);
    return result;
}

const char *texts_read_me(void) {
    return "This stick starts Ibrik, a Java virtual machine that needs no operating system." END
           "Choose it in a PC's UEFI boot menu, with Secure Boot off." END END "  " STICK_ARGUMENTS
           "       the Java command line, which you may edit" END "  " STICK_SETTINGS
           "  how the PC starts and ends, which you may edit" END "  " STICK_PROGRAM
           "/            the program's working directory" END "  " STICK_FILES
           "/              what it finds by absolute paths" END "  " STICK_RESULTS
           "/            a folder for each run, with its output and its files" END "  " STICK_LICENCES
           "/           the notices of the software here" END END "The folder " STICK_JDK
           " is OpenJDK, under the GNU General Public License, version 2, with the" END
           "Classpath Exception. Its file `release` gives the version, whose source is at" END
           "https://github.com/openjdk/jdk17u and with whoever supplied that JDK." END;
}

char *texts_users(void) {
    return text_format("ibrik:x:%d:%d::/" STICK_PROGRAM ":\n", STICK_USER, STICK_USER);
}
