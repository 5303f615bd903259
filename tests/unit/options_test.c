#include "jvm/options/parser.h"
#include "kernel/panic.h"
#include "tests/unit/test.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const char *file_text; // of every file whose name starts with "file"
static Options parsed;

static Status read_file(const char *path, char **contents, size_t *size) {
    if (strncmp(path, "file", strlen("file")) != 0)
        return ENOENT;
    *contents = strdup(file_text ?: "");
    *size = strlen(*contents);
    return STATUS_OK;
}

static Status list_directory(const char *path, OptionsDirectoryVisitor *visit, void *argument) {
    static const char *const names[] = {"a.jar", "notes.txt", "B.JAR", "c.Jar"};
    if (strcmp(path, "lib/") != 0)
        return ENOENT;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        visit(argument, names[i], 0);
    return STATUS_OK;
}

static bool parse_list(char *const *environment, int count, char *const *arguments) {
    options_destroy(&parsed);
    OptionsHost host = {"/jdk", environment, read_file, list_directory};
    return options_parse(&parsed, &host, count, arguments);
}

#define PARSE_IN(environment, ...) \
    parse_list(environment, COUNT_OF(((char *[]){__VA_ARGS__})), (char *[]){__VA_ARGS__})
#define PARSE(...) PARSE_IN(NULL, __VA_ARGS__)
#define CHECK_REFUSED(message, ...)                              \
    CHECK_STRING(PARSE(__VA_ARGS__)              ? "accepted"    \
                 : strstr(parsed.error, message) ? (message)     \
                                                 : parsed.error, \
                 message)

static const char *joined(TextList list) {
    static char text[512];
    char *end = text;
    *end = '\0';
    for (size_t i = 0; i < list.count; i++)
        end = stpcpy(stpcpy(end, i ? "|" : ""), list.items[i]);
    return text;
}

static const char *property(const char *name) {
    return options_property(&parsed, name) ?: "(unset)";
}

TEST(options_end_at_the_main_class) {
    REQUIRE(PARSE("-Da=1", "-Db", "-Da=x=y", "-ea", "Main", "-version", "@file", ""));
    CHECK(parsed.mode == LAUNCH_CLASS && parsed.action == ACTION_RUN && parsed.user_assertions);
    CHECK_STRING(joined(parsed.arguments), "-version|@file|");
    CHECK_STRING(joined(parsed.vm_arguments), "-Da=1|-Db|-Da=x=y|-ea");
    CHECK_STRING(property("a"), "x=y");
    CHECK_STRING(property("b"), "");
    CHECK_STRING(property("sun.java.command"), "Main -version @file ");
}

TEST(each_way_to_name_a_program) {
    REQUIRE(PARSE("-cp", "ignored", "-jar", "-Xint", "app.jar", "a"));
    CHECK(parsed.mode == LAUNCH_JAR && parsed.interpret_only);
    CHECK_STRING(property("java.class.path"), "app.jar");
    REQUIRE(PARSE("-p", "mods", "--module=app/app.Main", "-ea"));
    CHECK_STRING(property("jdk.module.main"), "app");
    CHECK_STRING(property("java.class.path"), "");
    CHECK_STRING(joined(parsed.vm_arguments), "--module-path=mods");
    CHECK_STRING(joined(parsed.arguments), "-ea");
    REQUIRE(PARSE("--add-modules", "a", "file.java", "x"));
    CHECK_EQUAL(parsed.mode, LAUNCH_SOURCE);
    CHECK_STRING(property("jdk.module.addmods.1"), "ALL-DEFAULT");
    CHECK_STRING(joined(parsed.arguments), "file.java|x");
    CHECK_STRING(property("java.class.path"), ".");
    CHECK(PARSE("--source", "11", "script") && parsed.mode == LAUNCH_SOURCE);
    CHECK(PARSE("missing.java") && parsed.mode == LAUNCH_CLASS);
    CHECK(PARSE("--version", "-bad") && parsed.action == ACTION_VERSION && parsed.version_descriptor == 1);
}

TEST(the_class_path_takes_wildcards_and_the_variable) {
    char *environment[] = {"CLASSPATH=lib/*", NULL};
    REQUIRE(PARSE_IN(environment, "--class-path=x::lib/*:none/*:lib/a*", "Main"));
    CHECK_STRING(property("java.class.path"), "x::lib/a.jar:lib/B.JAR:none/*:lib/a*");
    REQUIRE(PARSE_IN(environment, "Main"));
    CHECK_STRING(property("java.class.path"), "lib/a.jar:lib/B.JAR");
    REQUIRE(PARSE_IN(environment, "-cp", "first", "-Djava.class.path=second", "Main"));
    CHECK_STRING(property("java.class.path"), "second");
}

TEST(argument_files_have_quotes_comments_and_continuations) {
    file_text = "\xef\xbb\xbf-Xint # comment\r\nMain 'a b'\"c#\" back\\slash \"tab\\t\\\\\" \"joined \\\r\n  "
                " line\" ''"
                " @inner \"unclosed\r\nlast";
    REQUIRE(PARSE("@file", "after"));
    CHECK(parsed.interpret_only);
    CHECK_STRING(joined(parsed.arguments),
                 "a bc#|back\\slash|tab\t\\|joined line||@inner|unclosed|last|after");
    CHECK(PARSE("@@file") && CHECK_STRING(parsed.main, "@file"));
    CHECK(PARSE("--disable-@files", "@file") && CHECK_STRING(parsed.main, "@file"));
    CHECK_REFUSED("could not open `absent'", "@absent");
}

TEST(a_mistake_in_an_argument_file_is_given_with_its_line) {
    file_text = "# comment\r\n\r-Da=\"joined\\\n  line\"\n-Xmx1q Main";
    CHECK_REFUSED("file, line 5: Invalid maximum heap size", "@file");
    file_text = "-ea\n-XX:+Nonsense\n-Xnonsense\nMain";
    CHECK_REFUSED("file, line 2: Unrecognized VM option 'Nonsense'", "@file");
    file_text = "\n-cp";
    CHECK_REFUSED("file, line 2: Error: -cp requires", "@file");
    file_text = "-ea";
    CHECK(!PARSE("@file", "-Xmx1q", "Main") && !strstr(parsed.error, "line"));
    REQUIRE(PARSE("-Da", "@file", "Main", "@file"));
    CHECK_STRING(joined(parsed.command_line), "-Da|-ea|Main|@file");
}

TEST(later_sources_of_options_win) {
    char *environment[] = {"_JAVA_OPTIONS=-Dc=last", "JAVA_TOOL_OPTIONS=-Da='one two' -Db=tool -Xss2m",
                           "JDK_JAVA_OPTIONS=-cp path -Db=launcher", NULL};
    REQUIRE(PARSE_IN(environment, "-Dc=line", "Main"));
    CHECK_STRING(property("a"), "one two");
    CHECK_STRING(property("b"), "launcher");
    CHECK_STRING(property("c"), "last");
    CHECK_STRING(property("java.class.path"), "path");
    CHECK_EQUAL(parsed.thread_stack_size, 2048);
    CHECK_EQUAL(parsed.notices.count, 3);
    char *refused[] = {"JDK_JAVA_OPTIONS=Other", "JDK_JAVA_OPTIONS=-jar", "JAVA_TOOL_OPTIONS=-version",
                       "JAVA_TOOL_OPTIONS=-Da='open"};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        CHECK(!PARSE_IN(((char *[]){refused[i], NULL}), "Main"));
}

TEST(flags_take_their_types) {
    REQUIRE(PARSE("-Xmx1G", "-Xmn0x10m", "-XX:MaxRAMPercentage=12.5", "-XX:-UseTLAB", "-XX:+UseSerialGC",
                  "Main"));
    CHECK_EQUAL(parsed.max_heap_size, GIB);
    CHECK_EQUAL(parsed.max_new_size, 16 * MIB);
    CHECK(parsed.max_ram_percentage == 12.5 && !parsed.use_tlab && parsed.collector == COLLECTOR_serial);
    CHECK(parsed.is_set.use_tlab && !parsed.is_set.initial_heap_size);
    CHECK(PARSE("-XX:+UseSerialGC", "-XX:-UseSerialGC", "-XX:+UseEpsilonGC", "Main"));
}

TEST(bad_options_are_refused_by_name) {
    CHECK_REFUSED("Invalid maximum heap size: -Xmx1gb", "-Xmx1gb", "Main");
    CHECK_REFUSED("Invalid maximum heap size", "-Xmx16777216t", "Main");
    CHECK_REFUSED("Initial heap size set to a larger value", "-Xms2g", "-Xmx1g", "Main");
    CHECK_REFUSED("Did you mean '(+/-)UseSerialGC'?", "-XX:+UseSerailGC", "Main");
    CHECK_REFUSED("Did you mean 'ReservedCodeCacheSize=<value>'?", "-XX:ReservedCodeCachSize=1m", "Main");
    CHECK_REFUSED("Did you mean '--add-opens'?", "--add-open=a/b=c", "Main");
    CHECK_REFUSED("Missing +/- setting", "-XX:UseTLAB", "Main");
    CHECK_REFUSED("Unexpected +/- setting", "-XX:+NewRatio", "Main");
    CHECK_REFUSED("from 0 to 16", "-XX:MaxTenuringThreshold=17", "Main");
    CHECK_REFUSED("Multiple garbage collectors", "-XX:+UseSerialGC", "-XX:+UseParallelGC", "Main");
    CHECK_REFUSED("at least 136k", "-Xss100k", "Main");
    CHECK_REFUSED("agents", "-javaagent:a.jar", "Main");
    CHECK_REFUSED("Invalid tag 'gcc'", "-Xlog:gcc", "Main");
    CHECK_REFUSED("-cp requires", "-cp");
    CHECK_REFUSED("-jar requires", "-jar");
    CHECK_REFUSED("nothing to run", "-ea");
    CHECK(PARSE("-XX:+Nonsense", "-Xnonsense", "-XX:+IgnoreUnrecognizedVMOptions", "Main"));
}

TEST(cms_may_be_named_together_with_its_young_collector) {
    CHECK(PARSE("-XX:+UseParNewGC", "-XX:+UseConcMarkSweepGC", "Main") && parsed.collector == COLLECTOR_cms);
    CHECK(PARSE("-XX:+UseConcMarkSweepGC", "-XX:+UseParNewGC", "-XX:CMSWaitDuration=10000", "Main") &&
          parsed.collector == COLLECTOR_cms);
    CHECK_REFUSED("Multiple garbage collectors", "-XX:+UseConcMarkSweepGC", "-XX:+UseG1GC", "Main");
}

TEST(hotspot_tuning_is_listed_in_one_line) {
    REQUIRE(PARSE("-server", "-XX:+UnlockExperimentalVMOptions", "-XX:G1ConfidencePercent=5",
                  "-XX:-TieredCompilation", "-Xshare:off", "Main"));
    CHECK_STRING(joined(parsed.notices), "Ibrik warning: these options have no effect here: "
                                         "-XX:G1ConfidencePercent=5 -XX:-TieredCompilation -Xshare:off");
    CHECK(PARSE("-Djdk.module.addmods.0=x", "Main") && parsed.notices.count == 1);
    REQUIRE(PARSE("-XX:+UseShenandoahGC", "-XX:MaxPermSize=1m", "Main"));
    CHECK(parsed.notices.count == 2 && strstr(parsed.notices.items[0], "UseShenandoahGC"));
}

TEST(the_log_flags_of_java_8_make_one_log_in_any_order) {
    REQUIRE(PARSE("-XX:+PrintGCDetails", "-Xloggc:a:b.log", "-XX:+PrintGCDateStamps",
                  "-XX:+PrintGCTimeStamps", "-XX:+PrintTenuringDistribution",
                  "-XX:+PrintGCApplicationStoppedTime", "Main"));
    for (size_t i = 0; i < parsed.log_selection_count; i++) {
        CHECK_STRING(parsed.log_selections[i].output, "a:b.log");
        CHECK_STRING(parsed.log_selections[i].decorators, "time,uptime,level,tags");
    }
    CHECK(options_log_selection(&parsed, "gc+phases", LOG_INFO) && parsed.notices.count == 0);
    CHECK(options_log_selection(&parsed, "gc+age", LOG_TRACE));
    CHECK(options_log_selection(&parsed, "safepoint", LOG_INFO));
    REQUIRE(PARSE("-XX:+PrintGC", "-XX:+PrintGCDetails", "-XX:-PrintGCDetails", "Main"));
    REQUIRE(parsed.log_selection_count == 1 && !options_log_selection(&parsed, "gc+heap", LOG_INFO));
    CHECK_STRING(parsed.log_selections[0].output, "stdout");
    CHECK(PARSE("-XX:+PrintGCDateStamps", "Main") && parsed.log_selection_count == 0);
}

TEST(other_names_for_an_option_have_its_effect) {
    REQUIRE(PARSE("-XX:+AlwaysTenure", "-XX:ParallelCMSThreads=3", "-XX:AutoBoxCacheMax=900", "-Xminf0.29",
                  "-XX:TieredStopAtLevel=0", "-Xmaxjitcodesize8m", "Main"));
    CHECK(parsed.max_tenuring_threshold == 0 && parsed.conc_gc_threads == 3 && parsed.interpret_only);
    CHECK(parsed.min_heap_free_ratio == 29 && parsed.reserved_code_cache_size == 8 * MIB);
    CHECK_STRING(property("java.lang.Integer.IntegerCache.high"), "900");
    CHECK(parsed.notices.count == 0 && strcmp(parsed.vm_arguments.items[0], "-XX:+AlwaysTenure") == 0);
    CHECK(PARSE("-XX:TieredStopAtLevel=01", "Main") && !parsed.interpret_only);
    CHECK_REFUSED("-Xmaxf70 needs a fraction", "-Xmaxf70", "Main");
}

TEST(the_last_mode_of_execution_wins) {
    CHECK(PARSE("-Xint", "-Xcomp", "Main") && !parsed.interpret_only && parsed.compile_threshold == 0);
    CHECK(PARSE("-Xcomp", "-Xmixed", "Main") && parsed.background_compilation &&
          parsed.compile_threshold > 0);
    CHECK(PARSE("-Xmixed", "-Xint", "Main") && parsed.interpret_only);
}

TEST(a_file_of_vm_options_is_read_in_place) {
    file_text = "-Xmx8m\n'-Da=b c'\n";
    REQUIRE(PARSE("-Xmx4m", "-XX:VMOptionsFile=file", "Main", "-XX:VMOptionsFile=file"));
    CHECK_STRING(joined(parsed.command_line), "-Xmx4m|-Xmx8m|-Da=b c|Main|-XX:VMOptionsFile=file");
    char *environment[] = {"_JAVA_OPTIONS=-XX:VMOptionsFile=file", NULL};
    CHECK(PARSE_IN(environment, "Main") && parsed.max_heap_size == 8 * MIB);
    CHECK_REFUSED("could not open `absent'", "-XX:VMOptionsFile=absent", "Main");
}

TEST(no_flag_is_both_ours_and_foreign) {
    for (const FlagRow *row = options_flags; row->name; row++)
        CHECK(!options_has_word(options_foreign_switches, row->name) &&
              !options_has_word(options_foreign_values, row->name));
}

TEST(the_last_matching_log_selection_counts) {
    REQUIRE(PARSE("-Xlog:gc*=debug,heap+gc=off:file=\"a:b\":tags", "-verbose:class", "Main"));
    const LogSelection *selection = options_log_selection(&parsed, "gc+age", LOG_DEBUG);
    REQUIRE(selection);
    CHECK_STRING(selection->output, "a:b");
    CHECK_STRING(selection->decorators, "tags");
    CHECK(!options_log_selection(&parsed, "gc", LOG_TRACE) &&
          !options_log_selection(&parsed, "gc+heap", LOG_INFO));
    CHECK(options_log_selection(&parsed, "gc+heap+exit", LOG_INFO));
    CHECK(options_log_selection(&parsed, "class+load", LOG_INFO) &&
          !options_log_selection(&parsed, "class", LOG_INFO));
}

TEST(a_log_option_takes_any_case_numbered_outputs_and_rotation) {
    REQUIRE(PARSE("-Xlog:GC=Debug:Gc.log:UpTime:filecount=5,filesize=10m", "-Xlog:safepoint:#2::filecount=0",
                  "-Xlog:noise:#1", "Main"));
    CHECK_STRING(options_log_selection(&parsed, "gc", LOG_DEBUG)->decorators, "uptime");
    CHECK_STRING(options_log_selection(&parsed, "safepoint", LOG_INFO)->output, "Gc.log");
    CHECK_STRING(options_log_selection(&parsed, "noise", LOG_INFO)->output, "stderr");
    CHECK_STRING(joined(parsed.notices),
                 "Ibrik warning: these options have no effect here: filecount=5 filesize=10m");
    CHECK_REFUSED("Invalid output index '#2'", "-Xlog:gc:#2", "Main");
    CHECK_REFUSED("Invalid output option 'filecount=x'", "-Xlog:gc:a.log::filecount=x", "Main");
}

static uint32_t random_below(size_t limit) {
    static uint64_t state = 1;
    state = state * 6364136223846793005 + 1442695040888963407;
    return (uint32_t)((state >> 32) * limit >> 32);
}

// Mostly a real option's name, followed by pieces that mean something to some option.
static void write_random_word(char *word) {
    static const char *const pieces[] = {"=",
                                         ":",
                                         "+",
                                         "-",
                                         ",",
                                         "*",
                                         "\"",
                                         "'",
                                         "\\",
                                         "#",
                                         "\n",
                                         " ",
                                         "@",
                                         "...",
                                         "/",
                                         "0x",
                                         "1",
                                         "k",
                                         "g",
                                         "\xff",
                                         "gc",
                                         "all",
                                         "file",
                                         "lib/",
                                         ".java",
                                         "UseTLAB",
                                         "NewSize",
                                         "UseSerialGC",
                                         "MaxRAMPercentage",
                                         "99999999999"};
    size_t row_count = 0;
    while (options_table[row_count].names)
        row_count++;
    const char *names = random_below(4) ? options_table[random_below(row_count)].names : "";
    ASSERT(names); // only the row after the last has none
    char *end = mempcpy(word, names, strcspn(names, " "));
    *end = '\0';
    for (unsigned count = random_below(3) * random_below(4); count > 0; count--)
        end = stpcpy(end, pieces[random_below(COUNT_OF(pieces))]);
}

TEST(any_command_line_is_parsed_or_refused) {
    unsigned accepted_count = 0, round_count = 5000;
    for (unsigned round = 0; round < round_count; round++) {
        char words[4][256], variable[300], *environment[] = {variable, NULL};
        for (size_t i = 0; i < COUNT_OF(words); i++)
            write_random_word(words[i]);
        stpcpy(stpcpy(variable, round % 2 ? "JDK_JAVA_OPTIONS=" : "_JAVA_OPTIONS="),
               round % 5 ? "" : words[2]);
        file_text = words[3];
        bool is_accepted = PARSE_IN(environment, words[0], round % 3 ? "@file" : words[1], "Main");
        REQUIRE(is_accepted ? !parsed.error && (parsed.main || parsed.action != ACTION_RUN) : *parsed.error);
        options_log_selection(&parsed, "gc+heap", LOG_INFO);
        accepted_count += is_accepted;
    }
    CHECK(accepted_count > round_count / 10 && accepted_count < round_count * 9 / 10);
    options_destroy(&parsed);
}
