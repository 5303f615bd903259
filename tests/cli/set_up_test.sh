# shellcheck shell=bash disable=SC2154 # harness.sh sets the variables
# scripts/set-up, with stand-ins for the package tools as the only programs on PATH.

stand_in() {
    printf '#!/bin/bash\n%s\n' "$2" >"$1"
    chmod +x "$1"
}

set_up() {
    capture env PATH="$PWD" "$root/scripts/set-up" "$@"
    expect_status 0
}

test_only_missing_packages_are_installed() {
    stand_in apt-get 'echo apt-get "$@"'
    stand_in sudo '"$@"'
    ln -s "$(command -v env)" env
    stand_in dpkg-query 'echo installed'
    set_up test lint
    expect_output
    stand_in dpkg-query 'case "$*" in *nasm) exit 1 ;; *ovmf) echo not-installed ;; *) echo installed ;; esac'
    set_up
    expect_output 'Installing missing packages: nasm ovmf' 'apt-get update -qq' \
        'apt-get install -qq --no-install-recommends nasm ovmf'
}

test_other_systems_get_a_list() {
    set_up
    grep --quiet 'nasm .* ovmf' "$out" || fail "expected the packages"
}
