# shellcheck shell=bash disable=SC2154 # harness.sh sets the variables
# `make soak` and `make boots`, in short.

# runner CLASS SETTING...: as make starts it, but with no packages to install.
runner() {
    capture env --chdir "$root" "${@:2}" "$JAVA_HOME/bin/java" -XX:TieredStopAtLevel=1 -cp build/tests/runner "$1"
}

test_the_soak_passes_until_something_leaks() {
    runner SoakRunner ON=hosted ONLY=Plugin MINUTES=0 OPTIONS=
    expect_status 0
    runner SoakRunner ON=hosted ONLY=Plugin MINUTES=0 OPTIONS=-Dleak=2000000
    expect_status 1
    expect_line '^LEAK: pages rose by'
}

test_a_boot_loses_no_page() {
    runner BootRunner ON=booted2 COUNT=1 OPTIONS=
    expect_status 0
}
