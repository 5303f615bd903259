// Where, and with what, a result was measured. Each function returns a new JSON object.
#pragma once

#include <jansson.h>

json_t *provenance_machine(void);
json_t *provenance_version(void);
json_t *provenance_jdk(const char *home);
