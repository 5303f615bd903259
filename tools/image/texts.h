// The text files that `ibrik image` writes for people to read and edit. Lines end as on Windows, which every
// editor understands.
#pragma once

#include "jvm/options/options.h"
#include "tools/image/image.h"

char *texts_arguments(const Options *parsed);
char *texts_settings(const ImageRequest *request);
const char *texts_read_me(void);
// The machine's /etc/passwd, from which Java takes user.name and user.home.
char *texts_users(void);
