/* Reads a tokenizer from a Hugging Face folder: tokenizer.json, and the files that name its first and last tokens. */
#include "base/error.h"
#include "base/text.h"
#include "llm/text/read_json.h"

#include <errno.h>

typedef struct folder_files {
    weft_tokenizer_file tokenizer;
    json_t *settings[WEFT_FOLDER_CHAT_TEMPLATE]; /* from 1 on; NULL for a file that is absent */
} folder_files;

static weft_status blame(const weft_folder *folder, size_t file, weft_status status, weft_error *error)
{
    return weft_prefix_error(error, status, "%s/%s", folder->path, weft_folder_file_name(file));
}

static weft_status check_size(size_t bytes, weft_error *error)
{
    if (bytes <= (size_t)WEFT_FOLDER_FILE_MIB << 20) return WEFT_OK;
    return WEFT_FAIL(error, WEFT_UNSUPPORTED, "%zu bytes are over the limit of %d MiB", bytes, WEFT_FOLDER_FILE_MIB);
}

static weft_status read_files(folder_files *files, const weft_folder *folder, weft_error *error)
{
    const weft_gguf_string *texts = folder->files;
    if (!texts[0].text) return weft_fail_errno(error, ENOENT, "%s/%s", folder->path, weft_folder_file_name(0));
    for (size_t i = 0; i < WEFT_FOLDER_FILE_COUNT; i++)
        WEFT_TRY(blame(folder, i, check_size(texts[i].length, error), error));
    weft_string first = {texts[0].text, texts[0].length};
    WEFT_TRY(blame(folder, 0, weft_tokenizer_file_read(&files->tokenizer, first, error), error));
    for (size_t i = 1; i < WEFT_FOLDER_CHAT_TEMPLATE; i++)
        if (texts[i].text)
            WEFT_TRY(
                blame(folder, i, weft_json_read(texts[i].text, texts[i].length, &files->settings[i], error), error));
    return WEFT_OK;
}

/* A token is a string, or an object with one as its content. Leaves `token` alone if there is none. */
static weft_status read_named_token(weft_tokenizer *tokenizer, const json_t *settings, const char *key, int32_t *token,
                                    weft_error *error)
{
    const json_t *value = weft_member(settings, key);
    if (json_is_object(value)) value = weft_member(value, "content");
    if (!value || (json_is_string(value) && !json_string_length(value))) return WEFT_OK;
    return weft_read_json_spelling(tokenizer, value, key, token, error);
}

/* The same for an id, where -1 is none. */
static weft_status read_numbered_token(weft_tokenizer *tokenizer, const json_t *value, const char *key, int32_t *token,
                                       weft_error *error)
{
    return !value || json_number_value(value) == -1 ? WEFT_OK : weft_read_json_id(tokenizer, value, key, token, error);
}

static weft_status add_end_token(weft_tokenizer *tokenizer, int32_t token, weft_error *error)
{
    if (tokenizer->info.eos == WEFT_NO_TOKEN) tokenizer->info.eos = token;
    return WEFT_APPEND(tokenizer->end_tokens, token, error);
}

static weft_status read_settings(weft_tokenizer *tokenizer, const json_t *settings, weft_error *error)
{
    int32_t bos = WEFT_NO_TOKEN;
    WEFT_TRY(read_numbered_token(tokenizer, weft_member(settings, "bos_token_id"), "bos_token_id", &bos, error));
    WEFT_TRY(read_named_token(tokenizer, settings, "bos_token", &bos, error));
    if (tokenizer->info.bos == WEFT_NO_TOKEN) tokenizer->info.bos = bos;

    int32_t eos = WEFT_NO_TOKEN;
    WEFT_TRY(read_named_token(tokenizer, settings, "eos_token", &eos, error));
    WEFT_TRY(add_end_token(tokenizer, eos, error));
    const json_t *ids = weft_member(settings, "eos_token_id");
    for (size_t i = 0; i < (json_is_array(ids) ? json_array_size(ids) : 1); i++) {
        const json_t *id = json_is_array(ids) ? json_array_get(ids, i) : ids;
        WEFT_TRY(read_numbered_token(tokenizer, id, "eos_token_id", &eos, error));
        WEFT_TRY(add_end_token(tokenizer, eos, error));
    }
    return WEFT_OK;
}

/* These override the post-processor. */
static weft_status read_additions(weft_tokenizer_info *info, const json_t *settings, weft_error *error)
{
    WEFT_TRY(weft_member_flag(settings, "add_bos_token", &info->adds_bos, error));
    WEFT_TRY(weft_member_flag(settings, "add_eos_token", &info->adds_eos, error));
    if (info->adds_bos && info->bos == WEFT_NO_TOKEN)
        return WEFT_FAIL(error, WEFT_CORRUPT, "add_bos_token is set, but no file names a BOS token");
    if (info->adds_eos && info->eos == WEFT_NO_TOKEN)
        return WEFT_FAIL(error, WEFT_CORRUPT, "add_eos_token is set, but no file names an EOS token");
    return WEFT_OK;
}

/* Of a list of named templates, the others are for tools and documents. */
static weft_status read_listed_template(weft_bytes *source, const json_t *configuration, weft_error *error)
{
    const json_t *listed = weft_member(configuration, "chat_template");
    const json_t *chosen = json_is_array(listed) ? NULL : listed;
    for (size_t i = 0; i < json_array_size(listed); i++) {
        const char *name = json_string_value(weft_member(json_array_get(listed, i), "name"));
        if (name && strcmp(name, "default") == 0) chosen = weft_member(json_array_get(listed, i), "template");
    }
    if (!chosen) return WEFT_OK;
    if (!json_is_string(chosen)) return WEFT_FAIL(error, WEFT_CORRUPT, "\"chat_template\" must be a string");
    return weft_bytes_append(source, weft_string_of_json(chosen), error);
}

static weft_status read_template_file(weft_bytes *source, weft_gguf_string file, weft_error *error)
{
    weft_decoded_text text;
    WEFT_TRY(weft_decode_text(file.text, file.length, &text, error));
    weft_status status = weft_bytes_append(source, (weft_string){text.bytes, text.length}, error);
    weft_free(text.copy);
    return status;
}

static weft_status read_chat_template(weft_bytes *source, const json_t *configuration, const weft_folder *folder,
                                      weft_error *error)
{
    weft_gguf_string file = folder->files[WEFT_FOLDER_CHAT_TEMPLATE];
    if (file.text) return blame(folder, WEFT_FOLDER_CHAT_TEMPLATE, read_template_file(source, file, error), error);
    return blame(folder, 1, read_listed_template(source, configuration, error), error);
}

static weft_status interpret(weft_tokenizer *tokenizer, const folder_files *files, const weft_folder *folder,
                             weft_error *error)
{
    const json_t *configuration = files->settings[1];
    json_t *later_tokens = weft_member(configuration, "added_tokens_decoder");
    weft_status status = weft_read_json_model(tokenizer, &files->tokenizer, later_tokens, error);
    if (status == WEFT_OK) status = weft_read_json_steps(tokenizer, files->tokenizer.root, error);
    WEFT_TRY(blame(folder, 0, status, error));
    for (size_t i = 1; i < WEFT_FOLDER_CHAT_TEMPLATE; i++)
        WEFT_TRY(blame(folder, i, read_settings(tokenizer, files->settings[i], error), error));
    WEFT_TRY(read_chat_template(&tokenizer->chat_template, configuration, folder, error));
    return blame(folder, 1, read_additions(&tokenizer->info, configuration, error), error);
}

weft_status weft_tokenizer_read_folder(weft_tokenizer *tokenizer, const weft_folder *folder, weft_error *error)
{
    folder_files files = {0};
    weft_status status = read_files(&files, folder, error);
    if (status == WEFT_OK) status = interpret(tokenizer, &files, folder, error);
    weft_tokenizer_file_clear(&files.tokenizer);
    for (size_t i = 0; i < WEFT_FOLDER_CHAT_TEMPLATE; i++) json_decref(files.settings[i]);
    return status;
}
