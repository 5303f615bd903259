# shellcheck shell=bash disable=SC2154 # harness.sh sets the variables
# Heap dumps, noise counts, timelines and deterministic runs.

test_the_first_out_of_memory_error_dumps_the_heap() {
    mkdir dumps
    local hoard=(-Xmx16m -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=dumps -cp "$classes" Hoarder)
    run "${hoard[@]}"
    expect_status 0
    expect_line '^java.lang.OutOfMemoryError: Java heap space$'
    expect_line "^Heap dump file created \[$(stat --format %s dumps/java_pid1.hprof) bytes in "
    [[ $(head --bytes 18 dumps/java_pid1.hprof) == "JAVA PROFILE 1.0.2" ]] || fail "expected an HPROF file"
    run --hosted "${hoard[@]}"
    expect_success "java.lang.OutOfMemoryError: Java heap space" "Dumping heap to dumps/java_pid1.hprof ..." \
        "Unable to create dumps/java_pid1.hprof: File exists" caught caught
}

test_a_lone_thread_takes_no_interrupt() {
    run --deterministic -Xint -Xlog:noise::none -cp "$classes" Spinner
    expect_status 0
    expect_line '^Window: [0-9.]+ms, marked by the program$'
    expect_line '^CPU 0: timer=0 device=0 ipi=0 page-faults=0 context-switches=0 '
    expect_line "^The host's noise is not counted$"
}

test_noise_covers_the_whole_run_by_default() {
    run --emulate --cpus 1 -Xlog:noise -version
    expect_status 0
    expect_line '\[noise\] Window: [0-9.]+ms, whole run$'
    expect_line '\[noise\] CPU 0: .* page-faults=[1-9][0-9]* context-switches=[0-9]+ migrations=0 smi=unavailable$'
    expect_line '\[noise\] Counters: unavailable$'
}

expect_in_timeline() {
    jq --exit-status "$1" timeline.json >/dev/null || fail "expected of the timeline: $1"
}

test_the_timeline_shows_the_window() {
    run --cpus 2 -Xmn4m -XX:TimelineFile=timeline.json -cp "$classes" Racers
    expect_status 0
    expect_in_timeline '[.traceEvents[] | select(.ph == "M").args.name] == ["Pauses", "Concurrent phases", "CPU 0", "CPU 1"]'
    expect_in_timeline '["main", "racer \"\u20ac\"\n", "timer", "collector", "Pause Young"] - [.traceEvents[].name] == []'
    expect_in_timeline 'all(.traceEvents[]; .name != "Pause Full") and .otherData.droppedEvents == 0'
}

test_the_main_thread_keeps_its_name_to_the_end() {
    run --hosted -XX:TimelineFile=timeline.json -Xmx16m -cp "$classes" Hoarder
    expect_status 0
    expect_in_timeline 'all(.traceEvents[]; .name != "DestroyJavaVM")'
}

test_the_timeline_reports_what_it_lacks() {
    run --hosted -XX:TimelineFile=timeline.json -XX:TimelineEvents=1 -cp "$classes" Racers
    expect_in_timeline '.otherData.droppedEvents > 0'
    expect_line "^The timeline dropped $(jq .otherData.droppedEvents timeline.json) events" "$err"
    run --hosted -XX:TimelineFile=missing/timeline.json -version
    expect_status 1
    cat "$out" "$err" | expect_line "Error opening timeline file 'missing/timeline.json'" -
}

expect_seeds_to_pick_runs() {
    local options=("$@")
    race() {
        run --deterministic --seed "$1" "${options[@]}" -Xmx16m '-Xlog:gc*,safepoint,noise:file=gc.log:uptimenanos' \
            -cp "$classes" Racers
        expect_status 0
        expect_line 'Pause .*ms$' gc.log
    }
    race 1
    local output log
    output=$(<"$out") log=$(<gc.log)
    race 1
    expect_success "$output"
    [[ $(<gc.log) == "$log" ]] || fail "expected the same log"
    race 2
    [[ $output != "$(head --lines 1 "$out")"* ]] || fail "expected another schedule"
}

test_a_seed_picks_one_run() {
    expect_seeds_to_pick_runs
}

test_a_seed_picks_one_run_on_several_cores() {
    expect_seeds_to_pick_runs --cpus 3
    expect_line 'CPU 2: .* ipi=[1-9].* context-switches=[1-9]' gc.log
}

test_a_run_that_makes_files_repeats() {
    run --deterministic -cp "$classes" Scribe
    local output
    output=$(<"$out")
    mkdir takes-an-inode
    run --deterministic -cp "$classes" Scribe
    expect_success "$output"
}

test_determinism_refuses_what_it_cannot_give() {
    run --seed 1 -version
    expect_refusal "--seed needs --deterministic"
    run --deterministic --seed x -version
    expect_refusal "--seed needs a number"
    run --deterministic --hosted -version
    expect_refusal "--hosted"
}

test_isolation_keeps_the_compiler_and_the_program_apart() {
    run --cpus 2 --isolate -XX:TimelineFile=timeline.json -cp "$classes" Racers
    expect_status 0
    expect_in_timeline '[.traceEvents[] | select(.name == "compiler" or .name == "device").tid] | unique == [1]'
    expect_in_timeline '[.traceEvents[] | select(.name | test("^(main|racer)")).tid] | unique == [2]'
    run --cpus 1 --isolate -version
    expect_refusal "--isolate needs at least two cores"
}

follow_log() {
    rm -f gc.log
    machine+=(-Xlog:gc:file=gc.log)
    start_waiter
    await_line Using gc.log
    kill "$waiter"
    await_waiter
}

test_a_log_file_is_written_while_the_program_runs() {
    on_both_ports follow_log
}

# Far more than the buffers hold, and an exit that runs no shutdown hook.
test_a_log_file_loses_no_line() {
    run --hosted -Xmx16m -Xmn1m -XX:StressGCInterval=20 -XX:+ExitOnOutOfMemoryError \
        '-Xlog:gc*=debug,class+load:file=all.log:tags' '-Xlog:gc*=debug,class+load:stderr:tags' -cp "$classes" Hoarder
    grep '^\[' "$err" | cmp - all.log || fail "expected the same lines in the file"
    run --hosted -Xmx16m -Xmn1m -XX:StressGCInterval=20 -XX:+ExitOnOutOfMemoryError '-Xlog:gc*=debug:file=gc.log' \
        -cp "$classes" Hoarder
    sed -nE 's/.*GC\(([0-9]+)\) Pause .*ms$/\1/p' gc.log | awk '$1 != NR - 1 { gap = 1 } END { exit gap || NR < 200 }' ||
        fail "expected every collection, in order"
    expect_line 'Pause Full' <(tail --lines 1 gc.log)
}

run_alone() {
    run --cpus 2 --isolate "$@" -Xlog:gc,noise -Xlog:class+load:file=classes.log -XX:TimelineFile=timeline.json \
        -cp "$classes" Loner
    expect_status 0
    expect_line 'CPU 1: timer=0 device=0 .* migrations=0'
    expect_in_timeline '[.traceEvents[] | select(.tid == 2 and .cat).name] -
        ["main", "collector", "IPI", "page fault", "stack growth"] == []'
}

# With no collector, IPIs only wake the thread after it has blocked on a lock: one for its queue, one for its core.
test_an_isolated_thread_takes_only_the_collectors_interrupts() {
    run_alone -XX:+UseEpsilonGC
    expect_in_timeline '[.traceEvents[] | select(.tid == 2).name] |
        (indices("IPI") | length) <= 2 * (indices("main") | length - 1)'
    run_alone -Xmx32m -Xmn2m
    expect_line 'Pause Young'
}

test_waiting_for_a_monitor_arms_no_timer_on_an_isolated_core() {
    run --cpus 3 --isolate -Xlog:noise -cp "$classes" Rivals
    expect_status 0
    expect_line 'CPU 1: timer=0 '
    expect_line 'CPU 2: timer=0 '
}

# Viewers drop a span that starts within another on its track and ends outside it.
test_spans_on_the_timeline_nest() {
    run --hosted --cpus 3 -XX:+UseG1GC -XX:+ExplicitGCInvokesConcurrent -Xmx16m \
        -XX:TimelineFile=timeline.json -cp "$classes" Churn
    expect_status 0
    expect_in_timeline '["pause", "concurrent", "collector", "thread"] - [.traceEvents[].cat] == []'
    # shellcheck disable=SC2016 # the variables are jq's
    expect_in_timeline '[.traceEvents[] | select(.ph == "X") | {tid, from: (.ts * 1000 | round), length: (.dur * 1000 | round)}] |
        group_by(.tid) | all(sort_by(.from, -.length) | reduce .[] as $span ([infinite];
            map(select(. > $span.from)) | ($span.from + $span.length) as $to | if last >= $to then . + [$to] else error end))'
}

expect_seeds_to_pick_cycles() {
    expect_seeds_to_pick_runs --cpus 3 "$1" -XX:+StressConcurrentGC -XX:+ExplicitGCInvokesConcurrent
    expect_line 'Concurrent' gc.log
}

slow_test_a_seed_picks_one_run_of_each_concurrent_collector() {
    expect_seeds_to_pick_cycles -XX:+UseG1GC
    expect_seeds_to_pick_cycles -XX:+UseConcMarkSweepGC
    expect_seeds_to_pick_cycles -XX:+UseZGC
}
