# shellcheck shell=bash disable=SC2154 # harness.sh sets the variables
# The options that decide where classes come from and what they may reach.

# write FILE LINE...
write() {
    mkdir -p "$(dirname "$1")"
    printf '%s\n' "${@:2}" >"$1"
}

build_modules() {
    write source/library/module-info.java 'module library {}'
    write source/library/inner/Secret.java 'package inner;' \
        'public class Secret { private static int number = 7; public static String word() { return "word"; } }'
    write source/app/module-info.java 'module app {}'
    write source/app/app/Main.java 'package app;' 'public class Main { public static void main(String[] a) throws Exception {' \
        'try { System.out.println(inner.Secret.word()); } catch (IllegalAccessError e) { System.out.println("refused"); }' \
        'System.out.println(Class.forName("inner.Secret").getDeclaredField("number").trySetAccessible()); } }'
    javac -d modules --module-source-path source --add-reads app=library --add-exports library/inner=app --module app,library
}

cross_module_boundaries() {
    local options=(--module-path modules --add-modules library)
    run "${options[@]}" --module app/app.Main
    expect_success refused false
    run "${options[@]}" --add-reads app=library --add-opens library/inner=app --module app/app.Main
    expect_success word true
}

test_module_path_with_added_reads_and_opens() {
    build_modules
    on_both_ports cross_module_boundaries
}

load_from_the_boot_path() {
    run --patch-module java.base=patch -Xbootclasspath/a:missing:extra.jar -cp . Main
    expect_success 'null module java.base' 'null false package extra'
}

test_patched_module_and_appended_boot_class_path() {
    write base/java/util/Patched.java 'package java.util;' 'public class Patched {}'
    write extra/Extra.java 'package extra;' 'public class Extra {}'
    write Main.java 'public class Main { public static void main(String[] a) throws Exception {' \
        'Class<?> patched = Class.forName("java.util.Patched"), extra = Class.forName("extra.Extra");' \
        'System.out.println(patched.getClassLoader() + " " + patched.getModule());' \
        'System.out.println(extra.getClassLoader() + " " + extra.getModule().isNamed() + " " + extra.getPackage()); } }'
    javac --patch-module java.base=base -d patch base/java/util/Patched.java
    javac Main.java extra/Extra.java
    jar --create --file extra.jar extra/Extra.class
    rm -r extra
    on_both_ports load_from_the_boot_path
}

test_verbose_class_names_each_class_and_its_source() {
    run --hosted -verbose:class -cp "$classes" Probe echo
    expect_status 0
    for line in 'java.lang.Object source: jrt:/java.base' "Probe source: file:$classes/"; do
        grep --quiet --fixed-strings "[info][class,load] $line" "$out" || fail "expected a line with: $line"
    done
}
