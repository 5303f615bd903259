#include "tools/firmware.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/support.h"

#define ROM_END 0x100000000
#define TPM_REGISTERS 0xfed40000

// Where Debian, Ubuntu, Arch and Fedora keep OVMF: whole, or as its variables and then its code.
static const char *const places[][2] = {
    {"/usr/share/ovmf/OVMF.fd"},
    {"/usr/share/edk2/x64/OVMF.4m.fd"},
    {"/usr/share/edk2/ovmf/OVMF_VARS.fd", "/usr/share/edk2/ovmf/OVMF_CODE.fd"},
};

typedef struct {
    char *bytes;
    size_t size;
} Part;

static Part read_part(const char *path) {
    Part part = {0};
    Status status = path ? read_whole_file(path, &part.bytes, &part.size) : STATUS_OK;
    if (status != STATUS_OK)
        fail("cannot read the OVMF firmware %s: %s", path, strerror(status));
    if (path && (part.size < 64 * KIB || part.size > 8 * MIB))
        fail("%s does not have the size of OVMF firmware", path);
    return part;
}

static const char *const *find_firmware(void) {
    static const char *chosen[2];
    chosen[0] = getenv("IBRIK_OVMF");
    if (chosen[0] && *chosen[0])
        return chosen;
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (access(places[i][0], R_OK) == 0)
            return places[i];
    fail("the OVMF firmware is missing: install it (Debian package ovmf), set IBRIK_OVMF to an OVMF.fd, or "
         "use --hosted");
}

// OVMF takes anything but 0xff at the TPM's address for a TPM, and waits 1.5 s for it to answer. An empty bus
// reads as 0xff on a PC, but as 0 in QEMU. So the ROM, which ends at 4 GiB, is stretched down to that
// address. KVM keeps pages of its own in between, so there the wait remains.
static void show_absence_of_tpm(int rom, size_t firmware_size) {
    require(write(rom, "\xff", 1), "write the boot ROM");
    require(lseek(rom, (off_t)(ROM_END - TPM_REGISTERS - firmware_size), SEEK_SET), "write the boot ROM");
}

static int create(bool hides_tpm) {
    const char *const *paths = find_firmware();
    Part parts[] = {read_part(paths[0]), read_part(paths[1])};
    int rom = memory_file_create("firmware");
    if (hides_tpm)
        show_absence_of_tpm(rom, parts[0].size + parts[1].size);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        require(write(rom, parts[i].bytes, parts[i].size), "write the boot ROM");
        free(parts[i].bytes);
    }
    return rom;
}

int firmware_create_rom(bool is_emulated) {
    return create(is_emulated);
}

int firmware_create_flash(void) {
    return create(false);
}
