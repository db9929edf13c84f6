/* From arguments to models, contexts and tokens. */
#ifndef WEFT_CLI_LOAD_H
#define WEFT_CLI_LOAD_H

#include "cli/commands.h"

/* Fails too if -o or --trace names a file that the model reads. */
weft_model *cli_open_model(const cli_arguments *arguments, weft_error *error);
weft_context_options cli_context_options(const cli_arguments *arguments);
/* A context of the arguments' size, for `token_count` tokens. If they cannot fit, no weights are loaded. */
weft_context *cli_open_context(weft_model *model, const cli_arguments *arguments, size_t token_count,
                               weft_error *error);
/* For a model that has a tokenizer. */
weft_sampler *cli_new_sampler(const weft_model *model, const cli_arguments *arguments, weft_error *error);

/* The tokens of -p or -f, to release with weft_free. With `as_text` a file is read as its editor shows it: in UTF-8,
 * with plain line ends, and without the last. */
int32_t *cli_read_prompt(const weft_tokenizer *tokenizer, const cli_arguments *arguments, bool as_text, size_t *count,
                         weft_error *error);

/* Adds to the WEFT_NOT_FOUND of a path such as OWNER/NAME that the hub's models begin with "hf:". */
void cli_advise_on_hub(const char *model, weft_error *error);

#endif
