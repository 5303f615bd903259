# shellcheck shell=bash disable=SC2154 # harness.sh sets the variables
# The collectors' flags, seen through the log of the programs in examples/gc.

# try_example NAME OPTION...
try_example() {
    [[ -f $1.class ]] || javac -d . "$root/examples/gc/$1.java"
    ((${#machine[@]})) || machine=(--hosted --cpus 2)
    run "${@:2}" -cp . "$1"
}

example() {
    try_example "$@"
    expect_status 0
}

test_each_collector_runs_in_ten_megabytes() {
    for name in Serial ParNew Parallel SemiSpace MarkSweep MarkCompact; do
        example Collectors -Xmx10m "-XX:+Use${name}GC" -Xlog:gc -XX:+VerifyAfterGC
        expect_line "^\[[0-9]+\.[0-9]{3}s\]\[info\]\[gc\] Using $name$"
        expect_line '\[gc\] GC\(0\) Pause (Young|Full) \(Allocation Failure\) [0-9]+M->[0-9]+M\((9|10)M\) [0-9]+\.[0-9]{3}ms$'
    done
}

cms() {
    example "$1" -XX:+UseConcMarkSweepGC -XX:+VerifyDuringGC -Xlog:gc,gc+heap "${@:2}"
}

test_cms_runs_in_ten_megabytes() {
    cms Collectors -Xmx10m -XX:+VerifyAfterGC
    expect_line '\] Using Concurrent Mark Sweep$'
    expect_line 'GC\(0\) ParNew: [0-9]+K->[0-9]+K\([0-9]+K\)$'
}

test_cms_collects_the_old_generation_concurrently() {
    cms ConcurrentCycles -Xms64m -Xmx64m -Xmn8m -XX:CMSInitiatingOccupancyFraction=30
    local time='[0-9]+\.[0-9]{3}ms$' phase
    for phase in 'Initial Mark' Remark; do
        expect_line "GC\([0-9]+\) Pause $phase [0-9]+M->[0-9]+M\([0-9]+M\) $time"
    done
    for phase in Mark Preclean Sweep Reset; do
        expect_line "GC\([0-9]+\) Concurrent $phase $time"
    done
    expect_line 'GC\([0-9]+\) Old: [0-9]+K->[0-9]+K\([0-9]+K\)$'
    awk -F '[ K]+' '/ CMS: / { sub(/.*->/, ""); old = $1 } /Initial Mark [0-9]/ { exit !(old >= 56 * 1024 * 0.3) }' "$out" ||
        fail "expected the first cycle at 30%"
}

test_cms_compacts_when_no_cycle_has_made_room() {
    cms ConcurrentCycles -Xms32m -Xmx32m -Xmn8m -XX:CMSInitiatingOccupancyFraction=100 -XX:+UseCMSInitiatingOccupancyOnly
    expect_line 'Pause Full \(Allocation Failure\)'
    expect_no_line 'Pause Remark'
}

test_cms_fills_gaps_and_compacts_those_that_are_too_small() {
    cms Fragmentation -Xms32m -Xmx32m -Xmn4m -XX:MaxTenuringThreshold=0 -XX:+ExplicitGCInvokesConcurrent \
        -XX:CMSInitiatingOccupancyFraction=100 -XX:+UseCMSInitiatingOccupancyOnly -XX:+VerifyAfterGC -Xlog:gc+promotion
    expect_line 'Promotion failed' <(sed --quiet '/small objects fit/,$p' "$out")
    [[ $(sed '/small objects fit/q' "$out") != *'Pause Full'* ]] || fail "expected small objects to fill the gaps"
}

test_cms_unloads_classes_in_a_cycle() {
    cms ClassUnloading -XX:MetaspaceSize=4m -Xlog:class+unload
    expect_line 'Pause Remark'
    expect_line 'unloading class'
    expect_no_line 'Pause Full \(Metadata'
}

test_epsilon_never_collects() {
    try_example Collectors -Xmx32m -XX:+UseEpsilonGC -verbose:gc
    expect_status 3
    expect_line '^Terminating due to java.lang.OutOfMemoryError: Java heap space$'
    [[ $(<"$out") != *Pause* ]] || fail "expected no pause"
}

test_the_log_takes_outputs_and_decorators() {
    machine=(--cpus 2)
    example Collectors -Xmx32m -Xlog:gc::none '-Xlog:gc*,safepoint:file=gc-%p.log:time,uptimemillis,tags'
    expect_line '^GC\(1\) Pause Young'
    expect_line '^\[20[0-9]{2}-[0-9-]{5}T[0-9:.]{12}\+0000\]\[[0-9]+ms *\]\[gc,start *\] GC\(0\) Pause Young' gc-1.log
    expect_line 'GC\(0\) PSYoungGen: [0-9]+K\([0-9]+K\)->[0-9]+K\([0-9]+K\) Eden: ' gc-1.log
    expect_line 'Reaching safepoint: [0-9]+ ns' gc-1.log
    expect_line '\[gc,heap,exit *\]  ParOldGen +total' gc-1.log
    try_example Collectors -Xlog:gc:file=/nowhere/gc.log
    expect_refusal /nowhere/gc.log
}

test_objects_age_and_the_threshold_follows_them() {
    example Tenuring -Xmx40m -Xmn20m -XX:MaxTenuringThreshold=3 -Xlog:gc+heap,gc+age=trace
    expect_line 'Eden: 16[0-9]{3}K\(16384K\)->0K\(16384K\) From: 0K\(2048K\)'
    expect_line 'Desired survivor size 1048576 bytes, new threshold 3 \(max threshold 3\)'
    expect_line '- age   3: '
    expect_no_line '- age   4: '
    expect_line 'new threshold 1 '
    example Tenuring -Xmx40m -Xmn20m -XX:SurvivorRatio=3 -XX:TargetSurvivorRatio=75 -Xlog:gc+age=debug
    expect_line 'Desired survivor size 3145728 bytes'
}

test_big_objects_start_old() {
    example Collectors -Xmx32m -XX:+UseSerialGC -XX:PretenureSizeThreshold=300 -XX:+VerifyBeforeGC -Xlog:gc
    expect_line 'Pause Full \(Allocation Failure\)'
    example Collectors -Xmx32m -XX:+UseSerialGC -XX:PretenureSizeThreshold=500 -Xlog:gc
    expect_no_line 'Pause Full'
}

test_allocation_works_with_any_buffers() {
    for option in -XX:-UseTLAB -XX:TLABSize=1 -XX:TLABSize=1g -XX:ParallelGCThreads=1 -XX:ParallelGCThreads=99 -Xmn1k; do
        example Collectors -Xmx16m "$option"
        expect_success 'kept 10000 arrays'
    done
}

test_a_failed_promotion_is_recovered() {
    example PromotionFailure -Xms32m -Xmx32m -Xmn24m -Xlog:gc,gc+promotion -XX:+VerifyBeforeGC -XX:+VerifyAfterGC
    expect_line 'Promotion failed'
    expect_line '^kept 22000 arrays$'
}

test_large_arrays_are_remapped() {
    example LargeArrays -Xms128m -Xmx128m -Xlog:gc+phases
    expect_line 'Remapping Phase'
    expect_line '^found room'
}

test_the_heap_grows_and_shrinks() {
    example GrowAndShrink -Xms16m -Xmx256m
    expect_line '^at first: 1[56] MB$'
    expect_line '^holding 100 MB: [12][0-9]{2} MB$'
    expect_line '^after letting go: [12][0-9] MB$'
    example GrowAndShrink -Xms16m -Xmx256m -XX:+DisableExplicitGC
    expect_line '^after letting go: [12][0-9]{2} MB$'
}

test_metaspace_pressure_unloads_classes() {
    example ClassUnloading -XX:MetaspaceSize=16m -XX:MaxMetaspaceSize=20m -Xlog:gc
    expect_line 'Pause Full \(Metadata GC Threshold\)'
}

test_classes_that_cannot_be_unloaded_start_no_collection() {
    machine=(--hosted --cpus 2)
    run -XX:MetaspaceSize=2m -Xlog:gc,gc+heap+exit com.sun.tools.javac.Main -d . "$root/examples/gc/Collectors.java"
    expect_status 0
    expect_line 'Metaspace +used [0-9]{5}K'
    expect_no_line 'Metadata GC Threshold'
}

test_the_young_generation_starts_small_unless_a_size_is_given() {
    example Collectors -Xmx2g -Xlog:gc+heap
    expect_line 'GC\(0\) .*Eden: [0-9]+K\(26[0-9]{3}K\)'
    example Collectors -Xms150m -Xmx2g -Xlog:gc+heap
    expect_line 'GC\(0\) .*Eden: [0-9]+K\(40[0-9]{3}K\)'
}

test_sizes_that_cannot_work_are_refused() {
    try_example Collectors -Xmx1m
    expect_refusal 'Too small maximum heap'
    try_example Collectors -Xms64m -Xmx32m
    expect_refusal 'Initial heap size set to a larger value than the maximum heap size'
}

test_each_kind_of_memory_has_its_error() {
    example RunningOut -Xmx32m -Xss256k -XX:MaxDirectMemorySize=8m -XX:GCTimeLimit=0 -XX:GCHeapFreeLimit=30
    expect_success 'java.lang.OutOfMemoryError: Java heap space' \
        'java.lang.OutOfMemoryError: Requested array size exceeds VM limit' \
        'java.lang.OutOfMemoryError: Cannot reserve 1048576 bytes of direct buffer memory (allocated: 8388608, limit: 8388608)' \
        'java.lang.StackOverflowError' \
        'java.lang.OutOfMemoryError: GC overhead limit exceeded'
}

# Every collection misses the first goal, and none the second.
test_the_young_generation_grows_toward_its_goal() {
    example Collectors -Xms24m -Xmx96m -XX:GCTimeRatio=1000000 -Xlog:gc+heap
    expect_line 'Eden: .*->0K\(26[0-9]{3}K\)'
    example Collectors -Xms24m -Xmx96m -XX:GCTimeRatio=0 -Xlog:gc+heap
    expect_no_line 'Eden: .*->0K\([0-9]{5}K\)'
}
