# shellcheck shell=bash disable=SC2154,SC2034 # harness.sh sets the variables, and the tests read them
# Helpers for tests that boot a stick in plain QEMU, as on a PC.

# copy_stick [--power-off] JAVA-ARGUMENT...: leaves in stick.img a stick with all of $classes on its class path. To
# make an image takes seconds, so it is a copy of one that the tests share, with other arguments written on it.
copy_stick() {
    local shared=$root/build/tests/shared.img
    (
        flock 9
        [[ $shared -nt $ibrik && $shared -nt $ibrik.efi && $shared -nt $classes/compiled ]] ||
            "$ibrik" image -o "$shared" --room 50M -cp "$classes" Traveller >/dev/null
        cp "$shared" stick.img
    ) 9>"$shared.lock"
    if [[ $1 == --power-off ]]; then
        echo 'power-off = yes' | put_on_stick ibrik/settings.txt
        shift
    fi
    printf '"%s"\n' -cp "$classes" "$@" | put_on_stick arguments.txt
}

put_on_stick() {
    mcopy -o -i stick.img@@1M - "::/$1"
}

# boot_pc IMAGE QEMU-OPTION...: boots a stick in plain QEMU, on USB, with no `ibrik run` for the kernel to talk to.
# The serial port is standard input and output. The options come last, and so override those here.
boot_pc() {
    boot_pc_with_drive "$1" -device qemu-xhci,id=usb -device usb-storage,drive=stick,bootindex=0 "${@:2}"
}

# The same, where the options attach the drive `stick`. $firmware chooses among Debian's builds of OVMF.
boot_pc_with_drive() {
    cp "/usr/share/OVMF/OVMF_VARS_4M${variables:-}.fd" .variables
    timeout --foreground 170 qemu-system-x86_64 -nodefaults -no-user-config -display none -serial stdio \
        -machine "${board:-q35}" -accel tcg,thread=multi -cpu max -smp 2 -m 512M \
        -drive "if=pflash,format=raw,readonly=on,file=/usr/share/OVMF/OVMF_CODE_4M${firmware:-}.fd" \
        -drive if=pflash,format=raw,file=.variables -drive "if=none,id=stick,format=raw,file=$1" "${@:2}"
}

# await_on_screen TEXT PROCESS: the process boots a PC whose serial port goes to $out.
await_on_screen() {
    await_while_running "$2" grep --quiet --text --no-messages --fixed-strings -- "$1" "$out"
}

# boot_pc_until TEXT IMAGE QEMU-OPTION...: for a PC that stays on. Cuts its power once it has shown the text.
boot_pc_until() {
    rm -f "$out"
    boot_pc "${@:2}" -pidfile .pc </dev/null >"$out" 2>"$err" &
    await_on_screen "$1" $!
    kill "$(<.pc)"
    wait $!
}

expect_on_screen() {
    local text
    for text; do
        grep --quiet --text --fixed-strings -- "$text" "$out" || fail "expected on the screen: $text"
    done
}

monitor_options=(-chardev 'pipe,id=monitor,path=monitor' -mon 'monitor,mode=control')

# Before QEMU starts with $monitor_options.
open_monitor() {
    rm -f monitor.in monitor.out
    mkfifo monitor.in monitor.out
    exec {to_monitor}<>monitor.in {from_monitor}<>monitor.out
    echo '{"execute": "qmp_capabilities"}' >&"$to_monitor"
}

# Returns once QEMU has carried the command out.
monitor() {
    local reply
    jq --null-input --compact-output --arg line "$*" \
        '{execute: "human-monitor-command", arguments: {"command-line": $line}, id: "mine"}' >&"$to_monitor"
    until [[ ${reply:-} == *'"mine"'* ]]; do
        read -r -t 60 -u "$from_monitor" reply || fail "QEMU did not answer: $*"
    done
    [[ $reply =~ \"return\":\ \"(OK\\r\\n)?\" ]] || fail "$*: $reply"
}
