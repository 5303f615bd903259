# shellcheck shell=bash disable=SC2154,SC2034 # harness.sh sets the variables
# Java options whose effect only a whole run shows. tests/unit/options_test.c has the parser.

test_the_reference_page_is_current() {
    capture "$ibrik" --help=markdown
    cmp --silent "$out" "$root/docs/options.md" || fail "run: make docs/options.md"
}

test_a_hotspot_deployment_starts() {
    JAVA_TOOL_OPTIONS=-Dcolour=red run -server -Xms32m -Xmx64m -XX:+UseShenandoahGC -XX:+UseStringDeduplication \
        -XX:StringTableSize=65536 -XX:+PrintCommandLineFlags -cp "$classes" Probe settings
    expect_status 0
    grep --quiet -- "-XX:MaxHeapSize=$((64 << 20)) .*-XX:+UseParallelGC" "$out" || fail "expected the flags"
    grep --quiet --line-regexp red "$out" || fail "expected the property"
    diff - "$err" <<'END' || fail "expected each notice once"
Picked up JAVA_TOOL_OPTIONS: -Dcolour=red
Ibrik warning: -XX:+UseShenandoahGC is not implemented, and selects nothing
Ibrik warning: these options have no effect here: -XX:+UseStringDeduplication -XX:StringTableSize=65536
END
}

test_the_heap_is_a_share_of_the_memory_that_a_container_would_have() {
    run --hosted -XX:MaxRAM=400m -XX:MaxRAMPercentage=50 -XX:InitialRAMPercentage=10 -XX:+PrintCommandLineFlags -version
    expect_line "-XX:MaxHeapSize=$((200 << 20)) -XX:InitialHeapSize=$((40 << 20)) "
}

test_a_core_is_kept_for_the_compiler() {
    machine=(--cpus 3)
    run -XX:CompilerCore=0 -XX:CompileThreshold=10 -XX:+PrintCompilation -cp "$classes" Probe machine
    expect_status 0
    grep --quiet --line-regexp 2 "$out" || fail "expected two processors"
    grep --quiet 'bytes of code' "$out" || fail "expected compilations"
    machine=(--hosted --cpus 2)
    run -XX:CompilerCore=2 -cp "$classes" Probe machine
    expect_status 1
    grep --quiet 'must name one of at least two cores' "$out" "$err" || fail "expected the reason"
}

test_options_that_run_no_program() {
    machine=(--hosted)
    run --version
    expect_status 0
    grep --quiet '^openjdk 17' "$out" || fail "expected the version"
    run --limit-modules java.sql --list-modules
    expect_success "$(java --limit-modules java.sql --list-modules)"
    run --dry-run -cp "$classes" Probe throw
    expect_success
}
