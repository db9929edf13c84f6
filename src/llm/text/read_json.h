/* The parts of reading tokenizer.json. Their errors name no file. */
#ifndef WEFT_LLM_TEXT_READ_JSON_H
#define WEFT_LLM_TEXT_READ_JSON_H

#include "llm/text/json_file.h"
#include "llm/text/parts.h"

/* Reads the normalizer, the pre-tokenizer and the post-processor. The vocabulary is already there. */
weft_status weft_read_json_steps(weft_tokenizer *tokenizer, const json_t *root, weft_error *error);

/* Reads the vocabulary and the model. `later_tokens` is tokenizer_config.json's added_tokens_decoder, or NULL. */
weft_status weft_read_json_model(weft_tokenizer *tokenizer, const weft_tokenizer_file *file, json_t *later_tokens,
                                 weft_error *error);

/* WEFT_CORRUPT, naming `what`, unless `value` is an id in the vocabulary. */
weft_status weft_read_json_id(const weft_tokenizer *tokenizer, const json_t *value, const char *what, int32_t *token,
                              weft_error *error);
/* The same for a spelling. */
weft_status weft_read_json_spelling(const weft_tokenizer *tokenizer, const json_t *value, const char *what,
                                    int32_t *token, weft_error *error);

#endif
