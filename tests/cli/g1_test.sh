# shellcheck shell=bash disable=SC2154 # harness.sh sets the variables
# G1's states and flags, seen through its log.

# scenario NAME OPTION...
# The goal is out of reach, so that no decision depends on time.
scenario() {
    ((${#machine[@]})) || machine=(--hosted --cpus 2)
    run -XX:+UseG1GC -XX:MaxGCPauseMillis=100000 -XX:+VerifyAfterGC -XX:+VerifyDuringGC -Xlog:gc "${@:2}" -cp "$classes" G1Scenarios "$1"
}

expect_logged() {
    expect_status 0
    for line in "$@"; do
        expect_line "$line"
    done
}

mixed() {
    scenario mixed -Xmn8m -Xms96m -Xmx96m -XX:+ExplicitGCInvokesConcurrent "$@"
}

test_a_cycle_leads_to_mixed_collections() {
    mixed -Xlog:gc+marking
    expect_logged 'Pause Young \(Concurrent Start\) \(System.gc\(\)\)' 'Concurrent Scan Root Regions' 'Concurrent Mark Cycle [0-9.]+ms' \
        'Pause Remark' 'Concurrent Rebuild Remembered Sets' 'Pause Cleanup' 'Pause Young \(Prepare Mixed\) \(G1 Evacuation Pause\)' \
        'Pause Young \(Mixed\)' '^old generation halved: true$'
    expect_no_line 'Pause Full'
}

test_mixed_collections_run_booted_with_cores_for_marking() {
    machine=(--cpus 4)
    mixed -XX:ConcGCCores=2 -XX:-VerifyAfterGC
    expect_logged 'Pause Young \(Mixed\)' '^old generation halved: true$'
}

test_flags_choose_the_candidates() {
    for flag in G1HeapWastePercent=90 G1MixedGCLiveThresholdPercent=0; do
        mixed "-XX:$flag"
        expect_logged 'Pause Cleanup'
        expect_no_line Mixed
    done
    mixed -XX:G1MixedGCCountTarget=1
    [[ $(grep --count 'Young (Mixed)' "$out") == 1 ]] || fail 'expected one mixed collection'
}

test_young_collections_free_humongous_objects() {
    scenario humongous -Xms64m -Xmx64m -Xmn4m -Xlog:gc+heap
    expect_logged 'Humongous regions: 6->6$' 'Humongous regions: 6->0$' 'Pause Young \(Normal\) \(G1 Humongous Allocation\)'
    expect_no_line 'Pause Remark|G1 Compaction Pause'
    scenario humongous -Xms64m -Xmx64m -Xmn4m -Xlog:gc+heap -XX:-G1EagerReclaimHumongousObjects
    expect_logged 'Humongous regions: 18->18$'
}

test_an_evacuation_that_runs_out_of_room_loses_nothing() {
    scenario burst -Xms32m -Xmx32m -XX:G1ReservePercent=0 -XX:G1MaxNewSizePercent=90
    expect_logged 'To-space exhausted'
}

test_marking_starts_at_the_occupancy_asked_for() {
    scenario occupancy -Xms64m -Xmx64m -XX:MaxTenuringThreshold=0 -XX:InitiatingHeapOccupancyPercent=20
    expect_logged 'Pause Young \(Concurrent Start\) \(G1 Evacuation Pause\)'
    scenario occupancy -Xms64m -Xmx64m -XX:MaxTenuringThreshold=0
    expect_logged 'Pause Young \(Normal\)'
    expect_no_line Concurrent
}

test_region_sizes_are_powers_of_two_up_to_32_megabytes() {
    for case in '-Xmx64m 1' '-XX:G1HeapRegionSize=3m 4' '-XX:G1HeapRegionSize=1k 1' '-XX:G1HeapRegionSize=32m 32'; do
        scenario occupancy -Xmx256m -Xlog:gc+init "${case% *}"
        expect_logged "Heap Region Size: (${case#* }M|$((${case#* } * 1024))K)"
    done
    scenario occupancy -Xmx32m -XX:G1HeapRegionSize=32m
    expect_refusal 'Too small maximum heap'
}

test_the_beans_have_hotspots_names() {
    machine=(--hosted --cpus 3)
    scenario beans -Xmx64m -XX:ConcGCCores=1
    expect_logged '^G1 Young Generation true G1 Eden Space, G1 Survivor Space, G1 Old Gen$' \
        '^G1 Old Generation true G1 Eden Space, G1 Survivor Space, G1 Old Gen$' '^processors 2$'
}

test_the_collector_must_leave_a_core() {
    scenario beans -XX:ConcGCCores=2
    expect_refusal 'must leave a core'
    machine=(--hosted --cpus 3)
    scenario beans -XX:ConcGCCores=1 -XX:CompilerCore=2
    expect_refusal 'which -XX:ConcGCCores has'
}
