/* Splits NAME=VALUE, and refuses what is given twice. */
#include "cli/pairs.h"

#include "base/error.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const char *value_of(const char *text)
{
    const char *sign = strchr(text, '=');
    return sign ? sign + 1 : NULL;
}

static weft_status add_pair(cli_pairs *pairs, const char *text, bool is_good, const char *form, weft_error *error)
{
    size_t length = strcspn(text, "=");
    if (!length || !is_good) return cli_refuse_value(form, text, error);
    WEFT_TRY(WEFT_RESERVE(*pairs, 1, error));
    char *name = weft_copy_bytes(text, length, error);
    if (!name) return WEFT_NO_MEMORY;
    pairs->items[pairs->count++] = (cli_pair){name, value_of(text)};
    for (size_t i = 0; i + 1 < pairs->count; i++)
        if (strcmp(pairs->items[i].name, name) == 0) return WEFT_FAIL(error, WEFT_INVALID, "names '%.80s' twice", name);
    return WEFT_OK;
}

weft_status cli_add_input(const char *text, cli_arguments *arguments, weft_error *error)
{
    return add_pair(&arguments->inputs, text, value_of(text), "NAME=1,2,3 or NAME=FILE.npy", error);
}

weft_status cli_add_output(const char *text, cli_arguments *arguments, weft_error *error)
{
    const char *path = value_of(text);
    if (path && strcmp(path, "-") == 0) path = CLI_STANDARD_OUTPUT;
    for (size_t i = 0; path && i < arguments->outputs.count; i++)
        if (arguments->outputs.items[i].value && strcmp(arguments->outputs.items[i].value, path) == 0)
            return WEFT_FAIL(error, WEFT_INVALID, "names the file %.200s twice", path);
    WEFT_TRY(add_pair(&arguments->outputs, text, !path || *path, "NAME=FILE.npy or NAME", error));
    arguments->outputs.items[arguments->outputs.count - 1].value = path;
    return WEFT_OK;
}

weft_status cli_add_symbol(const char *text, cli_arguments *arguments, weft_error *error)
{
    const char *value = value_of(text);
    char *end = NULL;
    errno = 0;
    if (value) strtoll(value, &end, 10);
    return add_pair(&arguments->symbols, text, value && end != value && !*end && !errno, "NAME=N", error);
}

static void release(cli_pairs *pairs)
{
    for (size_t i = 0; i < pairs->count; i++) weft_free(pairs->items[i].name);
    weft_free(pairs->items);
    *pairs = (cli_pairs){0};
}

void cli_release_pairs(cli_arguments *arguments)
{
    release(&arguments->inputs);
    release(&arguments->outputs);
    release(&arguments->symbols);
}
