/* Streams a model's likeliest continuation of a text. */
#include <weft/llm.h>

#include <stdio.h>
#include <string.h>

static bool print(void *stream, int32_t token, const char *text, size_t length)
{
    (void)token;
    return fwrite(text, 1, length, stream) == length && fflush(stream) == 0; /* false stops the generation */
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("Usage: stream MODEL TEXT\n", stderr);
        return 2;
    }
    weft_error error;
    size_t count = 0;
    weft_model *model = weft_model_open(argv[1], NULL, &error);
    weft_context *context = weft_context_new(model, NULL, &error); /* a NULL model keeps its error */
    const weft_tokenizer *tokenizer = context ? weft_model_tokenizer(model, &error) : NULL;
    int32_t *prompt =
        tokenizer ? weft_tokenizer_encode(tokenizer, argv[2], strlen(argv[2]), NULL, &count, &error) : NULL;

    weft_generate_options options = {.size = sizeof options, .limit = 64, .callback = print, .user = stdout};
    bool ok = prompt && weft_generate(context, prompt, count, &options, NULL, &error) == WEFT_OK;
    if (ok) putchar('\n');
    else fprintf(stderr, "%s\n", error.message);

    weft_free(prompt);
    weft_context_free(context);
    weft_model_free(model);
    return ok ? 0 : 1;
}
