# shellcheck shell=bash disable=SC2154,SC2034 # harness.sh sets and reads the variables
# The console, the live view and the self-check, read back from pictures of QEMU's screen.

font=u16b
scale=1
plain_monitor=(-chardev 'pipe,id=monitor,path=monitor' -mon monitor)

# Runs the command in the background, as $waiter, with its input from the pipe `serial`.
start_machine() {
    rm -f monitor.in serial
    mkfifo monitor.in serial
    touch monitor.out
    exec 3<>monitor.in 4<>serial
    trap 'echo quit >&3' EXIT
    "$@" <serial >"$out" 2>"$err" &
    waiter=$!
}

start_pc() {
    start_machine boot_pc stick.img "${plain_monitor[@]}" "$@"
}

start_with_display() {
    start_machine "$ibrik" run --display --qemu=-display --qemu=none "${plain_monitor[@]/#/--qemu=}" "$@"
}

press() {
    printf 'sendkey %s 1\n' "$@" >&3
}

# Waits until the screen's text matches, and leaves it in the file `screen`.
await_screen() {
    java -XX:TieredStopAtLevel=1 -cp "$classes" ReadScreen \
        "$root/build/fonts/$font.inc" "$scale" "$1" >screen || fail "expected on the screen: $1"$'\n'"$(<screen)"
}

test_a_pc_with_only_a_screen_shows_output_and_takes_input() {
    copy_stick Screenful talk
    start_pc -device VGA,xres=1366,yres=768 -global isa-serial.iobase=0x2e8
    await_screen '^line 200\ngrün Ωж €\nan error$'
    press a x backspace c left shift-b ret
    await_screen '^aBc\nread \[aBc\]$'
    press pgup
    await_screen '^line 120\n(?s).*more below'
    press f1
    await_screen 'Recent pauses'
    press esc ctrl-backslash
    await_screen '^"main"|^"Reference Handler"'
    press ctrl-d
    await_screen 'IllegalStateException: no more input(?s).*ended with status 1'
    press home
    await_screen '^line 1\nline 2\n(?s).*\d+ more below$'
    press ret
    await_waiter
    expect_status 0
}

test_a_serial_port_is_the_console_without_a_linear_framebuffer() {
    copy_stick --power-off Screenful talk
    start_pc -device virtio-gpu-pci
    await_line '^an error'
    printf 'caf\303\251!\177\r' >&4
    await_line '^read \[café\]'
    printf '\003' >&4
    await_waiter
    "$ibrik" results stick.img results >/dev/null
    [[ $(cat results/*/status.txt) == 130 ]] || fail "expected the status of Ctrl-C"
    (($(grep --count --text $'line [0-9]*\r$' "$out") == 200)) || fail "expected every line"
}

slow_test_a_serial_port_that_nobody_reads_costs_a_time_out() {
    copy_stick Screenful flood
    out=$PWD/unread
    mkfifo "$out"
    exec 5<>"$out"
    start_pc -device VGA
    out=/dev/null
    await_screen '^line 100000\n(?s).*ended with status 0'
}

test_a_panic_under_the_lock_of_the_console_is_shown() {
    "$ibrik" image -o stick.img --kernel "$root/build/tests/unruly_kernel.efi" -cp "$classes" Screenful >/dev/null
    font=u24b
    start_pc -device VGA,xres=1920,yres=1080 -no-shutdown
    await_screen '^before\nKernel panic on CPU 1: page fault.*\n +at terminal_write'
    await_line 'at terminal_write'
}

# The kernel's file lies whole within the loader's. This puts an invalid instruction at the start of a function.
break_function() {
    local kernel function
    kernel=$(LC_ALL=C grep --text --byte-offset --only-matching --perl-regexp '\x7fELF\x02\x01\x01' "$1" | sed -n '1s/:.*//p')
    function=$(objdump --file-offsets --disassemble="$2" "$root/build/ibrik.elf.stripped" |
        sed -n "s/.* <$2> (File Offset: \(.*\)):$/\1/p")
    printf '\017\013' | dd of="$1" bs=1 seek=$((kernel + function)) conv=notrunc status=none
}

test_a_panic_before_there_are_threads_or_a_clock_is_shown() {
    cp "$root/build/ibrik.efi" broken.efi
    break_function broken.efi acpi_initialize
    start_machine qemu-system-x86_64 -nodefaults -display none -machine q35 -cpu max -m 256M -no-shutdown \
        -bios /usr/share/ovmf/OVMF.fd -kernel broken.efi -device VGA,xres=800,yres=600 "${plain_monitor[@]}"
    await_screen '^Kernel panic on CPU 0: invalid.*\n +at acpi_initialize\+0$'
}

# The program's own sleep takes an interrupt or two. Drawing at the view's pace would take six more. USB takes dozens
# to find its devices, and most of a second, all of which must lie before the program's start.
test_a_silent_console_runs_no_timer_and_usb_has_settled() {
    copy_stick --power-off -Xint -Xlog:noise -Xlog:gc::timenanos,uptimenanos Screenful quiet
    capture boot_pc stick.img -device VGA -smp 1 -device usb-hub,port=4 -device usb-kbd,port=4.1 </dev/null
    grep --quiet 'CPU 0: timer=[1-4] device=0 ' "$out" || fail "expected only the program's own interrupts"
    [[ $(<"$out") =~ \[([0-9]+)ns\]\[([0-9]+)ns\]\ Using ]] || fail "expected the log"
    local debounces_and_resets=$((3 * 150 * 1000000))
    ((BASH_REMATCH[1] - BASH_REMATCH[2] > debounces_and_resets)) || fail "expected the uptime to start after USB"
}

# The collector's name, one of its roles for regions, and the options that choose it.
check_live_view() {
    start_with_display --cpus 2 -Xmx96m "${@:3}" -cp "$classes" Screenful work
    await_screen "(?s)\\A(?=.*Ibrik +$1)(?=.*$2 [1-9])(?=.* 1 +\\d+% )(?=.*packer-\\d)(?=.*\\d+→\\d+M +[\\d.]+ m?s)"
    await_screen 'Occupancy .* MB used, .* \d+ MB at most'
    press g
    await_screen 'Collected: .*→'
    press d
    await_screen 'Wrote heap-1.hprof'
    [[ $(head --bytes 18 heap-1.hprof) == 'JAVA PROFILE 1.0.2' ]] || fail "expected a heap dump"
    rm heap-1.hprof
    press h
    await_screen '^ +1: +\d+ +\d+  \[I \(java.base\)\n(?s).*Screenful.Parcel.*^Total'
    press f1
    await_screen 'Recent pauses'
    press t
    await_screen '^"packer-1"'
    await_line '^"packer-3"'
    press ctrl-c
    await_waiter
    expect_status 130
    await_line '^hook ran'
}

test_the_live_view_and_its_keys() {
    check_live_view Parallel Eden -XX:+UseParallelGC
}

slow_test_the_live_view_under_other_collectors() {
    check_live_view Serial Eden -XX:+UseSerialGC
    check_live_view SemiSpace Objects -XX:+UseSemiSpaceGC
    check_live_view 'Concurrent Mark Sweep' Old -XX:+UseConcMarkSweepGC
    check_live_view G1 Old -XX:+UseG1GC
    check_live_view 'The Z' Allocated -XX:+UseZGC
}

test_the_self_check_describes_a_pc_without_a_display() {
    "$ibrik" image -o stick.img --self-check --power-off >/dev/null
    capture boot_pc stick.img -smp 3,sockets=2,cores=3,maxcpus=6 -smbios type=1,manufacturer=Acme,product=Kettle \
        -device usb-kbd </dev/null
    "$ibrik" results stick.img results >/dev/null
    for line in 'Machine: Acme Kettle' 'Cores: 3 running of 3 listed' '3 answered' 'RAM: [45][0-9][0-9] MB' \
        '^000000100000 ' 'ACPI tables: APIC FACP' 'counter: [0-9.]+ MHz' 'Cycles: unavailable' 'Framebuffer: none' \
        '1b36:000d +class 0c0330 +xHCI' 'keyboard' 'QEMU HARDDISK' 'End of the self-check'; do
        expect_line "$line" results/*/stdout.txt
        expect_line "$line"
    done
}
