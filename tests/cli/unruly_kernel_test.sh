# shellcheck shell=bash disable=SC2154 # harness.sh sets the variables
# Whatever the guest does, the command ends and the host's files are safe. See unruly_kernel.c.

# The status that is expected, and then what to do.
run_unruly_kernel() {
    run --kernel "$root/build/tests/unruly_kernel.efi" "${@:2}"
    expect_status "$1"
    expect_output before
}

test_panic_is_shown_with_a_backtrace() {
    run_unruly_kernel 134 panic
    grep --quiet 'as asked' "$err" || fail "expected the message"
    grep --quiet program_main "$err" || fail "expected a backtrace"
    if grep --quiet $'[\033\r]' "$err"; then
        fail "the firmware's text was let through"
    fi
}

test_guard_pages_catch_a_stack_overflow() {
    run_unruly_kernel 134 overflow
    grep --quiet 'stack overflow' "$err" || fail "expected the cause"
    grep --quiet 'at recurse+' "$err" || fail "expected a backtrace"
}

test_a_wild_store_is_shown_where_it_happened() {
    run_unruly_kernel 134 poke 0
    grep --quiet 'page fault: writing address 0' "$err" || fail "expected the address"
    grep --quiet 'at program_main+' "$err" || fail "expected a backtrace"
    run_unruly_kernel 134 poke 0x8000000000000000
    grep --quiet 'general protection' "$err" || fail "expected the exception"
}

test_the_firmware_powers_the_machine_off() {
    run_unruly_kernel 134 power-off
    if grep --quiet panic "$err"; then
        fail "expected no fault"
    fi
}

test_reset_is_reported() {
    run_unruly_kernel 134 reset
    grep --quiet 'was reset' "$err" || fail "expected an explanation"
}

test_qemu_enforces_read_only() {
    local read_only_file_system=30
    mkdir work
    touch outside
    cd work || return
    run_unruly_kernel 0 read "$(realpath ../outside)"
    run_unruly_kernel $read_only_file_system write "$(realpath ../outside)"
}

test_qemu_cannot_read_proc_where_linux_has_landlock() {
    local permission_denied=13 expected=0 landlock_create_ruleset=444
    if perl -e "exit(syscall($landlock_create_ruleset, 0, 0, 1) < 2)"; then
        expected=$permission_denied
    fi
    run_unruly_kernel $expected read /proc/version
}
