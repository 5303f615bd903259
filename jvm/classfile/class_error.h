// Why a class file was refused. The parser and the verifier report this as data, so they need no running JVM.
#pragma once

#include "kernel/base.h"

typedef struct {
    const char *exception; // an internal class name, for throw_new
    char message[1024];
} ClassError;
