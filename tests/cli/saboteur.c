// Traveller's native methods: the ways in which a run can take its machine down. Libraries run in ring 0.
#include <jni.h>

#include "kernel/base.h"

JNIEXPORT void JNICALL Java_Traveller_freeze(UNUSED JNIEnv *env, UNUSED jclass class) {
    for (;;)
        __asm__ volatile("cli; hlt");
}

JNIEXPORT void JNICALL Java_Traveller_reset(UNUSED JNIEnv *env, UNUSED jclass class) {
    __asm__ volatile("outb %%al, %%dx; cli; hlt" : : "a"(0x06), "d"(0xCF9));
}

JNIEXPORT void JNICALL Java_Traveller_crash(UNUSED JNIEnv *env, UNUSED jclass class) {
    __builtin_trap();
}
