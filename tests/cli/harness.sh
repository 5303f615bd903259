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
    tail --bytes 2000 --verbose "$out" "$err" || true
    jobs -p | xargs --no-run-if-empty kill -KILL # a program that waits for a signal would wait for ever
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

expect_json() {
    expect_status 0
    jq --exit-status "$1" "$out" >/dev/null || fail "expected: $1"
}

# shellcheck source=tests/cli/pc.sh
source "$root/tests/cli/pc.sh"
# shellcheck source=/dev/null
source "$1"
"$2"
