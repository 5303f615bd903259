# shellcheck shell=bash disable=SC2154 # harness.sh sets the variables
# `make install` and `make deb`, and what they install.

# The runner has built everything, and its own make's settings are not for this one.
make_in_checkout() {
    capture env -u MAKEFLAGS make --directory "$root" "$@"
    expect_status 0
}

use_each_command() {
    mkdir work
    cd work || exit
    cp "$classes/Churn.class" .
    capture "$ibrik" --version
    expect_success "$("$root/build/ibrik" --version)"
    run -Xmx16m -Xlog:gc:file=gc.log -cp . Churn
    expect_status 0
    capture "$ibrik" report --json gc.log -o report.html
    expect_json '.logs[0].summary.pauses > 0'
    capture "$ibrik" sweep --json --on hosted --min-heap 8M --multiples 2 --repetitions 1 -cp . Churn
    expect_json '[.configurations[].succeeded] == [1, 1] and .runs[0].version.build != "00000000"'
    cd ..
}

test_an_installed_tree_works_wherever_it_is_moved() {
    umask 077
    make_in_checkout install DESTDIR="$PWD/it's staged" PREFIX=/opt/ibrik
    mv "it's staged/opt/ibrik" moved
    [[ -z $(find moved ! -type l ! -perm -o=r) ]] || fail "expected every file to be readable by all"
    [[ -z $(find moved -type l -lname '/*') ]] || fail "expected no absolute link"
    ibrik=$PWD/moved/bin/ibrik
    use_each_command
    make_in_checkout uninstall PREFIX="$PWD/moved"
    [[ -z $(find moved ! -type d) ]] || fail "expected no file to be left"
}

test_the_manual_page_has_every_option() {
    "$root/packaging/write-manual" "$ibrik" | sed 's/\\-/-/g' >page
    local command option
    for command in run image report sweep; do
        for option in $("$ibrik" $command --help | awk '/^  -/ { print $1 }'); do
            grep --quiet --fixed-strings -- "\\fB\\&$option" page || fail "expected $option of $command"
        done
    done
}

expect_completions() {
    local line=$1
    shift
    # shellcheck disable=SC2034 # the completion reads them
    local COMP_LINE="$ibrik $line" COMP_WORDS=("$ibrik") COMP_WORDBREAKS=' =:' COMPREPLY
    COMP_POINT=${#COMP_LINE} _ibrik || true
    [[ ${COMPREPLY[*]} == "$*" ]] || fail "'$line' was completed to '${COMPREPLY[*]}', not to '$*'"
}

test_completion() {
    # shellcheck source=/dev/null
    source "$root/packaging/completion.bash"
    expect_completions sw sweep
    expect_completions 'run --det' --deterministic
    expect_completions 'run --cpus 2 -XX:+UseSer' +UseSerialGC
    expect_completions 'run -XX:TimelineF' TimelineFile=
    expect_completions 'image -Xmx' -Xmx
    expect_completions 'report --w' --window
    expect_completions 'sweep --collectors Serial,Eps' Serial,Epsilon
    expect_completions 'run -jar '
}

test_a_java_that_is_a_script_leads_to_its_jdk() {
    mkdir -p shims
    printf '#!/bin/sh\nexec "%s/bin/java" "$@"\n' "$JAVA_HOME" >shims/java
    chmod +x shims/java
    capture env -u JAVA_HOME PATH="$PWD/shims:$PATH" "$ibrik" run --hosted -XshowSettings:properties -version
    grep --quiet --fixed-strings "java.home = $(realpath "$JAVA_HOME")" "$err" || fail "expected that JDK"
}

slow_test_the_debian_package() {
    make_in_checkout deb
    local package
    package=$root/build/$("$ibrik" --version | tr ' ' _)_amd64.deb
    expect_line 'libjansson.*openjdk-17.*qemu-system-x86' <(dpkg-deb --field "$package" Depends)
    dpkg-deb --extract "$package" unpacked
    ibrik=$PWD/unpacked/usr/bin/ibrik
    use_each_command
    capture "$ibrik" image -o stick.img --power-off -cp work Churn
    expect_status 0
    run --image stick.img
    expect_status 0
}
