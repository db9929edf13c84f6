/* Opens tokenizers, and derives what is the same whatever file they came from. */
#include <weft/gguf.h>

#include "base/error.h"
#include "base/wrong_path.h"
#include "llm/text/parts.h"

#include <stdlib.h>

/* Files seldom list every token that ends a turn, and older ones do not even mark these as control tokens. */
static const char *const end_names[] = {
    "</s>",          "<eos>",
    "<|endoftext|>", "<|end_of_text|>",
    "<|im_end|>",    "<|eot_id|>",
    "<|eom_id|>",    "<|eot|>",
    "<|end|>",       "<|return|>",
    "<|call|>",      "<end_of_turn>",
    "<turn|>",       "<end_of_utterance>",
    "<EOT>",         "[EOT]",
    "[EOS]",         "<｜end▁of▁sentence｜>",
};

bool weft_is_end_name(weft_string spelling)
{
    /* The first is one only where something else says so. */
    for (size_t i = 1; i < WEFT_COUNT(end_names); i++)
        if (weft_string_equals(spelling, weft_string_of(end_names[i]))) return true;
    return false;
}

/* A vocabulary may have learned such a name as a piece of text like any other, as several did </s> from HTML. */
static bool is_learned_text(const weft_tokenizer *tokenizer, int32_t token, const char *name)
{
    weft_token_kind kind = tokenizer->vocabulary.traits[token].kind;
    if (kind == WEFT_TOKEN_CONTROL || token == tokenizer->info.eos) return false;
    return strcmp(name, "</s>") == 0 || (kind == WEFT_TOKEN_NORMAL && tokenizer->lists_added_tokens);
}

static weft_status add_named_end_tokens(weft_tokenizer *tokenizer, weft_error *error)
{
    weft_vocabulary *vocabulary = &tokenizer->vocabulary;
    /* Where <|return|> ends a reply, <|end|> ends only a message within it. */
    bool has_return = weft_vocabulary_find(vocabulary, weft_string_of("<|return|>")) != WEFT_NO_TOKEN;
    for (size_t i = 0; i < WEFT_COUNT(end_names); i++) {
        int32_t token = weft_vocabulary_find(vocabulary, weft_string_of(end_names[i]));
        if (token == WEFT_NO_TOKEN || (has_return && strcmp(end_names[i], "<|end|>") == 0)) continue;
        if (is_learned_text(tokenizer, token, end_names[i])) continue;
        vocabulary->traits[token].kind = WEFT_TOKEN_CONTROL;
        WEFT_TRY(WEFT_APPEND(tokenizer->end_tokens, token, error));
    }
    return WEFT_OK;
}

/* Some files list the tokens that frame a turn as mere additions, which a user's text could then forge. */
static void guard_turn_markers(weft_vocabulary *vocabulary)
{
    static const char *const names[] = {
        "<|im_start|>",      "<|im_sep|>",      "<|start_header_id|>",
        "<|end_header_id|>", "<start_of_turn>", "<|system|>",
        "<|user|>",          "<|assistant|>",   "[INST]",
        "[/INST]",           "[SYSTEM_PROMPT]", "[/SYSTEM_PROMPT]",
    };
    for (size_t i = 0; i < WEFT_COUNT(names); i++) {
        int32_t token = weft_vocabulary_find(vocabulary, weft_string_of(names[i]));
        if (token != WEFT_NO_TOKEN && vocabulary->traits[token].kind == WEFT_TOKEN_ADDED)
            vocabulary->traits[token].kind = WEFT_TOKEN_CONTROL;
    }
}

static int compare_tokens(const void *left, const void *right)
{
    return *(const int32_t *)left - *(const int32_t *)right;
}

static weft_status list_end_tokens(weft_tokenizer *tokenizer, weft_error *error)
{
    weft_token_list *list = &tokenizer->end_tokens;
    WEFT_TRY(add_named_end_tokens(tokenizer, error));
    WEFT_TRY(WEFT_APPEND(*list, tokenizer->info.eos, error));
    qsort(list->items, list->count, sizeof *list->items, compare_tokens);
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] != (kept ? list->items[kept - 1] : WEFT_NO_TOKEN)) list->items[kept++] = list->items[i];
    tokenizer->info.end_tokens = list->items;
    tokenizer->info.end_token_count = list->count = kept;
    return WEFT_OK;
}

/* Makes an added or control token findable, and changes `spelling` to the text that is sought. */
static weft_status index_added_token(weft_tokenizer *tokenizer, int32_t token, weft_pieces *pieces,
                                     weft_string *spelling, weft_error *error)
{
    WEFT_TRY(weft_added_tokens_put(&tokenizer->raw_tokens, *spelling, token, error));
    if (!tokenizer->vocabulary.traits[token].normalized) return WEFT_OK;
    WEFT_TRY(weft_pieces_start(pieces, *spelling, error));
    WEFT_TRY(weft_steps_run(&tokenizer->normalizer, pieces, error));
    *spelling = pieces->text;
    return weft_added_tokens_put(&tokenizer->normalized_tokens, *spelling, token, error);
}

static weft_status append_text(weft_tokenizer *tokenizer, int32_t token, weft_pieces *pieces, weft_error *error)
{
    weft_bytes *out = &tokenizer->texts.bytes;
    weft_token_kind kind = tokenizer->vocabulary.traits[token].kind;
    const weft_string name = weft_vocabulary_spelling(&tokenizer->vocabulary, token);
    weft_string spelling = name;
    if (kind == WEFT_TOKEN_ADDED || kind == WEFT_TOKEN_CONTROL)
        WEFT_TRY(index_added_token(tokenizer, token, pieces, &spelling, error));

    if (kind == WEFT_TOKEN_UNUSED) return WEFT_OK;
    if (kind == WEFT_TOKEN_CONTROL) return weft_bytes_append(out, name, error);
    if (kind == WEFT_TOKEN_BYTE) {
        char byte = (char)strtol((char[]){name.text[3], name.text[4], 0}, NULL, 16);
        return weft_bytes_append(out, (weft_string){&byte, 1}, error);
    }
    if (tokenizer->style == WEFT_SPELLED_WITH_MARKS) return weft_unmark_spaces(spelling, out, error);
    if (tokenizer->style == WEFT_SPELLED_AS_WORDPIECES)
        return weft_wordpiece_unspell(&tokenizer->wordpiece, spelling, out, error);
    if (tokenizer->style == WEFT_SPELLED_AS_BYTES && kind == WEFT_TOKEN_NORMAL)
        return weft_unspell_bytes(spelling, out, error);
    return weft_bytes_append(out, spelling, error);
}

static weft_status list_texts(weft_tokenizer *tokenizer, weft_error *error)
{
    weft_strings *texts = &tokenizer->texts;
    WEFT_TRY(weft_bytes_reserve(&texts->bytes, tokenizer->vocabulary.spellings.bytes.count, error));
    WEFT_TRY(WEFT_RESERVE(texts->ends, (size_t)tokenizer->vocabulary.count, error));
    weft_pieces pieces = {0};
    weft_status status = WEFT_OK;
    for (int32_t token = 0; status == WEFT_OK && token < tokenizer->vocabulary.count; token++) {
        size_t start = texts->bytes.count;
        status = append_text(tokenizer, token, &pieces, error);
        if (status == WEFT_OK) status = weft_strings_add(texts, weft_string_of(""), error);
        if (texts->bytes.count - start > tokenizer->longest_text) tokenizer->longest_text = texts->bytes.count - start;
    }
    weft_pieces_clear(&pieces);
    return status;
}

static weft_status derive(weft_tokenizer *tokenizer, weft_error *error)
{
    tokenizer->info.token_count = tokenizer->vocabulary.count;
    WEFT_TRY(list_end_tokens(tokenizer, error));
    guard_turn_markers(&tokenizer->vocabulary);
    if (tokenizer->style != WEFT_SPELLED_AS_WORDPIECES)
        WEFT_TRY(weft_bpe_finish(&tokenizer->bpe, &tokenizer->vocabulary, error));
    return list_texts(tokenizer, error);
}

static weft_status read_source(weft_tokenizer *tokenizer, const char *path, const weft_gguf *gguf, weft_error *error)
{
    weft_folder folder = gguf ? weft_folder_within(gguf) : (weft_folder){0};
    if (gguf && !folder.files[0].text) return weft_tokenizer_read_gguf(tokenizer, gguf, error);
    weft_status status = gguf ? WEFT_OK : weft_folder_open(&folder, path, error);
    if (status == WEFT_OK) status = weft_tokenizer_read_folder(tokenizer, &folder, error);
    weft_folder_close(&folder);
    return status;
}

/* Reads `gguf`, or without one the folder at `path`. */
static weft_tokenizer *load(const char *path, const weft_gguf *gguf, weft_error *error)
{
    weft_tokenizer *tokenizer = weft_allocate(1, sizeof *tokenizer, error);
    if (!tokenizer) return NULL;
    tokenizer->info.bos = tokenizer->info.eos = tokenizer->bpe.unknown = WEFT_NO_TOKEN;
    weft_status status = read_source(tokenizer, path, gguf, error);
    if (status == WEFT_OK) status = weft_prefix_error(error, derive(tokenizer, error), "%s", path);
    if (status == WEFT_OK) return tokenizer;
    weft_tokenizer_free(tokenizer);
    return NULL;
}

weft_tokenizer *weft_tokenizer_from_gguf(const weft_gguf *gguf, weft_error *error)
{
    return gguf ? load(weft_gguf_describe(gguf)->path, gguf, error) : NULL;
}

weft_tokenizer *weft_tokenizer_open(const char *path, weft_error *error)
{
    if (!path) {
        weft_fail(error, WEFT_INVALID, "a tokenizer's path is NULL");
        return NULL;
    }
    bool is_folder = false;
    if (weft_is_folder(path, &is_folder, error) != WEFT_OK) return NULL;
    weft_gguf *gguf = is_folder ? NULL : weft_gguf_open_shards(path, error);
    weft_tokenizer *tokenizer = is_folder ? load(path, NULL, error) : weft_tokenizer_from_gguf(gguf, error);
    weft_gguf_close(gguf);
    if (!tokenizer) weft_advise_on_path(path, error);
    return tokenizer;
}

void weft_tokenizer_free(weft_tokenizer *tokenizer)
{
    if (!tokenizer) return;
    weft_vocabulary_clear(&tokenizer->vocabulary);
    weft_steps_clear(&tokenizer->normalizer);
    weft_steps_clear(&tokenizer->pretokenizer);
    weft_bpe_clear(&tokenizer->bpe);
    weft_free(tokenizer->end_tokens.items);
    weft_free(tokenizer->chat_template.items);
    weft_added_tokens_clear(&tokenizer->raw_tokens);
    weft_added_tokens_clear(&tokenizer->normalized_tokens);
    weft_strings_clear(&tokenizer->texts);
    weft_free(tokenizer);
}

const weft_tokenizer_info *weft_tokenizer_describe(const weft_tokenizer *tokenizer)
{
    return &tokenizer->info;
}

weft_status weft_tokenizer_check_token(const weft_tokenizer *tokenizer, int32_t token, weft_error *error)
{
    int32_t count = tokenizer->vocabulary.count;
    if (token >= 0 && token < count) return WEFT_OK;
    return WEFT_FAIL(error, WEFT_INVALID, "token %d is outside the vocabulary of %d", token, count);
}

bool weft_token_is_end(const weft_tokenizer *tokenizer, int32_t token)
{
    const weft_token_list *list = &tokenizer->end_tokens;
    return token >= 0 && bsearch(&token, list->items, list->count, sizeof token, compare_tokens);
}

const char *weft_token_bytes(const weft_tokenizer *tokenizer, int32_t token, size_t *length)
{
    weft_string text = {NULL, 0};
    if (weft_tokenizer_check_token(tokenizer, token, NULL) == WEFT_OK)
        text = weft_strings_at(&tokenizer->texts, (size_t)token);
    *length = text.length;
    return text.text;
}
