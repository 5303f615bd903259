# shellcheck shell=bash disable=SC2034,SC2154 # harness.sh sets the variables
# ZGC's flags and log.

# zgc SOURCE OPTION...
zgc() {
    javac -d . "$1"
    machine=(--hosted --cpus 2)
    run -XX:+UseZGC "${@:2}" -cp . "$(basename "$1" .java)"
    expect_status 0
}

# program NAME STATEMENTS
program() {
    echo "public class $1 { static Object sink; public static void main(String[] a) throws Exception { $2 } }" >"$1.java"
}

test_a_full_heap_stalls_and_is_compacted_in_place() {
    zgc "$root/tests/java/zgc/FullHeap.java" -Xmx8m '-Xlog:gc*'
    expect_line '\] Using The Z Garbage Collector$'
    expect_line '\] Allocation Stall \(main\) [0-9]+\.[0-9]{3}ms$'
    expect_line 'GC\([0-9]+\) Garbage Collection \(Allocation Stall\) [0-9]+M\([0-9]+%\)->[0-9]+M\([0-9]+%\)$'
    expect_line 'In-Place: [1-9]'
    for phase in 'Pause Mark Start' 'Concurrent Mark' 'Pause Mark End' 'Concurrent Process Non-Strong References' \
        'Concurrent Reset Relocation Set' 'Concurrent Select Relocation Set' 'Pause Relocate Start' 'Concurrent Relocate'; do
        expect_line "GC\(0\) $phase [0-9]+\.[0-9]{3}ms$"
    done
}

test_an_interval_starts_cycles_in_an_idle_program() {
    program Idle 'var bean = java.lang.management.ManagementFactory.getGarbageCollectorMXBeans().get(0);
        while (bean.getCollectionCount() < 3) Thread.sleep(10);'
    zgc Idle.java -Xmx1g -XX:ZCollectionInterval=0.02 -Xlog:gc
    expect_line 'GC\(1\) Garbage Collection \(Timer\)'
}

test_a_soft_maximum_starts_cycles_early() {
    program Churn 'for (int i = 0; i < 15000; i++) sink = new byte[4096]; System.gc();'
    zgc Churn.java -Xmx1g -Xlog:gc
    expect_line 'GC\(0\) Garbage Collection \(System.gc\(\)\)'
    zgc Churn.java -Xmx1g -XX:SoftMaxHeapSize=32m -Xlog:gc
    expect_line 'GC\(0\) Garbage Collection \(Warmup\)'
}

test_sizes_beyond_its_limits_are_refused() {
    machine=(--hosted)
    run -XX:+UseZGC -Xmx16g -cp "$classes" Probe
    expect_refusal 'A heap of 16384 MB is larger than the limit of 15360 MB'
    run -XX:+UseZGC -Xmx32m -XX:SoftMaxHeapSize=64m -cp "$classes" Probe
    expect_refusal 'SoftMaxHeapSize must be less than or equal to the maximum heap size'
}
