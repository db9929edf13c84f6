/* weft convert: writes a Hugging Face folder as a GGUF file, and says what the file holds. */
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/output.h"

#include <string.h>

static weft_status summarize(const char *path, weft_error *error)
{
    weft_gguf *file = weft_gguf_open(path, error);
    if (!file) return error->code;
    const weft_gguf_info *info = weft_gguf_describe(file);
    const char *architecture = "", *tokenizer = "";
    weft_gguf_get_string(file, "general.architecture", WEFT_GGUF_OPTIONAL, &architecture, NULL);
    weft_gguf_get_string(file, "tokenizer.ggml.model", WEFT_GGUF_OPTIONAL, &tokenizer, NULL);
    cli_print_escaped(path);
    printf(": %s, %zu tensors, %s; tokenizer %s, %s chat template\n", architecture, info->tensors.count,
           cli_format_bytes(info->file_bytes).text, tokenizer,
           weft_gguf_find(file, "tokenizer.chat_template") ? "with a" : "no");
    weft_gguf_close(file);
    return WEFT_OK;
}

/* The last part of what the user wrote, since a download's own folder is named by a hash. */
static char *name_of(const char *model, weft_error *error)
{
    const char *end = model + strlen(model);
    while (end > model && end[-1] == '/') end--;
    const char *start = end;
    while (start > model && start[-1] != '/') start--;
    return weft_copy_bytes(start, (size_t)(end - start), error);
}

static weft_status convert(const cli_arguments *arguments, weft_error *error)
{
    weft_model *model =
        weft_model_open(arguments->model, WEFT_OPTIONS(weft_model_options, .progress = cli_progress()), error);
    char *name = model ? name_of(arguments->model, error) : NULL;
    weft_convert_options options = {sizeof options, arguments->mix, name, cli_progress()};
    if (strcmp(options.type, "auto") == 0) options.type = NULL;
    weft_status status = name ? weft_model_convert(model, arguments->output, &options, error) : error->code;
    cli_clear_progress();
    if (status == WEFT_OK && cli_can_summarize(arguments->output)) status = summarize(arguments->output, error);
    weft_free(name);
    weft_model_free(model);
    return status;
}

const cli_command cli_convert = {"convert", CONVERT, "MODEL OUT [FLAGS]",
                                 "Write a Hugging Face model, with its tokenizer, as a GGUF file", convert};
