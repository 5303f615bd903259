// What becomes of HotSpot's flags that are not in flags.h. A few mean the same as an option of ours, those of
// Java 8's log become an -Xlog, and the rest are accepted and listed as having no effect.
#include "jvm/options/parser.h"

#include <string.h>

// They only guard other flags, which need no guard here, or ask for what every line of the log has.
static const char needless_flags[] =
    "UnlockDiagnosticVMOptions UnlockExperimentalVMOptions PrintGCTimeStamps PrintGCCause PrintGCID";

// A setting that ends in '=' passes its value on.
static const struct {
    const char *setting, *option;
} synonyms[] = {
    {"+AlwaysTenure", "-XX:MaxTenuringThreshold=0"},
    {"+NeverTenure", "-XX:MaxTenuringThreshold=16"},
    {"ParallelCMSThreads=", "-XX:ConcGCThreads="},
    {"+ExplicitGCInvokesConcurrentAndUnloadsClasses", "-XX:+ExplicitGCInvokesConcurrent"},
    {"+CrashOnOutOfMemoryError", "-XX:+ExitOnOutOfMemoryError"},
    {"+ReduceSignalUsage", "-Xrs"},
    {"-UseCompiler", "-Xint"},
    {"TieredStopAtLevel=0", "-Xint"},
    {"AutoBoxCacheMax=", "-Djava.lang.Integer.IntegerCache.high="},
};

// The places are the bits of Parser's `old_log_flags`. A flag with no selection adds a decorator.
static const struct {
    const char *name, *selection;
} old_log_flags[] = {
    {"PrintGC", "gc"},
    {"PrintGCDetails", "gc*"},
    {"PrintHeapAtGC", "gc+heap"},
    {"PrintTenuringDistribution", "gc+age=trace"},
    {"PrintGCApplicationStoppedTime", "safepoint"},
    {"PrintGCDateStamps", NULL},
};

static bool apply_synonym(Parser *parser, const char *setting) {
    for (size_t i = 0; i < COUNT_OF(synonyms); i++) {
        size_t length = strlen(synonyms[i].setting);
        if (strncmp(setting, synonyms[i].setting, length) == 0 &&
            (!setting[length] || setting[length - 1] == '=')) {
            options_apply_instead(parser,
                                  options_format(parser, "%s%s", synonyms[i].option, setting + length));
            return true;
        }
    }
    return false;
}

static bool note_old_log_flag(Parser *parser, const FlagSetting *setting) {
    for (size_t i = 0; i < COUNT_OF(old_log_flags); i++)
        if (strcmp(setting->name, old_log_flags[i].name) == 0) {
            parser->old_log_flags &= ~(1U << i);
            parser->old_log_flags |= (unsigned)(setting->sign == '+') << i;
            return true;
        }
    return false;
}

void options_apply_old_log_flags(Parser *parser) {
    const char *decorators = "uptime,level,tags", *file = parser->old_log_file;
    TextList selections = {0};
    if (file)
        options_add(parser, &selections, "gc");
    for (size_t i = 0; i < COUNT_OF(old_log_flags); i++) {
        bool is_on = parser->old_log_flags >> i & 1;
        if (is_on && old_log_flags[i].selection)
            options_add(parser, &selections, old_log_flags[i].selection);
        else if (is_on)
            decorators = "time,uptime,level,tags";
    }
    if (selections.count)
        options_add_log(parser, selections, file ?: "stdout", decorators);
}

static void warn(Parser *parser, const char *text) {
    options_add(parser, &parser->parsed->notices, options_format(parser, "Ibrik warning: %s", text));
}

bool options_apply_foreign_flag(Parser *parser, const FlagSetting *setting) {
    const char *name = setting->name;
    if (options_has_word("PermSize MaxPermSize", name)) {
        warn(parser, options_format(parser, "ignoring option %s; support was removed in 8.0", setting->text));
        return true;
    }
    bool is_switch = options_has_word(options_foreign_switches, name);
    if (!is_switch && !options_has_word(options_foreign_values, name))
        return false;
    options_check_form(parser, setting, is_switch);
    if (strcmp(setting->text, "+UseShenandoahGC") == 0)
        warn(parser, options_format(parser, "-XX:+%s is not implemented, and selects nothing", name));
    else if (!apply_synonym(parser, setting->text) && !note_old_log_flag(parser, setting) &&
             !options_has_word(needless_flags, name))
        options_ignore(parser, options_format(parser, "-XX:%s", setting->text));
    return true;
}
