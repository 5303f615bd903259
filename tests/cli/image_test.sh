# shellcheck shell=bash disable=SC2154 # harness.sh sets the variables
# What `ibrik image` puts on a stick and what it refuses. Nothing here boots.

image() {
    capture "$ibrik" image "$@"
}

image_of_traveller() {
    image -o stick.img "$@" -cp "$classes" Traveller
}

expect_on_stick() {
    local path
    for path; do
        LC_ALL=C.UTF-8 mdir -i stick.img@@1M "::/$path" &>/dev/null || fail "expected $path on the stick"
    done
}

expect_not_on_stick() {
    local path
    for path; do
        ! mdir -a -i stick.img@@1M "::/$path" &>/dev/null || fail "expected no $path on the stick"
    done
}

expect_modules() {
    local module
    for module; do
        expect_line "[\" ]${module}[\" ]" <(mtype -i stick.img@@1M ::/jdk/release)
    done
}

expect_no_leftovers() {
    [[ -z $(find . -name '.ibrik-*') ]] || fail "expected no temporary files"
}

test_hello_world_takes_a_small_sound_image_and_no_private_files() {
    echo 'public class Greeter { public static void main(String[] a) { System.out.println("hello"); } }' >Hello.java
    echo secret >private.txt
    mkdir temporary
    TMPDIR=$PWD/temporary PATH=$(dirname "$(command -v java)"):/usr/bin:/bin image -o stick.img Hello.java
    expect_status 0
    (($(stat --format %s stick.img) < 64000000)) || fail "expected under 64 MB"
    /usr/sbin/sfdisk --verify stick.img >"$out" || fail "expected a sound GPT"
    expect_line 'type=C12A7328-' <(/usr/sbin/sfdisk --dump stick.img)
    dd if=stick.img of=partition bs=1M skip=1 status=none
    /usr/sbin/fsck.fat -n -v partition >"$out" || fail "expected a sound file system"
    grep --quiet '32 bit entries' "$out" || fail "expected FAT32"
    expect_on_stick EFI/BOOT/BOOTX64.EFI program/Hello.java licences/kernel.txt licences/jdk/java.base/LICENSE
    expect_not_on_stick program/private.txt jdk/lib/server
    expect_modules jdk.compiler jdk.localedata
    expect_no_leftovers
    rm stick.img partition
}

test_class_paths_manifests_and_modules_are_followed() {
    mkdir -p app/{lib,far\ away} source/{a,b} mods elsewhere
    echo 'package a; public class Main { public static void main(String[] a) {} }' >source/a/Main.java
    echo 'module a { requires java.prefs; }' >source/module-info.java
    echo 'package b; public class Part { java.sql.Date date; }' >source/b/Part.java
    javac -d mods/a source/module-info.java source/a/Main.java
    javac -d part source/b/Part.java
    jar --create --file 'app/far away/part.jar' -C part .
    echo "Class-Path: absent.jar $(printf 'missing%d.jar ' {1..9})../far%20away/part.jar first.jar" >manifest
    jar --create --file app/lib/first.jar --manifest manifest -C source a
    ln --symbolic ../app/lib/first.jar elsewhere/link.jar
    cd app || exit
    echo data >../input.txt
    image -o ../stick.img --room 100M --add ../input.txt -cp 'lib/*:../elsewhere/link.jar' -p ../mods -m a/a.Main
    cd ..
    expect_status 0
    expect_on_stick program/lib/first.jar 'program/far away/part.jar' files/elsewhere/link.jar \
        'files/far away/part.jar' files/mods/a/a/Main.class files/input.txt
    expect_modules java.sql java.prefs
    (($(mdir -i stick.img@@1M | sed -n 's/ //g; s/bytesfree//p') >= 100 << 20)) || fail "expected the room"
    rm stick.img
}

test_a_large_folder_of_similar_names_is_read_back_by_mtools() {
    mkdir -p data/empty copy
    for name in SimilarName{1..600}.txt SIMILA~1.TXT simila~2.txt É.txt .hidden PLAIN 'a b[c]'; do
        echo "$name" >"data/$name"
    done
    touch data/nothing
    head --bytes 100001 /dev/urandom >data/noise
    touch --date '2020-02-03 04:05:06 UTC' data/noise
    image_of_traveller --add data
    expect_status 0
    TZ=UTC LC_ALL=C.UTF-8 mcopy -s -m -i stick.img@@1M ::/program/data copy
    diff --recursive data copy/data || fail "expected the same files"
    [[ ! data/noise -nt copy/data/noise && ! data/noise -ot copy/data/noise ]] || fail "expected the same time"
    dd if=stick.img of=partition bs=1M skip=1 conv=sparse status=none
    /usr/sbin/fsck.fat -n partition >"$out" || fail "expected a sound file system"
    rm stick.img partition
}

# expect_room SIZE JAVA-ARGUMENT...
expect_room() {
    image -o stick.img "${@:2}"
    grep --quiet "room for $1 of" "$out" || fail "expected room for $1"
}

# They share a class path, so only what the main class leads to may count.
test_a_program_that_may_write_files_gets_room_for_them() {
    cat >Programs.java <<'JAVA'
class Talker { public static void main(String[] a) { Runnable task = () -> System.out.println(new Friend()); task.run(); } }
class Friend { Talker other = new Talker(); }
class Starter { public static void main(String[] a) throws Exception { new Talker(); Writer.write(); } }
class Writer { static void write() throws Exception { new java.io.FileWriter("figures.csv").close(); } }
JAVA
    javac -d classes Programs.java
    expect_room 12M -cp classes Talker
    expect_room 512M -cp classes Starter
    rm stick.img
}

refuses_name() {
    rm -rf data
    mkdir data
    touch "${@:2}"
    image_of_traveller --add data
    expect_refusal "$1"
}

test_what_fat_cannot_hold_is_refused_by_name() {
    refuses_name 'data/a:b cannot go on the stick' data/a:b
    refuses_name 'control character' data/$'a\tb'
    refuses_name 'end with a space or a dot' data/name.
    refuses_name 'name of a device' data/Aux
    refuses_name 'not UTF-8' data/$'caf\xe9'
    refuses_name 'above U+FFFF' data/😀
    refuses_name 'FAT ignores case' data/Élan data/élan
    refuses_name 'longer than' "data/$(printf 'n%.0s' {1..250})"
    truncate --size 4G large
    mkfifo pipe
    mkdir loop
    ln --symbolic . loop/self
    local case
    for case in 'large:4 GB' 'pipe:neither a file' 'loop:a folder that holds it' 'absent:No such file'; do
        image_of_traveller --add "${case%%:*}"
        expect_refusal "${case#*:}"
    done
    rm large
    [[ ! -e stick.img ]] || fail "expected no image"
}

test_mistakes_are_caught_before_the_stick_is_made() {
    image -cp "$classes" Traveller
    expect_refusal 'needs -o FILE'
    image -o stick.img
    expect_refusal 'needs a class'
    image -o stick.img -cp "$classes" Traveler
    expect_refusal 'Could not find or load main class Traveler'
    image -o stick.img -jar absent.jar
    expect_refusal absent.jar
    image -o stick.img -Xmx1g --add data Traveller
    expect_refusal '--add must come before'
    image_of_traveller --room 12
    expect_refusal '--room needs a size'
    image_of_traveller -Xlog:gc:/var/gc.log
    expect_refusal '/var/gc.log would be lost'
    image -o absent/stick.img Traveller
    expect_refusal 'No such file'
    capture "$ibrik" run --medium nvme Traveller
    expect_refusal '--medium needs --image'
    capture "$ibrik" sweep --add data Traveller
    expect_refusal '--add needs --image'
    capture "$ibrik" sweep --image stick.img --on hotspot Traveller
    expect_refusal 'cannot be used with --on'
    capture "$ibrik" sweep --image stick.img --min-heap 8M --collectors Shenandoah -cp "$classes" Traveller
    expect_refusal '--collectors Shenandoah'
    [[ ! -e stick.img ]] || fail "expected no image"
}

test_nothing_of_value_is_overwritten() {
    echo thesis >stick.img
    image_of_traveller --force
    expect_refusal "not one of Ibrik's images"
    capture "$ibrik" run --image stick.img
    expect_refusal 'not a stick'
    [[ $(<stick.img) == thesis ]] || fail "expected the file untouched"
    rm stick.img
    mkfifo pipe
    image -o pipe -cp "$classes" Traveller
    expect_refusal 'not a file'

    image_of_traveller
    capture "$ibrik" results stick.img home
    expect_refusal 'holds no results'
    mkdir -p 0001/files
    echo figure >0001/files/größen-und-maße.txt
    LC_ALL=C.UTF-8 mcopy -s -i stick.img@@1M 0001 ::/results
    image_of_traveller
    expect_refusal 'holds results'
    capture "$ibrik" results stick.img home
    expect_success 'home has the results of 1 boot, 1 of them new.'
    capture "$ibrik" results stick.img home
    expect_success 'home has the results of 1 boot, 0 of them new.'
    diff --recursive 0001 home/0001 || fail "expected the same files"
    echo edited >home/0001/files/größen-und-maße.txt
    capture "$ibrik" results stick.img home
    expect_refusal 'home/0001/files/größen-und-maße.txt exists, and differs'
    [[ $(<home/0001/files/größen-und-maße.txt) == edited ]] || fail "expected the file untouched"

    mkdir mounted
    LC_ALL=C.UTF-8 mcopy -s -i stick.img@@1M ::/ibrik ::/results mounted
    capture "$ibrik" results mounted other
    diff --recursive 0001 other/0001 || fail "expected the same from a mounted stick"
    expect_no_leftovers
    rm stick.img
}

slow_test_the_whole_jdk_goes_on_a_stick_with_its_libraries() {
    image -o stick.img --all-modules -cp "$classes" Traveller class=java.awt.color.ICC_Profile library=lcms
    expect_status 0
    expect_modules jdk.httpserver jdk.jshell
    expect_on_stick files/usr/lib/x86_64-linux-gnu/liblcms2.so.2 licences/packages/liblcms2-2.txt
    run --image stick.img --memory 256M
    expect_success java.awt.color.ICC_Profile
    rm stick.img
}
