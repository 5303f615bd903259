// Parsing and querying -Xlog[:WHAT[:OUTPUT[:DECORATORS[:OUTPUT-OPTIONS]]]].
#include "jvm/options/parser.h"

#include <ctype.h>
#include <string.h>

static const char level_names[] = "off error warning info debug trace"; // in the order of LogLevel
static const char decorator_names[] =
    "none time t utctime utc uptime u timemillis tm uptimemillis um timenanos tn uptimenanos un hostname hn "
    "pid p tid ti level l tags tg";
// All of HotSpot's, and `noise`. Most of them never log anything here.
static const char tag_names[] =
    "add age alloc annotation arguments attach barrier biasedlocking blocks bot breakpoint bytecode cds "
    "census class classhisto cleanup codecache compaction compilation condy constantpool constraints "
    "container coops cpu cset data datacreation dcmd decoder defaultmethods director dump dynamic ergo "
    "event exceptions exit fingerprint free freelist gc handshake hashtables heap humongous ihop iklass "
    "indy init inlining install interpreter itables jfr jit jni jvmci jvmti lambda library liveness load "
    "loader logging malloc map mark marking membername memops metadata metaspace methodcomparator "
    "methodhandles mirror mmu module monitorinflation monitormismatch nestmates nmethod nmt noise normalize "
    "numa objecttagging obsolete oldobject oom oopmap oops oopstorage os owner pagesize parser patch path "
    "perf "
    "periodic phases plab placeholders preorder preview promotion protectiondomain ptrqueue purge record "
    "redefine ref refine region reloc remset resolve safepoint sampling scavenge sealed setting smr "
    "stackbarrier stackmap stacktrace stackwalk start startup startuptime state stats streaming "
    "stringdedup stringtable subclass survivor suspend sweep symboltable system table task thread throttle "
    "time timer tlab tracking trimnative unload unshareable update valuebasedclasses verification verify "
    "vmmutex vmoperation vmthread vtables vtablestubs workgang ";

static LogLevel parse_level(Parser *parser, const char *name) {
    LogLevel level = LOG_OFF;
    FOR_EACH_WORD (word, level_names) {
        if (strlen(name) == word.length && strncmp(name, word.start, word.length) == 0)
            return level;
        level++;
    }
    options_fail(parser, "Invalid level '%s' in %s; the levels are: %s", name, parser->option, level_names);
}

static void check_names(Parser *parser, const char *what, const char *text, char separator,
                        const char *known) {
    TextList names = options_split(parser, text, separator);
    for (size_t i = 0; i < names.count; i++)
        if (!options_has_word(known, names.items[i]))
            options_fail(parser, "Invalid %s '%s' in %s", what, names.items[i], parser->option);
}

// `text` is TAG[+TAG...][*][=LEVEL], and is changed.
static void add_selection(Parser *parser, char *text, LogSelection selection) {
    char *end = strchrnul(text, '=');
    selection.level = *end ? parse_level(parser, end + 1) : LOG_INFO;
    selection.has_wildcard = end > text && end[-1] == '*';
    *(end - selection.has_wildcard) = '\0';
    if (strcmp(text, "all") == 0) {
        selection.has_wildcard = true;
        *text = '\0';
    } else {
        check_names(parser, "tag", text, '+', tag_names);
    }
    selection.tags = text;
    OPTIONS_APPEND(parser, parser->parsed->log_selections, parser->parsed->log_selection_count, selection);
}

// Up to the next colon outside double quotes, without the quotes. `fallback` if that is empty.
static char *take_part(Parser *parser, const char **text, const char *fallback) {
    char *part = options_allocate(parser, strlen(*text) + strlen(fallback) + 1), *end = part;
    for (bool is_quoted = false; **text && (is_quoted || **text != ':'); ++*text) {
        if (**text == '"')
            is_quoted = !is_quoted;
        else
            *end++ = **text;
    }
    *text += **text == ':';
    return end == part ? strcpy(part, fallback) : part;
}

void options_add_log(Parser *parser, TextList selections, const char *output, const char *decorators) {
    check_names(parser, "decorator", decorators, ',', decorator_names);
    LogSelection common = {.output = options_format(parser, "%s", output),
                           .decorators = options_format(parser, "%s", decorators)};
    for (size_t i = 0; i < selections.count; i++)
        add_selection(parser, selections.items[i], common);
}

static char *in_lower_case(char *text) {
    for (char *letter = text; *letter; letter++)
        *letter = (char)tolower((uint8_t)*letter);
    return text;
}

// HotSpot numbers its outputs: the two streams, and then the files as they were first named.
static const char *numbered_output(Parser *parser, const char *text) {
    const Options *parsed = parser->parsed;
    TextList outputs = options_split(parser, "stdout stderr", ' ');
    for (size_t i = 0; i < parsed->log_selection_count; i++) {
        size_t place = 0;
        while (place < outputs.count && strcmp(outputs.items[place], parsed->log_selections[i].output) != 0)
            place++;
        if (place == outputs.count)
            options_add(parser, &outputs, parsed->log_selections[i].output);
    }
    uint64_t number;
    if (!options_parse_size(text + 1, &number) || number >= outputs.count)
        options_fail(parser, "Invalid output index '%s' in %s", text, parser->option);
    return outputs.items[number];
}

static const char *parse_output(Parser *parser, const char *text) {
    if (*text == '#')
        return numbered_output(parser, text);
    return strncmp(text, "file=", strlen("file=")) == 0 ? text + strlen("file=") : text;
}

// They ask for rotation, which is not implemented, unless they are zero.
static void check_output_options(Parser *parser, const char *text) {
    TextList settings = options_split(parser, text, ',');
    for (size_t i = 0; *text && i < settings.count; i++) {
        TextList sides = options_split(parser, settings.items[i], '=');
        uint64_t value;
        if (sides.count != 2 || !options_has_word("filecount filesize", sides.items[0]) ||
            !options_parse_size(sides.items[1], &value))
            options_fail(parser, "Invalid output option '%s' in %s", settings.items[i], parser->option);
        if (value)
            options_ignore(parser, settings.items[i]);
    }
}

void options_apply_log(Parser *parser, const char *text) {
    text = text ? text : "";
    if (strcmp(text, "disable") == 0) {
        parser->parsed->log_selection_count = 0;
        return;
    }
    if (strcmp(text, "async") == 0) {
        options_ignore(parser, parser->option);
        return;
    }
    TextList selections = options_split(parser, in_lower_case(take_part(parser, &text, "all")), ',');
    const char *output = parse_output(parser, take_part(parser, &text, "stdout"));
    const char *decorators = in_lower_case(take_part(parser, &text, "uptime,level,tags"));
    check_output_options(parser, text);
    options_add_log(parser, selections, output, decorators);
}

// Whether each tag of `part` is in `whole`.
static bool has_tags(const char *whole, const char *part) {
    for (size_t length; *part; part += length + (part[length] == '+')) {
        length = strcspn(part, "+");
        const char *tag = whole;
        while (tag && (strcspn(tag, "+") != length || strncmp(tag, part, length) != 0))
            tag = strchr(tag, '+') ? strchr(tag, '+') + 1 : NULL;
        if (!tag)
            return false;
    }
    return true;
}

const LogSelection *options_log_selection(const Options *parsed, const char *tags, LogLevel level) {
    for (size_t i = parsed->log_selection_count; i-- > 0;) {
        const LogSelection *selection = &parsed->log_selections[i];
        if (has_tags(tags, selection->tags) && (selection->has_wildcard || has_tags(selection->tags, tags)))
            return selection->level >= level ? selection : NULL;
    }
    return NULL;
}
