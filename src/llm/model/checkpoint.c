/* Opens a model's files, and looks up settings and tensors in them. */
#include "llm/model/checkpoint.h"

#include "base/error.h"
#include "base/json/read.h"
#include "base/memory.h"
#include "llm/text/folder.h"

#include <stdio.h>
#include <string.h>

weft_status weft_checkpoint_open(weft_checkpoint *checkpoint, const char *path, weft_error *error)
{
    bool is_folder = false;
    WEFT_TRY(weft_is_folder(path, &is_folder, error));
    checkpoint->path = weft_copy_string(path, error);
    checkpoint->settings_path = weft_format_string(error, is_folder ? "%s/config.json" : "%s", path);
    if (!checkpoint->path || !checkpoint->settings_path) return WEFT_NO_MEMORY;

    if (is_folder) {
        WEFT_TRY(weft_json_read_file(checkpoint->settings_path, &checkpoint->json, error));
    } else {
        checkpoint->gguf = weft_gguf_open_shards(path, error);
        if (!checkpoint->gguf) return error->code;
    }
    weft_setting name = weft_checkpoint_setting(checkpoint, is_folder ? "model_type" : "general.architecture");
    if (name.kind != WEFT_SETTING_TEXT)
        return WEFT_FAIL(error, WEFT_CORRUPT, "%s: no architecture is named in %s", checkpoint->settings_path,
                         name.key);
    checkpoint->architecture = name.text;
    return WEFT_OK;
}

weft_status weft_checkpoint_map_tensors(weft_checkpoint *checkpoint, weft_error *error)
{
    if (checkpoint->gguf) return weft_gguf_tensors(checkpoint->gguf, &checkpoint->tensors, error);
    checkpoint->safetensors = weft_safetensors_open(checkpoint->path, error);
    if (!checkpoint->safetensors) return error->code;
    checkpoint->tensors = weft_safetensors_describe(checkpoint->safetensors)->tensors;
    return WEFT_OK;
}

void weft_checkpoint_close(weft_checkpoint *checkpoint)
{
    weft_gguf_close(checkpoint->gguf);
    weft_safetensors_close(checkpoint->safetensors);
    json_decref(checkpoint->json);
    weft_free(checkpoint->settings_path);
    weft_free(checkpoint->path);
}

const weft_tensor *weft_checkpoint_tensor(const weft_checkpoint *checkpoint, const char *name, weft_error *error)
{
    if (!checkpoint->gguf) return weft_safetensors_find(checkpoint->safetensors, name, error);
    const weft_tensor *tensor = weft_gguf_find_tensor(checkpoint->gguf, name);
    if (!tensor) weft_fail(error, WEFT_NOT_FOUND, "%s: there is no tensor %s", checkpoint->path, name);
    return tensor;
}

weft_status weft_checkpoint_read(const weft_checkpoint *files, const weft_tensor *tensor, uint64_t offset, void *data,
                                 uint64_t bytes, weft_error *error)
{
    if (tensor->mapped && files->gguf) return weft_gguf_read_tensor(files->gguf, tensor, offset, data, bytes, error);
    if (tensor->mapped) return weft_safetensors_read_tensor(files->safetensors, tensor, offset, data, bytes, error);
    memcpy(data, (const char *)tensor->data + offset, bytes);
    return WEFT_OK;
}

static weft_setting_kind read_gguf_setting(const weft_gguf *gguf, weft_setting *setting)
{
    const char *key = setting->key;
    bool flag = false;
    const weft_gguf_value *value = setting->gguf_list = weft_gguf_find(gguf, key);
    if (!value || !value->count) return WEFT_SETTING_ABSENT;
    setting->count = value->count;
    if (value->is_array) return WEFT_SETTING_LIST;
    if (weft_gguf_get_string(gguf, key, WEFT_GGUF_REQUIRED, &setting->text, NULL) == WEFT_OK) return WEFT_SETTING_TEXT;
    if (weft_gguf_get_flag(gguf, key, WEFT_GGUF_REQUIRED, &flag, NULL) == WEFT_OK) setting->number = flag;
    else if (weft_gguf_get_float(gguf, key, WEFT_GGUF_REQUIRED, &setting->number, NULL) != WEFT_OK)
        return WEFT_SETTING_OTHER;
    return WEFT_SETTING_NUMBER;
}

static weft_setting_kind read_json_value(const json_t *value, weft_setting *setting)
{
    setting->text = json_string_value(value);
    setting->number = json_is_true(value) ? 1 : json_number_value(value);
    setting->is_null = json_is_null(value);
    setting->json_list = value;
    setting->count = json_is_array(value) ? json_array_size(value) : json_object_size(value);
    if (setting->text) return WEFT_SETTING_TEXT;
    if (json_is_number(value) || json_is_boolean(value)) return WEFT_SETTING_NUMBER;
    return !setting->count ? WEFT_SETTING_ABSENT : json_is_array(value) ? WEFT_SETTING_LIST : WEFT_SETTING_OTHER;
}

static weft_setting_kind read_json_setting(const json_t *value, weft_setting *setting)
{
    for (const char *part = setting->key; *part;) {
        size_t length = strcspn(part, ".");
        if (!value || json_is_null(value)) return WEFT_SETTING_ABSENT;
        if (!json_is_object(value)) return WEFT_SETTING_OTHER;
        value = json_object_getn(value, part, length);
        part += length + (part[length] == '.');
    }
    return read_json_value(value, setting);
}

weft_setting weft_checkpoint_setting(const weft_checkpoint *checkpoint, const char *key)
{
    weft_setting setting = {.kind = WEFT_SETTING_ABSENT};
    snprintf(setting.key, sizeof setting.key, "%s%s", key[0] == '.' ? checkpoint->architecture : "", key);
    if (checkpoint->gguf) {
        setting.kind = read_gguf_setting(checkpoint->gguf, &setting);
        return setting;
    }
    const json_t *text = checkpoint->architecture ? json_object_get(checkpoint->json, "text_config") : NULL;
    if (json_is_object(text)) setting.kind = read_json_setting(text, &setting);
    if (setting.kind == WEFT_SETTING_ABSENT && !setting.is_null)
        setting.kind = read_json_setting(checkpoint->json, &setting);
    return setting;
}

weft_setting weft_setting_item(const weft_setting *list, size_t index)
{
    weft_setting item = *list;
    if (list->json_list) item.kind = read_json_value(json_array_get(list->json_list, index), &item);
    else
        item.kind = weft_gguf_float_at(list->gguf_list, index, &item.number) ? WEFT_SETTING_NUMBER : WEFT_SETTING_OTHER;
    return item;
}
