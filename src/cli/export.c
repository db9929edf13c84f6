/* weft export: saves a model as a .weft file, and says what the file holds. */
#include "cli/console.h"
#include "cli/load.h"
#include "cli/output.h"

#include <weft/archive.h>

static void print_line(const char *title, const char *text)
{
    printf("%-14s", title);
    cli_print_escaped(text);
}

/* Reading the file back is also what --verify asks for. */
static weft_status summarize(const cli_arguments *arguments, const weft_model *model, weft_error *error)
{
    weft_archive_options options = {.size = sizeof options, .verify = arguments->verify};
    weft_archive *archive = weft_archive_open(arguments->output, &options, error);
    if (!archive) return error->code;
    const weft_archive_info *info = weft_archive_describe(archive);
    const weft_tokenizer *tokenizer = weft_model_tokenizer(model, NULL);
    print_line("file", arguments->output);
    printf(", %s%s\n", cli_format_bytes(weft_gguf_describe(info->file)->file_bytes).text,
           arguments->verify ? ", verified" : "");
    print_line("graph", weft_model_describe(model)->architecture);
    printf(", %s\n", cli_format_bytes(info->graph_bytes).text);
    print_line("weights", info->external ? weft_gguf_describe(info->external)->path : "inside");
    printf(", %zu tensors, %s\n", info->weights.count, cli_format_bytes(weft_model_describe(model)->weight_bytes).text);
    print_line("tokenizer", tokenizer ? "inside" : "none that weft can use");
    putchar('\n');
    weft_archive_close(archive);
    return WEFT_OK;
}

static weft_status export_model(const cli_arguments *arguments, weft_error *error)
{
    weft_model *model =
        weft_model_open(arguments->model, WEFT_OPTIONS(weft_model_options, .progress = cli_progress()), error);
    cli_clear_progress();
    if (!model) return error->code;
    weft_export_options options = {sizeof options, arguments->external_weights, arguments->key_type,
                                   arguments->value_type};
    weft_status status = weft_model_export(model, arguments->output, &options, error);
    if (status == WEFT_OK && cli_can_summarize(arguments->output)) status = summarize(arguments, model, error);
    weft_model_free(model);
    return status;
}

const cli_command cli_export = {"export", EXPORT, "-m MODEL -o FILE.weft [FLAGS]",
                                "Save a model's graph, weights and tokenizer as one file", export_model};
