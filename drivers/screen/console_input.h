// Keys, from the keyboards and the serial port: those of the console itself, and the program's standard
// input.
#pragma once

#include "drivers/console.h"
#include "kernel/files/driver.h"

extern CharacterDevice console_input;

Status console_input_start(ConsoleRole role);
// See console_wait_for_enter.
bool console_input_await_enter(uint64_t deadline);
