#!/bin/bash
# harness.sh FILE FUNCTION: runs one test of the `ibrik` command, in the current directory.
set -euo pipefail

root=$(realpath "$(dirname "$0")/../..")
ibrik=$root/build/ibrik
classes=$root/build/tests/cli
out=$PWD/.out
err=$PWD/.err
machine=() # options of `ibrik run`, which on_both_ports sets
status=0

fail() {
    echo "line ${BASH_LINENO[-3]:-?}${machine[*]:+, ${machine[*]}}: $*"
    tail --bytes 2000 --verbose "$out" "$err"
    exit 1
}

# Leaves the results in $out, $err and $status.
capture() {
    status=0
    "$@" >"$out" 2>"$err" || status=$?
}

ibrik_run() {
    "$ibrik" run "${machine[@]}" "$@"
}

run() {
    capture ibrik_run "$@"
}

probe() {
    run -cp "$classes" Probe "$@"
}

on_both_ports() {
    machine=(--hosted)
    "$@"
    machine=()
    "$@"
}

expect_status() {
    ((status == $1)) || fail "exit status $status, expected $1"
}

# Each argument is a line.
expect_output() {
    [[ $(<"$out") == "$(printf '%s\n' "$@")" ]] || fail "expected this output: $*"
}

expect_success() {
    expect_status 0
    expect_output "$@"
    [[ ! -s $err ]] || fail "expected nothing on standard error"
}

# expect_line PATTERN [FILE]
expect_line() {
    grep --quiet --text --extended-regexp -- "$1" "${2:-$out}" || fail "expected a line like: $1"
}

# A run that has failed may not have come as far as the line.
expect_no_line() {
    expect_status 0
    ! grep --quiet --text --extended-regexp -- "$1" "$out" || fail "expected no line like: $1"
}

# Status 1, no output, and a short message that holds the text.
expect_refusal() {
    expect_status 1
    expect_output
    grep --quiet --fixed-strings -- "$1" "$err" || fail "expected a message with: $1"
    (($(wc --lines <"$err") <= 4)) || fail "expected a short message"
}

# Starts a program that waits for a signal, as a terminal would: in a process group of its own, numbered $waiter.
start_waiter() {
    rm -f "$out"
    set -m
    env --default-signal "$ibrik" run "${machine[@]}" -cp "$classes" "${1:-Probe}" wait >"$out" 2>"$err" &
    waiter=$!
    set +m
    await_line waiting
}

# await_while_running PROCESS COMMAND...: until the command succeeds, which it must have by the end of the process.
await_while_running() {
    until "${@:2}"; do
        kill -0 "$1" 2>/dev/null || "${@:2}" || fail "it ended before this was true: ${*:2}"
        sleep 0.1
    done
}

has_lines() {
    [[ -e $2 ]] && (($(grep --count --text --extended-regexp -- "$1" "$2") >= $3))
}

# await_line PATTERN [FILE [COUNT]]: until $waiter has written that many such lines.
await_line() {
    await_while_running "$waiter" has_lines "$1" "${2:-$out}" "${3:-1}"
}

await_waiter() {
    status=0
    wait "$waiter" || status=$?
}

# A process that nobody has reaped yet counts as gone.
await_end_of() {
    while [[ $(ps -o state= -p "$1") == [^Z] ]]; do
        sleep 0.1
    done
}

# Leaves the page's document in $out, as it is after its scripts have run. The sandbox does not work for root.
show_page() {
    capture chromium --headless --no-sandbox --disable-gpu --disable-background-networking \
        --host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir="$PWD/.browser" --dump-dom "file://$PWD/$1"
    expect_status 0
}

# copy_stick [--power-off] JAVA-ARGUMENT...: leaves in stick.img a stick with all of $classes on its class path. To
# make an image takes seconds, so it is a copy of one that the tests share, with other arguments written on it.
copy_stick() {
    local shared=$root/build/tests/shared.img
    (
        flock 9
        [[ $shared -nt $ibrik && $shared -nt $ibrik.efi && $shared -nt $classes/compiled ]] ||
            "$ibrik" image -o "$shared" --room 50M -cp "$classes" Traveller >/dev/null
        cp "$shared" stick.img
    ) 9>"$shared.lock"
    if [[ $1 == --power-off ]]; then
        echo 'power-off = yes' | put_on_stick ibrik/settings.txt
        shift
    fi
    printf '"%s"\n' -cp "$classes" "$@" | put_on_stick arguments.txt
}

put_on_stick() {
    mcopy -o -i stick.img@@1M - "::/$1"
}

# boot_pc IMAGE QEMU-OPTION...: boots a stick in plain QEMU, on USB, with no `ibrik run` for the kernel to talk to.
# The serial port is standard input and output. The options come last, and so override those here.
boot_pc() {
    boot_pc_with_drive "$1" -device qemu-xhci,id=usb -device usb-storage,drive=stick,bootindex=0 "${@:2}"
}

# The same, where the options attach the drive `stick`. $firmware chooses among Debian's builds of OVMF.
boot_pc_with_drive() {
    cp "/usr/share/OVMF/OVMF_VARS_4M${variables:-}.fd" .variables
    timeout --foreground 170 qemu-system-x86_64 -nodefaults -no-user-config -display none -serial stdio \
        -machine "${board:-q35}" -accel tcg,thread=multi -cpu max -smp 2 -m 512M \
        -drive "if=pflash,format=raw,readonly=on,file=/usr/share/OVMF/OVMF_CODE_4M${firmware:-}.fd" \
        -drive if=pflash,format=raw,file=.variables -drive "if=none,id=stick,format=raw,file=$1" "${@:2}"
}

# await_on_screen TEXT PROCESS: the process boots a PC whose serial port goes to $out.
await_on_screen() {
    await_while_running "$2" grep --quiet --text --no-messages --fixed-strings -- "$1" "$out"
}

# boot_pc_until TEXT IMAGE QEMU-OPTION...: for a PC that stays on. Cuts its power once it has shown the text.
boot_pc_until() {
    rm -f "$out"
    boot_pc "${@:2}" -pidfile .pc </dev/null >"$out" 2>"$err" &
    await_on_screen "$1" $!
    kill "$(<.pc)"
    wait $!
}

expect_on_screen() {
    local text
    for text; do
        grep --quiet --text --fixed-strings -- "$text" "$out" || fail "expected on the screen: $text"
    done
}

expect_json() {
    expect_status 0
    jq --exit-status "$1" "$out" >/dev/null || fail "expected: $1"
}

# shellcheck source=/dev/null
source "$1"
"$2"
