# shellcheck shell=bash disable=SC2154 # harness.sh sets the variables
# The kernel's unit tests on machines that differ from the command's own in the ways that real PCs do.

# boot CPUS MEMORY QEMU-OPTION...: the options come after the command's, and so override them.
boot() {
    local cpus=$1 memory=$2
    mkdir -p bin
    # shellcheck disable=SC2016 # for the wrapper to expand
    printf '#!/bin/bash\nexec %q "$@" %s\n' "$(command -v qemu-system-x86_64)" "$(printf '%q ' "${@:3}")" \
        >bin/qemu-system-x86_64
    chmod +x bin/qemu-system-x86_64
    PATH=$PWD/bin:$PATH run --emulate --cpus "$cpus" --memory "$memory" --kernel "$root/build/unit/all.efi" \
        booted/machine_test unit/world_test preemption_keeps_registers sleepers_wake the_clock entropy_does
    expect_status 0
    grep --quiet '^PASS .*every_enabled_core_runs' "$out" || fail "expected the kernel's tests"
}

test_small_machine_without_xsave_or_rdrand_whose_ram_is_dirty() {
    head --bytes 128M /dev/zero | tr '\0' '\245' >ram
    boot 2 128M -cpu Nehalem -machine memory-backend=dirty \
        -object "memory-backend-file,id=dirty,size=128M,mem-path=$PWD/ram,share=off"
    rm ram
}

test_sparse_and_disabled_cores_on_amd() {
    boot 4 256M -cpu EPYC -smp 4,sockets=2,cores=3,maxcpus=6
}

test_ram_above_4_gib_and_no_legacy_timers() {
    boot 2 6G -machine max-ram-below-4g=1G,hpet=off,pit=off,pic=off
}
