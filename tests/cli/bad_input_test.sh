# shellcheck shell=bash disable=SC2154 # harness.sh sets the variables
# A mistake gets one short message that names it, and status 1.

refuses() {
    run "${@:2}"
    expect_refusal "$1"
}

test_wrong_command() {
    capture "$ibrik"
    expect_refusal 'ibrik --help'
    capture "$ibrik" Hello.java
    expect_refusal "'Hello.java' is not a command"
    refuses 'needs a class, a jar or a source file'
}

test_wrong_machine_options() {
    for count in 0 -1 two 2x 256 ''; do
        refuses "--cpus needs a number from 1 to 255, not '$count'" --cpus "$count" Probe
    done
    for size in 512 1M -1G 1.5G G 2GG; do
        refuses "such as 512M or 2G, not '$size'" --memory "$size" Probe
    done
    refuses "more than this computer's" --memory 99999999999T Probe
    refuses '--memory needs a value' --memory
    refuses '--hosted takes no value' --hosted=yes Probe
    refuses '--cpus must come before the Java arguments' -ea --cpus 2 Probe
    refuses 'absent: No such file or directory' --writable absent Probe
    refuses 'Not a directory' --writable /etc/passwd Probe
    refuses 'are not shared' --writable /dev Probe
}

test_wrong_java_options() {
    refuses --frobnicate --frobnicate Probe
    refuses Frobnicate -XX:+Frobnicate Probe
    refuses -Xmx12q -Xmx12q Probe
    refuses absent.txt @absent.txt
}

test_heap_larger_than_memory() {
    refuses "a heap of 1024M does not fit in the machine's 256M" --memory 256M -Xmx1g Probe
    echo -Xms1g >arguments
    refuses 'a heap of 1024M does not fit' --memory 256M @arguments Probe
}

test_missing_class() {
    refuses 'Could not find or load main class Absent' Absent
}

test_missing_or_damaged_jar() {
    refuses 'Unable to access jarfile absent.jar' -jar absent.jar
    "$JAVA_HOME/bin/jar" --create --file damaged.jar --main-class Probe -C "$classes" .
    truncate --size -100 damaged.jar
    refuses damaged.jar -jar damaged.jar
}

test_wrong_jdk() {
    mkdir jdk
    JAVA_HOME=$PWD/absent refuses 'absent: No such file or directory' Probe
    JAVA_HOME=$PWD/jdk refuses 'is not a JDK' Probe
    echo 'JAVA_VERSION="11.0.2"' >jdk/release
    JAVA_HOME=$PWD/jdk refuses 'is version 11.0.2, but Ibrik needs 17' Probe
    capture env JAVA_HOME= PATH=/absent "$ibrik" run Probe
    expect_refusal "java\` on PATH: "
}

test_missing_qemu_or_firmware() {
    capture env PATH=/absent "$ibrik" run Probe
    expect_refusal 'QEMU is missing'
    IBRIK_OVMF=absent.fd refuses 'cannot read the OVMF firmware absent.fd' Probe
}

test_qemu_that_fails() {
    printf '#!/bin/sh\necho "no such machine" >&2\nexit 1\n' >qemu-system-x86_64
    chmod +x qemu-system-x86_64
    PATH=$PWD:$PATH refuses 'no such machine' Probe
}
