# shellcheck shell=bash disable=SC2154,SC2034 # harness.sh sets and reads the variables
# Saving results on QEMU's disks. The cuts at every write, and what QEMU cannot show, are in tests/unit/hosted.

PATH=$PATH:/usr/sbin:/sbin
export LC_ALL=C.UTF-8
trap 'stop_pc; rm -f ./*.img heap.hprof' EXIT

make_stick() {
    "$ibrik" image -o stick.img --power-off "$@" >/dev/null
}

partition_size() {
    sfdisk --json stick.img 2>/dev/null | jq '.partitiontable.partitions[0].size * 512'
}

# Leaves the stick's files in `taken`, and what fsck.fat has to say in $err.
take_files() {
    dd if=stick.img of=volume.img bs=1M skip=1 iflag=count_bytes count="${1:-$(partition_size)}" conv=sparse status=none
    fsck.fat -n volume.img >checked || (($? == 1))
    expect_line '^volume.img: [0-9]+ files' checked
    sed --regexp-extended '/^fsck.fat |^volume.img: /d' checked >"$err"
    rm -rf taken
    mkdir taken
    mcopy -s -n -i volume.img ::/EFI ::/results taken
}

expect_files() {
    take_files "${@:2}"
    [[ ! -s $err ]] || fail "expected a sound volume"
    local files=taken/results/$1/files
    seq 200000 | cmp - "$files/a folder/Größen/日本語.txt" || fail "expected the large file"
    seq 3 | cmp - "$files/12%3A30.log" || fail "expected the file whose name FAT cannot hold"
    seq 3 | cmp - "$files/mapped" || fail "expected the mapped file"
}

# A PC that runs beside the test: its serial port takes keys, and its monitor takes commands.
start_pc() {
    rm -f "$out" keys
    mkfifo keys
    exec {keys}<>keys
    open_monitor
    "$@" -pidfile pc.pid "${monitor_options[@]}" <keys >"$out" 2>"$err" &
    pc=$!
}

stop_pc() {
    [[ ! -e pc.pid ]] || kill -KILL "$(<pc.pid)"
    rm -f pc.pid
}

await() {
    await_on_screen "$1" "$pc"
}

press_enter() {
    printf '\r' >&"$keys"
}

# A device that has just been plugged in takes a while to be ready.
retry_until_off() {
    while kill -0 "$pc" 2>/dev/null; do
        press_enter
        sleep 0.5
    done
    wait "$pc" || fail "expected the PC to power off"
}

# Other disks

# The partition that follows the boot partition, and the gaps around that, are full of noise.
add_second_partition() {
    truncate --size +8M stick.img
    sfdisk --quiet --relocate gpt-bak-std stick.img 2>/dev/null
    echo ,4M | sfdisk --quiet --append --no-reread --no-tell-kernel stick.img
    head --bytes 4M /dev/urandom | dd of=stick.img bs=1M oflag=seek_bytes seek=$((2 ** 20 + $(partition_size))) conv=notrunc status=none
}

# boot_among_copies BOOT-DEVICE QEMU-OPTION...: the drives a, b and c are copies of the stick, and come first.
# They lack the loader, since the firmware cannot be told to prefer a second namespace.
boot_among_copies() {
    copy_stick --power-off -Xlog:gc:gc.log Saver files sync dump check
    add_second_partition
    local copy drives=()
    cp stick.img original.img
    mdel -i original.img@@1M ::/EFI/BOOT/BOOTX64.EFI
    for copy in a b c; do
        cp original.img $copy.img
        drives+=(-drive "if=none,id=$copy,format=raw,file=$copy.img")
    done
    capture boot_pc_with_drive stick.img "${drives[@]}" "${@:2}" -device "$1,drive=stick,bootindex=0" </dev/null
    expect_status 0
    expect_files 0001
    [[ $(<taken/results/0001/stdout.txt) == $'synced\nwhole dump' ]] || fail "expected the output"
    grep --quiet Pause taken/results/0001/files/gc.log || fail "expected the GC log"
    [[ $(cd taken/results/0001/files && java -cp "$classes" Saver check) == 'whole dump' ]] || fail "expected the dump"
    for copy in a b c; do
        cmp $copy.img original.img || fail "expected disk $copy to be untouched"
    done
    cmp --bytes 1M stick.img original.img || fail "expected the partition table to be untouched"
    cmp --ignore-initial $((2 ** 20 + $(partition_size))) stick.img original.img || fail "expected the rest to be untouched"
}

test_only_the_boot_partition_changes_on_usb() {
    boot_among_copies usb-storage,bus=second.0,port=2 -device qemu-xhci,id=first -device qemu-xhci,id=second \
        -device usb-storage,bus=first.0,drive=a -device usb-storage,bus=second.0,port=1,drive=b -device nvme,serial=c,drive=c
}

# The controller lies behind a bridge, and takes 16 KB at a time.
test_only_the_boot_partition_changes_on_nvme() {
    boot_among_copies nvme-ns,bus=second,nsid=2 -device nvme,serial=a,drive=a -device pcie-root-port,id=bridge,chassis=1 \
        -device nvme,id=second,serial=b,bus=bridge,mdts=2 -device nvme-ns,bus=second,nsid=1,drive=b -device nvme-ns,bus=second,nsid=7,drive=c
}

test_only_the_boot_partition_changes_on_ahci() {
    boot_among_copies ide-hd,bus=ide.4 -device ahci,id=first -device ide-hd,bus=first.0,drive=a -device ide-hd,bus=ide.0,drive=b \
        -device ide-cd,bus=ide.1 -device ide-hd,bus=ide.5,drive=c
}

slow_test_a_disk_under_another_host_bridge() {
    boot_among_copies nvme,serial=stick,bus=bridge -device pxb-pcie,id=far,bus_nr=128 -device pcie-root-port,id=bridge,bus=far,chassis=1 \
        -device nvme,serial=a,drive=a,bus=pcie.0
}

slow_test_sectors_of_4096_bytes() {
    copy_stick --power-off Saver files
    mkdir contents
    mcopy -s -i stick.img@@1M '::*' contents
    rm stick.img
    truncate --size 304M stick.img
    printf '%s\n' g n 1 256 +301M t uefi w | fdisk --sector-size 4096 stick.img >/dev/null
    mkfs.fat -F 32 -S 4096 -s 1 --offset 256 stick.img $((300 * 1024)) &>/dev/null
    mcopy -s -i stick.img@@1M contents/* ::
    local large=logical_block_size=4096,physical_block_size=4096,drive=stick,bootindex=0
    capture boot_pc_with_drive stick.img -device "nvme,serial=stick,$large" </dev/null
    expect_status 0
    expect_files 0001 300M
    capture boot_pc_with_drive stick.img -device qemu-xhci -device usb-bot,id=bot -device "scsi-hd,bus=bot.0,$large" </dev/null
    expect_status 0
    expect_files 0002 300M
}

# QEMU stores zeros as holes.
slow_test_a_file_beyond_the_limit_of_fat_is_saved_in_parts() {
    make_stick --room 4200M -cp "$classes" Saver sparse=4095
    capture boot_pc_with_drive stick.img,discard=unmap,detect-zeroes=unmap -device nvme,serial=stick,drive=stick,bootindex=0 </dev/null
    expect_status 0
    grep --quiet --text 'saved in parts' "$out" || fail "expected to hear of the parts"
    printf '::/results/0001/files/%s\n' sparse sparse.part2 | xargs --max-args 1 mtype -i stick.img@@1M |
        cmp - <(head --bytes $((4095 * 2 ** 20 - 2)) /dev/zero && seq 3) || fail "expected the whole file"
}

# Media that fail

test_a_copy_does_not_stand_in_for_a_stick_that_was_pulled_out() {
    copy_stick --power-off Saver files pause sync
    cp stick.img copy.img
    cp stick.img original.img
    start_pc boot_pc_with_drive stick.img -device qemu-xhci -device usb-storage,id=first,port=1,drive=stick,bootindex=0 \
        -drive if=none,id=copy,format=raw,file=copy.img -device usb-storage,port=2,drive=copy
    await paused
    local changed
    changed=$(wc --lines < <(cmp --verbose stick.img original.img))
    ((changed > 0 && changed <= 32)) || fail "expected only the loader's mark so far"
    monitor device_del first
    press_enter
    await 'not synced'
    await 'the boot medium was not found, but only another disk with the same image'
    await '==> 12:30.log, 6 bytes <=='
    await 'Enter tries again'
    monitor drive_add 0 if=none,id=again,format=raw,file=stick.img
    monitor device_add usb-storage,port=3,drive=again
    retry_until_off
    expect_files 0001
    cmp copy.img original.img || fail "expected the copy to be untouched"
}

# QEMU holds requests back for as long as the limit of one byte a second demands.
stall() {
    copy_stick --power-off Saver sync pause files
    start_pc boot_pc_with_drive stick.img "$@"
    await paused
    monitor block_set_io_throttle stick 1 0 0 0 0 0
    press_enter
    await 'the boot medium does not answer'
    await 'Enter tries again'
    monitor block_set_io_throttle stick 0 0 0 0 0 0
    retry_until_off
    expect_files 0002
}

slow_test_an_nvme_disk_that_stalls_costs_a_time_out_and_a_message() {
    stall -device nvme,serial=stick,drive=stick,bootindex=0
}

slow_test_a_sata_disk_that_stalls_costs_a_time_out_and_a_message() {
    stall -device ide-hd,drive=stick,bootindex=0
}

has_saved_output() {
    [[ $(mtype -i stick.img@@1M ::/results/0001/stdout.txt 2>/dev/null) == *paused* ]]
}

slow_test_results_are_saved_while_the_program_runs_on_request() {
    make_stick --save-every 1 -cp "$classes" Saver files pause
    start_pc boot_pc stick.img
    await_while_running "$pc" has_saved_output
    await paused
    press_enter
    wait "$pc"
    expect_files 0001
}

# Power cuts

# What the screen called saved is there, and each file is as it was after some round.
expect_rounds_whole() {
    local files=$1/files announced=$2 round file
    round=$(head --lines 1 "$files/state")
    ((round >= announced)) || fail "expected the state of round $announced"
    seq "$round" $((round + 999)) | cmp - "$files/state" || fail "expected a whole state"
    round=$(($(wc --lines <"$files/log") / 100))
    ((round >= announced)) || fail "expected the log of round $announced"
    seq $((round * 100)) | cmp - "$files/log" || fail "expected a whole log"
    for file in "$files/result of round "*; do
        seq "${file##* }" | cmp - "$file" || fail "expected a whole $file"
    done
}

# Each boot starts from what the cut before it left, with no repair. drivers/fat/fat.h says what is harmless.
cut_power() {
    local media=(usb-storage 'nvme,serial=stick' ide-hd) cut
    local harmless='^Reclaimed |^/.*/(log|stdout.txt)$|cluster chain length is > |Truncating file|FATs differ but appear to be intact'
    harmless+='|Using first FAT|^Free cluster summary|Auto-correcting|^Leaving filesystem unchanged|^$'
    copy_stick Saver rounds
    mkdir earlier
    mcopy -s -i stick.img@@1M ::/EFI earlier
    for ((cut = 1; cut <= $1; cut++)); do
        start_pc boot_pc_with_drive stick.img -device qemu-xhci -device "${media[cut % 3]},drive=stick,bootindex=0"
        await "round $((cut % 13 + 1)) is saved"
        sleep "0.0$((cut * 7 % 10))"
        stop_pc
        wait "$pc" 2>/dev/null || true
        take_files
        ! grep --quiet --invert-match --extended-regexp "$harmless" "$err" || fail "expected no harm from cut $cut"
        local folder
        folder=$(printf 'taken/results/%04d' "$cut")
        expect_rounds_whole "$folder" "$(grep --text --only-matching '[0-9]* is saved' "$out" | tail --lines 1 | tr -dc 0-9)"
        diff --recursive --exclude "${folder##*/}" --unidirectional-new-file earlier taken || fail "expected earlier files whole"
        rm -r earlier
        mv taken earlier
    done
}

test_power_cuts_leave_files_whole_and_the_stick_bootable() {
    cut_power 2
}

slow_test_many_power_cuts_leave_files_whole_and_the_stick_bootable() {
    cut_power 36
}

# Heap dumps

# The machine has room for the heap, but not for half of it again.
dump_without_room() {
    local megabytes=$1 memory=$2
    local program=("-Xmx$((megabytes * 9 / 8))m" -XX:+UseParallelGC -Xmn16m -cp "$classes" Saver "hold=$megabytes" dump "check=$megabytes")
    if [[ $3 == stick ]]; then
        make_stick --room $((megabytes + 50))M "${program[@]}"
        run --memory "$memory" --image stick.img
    else
        run --memory "$memory" "${program[@]}"
    fi
    expect_success 'whole dump'
}

test_a_heap_dump_is_not_built_in_memory() {
    machine=(--hosted)
    dump_without_room 200 320M share
}

slow_test_a_dump_of_a_gigabyte_streams_to_the_host() {
    dump_without_room 1024 1400M share
}

slow_test_a_dump_of_a_gigabyte_streams_to_the_stick() {
    dump_without_room 1024 1400M stick
    mcopy -i stick.img@@1M ::/results/0001/files/heap.hprof .
    capture java -cp "$classes" Saver check=1024
    expect_success 'whole dump'
}

slow_test_a_dump_that_does_not_fit_leaves_room_for_the_other_results() {
    make_stick --room 4M -cp "$classes" Saver hold=40 dump files
    run --image stick.img
    expect_status 0
    expect_output 'No space left on device'
    expect_files 0001
}
