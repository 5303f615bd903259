#include "tools/qemu.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "boot/layout.h"
#include "drivers/launcher_protocol.h"
#include "tools/confinement.h"
#include "tools/firmware.h"
#include "tools/host.h"

#define QEMU_PROGRAM "qemu-system-x86_64"

// Within the value of a QEMU option, a comma is written twice.
static char *escape_commas(const char *text) {
    char *escaped = text_format("%s%s", text, text), *end = escaped;
    for (; *text; text++) {
        *end++ = *text;
        if (*text == ',')
            *end++ = ',';
    }
    *end = '\0';
    return escaped;
}

static bool is_emulated(const RunRequest *request) {
    return request->is_emulated || !host_has_working_kvm();
}

static void add_record(int launch, LaunchRecordKind kind, const char *value) {
    require(dprintf(launch, "%c%s%c", kind, value, '\0'), "pass the arguments to QEMU");
}

static void add_number_record(int launch, LaunchRecordKind kind, unsigned value) {
    require(dprintf(launch, "%c%u%c", kind, value, '\0'), "pass the arguments to QEMU");
}

static void add_seed(int launch) {
    uint32_t words[8];
    require(getentropy(words, sizeof words), "get random bytes");
    for (size_t i = 0; i < COUNT_OF(words); i++)
        add_number_record(launch, RECORD_SEED, words[i]);
}

// The machine's own clock gives only whole seconds, which would not agree with the times of the host's files.
static void add_time(int launch) {
    struct timespec now;
    char text[32];
    clock_gettime(CLOCK_REALTIME, &now);
    snprintf(text, sizeof text, "%ld%09ld", now.tv_sec, now.tv_nsec);
    add_record(launch, RECORD_TIME, text);
}

static void describe_program(int launch, const RunRequest *request) {
    for (int i = 0; i < request->argument_count; i++)
        add_record(launch, RECORD_ARGUMENT, request->arguments[i]);
    for (char **variable = environ; *variable; variable++)
        add_record(launch, RECORD_VARIABLE, *variable);
    add_record(launch, RECORD_JAVA_HOME, request->java_home);
    add_record(launch, RECORD_WORKING_DIRECTORY, request->working_directory);
    add_number_record(launch, RECORD_USER, geteuid());
    add_number_record(launch, RECORD_GROUP, getegid());
    mode_t mask = umask(0);
    umask(mask);
    add_number_record(launch, RECORD_UMASK, mask);
}

static void describe_user_interface(int launch, const RunRequest *request) {
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (isatty(descriptor))
            add_number_record(launch, RECORD_TERMINAL, descriptor);
    if (request->has_display)
        add_record(launch, RECORD_DISPLAY, "");
}

static void add_share(Words *command, int launch, unsigned index, const char *path, bool is_writable) {
    char *escaped = escape_commas(path);
    WORDS_ADD_OPTION(command, "-fsdev",
                     "local,id=share%u,security_model=none,multidevs=remap,readonly=%s,path=%s", index,
                     is_writable ? "off" : "on", escaped);
    WORDS_ADD_OPTION(command, "-device", "virtio-9p-pci,disable-legacy=on,fsdev=share%u,mount_tag=%u", index,
                     index);
    add_record(launch, is_writable ? RECORD_WRITABLE_SHARE : RECORD_READ_ONLY_SHARE, path);
    free(escaped);
}

static void add_program_and_shares(Words *command, int launch, const RunRequest *request) {
    words_add(command, "-no-reboot");
    WORDS_ADD_OPTION(command, "-bios", "%s", descriptor_path(firmware_create_rom(is_emulated(request))));
    WORDS_ADD_OPTION(command, "-kernel", "%s", request->kernel);
    describe_program(launch, request);
    if (request->is_deterministic) {
        struct timespec now;
        clock_gettime(CLOCK_REALTIME_COARSE, &now); // the clock of files
        add_record(launch, RECORD_DETERMINISTIC,
                   text_format("%u %u %ld%09ld", request->seed, request->cpu_count, now.tv_sec, now.tv_nsec));
    } else {
        add_seed(launch);
        add_time(launch);
    }
    const Words *writable = &request->writable_directories;
    unsigned index = 0;
    if (strcmp(writable->items[0], "/") != 0)
        add_share(command, launch, index++, "/", false);
    for (size_t i = 0; i < writable->count; i++)
        add_share(command, launch, index++, writable->items[i], true);
}

// An image that the user may not change is a stick whose write-protection is on.
static void add_stick(Words *command, const RunRequest *request) {
    static const char *const controllers[] = {
        [MEDIUM_USB] = "qemu-xhci,id=usb", [MEDIUM_AHCI] = "ahci,id=sata"};
    static const char *const disks[] = {[MEDIUM_USB] = "usb-storage,bus=usb.0,removable=on",
                                        [MEDIUM_NVME] = "nvme,serial=ibrik",
                                        [MEDIUM_AHCI] = "ide-hd,bus=sata.0"};
    Medium medium = request->medium ?: MEDIUM_USB;
    WORDS_ADD_OPTION(command, "-drive", "if=pflash,format=raw,file.locking=off,file=%s",
                     descriptor_path(firmware_create_flash()));
    WORDS_ADD_OPTION(command, "-blockdev", "driver=file,node-name=stick,read-only=%s,filename=%s",
                     access(request->image, W_OK) == 0 ? "off" : "on", escape_commas(request->image));
    if (controllers[medium])
        WORDS_ADD_OPTION(command, "-device", "%s", controllers[medium]);
    WORDS_ADD_OPTION(command, "-device", "%s,drive=stick,bootindex=0", disks[medium]);
}

static void add_launch(Words *command, const RunRequest *request) {
    int launch = memory_file_create("launch");
    describe_user_interface(launch, request);
    if (request->image)
        add_stick(command, request);
    else
        add_program_and_shares(command, launch, request);
    WORDS_ADD_OPTION(command, "-fw_cfg", "name=%s,file=%s", LAUNCH_FILE_NAME, descriptor_path(launch));
}

// Each instruction takes a nanosecond, and a halted processor skips to its next timer. There is only one, on
// which the kernel lets its cores take turns.
static void add_instruction_counting(Words *command, uint32_t seed) {
    WORDS_ADD_OPTION(command, "-accel", "tcg,thread=single");
    WORDS_ADD_OPTION(command, "-icount", "shift=0,sleep=off");
    WORDS_ADD_OPTION(command, "-rtc", "base=2025-01-01T00:00:00,clock=vm");
    WORDS_ADD_OPTION(command, "-seed", "%u", seed);
}

// The firmware probes every device that the board has, so it has few.
static void add_board(Words *command, const RunRequest *request) {
    bool emulates = is_emulated(request);
    words_add(command, "-nodefaults");
    words_add(command, "-no-user-config");
    WORDS_ADD_OPTION(command, "-machine", "q35,sata=off,smbus=off,i8042=%s,smm=off,vmport=off,usb=off",
                     request->has_display ? "on" : "off");
    if (request->is_deterministic)
        add_instruction_counting(command, request->seed);
    else
        WORDS_ADD_OPTION(command, "-accel", "%s", emulates ? "tcg,thread=multi" : "kvm");
    WORDS_ADD_OPTION(command, "-cpu", "%s", emulates ? "max" : "host");
    WORDS_ADD_OPTION(command, "-smp", "%u", request->is_deterministic ? 1 : request->cpu_count);
    WORDS_ADD_OPTION(command, "-m", "%zuM", request->memory_size / MIB);
    WORDS_ADD_OPTION(command, "-device", "isa-debug-exit,iobase=%#x", EXIT_PORT);
}

static bool chooses_own_display(const RunRequest *request) {
    for (size_t i = 0; i < request->qemu_arguments.count; i++)
        if (!strcmp(request->qemu_arguments.items[i], "-display") ||
            !strcmp(request->qemu_arguments.items[i], "-vnc"))
            return true;
    return false;
}

// Left to itself, a QEMU that cannot open a window would serve the screen and keyboard on a network port.
static void add_display(Words *command, const RunRequest *request) {
    if (request->has_display)
        WORDS_ADD_OPTION(command, "-device", "VGA,xres=1280,yres=800");
    if (!request->has_display || chooses_own_display(request)) {
        WORDS_ADD_OPTION(command, "-display", "none");
        return;
    }
    if (!getenv("DISPLAY") && !getenv("WAYLAND_DISPLAY"))
        fail("--display needs a desktop to open its window on, but DISPLAY is not set");
    WORDS_ADD_OPTION(command, "-display", "gtk");
    WORDS_ADD_OPTION(command, "-name", "Ibrik");
}

// Without ioeventfd, the core that sends a frame also delivers it, which saves waking another thread.
static void add_consoles(Words *command, int channel, int serial_log) {
    WORDS_ADD_OPTION(command, "-chardev", "socket,id=channel,fd=%d", channel);
    WORDS_ADD_OPTION(command, "-device", "virtio-serial-pci,disable-legacy=on,ioeventfd=off,max_ports=%d",
                     CHANNEL_PORT + 1);
    WORDS_ADD_OPTION(command, "-device", "virtserialport,chardev=channel,nr=%d", CHANNEL_PORT);
    WORDS_ADD_OPTION(command, "-chardev", "file,id=serial,path=%s", descriptor_path(serial_log));
    WORDS_ADD_OPTION(command, "-serial", "chardev:serial");
}

static void add_gdb_stub(Words *command, const char *socket) {
    WORDS_ADD_OPTION(command, "-chardev", "socket,id=gdb,server=on,wait=off,path=%s", escape_commas(socket));
    WORDS_ADD_OPTION(command, "-gdb", "chardev:gdb");
    words_add(command, "-S");
}

// In a process group of its own, QEMU does not get the terminal's Ctrl-C, which is for the Java program.
static _Noreturn void become_qemu(const Words *command, const RunRequest *request, int log, pid_t parent) {
    sigset_t no_signals;
    sigemptyset(&no_signals);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(EXIT_FAILURE);
    setpgid(0, 0);
    pthread_sigmask(SIG_SETMASK, &no_signals, NULL);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    confine_to_ordinary_files(&request->writable_directories);
    execv(command->items[0], command->items);
    fail("cannot start %s: %s", command->items[0], strerror(errno));
}

Machine qemu_start(const RunRequest *request, const char *gdb_socket) {
    char *program = host_find_program(QEMU_PROGRAM);
    if (!program)
        fail("QEMU is missing: install " QEMU_PROGRAM " (Debian package qemu-system-x86), or use --hosted");
    int ends[2];
    require(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), "create a socket");
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    Machine machine = {0, ends[0], memory_file_create("serial"), memory_file_create("qemu")};

    Words command = {0};
    words_add(&command, "%s", program);
    add_board(&command, request);
    add_consoles(&command, ends[1], machine.serial_log);
    add_display(&command, request);
    add_launch(&command, request);
    if (gdb_socket)
        add_gdb_stub(&command, gdb_socket);
    for (size_t i = 0; i < request->qemu_arguments.count; i++)
        words_add(&command, "%s", request->qemu_arguments.items[i]);

    pid_t parent = getpid();
    machine.process = require(fork(), "start QEMU");
    if (machine.process == 0)
        become_qemu(&command, request, machine.qemu_log, parent);
    close(ends[1]);
    return machine;
}

int qemu_stop(const Machine *machine) {
    int status = 0;
    kill(machine->process, SIGKILL);
    waitpid(machine->process, &status, 0);
    return status;
}

static bool is_routine(const char *line) {
    static const char *const beginnings[] = {"BdsDxe: loading ", "BdsDxe: starting ", LOADER_GREETING};
    for (size_t i = 0; i < COUNT_OF(beginnings); i++)
        if (strncmp(line, beginnings[i], strlen(beginnings[i])) == 0)
            return true;
    return false;
}

// Leaves out terminal control sequences, carriage returns, and what every sound boot prints.
static bool print_log(int log) {
    char *text;
    size_t size, kept = 0;
    if (read_whole_file(descriptor_path(log), &text, &size) != STATUS_OK)
        return false;
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '\033')
            i += 1 + strspn(text + i + 1, "[=;?0123456789");
        else if ((kept == 0 || text[kept - 1] == '\n') && is_routine(text + i))
            i += strcspn(text + i, "\n");
        else if (text[i] != '\r' && (text[i] != '\n' || kept > 0))
            text[kept++] = text[i];
    }
    write_fully(STDERR_FILENO, text, kept);
    free(text);
    return kept > 0;
}

bool qemu_print_serial_log(const Machine *machine) {
    return print_log(machine->serial_log);
}

bool qemu_print_own_log(const Machine *machine) {
    return print_log(machine->qemu_log);
}
