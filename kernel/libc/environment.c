// Environment variables.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernel/libc/exports.h"
#include "kernel/lock.h"

static SpinLock lock;
// A change makes a new array and frees nothing, since libraries read the old one without the lock.
static char **variables;

void libc_start_environment(char **initial) {
    variables = initial;
}

static bool has_name(const char *variable, const char *name) {
    size_t length = strcspn(name, "=");
    return strncmp(variable, name, length) == 0 && variable[length] == '=';
}

char *libc_environment_variable(const char *name) {
    for (char **variable = variables; *variable != NULL; variable++)
        if (has_name(*variable, name))
            return strchr(*variable, '=') + 1;
    return NULL;
}

// `added` is NULL to unset the variable.
static Status replace(const char *name, char *added) {
    SPIN_GUARD(&lock);
    size_t count = 0;
    while (variables[count] != NULL)
        count++;
    char **changed = calloc(count + 2, sizeof(char *));
    if (changed == NULL)
        return ENOMEM;
    char **end = changed;
    for (size_t i = 0; i < count; i++)
        if (!has_name(variables[i], name))
            *end++ = variables[i];
    *end = added;
    variables = changed;
    return STATUS_OK;
}

static int libc_putenv(char *variable) {
    return libc_result(replace(variable, strchr(variable, '=') == NULL ? NULL : variable));
}

static int libc_unsetenv(const char *name) {
    return libc_result(replace(name, NULL));
}

static int libc_setenv(const char *name, const char *value, int overwrites) {
    if (name[0] == '\0' || strchr(name, '=') != NULL)
        return libc_result(EINVAL);
    if (!overwrites && libc_environment_variable(name) != NULL)
        return 0;
    char *variable;
    return asprintf(&variable, "%s=%s", name, value) < 0 ? libc_result(ENOMEM) : libc_putenv(variable);
}

const Export environment_exports[] = {
    BORROW_AS(environ, &variables),
    BORROW_AS(__environ, &variables),
    EXPORT_AS(getenv, environment_variable),
    EXPORT_AS(secure_getenv, environment_variable),
    EXPORT(putenv),
    EXPORT(setenv),
    EXPORT(unsetenv),
    {0},
};
