# shellcheck shell=bash disable=SC2154,SC2034 # harness.sh sets the variables
# The machine behaves as a process: streams, signals and the exit status.

exit_with_statuses() {
    for wanted in 128 255; do
        probe exit $wanted
        expect_status $wanted
    done
    probe throw
    expect_status 1
    expect_output
    grep --quiet '^Exception in thread "main" java.lang.IllegalStateException: as asked' "$err" || fail "expected a trace"
}

test_exit_status() {
    on_both_ports exit_with_statuses
}

# The reader pauses after the first byte, so that the buffers on the way fill.
copy_bytes() {
    ibrik_run -cp "$classes" Probe copy <bytes | { dd bs=1 count=1 status=none && sleep 1 && cat; } >copied
    cmp bytes copied
}

test_streams_carry_any_bytes() {
    head --bytes 3000000 "$JAVA_HOME/lib/modules" >bytes
    on_both_ports copy_bytes
}

test_input_is_read_only_on_demand() {
    echo -n 12345 >input
    {
        probe available
        expect_success 5
        [[ $(cat) == 12345 ]] || fail "the input was consumed"
    } <input
}

test_output_and_error_stay_apart_and_in_order() {
    probe interleave
    cmp "$out" <(seq 1 2 500)
    cmp "$err" <(seq 2 2 500)
    ibrik_run -cp "$classes" Probe interleave 2>&1 | cmp - <(seq 500)
}

first_line_of_flood() {
    ibrik_run -cp "$classes" Probe flood | head --lines 1
}

write_to_closed_pipe() {
    capture first_line_of_flood
    expect_status 7
    expect_output more
}

test_closed_pipe_fails_the_writes() {
    on_both_ports write_to_closed_pipe
}

interrupt() {
    start_waiter
    kill "-$1" -- "-$waiter"
    await_waiter
    expect_status "$2"
    expect_output waiting hook
}

test_control_c_runs_shutdown_hooks() {
    on_both_ports interrupt INT 130
}

test_termination_runs_shutdown_hooks() {
    on_both_ports interrupt TERM 143
}

terminate_twice() {
    kill -TERM "$waiter"
    await_line 'send it again' "$err"
    kill -TERM "$waiter"
    await_waiter
    expect_status 143
}

# One core, no compiler and a fixed heap, so that nothing has memory to give back.
test_a_second_signal_ends_a_program_without_memory() {
    machine=(--cpus 1 --memory 128M -Xint -Xms32m -Xmx32m)
    start_waiter Exhausted
    terminate_twice
    expect_output starting waiting
}

fail_in_handlers() {
    machine+=(-Xmx32m)
    start_waiter FailingHandler
    for count in 1 2; do
        kill -INT "$waiter"
        await_line 'not now' "$out" $count
    done
    [[ ! -s $err ]] || fail "expected no warning for an ordinary exception"
    terminate_twice
}

test_a_second_signal_ends_a_program_whose_handler_died_of_an_error() {
    on_both_ports fail_in_handlers
}

test_qemu_dies_with_the_command() {
    start_waiter
    qemu=$(pgrep --parent "$waiter")
    kill -KILL "$waiter"
    await_end_of "$qemu"
}

test_command_ends_with_qemu() {
    start_waiter
    kill -KILL "$(pgrep --parent "$waiter")"
    await_waiter
    expect_status 134
    grep --quiet 'stopped before the program ended' "$err" || fail "expected an explanation"
}

dump_threads() {
    start_waiter Deadlock
    kill -QUIT "$waiter"
    await_line 'which is held by' "$out" 2
    kill -TERM "$waiter"
    await_waiter
    expect_status 143
    for text in '^"left" #' 'State: BLOCKED (on object monitor)' 'at Deadlock.main(Deadlock.java:[0-9]*)' \
        '- waiting to lock <0x[0-9a-f]*> (a java.lang.String)' '- locked <0x[0-9a-f]*> (a java.lang.Class)'; do
        grep --quiet -- "$text" "$out" || fail "expected in the dump: $text"
    done
}

test_quit_dumps_the_threads_and_goes_on() {
    on_both_ports dump_threads
}
