// The screen that the firmware left on. It shows either the console's text or the live view.
//
// Without a framebuffer, all of this does nothing. Only starting, and switching between the two, may block.
#pragma once

#include "kernel/base.h"

// Maps the framebuffer, and draws nothing yet. Returns whether there is one.
bool screen_find(void);
bool screen_exists(void);
// Starts the thread that draws text.
Status screen_start(void);

void screen_write(const void *text, size_t size);
unsigned screen_rows(void);
// See terminal_scroll.
void screen_scroll(int lines);

// The view opens as soon as the JVM has offered it.
void screen_show_view(bool is_wanted);
bool screen_shows_view(void);
void screen_press_in_view(char key);
// Closes the view, and scrolls to the end.
void screen_show_newest_text(void);

// For the machine's last moments. From now on the text is shown, and screen_write draws it before it returns.
// Once the other cores are frozen, this and screen_write take no lock.
void screen_seize(void);
