# shellcheck shell=bash disable=SC2154 # harness.sh sets the variables
# Which of the host's files a program can see and change.

write_here_and_there() {
    rm -f ./*.txt '../open, too/b.txt'
    run --writable '../open, too' -cp "$classes" Probe write a.txt '../open, too/b.txt' ../closed/c.txt ../closed/old.txt link/d.txt
    expect_success written written '(Read-only file system)' '(Read-only file system)' '(Read-only file system)'
    [[ $(cat a.txt '../open, too/b.txt' ../closed/*) == xxold ]] || fail "the host's files are wrong"
}

test_only_chosen_folders_are_writable() {
    mkdir work 'open, too' closed
    echo old >closed/old.txt
    ln -s ../closed work/link
    cd work || return
    on_both_ports write_here_and_there
}

look_for_host_state() {
    probe exists /etc/passwd "/proc/$$/environ" /sys/kernel /dev/pts
    expect_success true false false false
}

test_proc_sys_and_dev_are_hidden() {
    on_both_ports look_for_host_state
}

test_temporary_files() {
    probe temporary
    expect_success kept
}

create_with_umask() {
    rm -f private shared
    (umask 077 && probe write private)
    (umask 002 && probe write shared)
    [[ $(stat --format %a private shared) == $'600\n664' ]] || fail "the modes are $(stat --format %a private shared)"
}

test_new_files_follow_the_umask() {
    on_both_ports create_with_umask
}

empty_once_mapped() {
    timeout 60 bash -c 'until [[ -e mapped ]]; do sleep 0.1; done'
    : >"$1"
}

# Linux itself maps a file that the program may not change, and answers with SIGBUS.
test_the_host_shortens_a_file_that_is_mapped_hosted() {
    mkdir work
    echo contents >data
    cd work || return
    run --hosted -cp "$classes" Mapper ../data < <(empty_once_mapped ../data)
    expect_success java.lang.InternalError
}
