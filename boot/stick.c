#include "boot/stick.h"

#include "boot/firmware.h"

// Some firmware fails larger reads, so Linux's EFI stub keeps to this size too.
enum { READ_LIMIT = 1024 * 1024, RECORD_POOL_SIZE = 16 * PAGE_SIZE };
enum { NAME_LIMIT = 256, PATH_LIMIT = 1024 }; // in UTF-16 units; FAT itself allows 260 for a path

typedef union {
    EFI_FILE_INFO information;
    char room[sizeof(EFI_FILE_INFO) + NAME_LIMIT * sizeof(CHAR16)];
} Entry;

static CHAR16 path[PATH_LIMIT + NAME_LIMIT]; // of the file that is being read
static uint64_t first_file, *last_link = &first_file;

static void require(EFI_STATUS status) {
    if (status == EFI_OUT_OF_RESOURCES)
        firmware_fail_at(L"the stick's files do not fit in memory: ", path);
    if (EFI_ERROR(status))
        firmware_fail_at(L"the stick is damaged, or was pulled out: cannot read ", path);
}

static char *encode_utf8(char *end, uint32_t code) {
    unsigned following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *end++ = (char)((following ? 0xFF80 >> following : 0) | code >> 6 * following);
    while (following-- > 0)
        *end++ = (char)(0x80 | (code >> 6 * following & 0x3F));
    return end;
}

static char *encode_path(char *end) {
    enum { SURROGATE_MASK = 0xFC00, HIGH = 0xD800, LOW = 0xDC00 };
    for (const CHAR16 *unit = path; *unit; unit++) {
        uint32_t code = *unit;
        if ((code & SURROGATE_MASK) == HIGH && (unit[1] & SURROGATE_MASK) == LOW)
            code = 0x10000 + ((code - HIGH) << 10) + (*++unit - LOW);
        end = encode_utf8(end, code);
    }
    return end;
}

static BootFile *add_record(const EFI_FILE_INFO *information) {
    static char *pool, *pool_end;
    if (pool_end - pool < (INTN)(sizeof(BootFile) + 2 * sizeof path)) {
        pool = firmware_allocate(RECORD_POOL_SIZE);
        pool_end = pool + RECORD_POOL_SIZE;
    }
    BootFile *file = (BootFile *)pool;
    file->modified = firmware_calendar_time(&information->ModificationTime);
    file->is_directory = information->Attribute & EFI_FILE_DIRECTORY;
    pool = (char *)(((uintptr_t)encode_path(file->path) + _Alignof(BootFile)) & -_Alignof(BootFile));
    *last_link = (uintptr_t)file;
    last_link = &file->next;
    return file;
}

// The kernel may show a program the whole of the last page.
static void read_contents(EFI_FILE *source, BootFile *file) {
    require(firmware->BootServices->AllocatePages(AllocateAnyPages, EfiLoaderData,
                                                  EFI_SIZE_TO_PAGES(file->size), &file->contents));
    char *contents = (char *)file->contents;
    for (UINTN done = 0, count; done < file->size; done += count) {
        count = file->size - done < READ_LIMIT ? file->size - done : READ_LIMIT;
        require(source->Read(source, &count, contents + done));
        require(count ? EFI_SUCCESS : EFI_END_OF_FILE);
    }
    firmware->BootServices->SetMem(contents + file->size, -file->size % PAGE_SIZE, 0);
}

static bool read_named(EFI_FILE *folder, CHAR16 *name, UINTN path_length);

static bool is_dot_or_dot_dot(const CHAR16 *name) {
    return name[0] == '.' && !name[1 + (name[1] == '.')];
}

static void read_folder(EFI_FILE *folder, UINTN path_length) {
    for (Entry entry;;) {
        UINTN size = sizeof entry;
        path[path_length] = 0;
        require(folder->Read(folder, &size, &entry));
        if (size == 0)
            return;
        path[path_length] = '/';
        CHAR16 *name = entry.information.FileName;
        if (!is_dot_or_dot_dot(name) && !read_named(folder, name, path_length + 1))
            require(EFI_NOT_FOUND);
    }
}

// False if there is no such file. A folder that holds itself ends at the limit for paths.
static bool read_named(EFI_FILE *folder, CHAR16 *name, UINTN path_length) {
    for (const CHAR16 *unit = name; (path[path_length] = *unit); unit++)
        path_length++;
    require(path_length < PATH_LIMIT ? EFI_SUCCESS : EFI_VOLUME_CORRUPTED);
    EFI_FILE *source;
    EFI_STATUS status = folder->Open(folder, &source, name, EFI_FILE_MODE_READ, 0);
    if (status == EFI_NOT_FOUND)
        return false;
    require(status);
    Entry entry;
    require(source->GetInfo(source, &(EFI_GUID)EFI_FILE_INFO_ID, &(UINTN){sizeof entry}, &entry));
    BootFile *file = add_record(&entry.information);
    if (file->is_directory)
        read_folder(source, path_length);
    else if ((file->size = entry.information.FileSize))
        read_contents(source, file);
    source->Close(source);
    return true;
}

static bool exists(EFI_FILE *root, const char *stick_path) {
    for (UINTN i = 0; (path[i] = stick_path[i] == '/' ? '\\' : stick_path[i]); i++)
        continue;
    EFI_FILE *file;
    bool is_found = !EFI_ERROR(root->Open(root, &file, path, EFI_FILE_MODE_READ, 0));
    if (is_found)
        file->Close(file);
    return is_found;
}

uint64_t stick_read(EFI_HANDLE device) {
    static CHAR16 *const names[] = {L"" STICK_ARGUMENTS, L"" STICK_OWN, L"" STICK_JDK, L"" STICK_PROGRAM,
                                    L"" STICK_FILES};
    EFI_SIMPLE_FILE_SYSTEM_PROTOCOL *volume =
        firmware_protocol(device, (EFI_GUID)EFI_SIMPLE_FILE_SYSTEM_PROTOCOL_GUID);
    EFI_FILE *root;
    if (!volume || EFI_ERROR(volume->OpenVolume(volume, &root)) || !exists(root, STICK_OWN))
        return 0;
    firmware_print(L"" LOADER_GREETING "\r\n");
    for (UINTN i = 0; i < sizeof names / sizeof *names; i++)
        read_named(root, names[i], 0);
    if (exists(root, STICK_RUNS) && !exists(root, STICK_RESULTS "/" SWEEP_ALL_BEGUN))
        firmware_boot_same_next();
    root->Close(root);
    return first_file;
}
