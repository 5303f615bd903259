# shellcheck shell=bash disable=SC2154 # harness.sh sets the variables
# The kernel's unit tests on machines that differ from the command's own in the ways that real PCs do.

# boot CPUS MEMORY QEMU-OPTION...: the options come after the command's, and so override them.
boot() {
    local options=("${@:3}")
    run --emulate --cpus "$1" --memory "$2" "${options[@]/#/--qemu=}" --kernel "$root/build/unit/all.efi" \
        booted/machine_test unit/world_test preemption_keeps_registers sleepers_wake the_clock entropy_does
    expect_status 0
    grep --quiet '^PASS .*every_enabled_core_runs' "$out" || fail "expected the kernel's tests"
}

dirty_ram() {
    head --bytes "$1" /dev/zero | tr '\0' '\245' >ram
    dirty=(-m "$1" -machine memory-backend=dirty -object "memory-backend-file,id=dirty,size=$1,mem-path=$PWD/ram,share=off")
}

test_small_machine_without_xsave_or_rdrand_whose_ram_is_dirty() {
    dirty_ram 128M
    boot 2 128M -cpu Nehalem "${dirty[@]}"
    rm ram
}

test_sparse_and_disabled_cores_on_amd() {
    boot 4 256M -cpu EPYC -smp 4,sockets=2,cores=3,maxcpus=6
}

test_ram_above_4_gib_and_no_legacy_timers() {
    boot 2 6G -machine max-ram-below-4g=1G,hpet=off,pit=off,pic=off
}

# One and the same stick on PCs that differ in many ways at once. Each boot adds a folder of results.

# The stick is larger than the image, so the second GPT is not at its end.
make_stick() {
    "$ibrik" image -o stick.img --power-off -Xmx96m -cp "$classes" Traveller cores memory=48 german write=proof >/dev/null
    truncate --size 1G stick.img
    boots=0
}

usb=(-device 'qemu-xhci,id=usb' -device 'usb-storage,drive=stick')
nvme=(-device 'nvme,serial=1,drive=stick')
ahci=(-device 'ahci,id=sata' -device 'ide-hd,bus=sata.0,drive=stick')

# runs_on CORES QEMU-OPTION...
runs_on() {
    capture boot_pc_with_drive stick.img "${@:2}" </dev/null
    expect_status 0
    local folder file
    printf -v folder '::/results/%04d' $((++boots))
    [[ $(for file in stdout.txt status.txt files/proof; do mtype -i stick.img@@1M "$folder/$file"; done) == \
        "cores $1"$'\nmemory true\n1.234,50\nwritten\n0\nwritten' ]] || fail "expected the results of boot $boots"
}

test_one_stick_on_three_pcs() {
    make_stick
    dirty_ram 256M
    board=pc runs_on 1 "${usb[@]}" -cpu Nehalem -smp 1 "${dirty[@]}" -device VGA,xres=1366,yres=768
    board=q35,hpet=off,pit=off,pic=off,i8042=off,max-ram-below-4g=1G \
        runs_on 4 "${nvme[@]}" -cpu EPYC -smp 4,sockets=2,cores=3,maxcpus=6 -m 6G -serial none
    board=q35,smm=on firmware=.secboot \
        runs_on 2 "${ahci[@]}" -global driver=cfi.pflash01,property=secure,value=on -device virtio-gpu-pci
    rm stick.img ram
}

slow_test_one_stick_on_large_and_old_pcs() {
    make_stick
    runs_on 16 "${usb[@]}" -smp 16,sockets=4,cores=5,maxcpus=20 -m 16G -vga std \
        -machine memory-backend=large -object memory-backend-ram,id=large,size=16G,reserve=off
    board=pc,max-ram-below-4g=512M runs_on 7 "${nvme[@]}" -cpu Opteron_G3 -smp 7,sockets=3,cores=3,maxcpus=9 -m 5G
    board=pc,i8042=off,hpet=off runs_on 2 "${ahci[@]}" -cpu Nehalem -m 256M -serial none -vga cirrus
    rm stick.img
}

slow_test_one_stick_behind_hubs_and_bridges() {
    make_stick
    dirty_ram 384M
    runs_on 3 "${usb[@]}" -smp 3 -cpu EPYC-Rome "${dirty[@]}" -device ramfb
    runs_on 2 -cpu Skylake-Client -device qemu-xhci,id=usb -device usb-hub,port=1 \
        -device usb-storage,drive=stick,port=1.2 -device usb-kbd,port=1.3 -device VGA,xres=3840,yres=2160,vgamem_mb=64
    runs_on 2 -cpu core2duo -device pcie-root-port,id=bridge,chassis=1 -device nvme,serial=1,drive=stick,bus=bridge \
        -device intel-iommu -device bochs-display
    rm stick.img ram
}

slow_test_secure_boot_refuses_the_stick() {
    make_stick
    board=q35,smm=on firmware=.ms variables=.ms boot_pc_until 'Access Denied' stick.img \
        -global driver=cfi.pflash01,property=secure,value=on
    ! grep --quiet --text 'Ibrik' "$out" || fail "expected the loader not to run"
    rm stick.img
}

build_odd_firmware() {
    gcc -c -fpic -ffreestanding -fshort-wchar -mno-red-zone -fno-stack-protector -DGNU_EFI_USE_MS_ABI -I "$root" \
        -I /usr/include/efi -I /usr/include/efi/x86_64 "$root/tests/cli/odd_firmware.c"
    ld -shared -Bsymbolic -nostdlib -z noexecstack -T /usr/lib/elf_x86_64_efi.lds /usr/lib/crt0-efi-x86_64.o \
        odd_firmware.o -L /usr/lib -lefi -lgnuefi -o odd_firmware.so
    objcopy -j .text -j .sdata -j .data -j .rodata -j .dynamic -j .dynsym -j '.rel*' --target efi-app-x86_64 \
        odd_firmware.so odd_firmware.efi
}

# odd_firmware.c lists the oddities. The sweep needs a restart and then a power-off, and the firmware does neither.
slow_test_a_sweep_on_odd_firmware() {
    build_odd_firmware
    "$ibrik" sweep --image stick.img --min-heap 96M --collectors Parallel --multiples 1 --repetitions 1 \
        -cp "$classes" Traveller cores memory=48 >/dev/null
    mren -i stick.img@@1M ::/EFI/BOOT/BOOTX64.EFI IBRIK.EFI
    mcopy -i stick.img@@1M odd_firmware.efi ::/EFI/BOOT/BOOTX64.EFI
    board=q35,max-ram-below-4g=1G boot_pc_until 'You can turn the machine off' stick.img \
        -smp 2,maxcpus=3 -m 2G -vga std -device intel-iommu
    expect_on_screen 'The loader is above 4 GiB' 'only 2 of the 3 cores have started' 'memory true' \
        'The watchdog is disarmed' 'The sweep has no run left' 'invalid opcode'
    capture "$ibrik" report --json stick.img
    expect_json '[.runs[].failure] == [null]'
    rm stick.img
}
