# shellcheck shell=bash disable=SC2154 # harness.sh sets the variables
# Heap dumps, noise counts, timelines and deterministic runs.

expect_match() {
    grep --quiet --extended-regexp -- "$1" "${2:-$out}" || fail "expected a line like: $1"
}

test_the_first_out_of_memory_error_dumps_the_heap() {
    mkdir dumps
    local hoard=(-Xmx16m -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=dumps -cp "$classes" Hoarder)
    run "${hoard[@]}"
    expect_status 0
    expect_match '^java.lang.OutOfMemoryError: Java heap space$'
    expect_match "^Heap dump file created \[$(stat --format %s dumps/java_pid1.hprof) bytes in "
    [[ $(head --bytes 18 dumps/java_pid1.hprof) == "JAVA PROFILE 1.0.2" ]] || fail "expected an HPROF file"
    run --hosted "${hoard[@]}"
    expect_success "java.lang.OutOfMemoryError: Java heap space" "Dumping heap to dumps/java_pid1.hprof ..." \
        "Unable to create dumps/java_pid1.hprof: File exists" caught caught
}
