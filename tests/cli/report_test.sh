# shellcheck shell=bash disable=SC2154 # harness.sh sets the variables
# `ibrik report`

# Pauses of 10, 20 and 100 ms end at 1, 1.05 and 3 s of a run of 4 s.
write_log() {
    cat >gc.log <<'END'
[0.000s][info][gc] Using Serial
[0.990s][info][gc,start    ] GC(0) Pause Young (Allocation Failure)
[1.000s][info][gc,heap     ] GC(0) DefNew: 8704K(9792K)->1024K(9792K) Eden: 8704K(8704K)->0K(8704K)
[1.000s][info][gc,heap     ] GC(0) Tenured: 0K(21888K)->2048K(21888K)
[1.000s][info][gc,metaspace] GC(0) Metaspace: 121K(320K)->121K(320K)
[1.000s][info][gc          ] GC(0) Pause Young (Allocation Failure) 8M->3M(30M) 10.000ms
[1.000s][info][safepoint   ] Safepoint "GenCollect", Time since last: 5 ns, Reaching safepoint: 2500 ns, Total: 9 ns
[1.050s][info][gc,heap     ] GC(1) DefNew: 9728K(9792K)->1024K(9792K) Eden: 8704K(8704K)->0K(8704K)
[1.050s][info][gc,heap     ] GC(1) Tenured: 2048K(21888K)->6144K(21888K)
[1.050s][info][gc          ] GC(1) Pause Young (Allocation Failure) 11M->7M(30M) 20.000ms
[2.950s][info][gc,phases   ] GC(2) Phase 1: Mark live objects 40.250ms
[3.000s][info][gc          ] GC(2) Pause Full (System.gc()) 20M->2M(30M) 100.000ms
[4.000s][info][noise       ] CPU 0: timer=12 device=3 ipi=5 smi=unavailable
[4.000s][info][gc,heap,exit] Heap
END
}

test_figures() {
    write_log
    capture "$ibrik" report --json gc.log
    expect_json '.logs[0].summary | .collector == "Serial" and .duration_s == 4 and .pauses == 3 and
        .total_pause_ms == 130 and .time_paused_percent == 3.25 and .longest_time_to_safepoint_ms == 0.0025 and
        .allocated_mb == 30 and .allocation_mb_per_s == 10 and .promoted_mb == 6 and .peak_heap_after_mb == 7'
    expect_json '.logs[0].pause_percentiles_ms | .p50 == 20 and .p75 == 100'
    expect_json '.logs[0].minimum_mutator_utilisation_percent |
        [.["100 ms", "200 ms", "1000 ms", "2000 ms", "5000 ms"]] == [0, 50, 90, 94, null]'
    expect_json '.logs[0] | .phases["Phase 1: Mark live objects"].total_ms == 40.25 and
        .pauses_by_cause["Pause Young (Allocation Failure)"].count == 2 and
        .noise["CPU 0"] == {timer: 12, device: 3, ipi: 5, smi: null}'
    capture "$ibrik" report gc.log gc.log -o figures.csv
    grep --quiet --extended-regexp '^ +Total pause \(ms\) +130.000 +130.000$' "$out" || fail "expected two columns"
    grep --quiet --line-regexp 'gc.log,noise,CPU 0,timer,12' figures.csv || fail "expected the noise as CSV"
}

# The command changes the log, on its standard input.
expect_same_figures() {
    "$@" <gc.log | capture_report
    cmp --quiet expected "$out" || fail "other figures after: $*"
}

capture_report() {
    "$ibrik" report --json - >"$out" 2>"$err"
}

test_other_spellings_give_the_same_figures() {
    write_log
    capture_report <gc.log
    cp "$out" expected
    expect_same_figures sed 's/$/\r/'
    expect_same_figures tr '\n' '\r'
    expect_same_figures gzip
    expect_same_figures sed 's/ /\xc2\xa0/g'
    expect_same_figures head --bytes -1
    expect_same_figures sed -E 's/([0-9])\.([0-9])/\1,\2/g'
    expect_same_figures sed -E 's/\[info\]\[[^]]*\]//'
    expect_same_figures sed -E 's/^\[(.)\.(...)s\]/[\1\2ms][host][4711]/'
    expect_same_figures sed -E 's/^\[(.)\.(...)s\]/[17000\1\2000000ns]/'
    expect_same_figures sed -E 's/^\[(.\....)s\]/[2024-03-31T01:59:0\1+0100]/; 12,14s/T01(.{11})1/T02\12/'
    expect_same_figures sed 's/^/Using 4 threads\n[99.000s] a line of the program\nHeap dump\n[7.0s] unfinished/'
    expect_same_figures awk 'NR == 6 { for (i = 0; i < 300000; i++) printf "." } { print }'
}

test_damage_is_named() {
    write_log
    head --lines 12 gc.log | head --bytes -7 >cut.log
    capture "$ibrik" report --json cut.log
    expect_json '.logs[0].summary.pauses == 2'
    grep --quiet 'cut.log:12: this line is cut short' "$err" || fail "expected the line's number"
    sed '10s/20.000ms/2hello/' gc.log >mixed.log
    capture "$ibrik" report --json mixed.log
    expect_json '.logs[0] | .summary.pauses == 2 and (.notes[0] | startswith("mixed.log:10: "))'
    sed '6s/10.000ms/4000000000000ms/' gc.log >absurd.log
    capture "$ibrik" report --json absurd.log
    expect_json '.logs[0].notes[0] | startswith("absurd.log:6: ")'
    sed 's/^[^ ]*\] //; s/^[^ ]* *\] //' gc.log >bare.log
    capture "$ibrik" report --json bare.log
    expect_json '.logs[0] | .summary.total_pause_ms == 130 and .summary.duration_s == null and (.notes | length) == 1'
}

test_refusals() {
    write_log
    cat gc.log gc.log >two.log
    capture "$ibrik" report two.log
    expect_refusal 'two.log:15: a second run starts here'
    echo '0.5: [GC (Allocation Failure) 8704K->1024K(31680K), 0.01 secs]' >old.log
    capture "$ibrik" report old.log
    expect_refusal 'old.log:1: this is the log format of Java 8'
    capture "$ibrik" report "$ibrik"
    expect_refusal 'is from -Xlog:gc'
    capture "$ibrik" report absent.log
    expect_refusal 'absent.log: No such file'
    capture "$ibrik" report -o gc.log gc.log
    expect_refusal 'must end in .html'
    capture "$ibrik" report -o absent/report.html gc.log
    expect_refusal 'cannot write absent/report.html'
    IBRIK_CHART_JS=absent.js capture "$ibrik" report -o report.html gc.log
    expect_refusal libjs-chart.js
}

hostile_name='</script><img src=x onerror="document.body.remove()">'

write_hostile_log() {
    write_log
    printf '[4.000s] GC(3) %s 1.000ms\n' "$hostile_name" '=1+2,"3"' $'caf\xe9\e[2J' | cat gc.log - >'@<b>.log'
}

test_names_stay_text() {
    write_hostile_log
    capture "$ibrik" report --csv '@<b>.log' -o report.html
    grep --quiet --fixed-strings "\"'@<b>.log\",phases,\"'=1+2,\"\"3\"\"\",count,1" "$out" || fail "expected quoting"
    grep --quiet --fixed-strings 'caf\xe9\x1b[2J' "$out" || fail "expected escapes"
    ! grep --quiet -e '<img' -e '<b>' report.html || fail "markup reached the page"
}

# The log of each JVM has as many pauses as grep finds.
test_real_logs() {
    local java=("$JAVA_HOME/bin/java") options=(-Xmx16m '-Xlog:gc*,safepoint' -cp "$classes" Churn) collector
    ibrik_run "${options[@]}" >Parallel.log
    for collector in Serial G1 Z; do
        "${java[@]}" "-XX:+Use${collector}GC" "${options[@]}" >$collector.log
    done
    for collector in Parallel Serial G1 Z; do
        capture "$ibrik" report --json $collector.log
        expect_json ".logs[0] | .notes == [] and .phases != {} and (.summary | .collector == \"$collector\" and
            .pauses == $(grep --count ') Pause .*ms$' $collector.log) and .pauses > 0 and
            (.collector == \"Z\" or (.allocated_mb > 40 and .allocated_mb < 80 and .promoted_mb > 1)))"
    done
}

test_logs_of_the_concurrent_collectors() {
    local collector
    for collector in ConcMarkSweep G1 Z; do
        ibrik_run --hosted "-XX:+Use${collector}GC" -XX:+ExplicitGCInvokesConcurrent -Xmx16m '-Xlog:gc*,safepoint:file=gc.log' \
            -cp "$classes" Churn >/dev/null
        capture "$ibrik" report --json gc.log
        expect_json ".logs[0] | .notes == [] and any(.phases[]; .concurrent) and (.summary | .collector == \"$collector\" and
            .pauses == $(grep --count ') Pause .*ms$' gc.log) and .stalls == $(grep --count ' Stall (.*ms$' gc.log) and
            .allocated_mb > 30 and .allocated_mb < 100)"
    done
}

slow_test_page_in_a_browser() {
    write_hostile_log
    write_log_of_zgc
    "$ibrik" report gc.log z.log '@<b>.log' -o report.html >/dev/null
    show_page report.html
    (($(grep --only-matching 'data-drawn="' "$out" | wc --lines) == 12)) || fail "expected twelve charts"
    grep --quiet --fixed-strings '<td>&lt;/script&gt;&lt;img src=x' "$out" || fail "expected the name as text"
}

slow_test_a_gigabyte_in_bounded_memory() {
    ulimit -v $((160 * 1024))
    awk 'BEGIN { for (i = 1; i <= 12000000; i++)
        printf "[%d.%03ds][info][gc] GC(%d) Pause Young (Allocation Failure) 20M->4M(30M) 0.%03dms\n",
            i / 1000, i % 1000, i - 1, i % 500 + 1 }' | capture_report
    expect_json '.logs[0] | .summary.pauses == 12000000 and .summary.total_pause_ms == 3006000 and
        .pause_percentiles_ms.p99 == 0.495 and (.timeline | length) <= 1024'
}

test_a_window_limits_the_figures() {
    write_log
    sed -e '7a [1.010s][info][gc] Measured window begins' -e '10a [2.010s][info][gc] Measured window ends' \
        gc.log >marked.log
    capture "$ibrik" report --json marked.log --window all marked.log --window 1.01-2.01 gc.log --window 2- gc.log
    expect_json '.logs[0] | .timeline[0].time_s == 0.04 and .noise != {} and (.summary | .covers == "window" and
        .start_s == 1.01 and .duration_s == 1 and .total_pause_ms == 20 and .allocation_mb_per_s == 170)'
    expect_json '[.logs[].summary.pauses] == [1, 3, 1, 1] and .logs[0].summary == .logs[2].summary'
    grep --quiet 'some of these figures are for a window' "$err" || fail "expected a warning"
    capture "$ibrik" report --window 5- gc.log
    expect_refusal 'gc.log: it ends before that window'
    capture "$ibrik" report --window 3-2 gc.log
    expect_refusal '--window takes'
    capture "$ibrik" report gc.log --window all
    expect_refusal 'logs that follow'
    "$ibrik" run --hosted -Xmn4m -Xlog:gc:file=racers.log -cp "$classes" Racers >/dev/null
    capture "$ibrik" report --json racers.log --window all racers.log
    expect_json '[.logs[].pauses_by_cause | [.["Pause Full (System.gc())"].count, length]] == [[null, 1], [2, 2]]'
}

# Two threads stall from 1.90 and from 1.85 until about 2 s, and a pause lies within.
write_log_of_zgc() {
    cat >z.log <<'END'
[0.000s] Using The Z Garbage Collector
[1.000s] GC(0) Garbage Collection (Warmup)
[1.002s] GC(0) Pause Mark Start 2.000ms
[1.500s] GC(0) Concurrent Mark 498.000ms
[1.880s] GC(0) Pause Relocate Start 1.000ms
[1.950s] Allocation Stall (a (b) 9ms) 50.000ms
[2.000s] Allocation Stall (main) 150.000ms
[2.000s] GC(0)  Capacity:   40M (83%)   48M (100%)   48M (100%)   46M (96%)   48M (100%)   40M (83%)
[2.000s] GC(0)      Used:   30M (62%)   48M (100%)   48M (100%)   24M (50%)   48M (100%)   24M (50%)
[2.000s] GC(0) Allocated:     -         18M (38%)    18M (38%)    20M (42%)     -            -
[2.000s] GC(0) Garbage Collection (Warmup) 30M(62%)->24M(50%)
[3.000s] Relocation Stall (main) 4.000ms
[4.000s] GC(1)      Used:   44M (92%)   48M (100%)   48M (100%)   20M (42%)   48M (100%)   20M (42%)
[4.000s] GC(1) Allocated:     -          4M (8%)      4M (8%)     10M (21%)     -            -
[4.000s] GC(1) Garbage Collection (Allocation Rate) 44M(92%)->20M(42%)
END
}

test_stalls_and_concurrent_cycles() {
    write_log_of_zgc
    sed -E 's/(GC\(.\) )([^G])/\1y: \2/; s/Garbage (Collection .*)/Minor \1/;
        s/%\)->.*/& 1.000s/' z.log >generational.log
    capture "$ibrik" report --json z.log generational.log
    expect_json '.logs[0].summary == .logs[1].summary and (.logs[0].summary | .pauses == 2 and .stalls == 3 and
        .total_stall_ms == 204 and .concurrent_cycles == 2 and .allocation_mb_per_s == 20 and .peak_capacity_mb == 46)'
    expect_json '.logs[0] | .stall_percentiles_ms.p50 == 50 and .stalls_by_cause["Allocation Stall"].count == 2 and
        .phases["Concurrent Mark"].concurrent and .minimum_mutator_utilisation_percent["200 ms"] == 99 and
        (.utilisation_with_stalls_percent | [.["100 ms", "200 ms", "1000 ms"]] == [0, 25, 84.8])'
}

# The sweep frees 5 MB between two young collections, which the heap's growth alone would miss.
test_allocation_beside_a_concurrent_sweep() {
    cat >cms.log <<'END'
[0.000s] Using Concurrent Mark Sweep
[1.000s] GC(0) ParNew: 8192K->1024K(9216K)
[1.000s] GC(0) CMS: 0K->6144K(20480K)
[1.000s] GC(0) Pause Young (Allocation Failure) 8M->7M(29M) 1.000ms
[1.100s] GC(1) Pause Initial Mark 9M->9M(29M) 1.000ms
[1.500s] GC(1) Concurrent Sweep 100.000ms
[1.501s] GC(1) Concurrent Reset 1.000ms
[2.000s] GC(2) ParNew: 9216K->1024K(9216K)
[2.000s] GC(1) Old: 6144K->1024K(20480K)
[2.000s] GC(2) CMS: 1024K->2048K(20480K)
[2.000s] GC(2) Pause Young (Allocation Failure) 10M->3M(29M) 1.000ms
END
    capture "$ibrik" report --json cms.log
    expect_json '.logs[0].summary | .collector == "ConcMarkSweep" and .pauses == 3 and .concurrent_cycles == 1 and
        .allocated_mb == 16 and .promoted_mb == 7'
}
