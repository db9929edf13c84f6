/* Opens a model: finds its architecture, and checks that its settings, tensors and tokenizer agree. */
#include "llm/model/model.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/wrong_path.h"
#include "llm/model/exported.h"
#include "llm/model/pooling.h"
#include "llm/place/placer.h"

#include <weft/hub.h>

#include <inttypes.h>

/* A GGUF seldom states the size of its vocabulary, which is then the embedding's. */
static weft_status find_vocabulary(weft_model *model, weft_error *error)
{
    if (model->config.vocabulary) return WEFT_OK;
    weft_weights weights = {.checkpoint = &model->checkpoint, .folder = model->architecture->folder};
    const weft_tensor *embedding = weft_weights_peek(&weights, (weft_weight_name){.part = WEFT_TOKEN_EMBEDDING});
    int64_t rows = embedding && embedding->rank ? embedding->shape[0] : 1; /* the network names what is amiss */
    if (rows < 1 || rows > WEFT_LARGEST_SIZE)
        return WEFT_FAIL(error, WEFT_CORRUPT, "%s: the token embedding has %" PRId64 " rows, not 1 to %d",
                         model->checkpoint.path, rows, WEFT_LARGEST_SIZE);
    model->config.vocabulary = rows;
    return WEFT_OK;
}

weft_status weft_refuse_encoder(const weft_model *model, weft_error *error)
{
    if (!model->config.is_encoder) return WEFT_OK;
    return WEFT_FAIL(error, WEFT_INVALID, "%s: a %s model gives embeddings, not logits; `weft embed` runs it",
                     model->info.path, model->info.architecture);
}

void weft_count_weight(weft_model_info *info, const weft_tensor *tensor)
{
    const weft_type_info *type = weft_type_describe(tensor->type);
    info->parameters += tensor->bytes / (uint64_t)type->block_bytes * (uint64_t)type->block_size;
    info->weight_bytes += tensor->bytes;
}

static weft_status read_cache_type(const weft_model *model, const char *name, int64_t width, weft_type *type,
                                   weft_error *error)
{
    const weft_type_info *info = name ? weft_type_find(name) : weft_type_describe(*type);
    if (!info || info->kind == WEFT_INTEGER)
        return WEFT_FAIL(error, WEFT_INVALID, "\"%.60s\" is no type for a cache; try F16, Q8_0, BF16 or F32",
                         name ? name : "");
    if (model->archive && info->type != *type)
        return WEFT_FAIL(error, WEFT_INVALID, "%s was exported with a cache of %s; export it again for one of %s",
                         model->info.path, weft_type_describe(*type)->name, info->name);
    if (width % info->block_size)
        return WEFT_FAIL(error, WEFT_INVALID, "a %s cache needs heads that are a multiple of %" PRId64 ", not %" PRId64,
                         info->name, info->block_size, width);
    *type = info->type;
    return WEFT_OK;
}

weft_status weft_read_cache_types(const weft_model *model, const char *keys, const char *values,
                                  weft_network_sizes *sizes, weft_error *error)
{
    sizes->key_type = model->info.key_type;
    sizes->value_type = model->info.value_type;
    WEFT_TRY(read_cache_type(model, keys, model->config.key_width, &sizes->key_type, error));
    return read_cache_type(model, values, model->config.value_width, &sizes->value_type, error);
}

/* Building the graph checks every tensor against the settings. */
static weft_status check_tensors(weft_model *model, weft_error *error)
{
    const weft_checkpoint *checkpoint = &model->checkpoint;
    if (!checkpoint->tensors.count)
        return WEFT_FAIL(error, WEFT_CORRUPT, "%s: it holds no tensors, so it is not a whole model", checkpoint->path);
    WEFT_TRY(find_vocabulary(model, error));

    weft_network network;
    weft_network_sizes floats = {.key_type = WEFT_F32, .value_type = WEFT_F32};
    weft_status status = weft_network_build(&network, model->architecture, &model->config, checkpoint, floats, error);
    for (size_t i = 0; status == WEFT_OK && i < checkpoint->tensors.count; i++)
        if (network.weights.taken[i]) weft_count_weight(&model->info, &checkpoint->tensors.items[i]);
    /* Stacks are copied, and they are nearly all of a model. */
    model->no_mmap = network.weights.has_stacks;
    weft_network_close(&network);
    return status;
}

static weft_status open_tokenizer(weft_model *model, weft_error *error)
{
    const weft_checkpoint *checkpoint = &model->checkpoint;
    const weft_gguf *file = model->archive ? weft_archive_describe(model->archive)->file : checkpoint->gguf;
    weft_error *cause = &model->tokenizer_error;
    int64_t vocabulary = model->config.vocabulary;
    model->info.token_count = (int32_t)vocabulary;
    model->tokenizer = file ? weft_tokenizer_from_gguf(file, cause) : weft_tokenizer_open(checkpoint->path, cause);
    if (!model->tokenizer) {
        if (cause->code == WEFT_NOT_FOUND || cause->code == WEFT_UNSUPPORTED) return WEFT_OK;
        *error = *cause;
        return error->code;
    }
    /* Folders often pad their embedding, or add a padding token without a row. Converters to GGUF even that out. */
    int32_t token_count = weft_tokenizer_describe(model->tokenizer)->token_count;
    if (checkpoint->gguf && token_count != vocabulary)
        return WEFT_FAIL(error, WEFT_CORRUPT, "%s: the tokenizer has %d tokens, but the embedding has %" PRId64 " rows",
                         checkpoint->path, token_count, vocabulary);
    model->info.token_count = (int32_t)weft_min(token_count, vocabulary);
    return WEFT_OK;
}

static void describe(weft_model *model)
{
    const weft_config *config = &model->config;
    weft_model_info *info = &model->info;
    info->layers = config->layers;
    info->width = config->width;
    info->heads = config->heads;
    info->key_heads = config->key_heads;
    info->context = config->context;
    info->vocabulary = (int32_t)config->vocabulary;
}

static weft_status open_checkpoint(weft_model *model, const char *path, weft_error *error)
{
    WEFT_TRY(weft_checkpoint_open(&model->checkpoint, path, error));
    WEFT_TRY(weft_find_architecture(&model->checkpoint, &model->architecture, error));
    model->info.path = model->checkpoint.path;
    model->info.architecture = model->checkpoint.architecture;
    model->info.key_type = model->info.value_type = WEFT_F16;
    WEFT_TRY(weft_config_read(&model->config, model->architecture, &model->checkpoint, error));
    WEFT_TRY(weft_checkpoint_map_tensors(&model->checkpoint, error));
    return check_tensors(model, error);
}

static weft_status open_model(weft_model *model, const char *path, const weft_model_options *given, weft_error *error)
{
    weft_model_options options;
    WEFT_TRY(weft_read_options(&options, sizeof options, given, error));
    if (!path) return WEFT_FAIL(error, WEFT_INVALID, "a model needs a path");
    char *local = weft_hub_resolve(path, WEFT_OPTIONS(weft_hub_options, .progress = options.progress), error);
    if (!local) return error->code;
    weft_status status = weft_is_archive(local) ? weft_open_exported(model, local, options.verify, error)
                                                : open_checkpoint(model, local, error);
    if (status != WEFT_OK) weft_advise_on_path(local, error);
    weft_free(local);
    WEFT_TRY(status);
    WEFT_TRY(open_tokenizer(model, error));
    if (model->config.is_encoder) WEFT_TRY(weft_read_pooling(model, error));
    describe(model);
    model->placer = options.placer ? weft_placer_retain(options.placer) : NULL;
    model->no_mmap |= options.no_mmap;
    model->files_may_change = options.no_mmap;
    return weft_split_model(model, error);
}

weft_model *weft_model_open(const char *path, const weft_model_options *options, weft_error *error)
{
    weft_error unread;
    weft_model *model = weft_allocate(1, sizeof *model, error);
    if (!model) return NULL;
    atomic_init(&model->references, 1);
    pthread_mutex_init(&model->lock, NULL);
    if (open_model(model, path, options, error ? error : &unread) == WEFT_OK) return model;
    weft_model_free(model);
    return NULL;
}

void weft_model_free(weft_model *model)
{
    if (!model || atomic_fetch_sub(&model->references, 1) > 1) return;
    pthread_mutex_destroy(&model->lock);
    weft_placer_free(model->placer);
    weft_tokenizer_free(model->tokenizer);
    weft_config_clear(&model->config);
    weft_checkpoint_close(&model->checkpoint);
    weft_archive_close(model->archive);
    weft_free(model);
}

const weft_model_info *weft_model_describe(const weft_model *model)
{
    return &model->info;
}

const weft_tokenizer *weft_model_tokenizer(const weft_model *model, weft_error *error)
{
    if (!model->tokenizer && error) *error = model->tokenizer_error;
    return model->tokenizer;
}
