/* The files of an open model: reads them, tells them from another's, and keeps outputs off them. */
#include "base/checksum.h"
#include "base/error.h"
#include "base/memory.h"
#include "llm/model/model.h"
#include "llm/text/folder.h"

weft_status weft_read_stored(void *model, const weft_tensor *tensor, uint64_t offset, void *data, uint64_t bytes,
                             weft_error *error)
{
    const weft_model *own = model;
    if (!own->archive) return weft_checkpoint_read(&own->checkpoint, tensor, offset, data, bytes, error);
    const weft_archive_info *archive = weft_archive_describe(own->archive);
    const weft_gguf *file = weft_gguf_find_tensor(archive->file, tensor->name) ? archive->file : archive->external;
    return weft_gguf_read_tensor(file, tensor, offset, data, bytes, error);
}

/* Reading every byte would take as long as loading the model. Training and quantizing change nearly all of a tensor, so
 * its start, middle and end tell as much. A sum does not depend on how shards order the tensors. */
weft_status weft_fingerprint_model(weft_model *model, uint64_t *fingerprint, weft_error *error)
{
    weft_tensors tensors = model->archive ? weft_archive_describe(model->archive)->weights : model->checkpoint.tensors;
    *fingerprint = 0;
    for (const weft_tensor *tensor = tensors.items; tensor < tensors.items + tensors.count; tensor++) {
        char sample[1024];
        size_t bytes = tensor->bytes < sizeof sample ? tensor->bytes : sizeof sample;
        if (!tensor->data || !bytes) continue;
        weft_checksum checksum = weft_checksum_start();
        for (size_t half = 0; half <= 2; half++) {
            WEFT_TRY(weft_read_stored(model, tensor, (tensor->bytes - bytes) * half / 2, sample, bytes, error));
            weft_checksum_add(&checksum, sample, bytes);
        }
        *fingerprint += weft_checksum_value(&checksum);
    }
    return WEFT_OK;
}

static weft_status spare(const char *file, const char *output, weft_error *error)
{
    if (!weft_is_same_file(file, output)) return WEFT_OK;
    return WEFT_FAIL(error, WEFT_INVALID, "%s: the output would replace the model's own file", output);
}

static weft_status spare_in(const char *folder, const char *name, const char *output, weft_error *error)
{
    char *file = weft_format_string(error, "%s/%s", folder, name);
    weft_status status = file ? spare(file, output, error) : WEFT_NO_MEMORY;
    weft_free(file);
    return status;
}

static weft_status spare_folder(const weft_checkpoint *checkpoint, const char *output, weft_error *error)
{
    static const char *const of_encoders[] = {"modules.json", "1_Pooling/config.json", "sentence_bert_config.json",
                                              "config_sentence_transformers.json"};
    const weft_safetensors_info *weights = weft_safetensors_describe(checkpoint->safetensors);
    for (size_t i = 0; i < weights->path_count; i++) WEFT_TRY(spare(weights->paths[i], output, error));
    for (size_t i = 0; i < WEFT_FOLDER_FILE_COUNT; i++)
        WEFT_TRY(spare_in(checkpoint->path, weft_folder_file_name(i), output, error));
    for (size_t i = 0; i < WEFT_COUNT(of_encoders); i++)
        WEFT_TRY(spare_in(checkpoint->path, of_encoders[i], output, error));
    return WEFT_OK;
}

weft_status weft_model_check_output(const weft_model *model, const char *path, weft_error *error)
{
    if (!model || !path) return WEFT_FAIL(error, WEFT_INVALID, "checking an output needs a model and a path");
    if (model->checkpoint.safetensors) return spare_folder(&model->checkpoint, path, error);
    const weft_gguf *external = model->archive ? weft_archive_describe(model->archive)->external : NULL;
    if (external) WEFT_TRY(spare(weft_gguf_describe(external)->path, path, error));
    if (model->archive) return spare(model->info.path, path, error);
    const weft_gguf_info *shards = weft_gguf_describe(model->checkpoint.gguf);
    for (size_t i = 0; i < shards->path_count; i++) WEFT_TRY(spare(shards->paths[i], path, error));
    return WEFT_OK;
}
