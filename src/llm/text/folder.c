/* Finds the bytes of a Hugging Face tokenizer's files. */
#include "llm/text/folder.h"

#include "base/error.h"
#include "base/memory.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

/* Where settings disagree on a token, the earlier holds. Every EOS that any of them names ends a generation. */
const char *const weft_folder_keys[WEFT_FOLDER_FILE_COUNT] = {
    WEFT_FOLDER_PREFIX "tokenizer.json",
    WEFT_FOLDER_PREFIX "tokenizer_config.json",
    WEFT_FOLDER_PREFIX "special_tokens_map.json",
    WEFT_FOLDER_PREFIX "generation_config.json",
    WEFT_FOLDER_PREFIX "config.json",
    WEFT_FOLDER_PREFIX "chat_template.jinja",
};

const char *weft_folder_file_name(size_t index)
{
    return weft_folder_keys[index] + strlen(WEFT_FOLDER_PREFIX);
}

weft_status weft_is_folder(const char *path, bool *is_folder, weft_error *error)
{
    struct stat facts;
    bool exists = stat(path, &facts) == 0;
    *is_folder = exists && S_ISDIR(facts.st_mode);
    return exists || errno == ENOENT ? WEFT_OK : weft_fail_errno(error, errno, "%s", path);
}

weft_status weft_folder_open(weft_folder *folder, const char *path, weft_error *error)
{
    *folder = (weft_folder){.path = path};
    for (size_t i = 0; i < WEFT_FOLDER_FILE_COUNT; i++) {
        weft_error cause = {0};
        weft_mapping *mapping = &folder->mappings[i];
        char *file = weft_format_string(&cause, "%s/%s", path, weft_folder_file_name(i));
        weft_status status = file ? weft_mapping_open(mapping, file, &cause) : WEFT_NO_MEMORY;
        weft_free(file);
        if (status == WEFT_NOT_FOUND) continue;
        if (status != WEFT_OK) return weft_fail(error, status, "%s", cause.message);
        folder->files[i] = (weft_gguf_string){mapping->data ? (const char *)mapping->data : "", mapping->bytes};
    }
    return WEFT_OK;
}

weft_folder weft_folder_within(const weft_gguf *gguf)
{
    weft_folder folder = {.path = weft_gguf_describe(gguf)->path};
    for (size_t i = 0; i < WEFT_FOLDER_FILE_COUNT; i++) {
        const weft_gguf_value *value = weft_gguf_find(gguf, weft_folder_keys[i]);
        if (value && value->type == WEFT_GGUF_STRING && !value->is_array)
            folder.files[i] = *(const weft_gguf_string *)value->items;
    }
    return folder;
}

void weft_folder_close(weft_folder *folder)
{
    for (size_t i = 0; i < WEFT_FOLDER_FILE_COUNT; i++) weft_mapping_close(&folder->mappings[i]);
}
