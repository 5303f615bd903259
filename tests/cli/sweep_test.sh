# shellcheck shell=bash disable=SC2154 # harness.sh sets the variables
# `ibrik sweep`

sweep() {
    capture "$ibrik" sweep --json --cpus 1 "$@"
}

expect_runs() {
    (($(grep --count '^\[' "$err") == $1)) || fail "expected $1 runs"
}

test_search_and_resumption() {
    local command=(--on hosted --collectors Serial --multiples '2,3' --repetitions 1 -o sweep/page.html
        -cp "$classes" Churn) least
    sweep "${command[@]}"
    least=$(jq '.runs[0].minimum_heap_mb' "$out")
    expect_json "[.configurations[] | [.heap_mb, .succeeded]] == [[2 * $least, 1], [3 * $least, 1]]"
    jq --exit-status '.failure == null' "sweep/search/hosted-Serial-${least}M-1.json" >/dev/null ||
        fail "expected success in the minimum heap"
    grep --quiet OutOfMemoryError "sweep/search/hosted-Serial-$((least - 1))M-1.json" ||
        fail "expected failure in a smaller one"
    rm "sweep/runs/hosted-Serial-$((2 * least))M-1.json"
    sweep "${command[@]}"
    expect_runs 1
    expect_json '.runs | length == 2'
    sweep "${command[@]}" another-argument
    expect_refusal 'give each its own --dir'
}

test_every_jvm() {
    sweep --on booted,hotspot --collectors Parallel --min-heap 8M --multiples 2 --repetitions 1 -cp "$classes" Churn
    expect_json '[.runs[].jvm] == ["booted", "hotspot"] and all(.runs[];
        .pauses > 0 and .pause_ms < .time_ms and .time_ms < .wall_ms and .machine.cores > 0 and
        (.version.jdk | startswith("17")) and (.command | index("-Xmx16m")))'
    capture "$ibrik" report --json sweep/runs/booted-Parallel-16M-1.log
    expect_json '.logs[0].noise | .["CPU 0"].device > 0 and .["Whole run"].length_ms > 0'
}

test_a_marked_window_is_timed_if_every_log_shows_it() {
    local command=(--collectors Serial --min-heap 8M --multiples 2 --repetitions 1 -cp "$classes" Marker)
    sweep --on hosted "${command[@]}"
    # shellcheck disable=SC2016 # the variable is jq's
    expect_json '.runs[0] as $run | .window == "marked" and $run.pauses == 3 and $run.window.pauses == 1 and
        $run.window.time_ms < $run.time_ms and .configurations[0].time_ms == $run.window.time_ms and
        .configurations[0].pause_ms == $run.window.pause_ms'
    sweep --merge --window all
    expect_json '.window == "all" and .configurations[0].time_ms == .runs[0].time_ms'
    sweep --on hosted,hotspot "${command[@]}"
    expect_json '.window == "all" and [.configurations[].time_ms] == [.runs[].time_ms]'
    grep --quiet 'for whole runs' "$err" || fail "expected a note"
}

test_failures_are_recorded() {
    local one=(--on hosted --min-heap 3M --repetitions 1)
    sweep "${one[@]}" --collectors Epsilon,Shenandoah --multiples 40 --dir first -cp "$classes" Churn
    expect_json '[.configurations[] | [.collector, .failed, .overhead == null]] == [["Epsilon", 0, false], ["Shenandoah", 1, true]]
        and .runs[1].failure == "this JVM has no collector Shenandoah"'
    echo -Xmx100m >options
    sweep "${one[@]}" --on hosted,hotspot --collectors Serial --multiples 5 --dir third @options -cp "$classes" Churn
    expect_status 1
    (($(grep --count '"failure": "another option has set the heap to 100M"' "$out") == 2)) || fail "expected the heap's size"
    sweep "${one[@]}" --collectors Serial --multiples 5 --timeout 1 --dir second -cp "$classes" Probe wait
    expect_status 1
    grep --quiet '"failure": "timed out"' "$out" || fail "expected a timeout"
}

test_an_interrupted_run_is_not_recorded() {
    "$ibrik" sweep --on hosted --collectors Serial --min-heap 16M --multiples 1 --repetitions 1 \
        -cp "$classes" Probe wait >"$out" 2>"$err" &
    local sweeper=$! child
    await_while_running "$sweeper" has_lines waiting sweep/runs/hosted-Serial-16M-1.out 1
    child=$(pgrep --parent "$sweeper")
    kill "$sweeper"
    await_end_of "$child"
    sweep --merge
    expect_refusal 'no run has finished'
}

test_independent_commands() {
    local command=(--on hosted --collectors Serial --min-heap 8M --multiples '1.5,2' --print-commands --dir "it's here")
    local program=(-cp "$classes" Churn "a 'b' \$(false)" '')
    "$ibrik" sweep "${command[@]}" "${program[@]}" >first
    "$ibrik" sweep "${command[@]}" --seed 2 "${program[@]}" >second
    (($(sort --unique first | wc --lines) == 10)) || fail "expected ten commands"
    ! cmp --quiet first second || fail "expected another order"
    [[ $(sort first) == "$(sort second)" ]] || fail "expected the same runs"
    head --lines 2 first | (cd / && capture sh)
    capture "$ibrik" sweep "${command[@]}" "${program[@]}"
    (($(wc --lines <"$out") == 8)) || fail "expected only the missing runs"
    sweep --merge "it's here" "it's here"
    expect_json "(.runs | length) == 2 and .runs[0].experiment.arguments[3:] == [\"a 'b' \$(false)\", \"\"]"
}

# write_result DIR COLLECTOR TIME PAUSE
write_result() {
    mkdir -p "$1/runs"
    jq --null-input --arg collector "$2" --argjson time "$3" --argjson pause "$4" --arg host "$1" \
        '{name: "\($collector)-\($time)", jvm: "hosted", $collector, heap_mb: 20, minimum_heap_mb: 10,
          failure: (if $time then null else "exit status 1" end), time_ms: $time, pause_ms: $pause,
          experiment: {}, machine: {$host, processor: $host}}' >"$1/runs/$2-$3.json"
}

write_results() {
    local count=0 time
    write_result one Serial 110 30
    write_result two Serial 130 30
    write_result two Serial 120 30
    write_result two Serial null null
    for time in 90 95 100 105 110 100; do
        write_result "host$((++count))" Parallel "$time" 5
    done
}

# Student's t is 4.302653 for two degrees of freedom, and 2.570582 for five.
test_statistics() {
    write_results
    sweep --merge one two host? -o summary.csv
    expect_json '.configurations | map([.succeeded, .failed, .time_ms, (.time_ms_ci95 * 1000 | round), .overhead]) ==
        [[6, 0, 100, 7421, 1.25], [3, 1, 120, 24841, 1.5]]'
    grep --quiet 'differ in their processor' "$err" || fail "expected a note"
    grep --quiet '^hosted,Serial,20,2,3,1,120,24.84' summary.csv || fail "expected the same as CSV"
}

refuses() {
    sweep "${@:2}"
    expect_refusal "$1"
}

test_refusals() {
    refuses 'needs a class'
    refuses "not 'linux'" --on hosted,linux Main
    refuses "not 'x'" --multiples 2,x Main
    refuses "not 'SerialGC'" --collectors SerialGC Main
    refuses "not '0'" --repetitions 0 Main
    refuses 'leave out -Xmx1g' -cp . -Xmx1g Main
    refuses '--seed must come before' -cp . --seed 2 Main
    refuses 'must end in .html' -o page Main
    echo '{"name": ' >sweep/runs/cut.json
    refuses 'sweep/runs/cut.json is not' --merge
}

slow_test_page_in_a_browser() {
    write_results
    "$ibrik" sweep --merge one two host? -o sweep.html >"$out" 2>"$err"
    show_page sweep.html
    (($(grep --only-matching 'data-drawn="' "$out" | wc --lines) == 3)) || fail "expected three charts"
}

test_concurrent_collectors_and_another_release_of_hotspot() {
    local one=(--min-heap 8M --multiples 2 --repetitions 1)
    mkdir -p jdk/bin
    ln -s "$JAVA_HOME/bin/java" jdk/bin/
    echo 'JAVA_VERSION="99.0.1"' >jdk/release
    JAVA_HOME_99=$PWD/jdk sweep "${one[@]}" --on hosted,hotspot99 --collectors G1,ConcMarkSweep -cp "$classes" Churn
    expect_json '[.runs[] | [.jvm, .collector, .pauses > 0, .stall_ms, .hotspot_version]] == [
        ["hosted", "ConcMarkSweep", true, 0, null], ["hosted", "G1", true, 0, null],
        ["hotspot99", "ConcMarkSweep", false, null, "99.0.1"], ["hotspot99", "G1", true, 0, "99.0.1"]]'
    sweep "${one[@]}" --on hotspot99 -cp "$classes" Churn
    expect_refusal 'point JAVA_HOME_99 at one'
}
