// The JVM's side of the live view: what it shows, and what its keys do. See docs/live-view.md.
#pragma once

// Before the first collection. Does nothing on a machine without a screen.
void live_view_prepare(void);
// Once the class library has started. Only offers the view: nothing runs until the user opens it.
void live_view_start(void);
