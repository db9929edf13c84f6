/* weft quantize: rewrites a GGUF model in smaller types, and says what came of it. */
#include "base/error.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/output.h"

#include <math.h>
#include <sys/stat.h>

static weft_gguf *open_input(const char *name, weft_error *error)
{
    char *path = weft_hub_resolve(name, WEFT_OPTIONS(weft_hub_options, .progress = cli_progress()), error);
    if (!path) return NULL;
    struct stat about;
    weft_gguf *model = NULL;
    if (stat(path, &about) != 0 || !S_ISDIR(about.st_mode)) model = weft_gguf_open_shards(path, error);
    else
        weft_fail(error, WEFT_INVALID,
                  "%s: it is a folder, not a GGUF file; `weft convert` makes one from a model's folder", name);
    weft_free(path);
    return model;
}

static void summarize(const cli_arguments *arguments, const weft_quantize_result *result)
{
    cli_print_escaped(arguments->output);
    printf(": %s, %s from %s, %.2f bits a weight; %zu of %zu tensors converted\n",
           weft_mix_find(arguments->mix, NULL)->name, cli_format_bytes(result->bytes_after).text,
           cli_format_bytes(result->bytes_before).text,
           8 * (double)result->bytes_after / fmax(1, (double)result->weights), result->converted, result->tensors);
    if (result->widened)
        printf("%zu have a larger type, since their rows are not whole blocks of the usual one\n", result->widened);
}

static weft_status quantize(const cli_arguments *arguments, weft_error *error)
{
    weft_gguf *model = open_input(arguments->model, error);
    if (!model) return error->code;
    weft_quantize_options options = {sizeof options, cli_thread_count(arguments->threads), arguments->requantize,
                                     cli_progress()};
    weft_quantize_result result;
    bool is_on_stdout = cli_is_standard_output(arguments->output);
    weft_status status = weft_gguf_quantize(model, arguments->output, arguments->mix, &options, &result, error);
    cli_clear_progress();
    if (status == WEFT_OK && !is_on_stdout) summarize(arguments, &result);
    weft_gguf_close(model);
    return status;
}

weft_status cli_read_mix(const char *text, cli_arguments *arguments, weft_error *error)
{
    arguments->mix = text;
    return weft_mix_find(text, error) ? WEFT_OK : WEFT_INVALID;
}

const cli_command cli_quantize = {"quantize", QUANTIZE, "IN OUT TYPE [FLAGS]",
                                  "Rewrite a GGUF model with its matrices in smaller types", quantize};
