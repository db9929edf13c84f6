/* Takes tables and descriptions from drivers, which may be older, newer or wrong. */
#include "device/contract.h"

#include "base/error.h"
#include "base/memory.h"
#include "device/registry.h"

#include <string.h>

enum { LARGEST_STRUCT = 4096, LARGEST_ALIGNMENT = 1 << 16 };

/* A driver built with later headers assigns a whole struct that is longer than this build's. */
typedef union roomy_info {
    weft_device_info info;
    unsigned char room[LARGEST_STRUCT];
} roomy_info;

static weft_status read_table(void *full, size_t full_size, const void *given, const char *what, weft_error *error)
{
    memset(full, 0, full_size);
    if (!given) return WEFT_FAIL(error, WEFT_INVALID, "the %s is NULL", what);
    size_t size = *(const size_t *)given;
    if (size == 0 || size % sizeof(void *) || size > LARGEST_STRUCT)
        return WEFT_FAIL(error, WEFT_INVALID, "the %s must begin with its size, but that field is %zu", what, size);
    memcpy(full, given, size < full_size ? size : full_size);
    return WEFT_OK;
}

static const char *missing_call(const weft_driver *table, const weft_device_calls *calls)
{
    const struct {
        const char *name;
        bool present;
    } needed[] = {
        {"enumerate", table->enumerate},
        {"open", table->open},
        {"close", calls->close},
        {"info", calls->info},
        {"supports", calls->supports},
        {"alloc", calls->alloc},
        {"import", calls->import},
        {"free", calls->free},
        {"write", calls->write},
        {"read", calls->read},
        {"copy", calls->copy},
        {"fill", calls->fill},
        {"prepare", calls->prepare},
        {"launch", calls->launch},
        {"wait", calls->wait},
        {"cancel", calls->cancel},
        {"discard", calls->discard},
        {"pack", calls->pack || !calls->unpack},
        {"unpack", calls->unpack || !calls->pack},
    };
    for (size_t i = 0; i < WEFT_COUNT(needed); i++)
        if (!needed[i].present) return needed[i].name;
    return NULL;
}

weft_status weft_read_driver(const weft_driver *given, weft_driver *table, weft_device_calls *calls, weft_error *error)
{
    WEFT_TRY(read_table(table, sizeof *table, given, "driver", error));
    const char *name = table->name ? table->name : "";
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-_");
    if (length == 0 || name[length] || length >= WEFT_DRIVER_NAME_BYTES)
        return WEFT_FAIL(error, WEFT_INVALID, "a driver's name is 1 to %d of a-z, 0-9, '-' and '_', not '%s'",
                         WEFT_DRIVER_NAME_BYTES - 1, name);
    WEFT_TRY(read_table(calls, sizeof *calls, table->calls, "driver's table of calls", error));
    const char *missing = missing_call(table, calls);
    return missing ? WEFT_FAIL(error, WEFT_INVALID, "the driver lacks the call '%s'", missing) : WEFT_OK;
}

weft_status weft_check_device_name(const char *name, size_t longest, const char *driver, weft_error *error)
{
    size_t prefix = strlen(driver);
    if (strncmp(name, driver, prefix) != 0 || (name[prefix] && name[prefix] != ':'))
        return WEFT_FAIL(error, WEFT_INVALID, "its name, '%s', is neither '%s' nor '%s:...'", name, driver, driver);
    if (strlen(name) > longest) return WEFT_FAIL(error, WEFT_INVALID, "its name is longer than %zu bytes", longest);
    /* Names are typed in lists such as "a,b" and "a=8G". */
    for (const unsigned char *at = (const unsigned char *)name; *at; at++)
        if (*at <= ' ' || *at > '~' || *at == ',' || *at == '=')
            return WEFT_FAIL(error, WEFT_INVALID, "its name, '%s', must be ASCII without spaces, ',' or '='", name);
    return WEFT_OK;
}

weft_status weft_pass_on(weft_status status, const weft_error *said, weft_error *error)
{
    if (status == WEFT_OK) return WEFT_OK;
    return WEFT_FAIL(error, status, "%.*s", (int)sizeof said->message - 1,
                     *said->message ? said->message : "the driver gave no reason");
}

static weft_status take_info(const weft_device_info *answer, weft_device_info *info, weft_error *error)
{
    uint64_t alignment = answer->alignment;
    if (alignment == 0 || alignment > LARGEST_ALIGNMENT || (alignment & (alignment - 1)))
        return WEFT_FAIL(error, WEFT_INVALID, "the device's alignment, %llu, is not a power of two up to %d",
                         (unsigned long long)alignment, LARGEST_ALIGNMENT);
    if ((unsigned)answer->kind > WEFT_DEVICE_REMOTE)
        return WEFT_FAIL(error, WEFT_INVALID, "the device's kind, %d, is unknown", (int)answer->kind);
    if (answer->largest_buffer == 0) return WEFT_FAIL(error, WEFT_INVALID, "the device's largest buffer is 0 bytes");
    *info = *answer;
    info->size = sizeof *info;
    return WEFT_OK;
}

weft_status weft_ask_driver(const weft_driver *driver, size_t index, weft_device_info *info, weft_error *error)
{
    roomy_info answer = {.info.size = sizeof *info};
    weft_error said = {0};
    WEFT_TRY(weft_pass_on(driver->enumerate(index, &answer.info, &said), &said, error));
    return take_info(&answer.info, info, error);
}

weft_status weft_ask_device(const weft_device_calls *calls, void *device, weft_device_info *info, weft_error *error)
{
    roomy_info answer = {.info.size = sizeof *info};
    weft_error said = {0};
    WEFT_TRY(weft_pass_on(calls->info(device, &answer.info, &said), &said, error));
    return take_info(&answer.info, info, error);
}
