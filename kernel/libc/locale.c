// Locales and classes of characters. The C library's own formats are always those of the "C" locale: the
// user's choice serves only as the name from which Java takes its language and country, and that text is
// UTF-8.
#include <ctype.h>
#include <langinfo.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include "kernel/libc/exports.h"
#include "kernel/utf8.h"

// Of glibc's ABI, which musl has without declaring them.
const unsigned short **__ctype_b_loc(void);
const int32_t **__ctype_tolower_loc(void);
const int32_t **__ctype_toupper_loc(void);

enum { CATEGORY_COUNT = 13 };

// glibc's layout, whose tables libstdc++ reads.
static struct {
    void *categories[CATEGORY_COUNT];
    const unsigned short *classes;
    const int32_t *to_lower, *to_upper;
    const char *names[CATEGORY_COUNT];
} c_locale;

static bool uses_users_locale;

void libc_start_locale(void) {
    c_locale.classes = *__ctype_b_loc();
    c_locale.to_lower = *__ctype_tolower_loc();
    c_locale.to_upper = *__ctype_toupper_loc();
    for (size_t i = 0; i < CATEGORY_COUNT; i++)
        c_locale.names[i] = "C";
}

static const char *libc_setlocale(int category, const char *name) {
    if (name != NULL)
        uses_users_locale = name[0] == '\0';
    const char *choosers[] = {"LC_ALL", category == LC_MESSAGES ? "LC_MESSAGES" : "LC_CTYPE", "LANG"};
    for (size_t i = 0; uses_users_locale && i < COUNT_OF(choosers); i++) {
        const char *chosen = libc_environment_variable(choosers[i]);
        if (chosen != NULL && chosen[0] != '\0')
            return chosen;
    }
    return "C";
}

static const char *libc_nl_langinfo(nl_item item) {
    return item == CODESET ? "UTF-8" : nl_langinfo(item);
}

static void *libc_uselocale(void) {
    return &c_locale;
}

static void *libc_newlocale(UNUSED int categories, const char *name) {
    bool is_c = name[0] == '\0' || strcmp(name, "C") == 0 || strcmp(name, "POSIX") == 0;
    return POINTER_OR_NULL(is_c ? STATUS_OK : ENOENT, &c_locale);
}

static void libc_freelocale(void) {}

static size_t libc___ctype_get_mb_cur_max(void) {
    return MB_CUR_MAX;
}

// To UTF-8, the only encoding here. The borrowed function would follow a locale that nobody has set.
static size_t libc_wcstombs(char *to, const wchar_t *from, size_t capacity) {
    size_t length = 0;
    for (; *from != 0; from++) {
        uint32_t code = *from;
        if (code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
            return libc_result(EILSEQ);
        char bytes[UTF8_LONGEST];
        size_t size = utf8_encode(code, bytes);
        if (to != NULL && length + size > capacity)
            return length;
        if (to != NULL)
            memcpy(to + length, bytes, size);
        length += size;
    }
    if (to != NULL && length < capacity)
        to[length] = '\0';
    return length;
}

// The "C" locale translates no message.
static const char *libc_gettext(const char *message) {
    return message;
}

static const char *libc_dgettext(UNUSED const char *domain, const char *message) {
    return message;
}

// A function whose name ends in _l takes a locale as a further argument, which the plain one ignores.
const Export locale_exports[] = {
    EXPORT(setlocale),
    EXPORT(nl_langinfo),
    EXPORT_AS(__nl_langinfo_l, nl_langinfo),
    BORROW(localeconv),
    EXPORT(uselocale),
    EXPORT_AS(__uselocale, uselocale),
    EXPORT_AS(__duplocale, uselocale),
    EXPORT(newlocale),
    EXPORT_AS(__newlocale, newlocale),
    EXPORT(freelocale),
    EXPORT_AS(__freelocale, freelocale),
    EXPORT(gettext),
    EXPORT(dgettext),
    EXPORT_AS(dcgettext, dgettext),
    EXPORT(__ctype_get_mb_cur_max),
    BORROW(__ctype_b_loc),
    BORROW(__ctype_tolower_loc),
    BORROW(__ctype_toupper_loc),
    BORROW(isalnum),
    BORROW(isalpha),
    BORROW(isblank),
    BORROW(iscntrl),
    BORROW(isdigit),
    BORROW(isgraph),
    BORROW(islower),
    BORROW(isprint),
    BORROW(ispunct),
    BORROW(isspace),
    BORROW(isupper),
    BORROW(isxdigit),
    BORROW(tolower),
    BORROW(toupper),
    BORROW(btowc),
    BORROW(wctob),
    BORROW(mbrtowc),
    BORROW(wcrtomb),
    BORROW(mbstowcs),
    EXPORT(wcstombs),
    BORROW_AS(__wctype_l, wctype),
    BORROW_AS(__iswctype_l, iswctype),
    BORROW_AS(__towlower_l, towlower),
    BORROW_AS(__towupper_l, towupper),
    BORROW_AS(strcoll, strcmp),
    BORROW_AS(__strcoll_l, strcmp),
    {0},
};
