// Traveller's native methods: the ways in which a run can take its machine down. Libraries run in ring 0.
#include <fcntl.h>
#include <jni.h>
#include <stdlib.h>
#include <unistd.h>

#include "kernel/base.h"

JNIEXPORT void JNICALL Java_Traveller_freeze(UNUSED JNIEnv *env, UNUSED jclass class) {
    for (;;)
        __asm__ volatile("cli; hlt");
}

JNIEXPORT void JNICALL Java_Traveller_reset(UNUSED JNIEnv *env, UNUSED jclass class) {
    __asm__ volatile("outb %%al, %%dx; cli; hlt" : : "a"(0x06), "d"(0xCF9));
}

#define WILD_POINTER ((void *)0x8000)

// The kernel follows these pointers under spin locks: that of the environment, and that of the files in
// memory.
JNIEXPORT void JNICALL Java_Traveller_crashInLock(UNUSED JNIEnv *env, UNUSED jclass class,
                                                  jboolean of_files) {
    if (of_files)
        (void)!write(open("/tmp/victim", O_CREAT | O_RDWR, 0600), WILD_POINTER, 1);
    else
        unsetenv(WILD_POINTER);
}

JNIEXPORT void JNICALL Java_Traveller_crash(UNUSED JNIEnv *env, UNUSED jclass class) {
    __builtin_trap();
}
