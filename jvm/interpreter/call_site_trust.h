// Hot code may build on the present target of a mutable call site. It tests for that target, so it stays
// right after a change. But it would be slow, and would keep the old target alive, so a change drops it.
#pragma once

#include "jvm/threads/handles.h"

// The target for hot code to build on, or null if it has changed too often. Never collects.
Ref call_site_trust_target(Ref site);
// Can stop the world.
void call_site_set_target(JavaThread *thread, Ref site, Ref target);
