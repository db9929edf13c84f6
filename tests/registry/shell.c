/* Shell commands, and copies of the fake plugin. */
#include "shell.h"

#include <stdio.h>
#include <sys/stat.h>

static void keep(char *text, size_t capacity, const char *file)
{
    char *whole = scratch_read(file, NULL);
    snprintf(text, capacity, "%s", whole);
    free(whole);
}

const printed *shell(const char *format, ...)
{
    static printed result;
    char command[4096], line[2 * sizeof command];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(command, sizeof command, format, arguments);
    va_end(arguments);
    REQUIRE(length < (int)sizeof command);
    snprintf(line, sizeof line, "cd '%s' && (%s) >output 2>errors", scratch_path("."), command);
    int status = system(line);
    keep(result.output, sizeof result.output, "output");
    keep(result.errors, sizeof result.errors, "errors");
    if (status != 0) FAIL("status %#x from %s\n%s%s", status, command, result.output, result.errors);
    return &result;
}

void install_plugin(const char *folder, const char *name)
{
    shell("mkdir -p '%s' && cp '" FIXTURES "/libfake-plugin.so' '%s/libweft-driver-%s.so'", folder, folder, name);
}

size_t plugin_loads(const char *folder, const char *name)
{
    char file[256];
    snprintf(file, sizeof file, "%s/libweft-driver-%s.so.loads", folder, name);
    struct stat facts;
    return stat(scratch_path(file), &facts) == 0 ? (size_t)facts.st_size : 0;
}
