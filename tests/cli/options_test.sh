# shellcheck shell=bash disable=SC2154,SC2034 # harness.sh sets the variables
# Java options whose effect only a whole run shows. tests/unit/options_test.c has the parser.

test_the_reference_page_is_current() {
    capture "$ibrik" --help=markdown
    cmp --silent "$out" "$root/docs/options.md" || fail "run: make docs/options.md"
}

test_a_hotspot_deployment_starts() {
    JAVA_TOOL_OPTIONS=-Dcolour=red run -server -Xms32m -Xmx64m -XX:+UseG1GC -XX:+UseStringDeduplication \
        -XX:ReservedCodeCacheSize=64m -XX:+PrintCommandLineFlags -cp "$classes" Probe settings
    expect_status 0
    grep --quiet -- "-XX:MaxHeapSize=$((64 << 20)) .*-XX:+UseParallelGC" "$out" || fail "expected the flags"
    grep --quiet --line-regexp red "$out" || fail "expected the property"
    diff - "$err" <<'END' || fail "expected each notice once"
Picked up JAVA_TOOL_OPTIONS: -Dcolour=red
Ibrik warning: -XX:+UseG1GC is not implemented, and selects nothing
Ibrik warning: these options have no effect here: -XX:+UseStringDeduplication -XX:ReservedCodeCacheSize=64m
END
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
