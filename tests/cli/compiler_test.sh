# shellcheck shell=bash disable=SC2154,SC2034 # harness.sh sets the variables
# What the compiler decides, as -XX:+PrintCompilation shows it.

test_a_cast_of_null_is_not_compiled_again_and_again() {
    machine=(--hosted)
    run -Xbatch -XX:+PrintCompilation -cp "$classes" NullCasts
    expect_status 0
    grep --quiet --line-regexp 300000 "$out" || fail "expected the count"
    count=$(grep --count 'NullCasts::' "$out")
    ((count >= 1 && count <= 3)) || fail "expected each method to be compiled once, not $count compilations"
}
