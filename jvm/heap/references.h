// The program's side of java.lang.ref: its builtins, and the hand-over to the Reference Handler.
#pragma once

#include "jvm/threads/handles.h"

void references_start(void);
// Calls Finalizer.register. For Object.<init> on an instance whose class has_finalizer. Can collect and
// throw.
void references_register_finalizer(JavaThread *thread, Ref object);
// After a pause: wakes the Reference Handler if there is work for it. May block.
void references_notify_pending(void);
