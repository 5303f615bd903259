#include "tools/image/fat_names.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

// Of FAT's 260, the drive, its colon, the first backslash and the final null leave these.
enum { PATH_LIMIT = 256 };

// Makes this thread's wide characters Unicode and its text UTF-8. Returns what to go back to.
static locale_t use_unicode(void) {
    static locale_t unicode;
    if (!unicode && !(unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL)))
        fail("this computer lacks the locale C.UTF-8");
    return uselocale(unicode);
}

// NULL unless it is UTF-8.
static wchar_t *decode(const char *text) {
    wchar_t *wide = allocate_zeroed((strlen(text) + 1) * sizeof *wide);
    locale_t before = use_unicode();
    size_t length = mbstowcs(wide, text, strlen(text));
    uselocale(before);
    if (length != (size_t)-1)
        return wide;
    free(wide);
    return NULL;
}

static bool is_device_name(const wchar_t *name) {
    static const wchar_t *const plain[] = {L"con", L"prn", L"aux", L"nul"};
    for (size_t i = 0; i < COUNT_OF(plain); i++)
        if (wcscasecmp(name, plain[i]) == 0)
            return true;
    return (wcsncasecmp(name, L"com", 3) == 0 || wcsncasecmp(name, L"lpt", 3) == 0) && name[3] >= '1' &&
           name[3] <= '9' && !name[4];
}

static const char *object_to_path(const wchar_t *path) {
    const wchar_t *slash = wcsrchr(path, '/'), *name = slash ? slash + 1 : path;
    for (const wchar_t *character = name; *character; character++) {
        if (*character < ' ' || wcschr(L"\"*:<>?\\|\x7f", *character))
            return "FAT's names hold no control character, and none of \" * : < > ? \\ |";
        if (*character > UINT16_MAX)
            return "firmware reads no character above U+FFFF in a name";
    }
    if (*name == ' ' || wcschr(L". ", name[wcslen(name) - 1]))
        return "FAT's names cannot begin with a space, nor end with a space or a dot";
    if (is_device_name(name))
        return "on FAT, that is the name of a device";
    return wcslen(path) > PATH_LIMIT ? "its path there would be longer than FAT's 256 characters" : NULL;
}

const char *fat_objection(const char *path, size_t size) {
    if (size > UINT32_MAX)
        return "FAT holds no file of 4 GB or more";
    wchar_t *wide = decode(path);
    const char *objection = wide ? object_to_path(wide) : "its name is not UTF-8";
    free(wide);
    return objection;
}

char *fat_fold_case(const char *path) {
    wchar_t *wide = decode(path);
    if (!wide)
        return text_format("%s", path);
    locale_t before = use_unicode();
    for (wchar_t *character = wide; *character; character++)
        *character = (wchar_t)towupper(*character);
    char *mapped = text_format("%ls", wide);
    uselocale(before);
    free(wide);
    return mapped;
}
