/* weft devices: lists what weft can compute on. */
#include "base/error.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/remote.h"

#include <inttypes.h>
#include <stdio.h>

static void print_json(const weft_device_info *device, bool is_first)
{
    printf("%s\n  {\"name\": ", is_first ? "" : ",");
    cli_print_json_string(device->name);
    printf(", \"description\": ");
    cli_print_json_string(device->description);
    printf(", \"kind\": \"%s\", \"memory_free\": %" PRIu64 ", \"memory_total\": %" PRIu64 ", \"automatic\": %s}",
           weft_device_kind_name(device->kind), device->memory_free, device->memory_total,
           device->automatic ? "true" : "false");
}

static void print_row(const weft_device_info *device)
{
    cli_print_padded(device->name, 11);
    printf(" %-11s %10s %10s  ", weft_device_kind_name(device->kind), cli_format_bytes(device->memory_free).text,
           cli_format_bytes(device->memory_total).text);
    cli_print_escaped(device->description);
    puts(device->automatic ? "" : " (used only when named)");
}

/* Why a driver has no device, or a plugin was skipped. */
static weft_status print_problems(weft_error *error)
{
    for (size_t i = 0; i < weft_driver_count(); i++) {
        weft_driver_info driver = {.size = sizeof driver};
        WEFT_TRY(weft_driver_describe(i, &driver, error));
        if (driver.problem)
            weft_log(WEFT_LOG_WARNING, "skipped %s: %s", driver.path ? driver.path : driver.name, driver.problem);
    }
    return WEFT_OK;
}

static weft_status devices(const cli_arguments *arguments, weft_error *error)
{
    WEFT_TRY(cli_connect_workers(arguments, error));
    if (arguments->json) putchar('[');
    else printf("%-11s %-11s %10s %10s  %s\n", "name", "kind", "free", "total", "description");
    for (size_t i = 0; i < weft_device_count(); i++) {
        weft_device_info device = {.size = sizeof device};
        WEFT_TRY(weft_device_describe(i, &device, error));
        if (arguments->json) print_json(&device, i == 0);
        else print_row(&device);
    }
    if (arguments->json) puts("\n]");
    WEFT_TRY(cli_flush(error));
    return print_problems(error);
}

const cli_command cli_devices = {"devices", DEVICES, "[--rpc HOST:PORT,...] [--json]",
                                 "List the devices and their memory", devices};
