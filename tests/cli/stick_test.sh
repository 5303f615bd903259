# shellcheck shell=bash disable=SC2154,SC2034 # harness.sh sets and reads the variables
# Sticks that boot: under `ibrik run --image`, and in plain QEMU as on a PC.

make_stick() {
    "$ibrik" image -o stick.img "$@" >/dev/null
}

build_saboteur() {
    local jdk
    jdk=$(dirname "$(dirname "$(realpath "$(command -v javac)")")")
    mkdir native
    gcc -shared -fPIC -I "$root" -I "$jdk/include" -I "$jdk/include/linux" "$root/tests/cli/saboteur.c" \
        -o native/libsaboteur.so
}

# The firmware's store keeps even the variables that it has deleted.
has_set_boot_next() {
    [[ $(strings --encoding l .variables) == *BootNext* ]]
}

expect_saved() {
    [[ $(mtype -i stick.img@@1M "::/results/$1") == "$2" ]] || fail "expected in results/$1: $2"
}

# Presses Enter on the serial port once the text has appeared. The PC must not have powered off before.
boot_and_press_enter() {
    local text=$1
    rm -f "$out" keys
    mkfifo keys
    boot_pc stick.img "${@:2}" <keys >"$out" 2>"$err" &
    local pc=$!
    exec 3>keys
    await_on_screen "$text" "$pc"
    (trap '' PIPE && while printf '\r' >&3; do sleep 0.2; done) 2>/dev/null
    exec 3>&-
    wait "$pc" || fail "expected the PC to power off"
}

test_a_stick_runs_like_java_and_brings_its_results_home() {
    mkdir -p data/empty
    echo content >data/größe.txt
    echo short >é.txt
    make_stick --add data --add é.txt --add "$PWD/é.txt" --env 'SHAPE=flat # and=wide' --cpus 3 --isolate \
        -Xlog:gc:logs/gc.log \
        -cp "$classes" Traveller 'say=a "b" \c #d' say= $'say=é\n😀' warn=careful cores german variable=SHAPE \
        read=é.txt "map=$PWD/é.txt" list=data write=data/größe.txt write=/jdk/new input exit=3
    run --cpus 4 --image stick.img <<<typed
    expect_status 3
    expect_output '[a "b" \c #d]' '[]' '[é' '😀]' 'cores 2' 1.234,50 'flat # and=wide' short short '[empty, größe.txt]' \
        written '/jdk/new: Read-only file system' typed
    cp "$out" shown
    "$ibrik" results stick.img home >/dev/null
    cmp shown home/0001/stdout.txt || fail "expected the output saved"
    [[ $(cat home/0001/{stderr.txt,status.txt,files/data/größe.txt}) == $'careful\n3\ncontent\nwritten' ]] ||
        fail "expected errors, status and files saved"
    [[ ! -e home/0001/files/é.txt ]] || fail "expected no copy of what did not change"
    capture "$ibrik" report --json stick.img
    expect_json '[.logs[].log] == ["stick.img/0001/files/logs/gc.log"]'
    rm stick.img
}

test_a_mistake_made_in_notepad_stays_on_the_screen_with_its_line() {
    copy_stick Traveller
    printf '\xef\xbb\xbf# größer\r\n\r\n-cp %s\r\n-Xmx64q\r\nTraveller\r\n' "$classes" | iconv -f UTF-8 -t UTF-16LE |
        put_on_stick arguments.txt
    boot_and_press_enter 'Enter powers off' -vga std
    expect_on_screen 'arguments.txt, line 4: Invalid maximum heap size: -Xmx64q' 'ended with status 1'
    ! has_set_boot_next || fail "expected the firmware's variables to be left alone"
    rm stick.img
}

test_a_sweep_outlives_runs_that_crash_and_reset_and_powers_off() {
    build_saboteur
    "$ibrik" sweep --image stick.img --min-heap 16M --collectors Serial --multiples 1,2,3 --repetitions 1 \
        -Djava.library.path=native -cp "$classes" Traveller library=saboteur say=run 16M:scribble 16M:crash 32M:reset >/dev/null
    capture boot_pc stick.img </dev/null
    expect_status 0
    expect_on_screen '[3/3] booted-Serial-' 'The sweep has no run left'
    has_set_boot_next || fail "expected the firmware to be asked for the stick again"
    capture "$ibrik" report --json stick.img
    expect_json '[.runs[].failure] | (.[0] | test("status 134: Kernel panic")) and (.[1] | test("was reset")) and .[2] == null'
    expect_json '.runs[2] | .time_ms > 0 and .machine.cores == 2 and .machine.is_emulated'
    cp "$out" direct
    "$ibrik" results stick.img home >/dev/null
    capture "$ibrik" sweep --merge home --json
    cmp direct "$out" || fail "expected the same summary from the copy"
    grep --quiet '^\[run\]' home/runs/booted-Serial-16M-1.out || fail "expected the output from before the crash"
    rm stick.img
}

slow_test_results_are_saved_after_a_panic_beside_busy_cores() {
    build_saboteur
    make_stick -Djava.library.path=native -cp "$classes" Traveller library=saboteur write=proof scribble crash
    local medium folder=0
    for medium in usb nvme ahci; do
        run --image stick.img --medium $medium --cpus 4 --memory 512M
        expect_status 134
        expect_saved 000$((++folder))/files/proof written
        expect_saved 000$folder/status.txt 134
    done
    rm stick.img
}

slow_test_results_are_saved_after_a_panic_in_a_lock_that_saving_does_not_need() {
    build_saboteur
    make_stick -Djava.library.path=native -cp "$classes" Traveller library=saboteur write=proof crash-in-lock
    run --image stick.img --cpus 2 --memory 512M
    expect_status 134
    expect_saved 0001/files/proof written
    rm stick.img
    make_stick -Djava.library.path=native -cp "$classes" Traveller library=saboteur write=proof crash-in-files
    run --image stick.img --cpus 2 --memory 512M
    expect_status 134
    grep --quiet 'a lock that saving needs' "$err" || fail "expected to be told that nothing was saved"
    rm stick.img
}

slow_test_a_sweep_outlives_runs_that_hang_even_with_interrupts_off() {
    build_saboteur
    "$ibrik" sweep --image stick.img --min-heap 16M --collectors Serial --multiples 1,2,3 --repetitions 1 --cpus 1 \
        --timeout 20 -Djava.library.path=native -cp "$classes" Traveller library=saboteur input 16M:sleep 32M:freeze \
        >/dev/null
    run --image stick.img
    expect_status 0
    capture "$ibrik" report --json stick.img
    expect_json '[.runs[].failure] == ["timed out", "timed out", null]'
    rm stick.img
}

slow_test_a_sweep_stops_at_a_mistake_and_resumes_once_it_is_put_right() {
    "$ibrik" sweep --image stick.img --min-heap 16M --collectors Serial --multiples 1,2 --repetitions 1 \
        -cp "$classes" Traveller >/dev/null
    mtype -i stick.img@@1M ::/arguments.txt >good
    echo -XX:+Nonsense | cat - good | put_on_stick arguments.txt
    run --image stick.img
    expect_status 1
    grep --quiet 'arguments.txt, line 1: Unrecognized' "$err" || fail "expected the line"
    put_on_stick arguments.txt <good
    run --image stick.img
    expect_status 0
    capture "$ibrik" report --json stick.img
    expect_json '[.runs[].failure] == [null, null]'
    rm stick.img
}

slow_test_ctrl_c_ends_a_machine_with_a_window_and_saves_its_results() {
    copy_stick Traveller write=proof say=waiting sleep
    env --default-signal "$ibrik" run --display --qemu=-display --qemu=none --image stick.img >"$out" 2>"$err" &
    waiter=$!
    await_on_screen waiting "$waiter"
    kill -INT "$waiter"
    await_waiter
    expect_status 130
    expect_saved 0001/files/proof written
    rm stick.img
}

slow_test_results_that_cannot_be_saved_keep_the_pc_on() {
    make_stick --power-off --room 1M -cp "$classes" Traveller write=small.txt fill=30
    run --image stick.img
    expect_status 1
    grep --quiet --null-data 'is full.*--room SIZE' "$err" || fail "expected to hear that the stick is full, and what helps"
    expect_saved 0001/files/small.txt written
    boot_pc_until 'Not all results are saved' stick.img
    rm stick.img
}

slow_test_settings_and_missing_files_are_explained() {
    copy_stick Traveller
    printf 'format = 1\r\npower-off = maybe\r\n' | put_on_stick ibrik/settings.txt
    run --image stick.img
    expect_refusal "settings.txt, line 2: 'power-off = maybe' needs yes or no"
    mdel -i stick.img@@1M ::/ibrik/settings.txt ::/arguments.txt
    run --image stick.img
    expect_refusal 'the stick has no file arguments.txt'
    rm stick.img
}

slow_test_files_that_do_not_fit_in_memory_are_named() {
    truncate --size 200M large.bin
    make_stick --room 1M --add large.bin -cp "$classes" Traveller memory=20
    run --image stick.img --memory 160M
    grep --quiet 'do not fit in memory: program/large.bin' "$err" || fail "expected the file's name"
    run --image stick.img --memory 420M # too little to hold the file twice
    expect_success 'memory true'
    rm stick.img large.bin
}

slow_test_text_is_drawn_as_on_hotspot_with_the_fonts_that_the_guide_adds() {
    cat >Text.java <<'JAVA'
class Text {
    public static void main(String[] arguments) {
        var image = new java.awt.image.BufferedImage(100, 30, java.awt.image.BufferedImage.TYPE_INT_RGB);
        image.createGraphics().drawString("Hello", 5, 20);
        System.out.println(java.util.Arrays.hashCode(image.getRGB(0, 0, 100, 30, null, 0, 100)));
    }
}
JAVA
    javac Text.java
    make_stick --add /usr/lib/x86_64-linux-gnu/libfontconfig.so.1 --add /etc/fonts \
        --add /usr/share/fonts/truetype/dejavu --env XDG_CACHE_HOME=/tmp Text
    run --image stick.img
    expect_success "$(java -Djava.awt.headless=true Text)"
    rm stick.img
}
