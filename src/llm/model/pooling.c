/* Reads pooling from a GGUF's keys, or from the files that sentence-transformers adds to a folder. */
#include "llm/model/pooling.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/json/read.h"
#include "base/mapping.h"
#include "llm/model/fields.h"
#include "llm/text/json_file.h"

#include <weft/embed.h>

#include <math.h>

static weft_status read_gguf_pooling(weft_config *config, const weft_checkpoint *checkpoint, weft_error *error)
{
    int64_t pooling = WEFT_EMBED_AS_MODEL;
    weft_setting kind = weft_checkpoint_setting(checkpoint, WEFT_KEY_POOLING);
    weft_setting longest = weft_checkpoint_setting(checkpoint, WEFT_KEY_LONGEST_TEXT);
    WEFT_TRY(weft_gguf_get_integer(checkpoint->gguf, kind.key, WEFT_GGUF_OPTIONAL, 0, INT32_MAX, &pooling, error));
    if (pooling > WEFT_EMBED_LAST)
        return WEFT_FAIL(error, WEFT_UNSUPPORTED, "%s: %s is %d, as for a reranker, which weft does not support",
                         checkpoint->path, kind.key, (int)pooling);
    config->pooling = (int)pooling;
    return weft_gguf_get_integer(checkpoint->gguf, longest.key, WEFT_GGUF_OPTIONAL, 1, config->context,
                                 &config->longest_text, error);
}

/* Each is given a file's contents, or NULL if it is absent. Their errors name no file. */
typedef weft_status settings_reader(weft_model *model, json_t *settings, weft_error *error);

static weft_status read_settings(weft_model *model, const char *folder, const char *name, settings_reader *read,
                                 weft_error *error)
{
    json_t *settings = NULL;
    char *path = weft_format_string(error, "%s/%s%s%s", model->checkpoint.path, folder, *folder ? "/" : "", name);
    weft_status status = path ? weft_json_read_file(path, &settings, error) : WEFT_NO_MEMORY;
    if (status == WEFT_NOT_FOUND && !*folder) status = WEFT_OK; /* only a module's own file is needed */
    if (status == WEFT_OK) status = weft_prefix_error(error, read(model, settings, error), "%s", path);
    json_decref(settings);
    weft_free(path);
    return status;
}

/* Older files have a flag for each mode, and newer ones name it. */
static weft_status read_pooling_module(weft_model *model, json_t *settings, weft_error *error)
{
    static const weft_choice modes[] = {
        {"mean", WEFT_EMBED_MEAN},
        {"pooling_mode_mean_tokens", WEFT_EMBED_MEAN},
        {"cls", WEFT_EMBED_CLS},
        {"pooling_mode_cls_token", WEFT_EMBED_CLS},
        {"lasttoken", WEFT_EMBED_LAST},
        {"pooling_mode_lasttoken", WEFT_EMBED_LAST},
        {NULL, 0},
    };
    const json_t *named = weft_member(settings, "pooling_mode");
    size_t count = json_is_array(named) ? json_array_size(named) : named != NULL;
    const char *mode = json_string_value(json_is_array(named) ? json_array_get(named, 0) : named);
    for (void *at = named ? NULL : json_object_iter(settings); at; at = json_object_iter_next(settings, at)) {
        const char *key = json_object_iter_key(at);
        bool is_chosen = false;
        if (strncmp(key, "pooling_mode_", strlen("pooling_mode_")) == 0)
            WEFT_TRY(weft_member_flag(settings, key, &is_chosen, error));
        if (is_chosen) mode = key;
        count += is_chosen;
    }
    if (count != 1)
        return WEFT_FAIL(error, WEFT_UNSUPPORTED, "it has %zu pooling modes, and weft supports exactly one", count);
    weft_setting setting = {"the pooling", mode ? WEFT_SETTING_TEXT : WEFT_SETTING_OTHER, .text = mode};
    return weft_read_choice(modes, &setting, &model->config.pooling, error);
}

static weft_status read_limit(weft_config *config, const json_t *settings, const char *key, weft_error *error)
{
    const json_t *limit = weft_member(settings, key);
    if (!limit) return WEFT_OK;
    if (json_number_value(limit) < 1) return WEFT_FAIL(error, WEFT_CORRUPT, "%s must be a number from 1 up", key);
    config->longest_text = (int64_t)fmin(json_number_value(limit), (double)config->context);
    return WEFT_OK;
}

static weft_status read_tokenizer_limit(weft_model *model, json_t *settings, weft_error *error)
{
    return read_limit(&model->config, settings, "model_max_length", error);
}

static weft_status check_lowercases(const weft_tokenizer *tokenizer, weft_error *error)
{
    size_t upper_count = 0, lower_count = 0;
    int32_t *upper = weft_tokenizer_encode(tokenizer, "THE A", 5, NULL, &upper_count, error);
    int32_t *lower = weft_tokenizer_encode(tokenizer, "the a", 5, NULL, &lower_count, error);
    weft_status status = upper && lower ? WEFT_OK : WEFT_NO_MEMORY;
    if (upper && lower && (upper_count != lower_count || memcmp(upper, lower, upper_count * sizeof *upper) != 0))
        status = WEFT_FAIL(error, WEFT_UNSUPPORTED, "do_lower_case is not supported with a tokenizer that keeps case");
    weft_free(upper);
    weft_free(lower);
    return status;
}

static weft_status read_transformer_module(weft_model *model, json_t *settings, weft_error *error)
{
    bool lowercases = false;
    WEFT_TRY(weft_member_flag(settings, "do_lower_case", &lowercases, error));
    if (lowercases && model->tokenizer) WEFT_TRY(check_lowercases(model->tokenizer, error));
    return read_limit(&model->config, settings, "max_seq_length", error);
}

static weft_status refuse_additions(weft_model *model, json_t *settings, weft_error *error)
{
    const char *prompt = json_string_value(weft_member(settings, "default_prompt_name"));
    (void)model;
    if (prompt && json_string_length(weft_member(weft_member(settings, "prompts"), prompt)))
        return WEFT_FAIL(error, WEFT_UNSUPPORTED,
                         "default_prompt_name is not supported; put the prompt before each text");
    return weft_member(settings, "truncate_dim") ? WEFT_FAIL(error, WEFT_UNSUPPORTED, "truncate_dim is not supported")
                                                 : WEFT_OK;
}

#define NO_LIST "it is not a JSON list of modules"

static weft_status read_modules(weft_model *model, const json_t *modules, const char *path, weft_error *error)
{
    if (!json_is_array(modules)) return WEFT_FAIL(error, WEFT_CORRUPT, "%s: " NO_LIST, path);
    for (size_t i = 0; i < json_array_size(modules); i++) {
        const char *type = json_string_value(weft_member(json_array_get(modules, i), "type"));
        const char *folder = json_string_value(weft_member(json_array_get(modules, i), "path"));
        if (!type || !folder) return WEFT_FAIL(error, WEFT_CORRUPT, "%s: module %zu needs a type and a path", path, i);
        const char *name = strrchr(type, '.') ? strrchr(type, '.') + 1 : type;
        if (strcmp(name, "Pooling") == 0)
            WEFT_TRY(read_settings(model, folder, "config.json", read_pooling_module, error));
        else if (strcmp(name, "Transformer") != 0 && strcmp(name, "Normalize") != 0)
            return WEFT_FAIL(error, WEFT_UNSUPPORTED, "%s: the module %.80s is not supported", path, type);
    }
    return WEFT_OK;
}

/* Unlike the other files, this one is a list. */
static weft_status read_module_list(weft_model *model, weft_error *error)
{
    weft_mapping file = {0};
    json_t *modules = NULL;
    char *path = weft_format_string(error, "%s/modules.json", model->checkpoint.path);
    weft_status status = path ? weft_mapping_open(&file, path, error) : WEFT_NO_MEMORY;
    bool is_absent = status == WEFT_NOT_FOUND;
    if (status == WEFT_OK) {
        status = weft_json_read_any(file.data, file.bytes, &modules, error);
        weft_prefix_error(error, status, "%s%s", path, status == WEFT_CORRUPT ? ": " NO_LIST : "");
    }
    if (status == WEFT_OK) status = read_modules(model, modules, path, error);
    json_decref(modules);
    weft_mapping_close(&file);
    weft_free(path);
    return is_absent ? WEFT_OK : status;
}

static weft_status read_folder_pooling(weft_model *model, weft_error *error)
{
    static const weft_choice absolute[] = {{"absolute", 0}, {NULL, 0}};
    weft_setting positions = weft_checkpoint_setting(&model->checkpoint, "position_embedding_type");
    if (positions.kind != WEFT_SETTING_ABSENT)
        WEFT_TRY(weft_prefix_error(error, weft_read_choice(absolute, &positions, &(int){0}, error), "%s",
                                   model->checkpoint.settings_path));
    model->config.pooling = WEFT_EMBED_MEAN; /* as sentence-transformers pools a bare encoder */
    WEFT_TRY(read_module_list(model, error));
    WEFT_TRY(read_settings(model, "", "tokenizer_config.json", read_tokenizer_limit, error));
    WEFT_TRY(read_settings(model, "", "sentence_bert_config.json", read_transformer_module, error));
    return read_settings(model, "", "config_sentence_transformers.json", refuse_additions, error);
}

weft_status weft_read_pooling(weft_model *model, weft_error *error)
{
    weft_error cause; /* an absent file is no error */
    model->config.longest_text = weft_min(model->config.context, WEFT_LARGEST_SIZE);
    weft_status status = model->checkpoint.gguf ? read_gguf_pooling(&model->config, &model->checkpoint, &cause)
                                                : read_folder_pooling(model, &cause);
    if (status != WEFT_OK) *error = cause;
    return status;
}
