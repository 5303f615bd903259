# shellcheck shell=bash disable=SC2154 # harness.sh sets the variables
# USB and keyboards on QEMU's devices. usb_kernel.c answers the commands. What QEMU cannot show is in
# tests/unit/hosted/usb*_test.c.

# QEMU's keyboards hold only 16 bytes for a guest that is slow to read them.
press() {
    for key; do
        monitor sendkey "$key" 1
    done
}

# start_machine QEMU-OPTION...
start_machine() {
    local options=("${monitor_options[@]}" "$@")
    open_monitor
    coproc guest {
        exec "$ibrik" run --emulate --cpus "${cpus:-2}" --memory "${memory:-256M}" \
            --kernel "$root/build/tests/usb_kernel.efi" "${options[@]/#/--qemu=}" commands 2>"$err"
    }
}

# Leaves the answer in $out.
ask() {
    local line
    echo "$1" >&"${guest[1]}"
    while IFS= read -r -t 100 -u "${guest[0]}" line && [[ $line != 'done' ]]; do
        echo "$line"
    done >"$out"
    [[ $line == 'done' ]] || fail "no answer to: $1"
}

# expect_answer COMMAND LINE...
expect_answer() {
    ask "$1"
    expect_output "${@:2}"
}

# A hub tells of a plug only when it is next asked.
await_description() {
    for _ in {1..100}; do
        ask describe
        grep --quiet --fixed-strings -- "$1" "$out" && return
        sleep 0.1
    done
    fail "expected: $1"
}

# expect_typed TEXT KEY...
expect_typed() {
    press "${@:2}" ret
    expect_answer keys "$1"
}

# A disk whose first 3 MB are random, and the rest a hole.
make_disk() {
    head --bytes 3M /dev/urandom >"$1"
    truncate --size "${2:-8M}" "$1"
    drives+=(-blockdev "file,node-name=$1,filename=$PWD/$1")
}

expect_copied() {
    for disk; do
        cmp --bytes 3M "$disk" <(tail --bytes 3M "$disk") || fail "expected the start of $disk at its end"
    done
}

expect_us_layout() {
    expect_typed 'aB1!' a shift-b 1 shift-1
    expect_typed '/{ ;' slash shift-bracket_left spc semicolon
    expect_typed 'Zz' caps_lock z caps_lock z
    expect_typed '<63+1><100+0><10b+4>' ctrl-c f1 alt-f12
    expect_typed '<118+0><112+0>' up delete
    expect_typed '<110+0>7' kp_7 num_lock kp_7
}

test_ps2_keyboard() {
    cpus=1 start_machine -machine i8042=on
    expect_answer describe 'PS/2: controller ready' 'USB: no xHCI controller'
    expect_us_layout
    expect_answer idle quiet
}

test_keyboard_and_disks_on_two_controllers() {
    make_disk fast
    make_disk large 3T
    make_disk second
    make_disk slow
    start_machine "${drives[@]}" -device qemu-xhci,id=one,addr=10 -device nec-usb-xhci,id=two,addr=11,msix=off,p3=0 \
        -device usb-storage,bus=one.0,port=1,drive=fast -device usb-tablet,bus=one.0,port=3 \
        -device usb-bot,bus=one.0,port=2,id=reader -device scsi-hd,bus=reader.0,lun=0,drive=large \
        -device scsi-hd,bus=reader.0,lun=1,drive=second,logical_block_size=4096,physical_block_size=4096 \
        -device usb-kbd,bus=two.0,port=1 -device usb-storage,bus=two.0,port=2,drive=slow
    expect_answer describe 'PS/2: no controller' \
        'USB 00:10.0: xHCI 1.00, 8 ports, 64-bit DMA, 32-byte contexts, 0 scratchpads, interrupts' \
        '  port 1: 46f4:0001 "QEMU USB HARDDRIVE", super speed, disk' \
        '  port 2: 46f4:0001 "QEMU USB HARDDRIVE", super speed, disk' \
        '  port 7: 0627:0001 "QEMU USB Tablet", high speed' \
        'USB 00:11.0: xHCI 1.00, 4 ports, 64-bit DMA, 32-byte contexts, 0 scratchpads, interrupts' \
        '  port 1: 0627:0001 "QEMU USB Keyboard", high speed, keyboard' \
        '  port 2: 46f4:0001 "QEMU USB HARDDRIVE", high speed, disk'
    expect_us_layout
    expect_answer disks \
        'USB port 1: QEMU QEMU HARDDISK, 16384 sectors of 512' \
        'USB port 2, unit 0: QEMU QEMU HARDDISK, 6442450944 sectors of 512' \
        'USB port 2, unit 1: QEMU QEMU HARDDISK, 2048 sectors of 4096' \
        'USB port 2: QEMU QEMU HARDDISK, 16384 sectors of 512'
    expect_answer copy copied copied copied copied
    expect_copied fast large second slow
    expect_typed x x
    expect_answer idle quiet
}

test_hubs_and_plugging_without_interrupts() {
    make_disk stick
    start_machine "${drives[@]}" -device nec-usb-xhci,msi=off,msix=off -device usb-hub,port=1,port-power=on \
        -device usb-hub,port=1.8 -device usb-storage,port=1.8.3,drive=stick
    expect_answer disks 'USB port 5.8.3: QEMU QEMU HARDDISK, 16384 sectors of 512'
    expect_answer copy copied
    expect_copied stick
    await_description polled
    monitor device_add usb-kbd,id=keyboard,port=1.8.1
    await_description 'port 5.8.1: 0627:0001 "QEMU USB Keyboard", full speed, keyboard'
    expect_typed 'hI' h shift-i
    monitor device_del keyboard
    monitor device_add usb-kbd,port=1.2
    await_description 'port 5.2:'
    expect_typed 'ok' o k
    ask describe
    ! grep --quiet 'port 5.8.1' "$out" || fail "expected the first keyboard to be gone"
}

test_a_stick_that_is_pulled_out_and_put_back() {
    make_disk stick
    cpus=1 start_machine "${drives[@]}" -device qemu-xhci -device usb-kbd,port=4 \
        -device usb-storage,id=first,port=1,drive=stick
    expect_answer start
    expect_answer disks 'USB port 1: QEMU QEMU HARDDISK, 16384 sectors of 512'
    monitor device_del first
    expect_answer copy 'No such device'
    expect_answer disks
    monitor device_add usb-storage,port=2,drive=stick
    expect_answer disks 'USB port 2: QEMU QEMU HARDDISK, 16384 sectors of 512'
    expect_answer copy copied
    expect_copied stick
    await_description keyboard
    expect_typed 'ok' o k
}

# The firmware has used the same devices before. The keyboard is ready before the program starts.
test_java_reads_a_keyboard_and_saves_to_a_stick_that_was_put_back() {
    copy_stick --power-off Traveller say=ready input
    open_monitor
    boot_pc_with_drive stick.img "${monitor_options[@]}" -machine i8042=off -device nec-usb-xhci \
        -device usb-hub,port=1 -device usb-kbd,port=1.1 \
        -device usb-storage,id=first,port=2,drive=stick,bootindex=0 </dev/null >"$out" 2>"$err" &
    local pc=$!
    trap 'echo "{\"execute\": \"quit\"}" >&"$to_monitor"' EXIT
    await_on_screen '[ready]' "$pc"
    press shift-grave_accent
    await_on_screen '~' "$pc"
    monitor device_del first
    press shift-h i ret
    await_on_screen 'Enter tries again' "$pc"
    monitor drive_add 0 if=none,id=again,format=raw,file=stick.img
    monitor device_add usb-storage,port=1.4,drive=again
    press ret
    wait "$pc"
    capture "$ibrik" results stick.img home
    expect_status 0
    grep --quiet --recursive --extended-regexp '^~Hi$' home || fail "expected what was typed among the results"
}
