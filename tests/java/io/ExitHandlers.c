#include <jni.h>
#include <stdio.h>
#include <stdlib.h>

static void greet(void) {
    puts("the remaining handler ran");
}

static void exit_again(void) {
    exit(9);
}

JNIEXPORT void JNICALL Java_ExitHandlers_register(JNIEnv *env, jclass class) {
    (void)env, (void)class;
    atexit(greet);
    atexit(exit_again);
}
