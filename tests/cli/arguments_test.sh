# shellcheck shell=bash disable=SC2154 # harness.sh sets the variables
# `ibrik run` takes what `java` takes.

test_help_and_version() {
    capture "$ibrik" --help
    expect_status 0
    for option in --cpus --memory --hosted --writable --gdb -jar -Xmx JAVA_HOME; do
        grep --quiet -- "$option" "$out" || fail "the help does not mention $option"
    done
    capture "$ibrik" --version
    grep --quiet --line-regexp 'ibrik [0-9.]*' "$out" || fail "expected a version"
}

pass_arguments() {
    probe echo '' 'two words' 'a,b' '--cpus' 'grüße €😀' $'line\nbreak' '@file' '*'
    expect_success '[]' '[two words]' '[a,b]' '[--cpus]' '[grüße €😀]' $'[line\nbreak]' '[@file]' '[*]'
}

test_program_arguments_arrive_unchanged() {
    on_both_ports pass_arguments
}

pass_settings() {
    SHAPE='round, é' run -ea -Xint -Xss2m -Xms16m -Xmx32m '-Dcolour=dark, red' -cp "$classes" Probe settings
    expect_success 'dark, red' 'round, é' "$PWD" true
}

test_properties_environment_and_awkward_working_directory() {
    mkdir 'a, b=é'
    cd 'a, b=é' || return
    on_both_ports pass_settings
}

test_argument_file() {
    printf '# a comment\r\n-cp "%s"\r\n"-Dcolour=light blue" Probe\r\n' "$classes" >arguments
    SHAPE=flat run @arguments settings
    expect_success 'light blue' flat "$PWD" false
}

test_jar_and_class_path_wildcard() {
    mkdir libraries
    "$JAVA_HOME/bin/jar" --create --file libraries/probe.jar --main-class Probe -C "$classes" .
    run -jar libraries/probe.jar echo jar
    expect_success '[jar]'
    run -cp 'absent:libraries/*' Probe echo wildcard
    expect_success '[wildcard]'
}

test_source_file() {
    echo 'class Greeting { public static void main(String[] a) { System.out.println(a[0]); } }' >Greeting.java
    run Greeting.java compiled
    expect_success compiled
}

test_cores_and_memory_follow_the_options() {
    local gibibytes=$(($(getconf _PHYS_PAGES) * $(getconf PAGESIZE) / 3 >> 30 | 1))
    run --cpus=3 "-Xmx${gibibytes}g" -XX:+UseMarkCompactGC -cp "$classes" Probe machine
    expect_success 3 $gibibytes
    run --memory 2G -cp "$classes" Probe machine
    expect_success "$(nproc)" 1
}

test_runs_in_128_megabytes() {
    run --memory 128M -cp "$classes" Probe echo small
    expect_success '[small]'
}
