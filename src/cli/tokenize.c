/* weft tokenize: prints a text's tokens. */
#include "cli/console.h"
#include "cli/load.h"
#include "cli/output.h"

#include <stdio.h>

static void print_ids(const int32_t *tokens, size_t count)
{
    putchar('[');
    for (size_t i = 0; i < count; i++) printf("%s%d", i ? ", " : "", tokens[i]);
    puts("]");
}

static void print_pieces(const weft_tokenizer *tokenizer, const int32_t *tokens, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t length = 0;
        const char *bytes = weft_token_bytes(tokenizer, tokens[i], &length);
        printf("%6d \"", tokens[i]);
        cli_write_escaped(stdout, bytes, length);
        puts("\"");
    }
}

static weft_status tokenize(const cli_arguments *arguments, weft_error *error)
{
    weft_hub_options options = {.size = sizeof options, .progress = cli_progress(), .tokenizer_only = true};
    char *path = weft_hub_resolve(arguments->model, &options, error);
    weft_tokenizer *tokenizer = path ? weft_tokenizer_open(path, error) : NULL;
    size_t count = 0;
    int32_t *tokens = tokenizer ? cli_read_prompt(tokenizer, arguments, false, &count, error) : NULL;
    weft_status status = tokens ? WEFT_OK : error->code;
    cli_clear_progress();
    if (tokens && arguments->ids) print_ids(tokens, count);
    else if (tokens) print_pieces(tokenizer, tokens, count);
    weft_free(tokens);
    weft_tokenizer_free(tokenizer);
    weft_free(path);
    return status;
}

const cli_command cli_tokenize = {"tokenize", TOKENIZE, "-m MODEL (-p TEXT | -f FILE) [FLAGS]",
                                  "Print the tokens of a text", tokenize};
