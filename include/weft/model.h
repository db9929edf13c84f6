/* Language models, the contexts that run them, and generation. Part of libweft-llm. */
#ifndef WEFT_MODEL_H
#define WEFT_MODEL_H

#include <weft/placer.h>
#include <weft/sampler.h>
#include <weft/tokenizer.h>
#include <weft/trace.h>

WEFT_BEGIN_DECLARATIONS

/* ---- A model: weights, sizes and a tokenizer. Any number of threads may use one at once. ---- */

typedef struct weft_model weft_model;

typedef struct weft_model_options {
    size_t size;
    /* Retained. By default the automatic devices, fitted to their free memory. The layers that it counts are the
     * embedding, each block, and the output head. */
    weft_placer *placer;
    weft_progress progress; /* of downloads */
    bool no_mmap;           /* read weights into memory of the process's own, instead of using the file's pages */
    bool verify;            /* check every byte of a .weft file's weights */
} weft_model_options;

/* Maps and checks a GGUF or .weft file, a Hugging Face folder or "hf:OWNER/NAME[:QUANT]", and reads no weights yet.
 * Errors name the file: WEFT_UNSUPPORTED for an architecture, type or setting that weft lacks, WEFT_CORRUPT for
 * contents that contradict each other, and those of weft_hub_resolve. */
WEFT_API weft_model *weft_model_open(const char *path, const weft_model_options *options, weft_error *error);
/* Contexts keep their model alive, so it may be released before them. */
WEFT_API void weft_model_free(weft_model *model);

typedef struct weft_model_info {
    const char *path; /* on this machine */
    const char *architecture;
    int64_t layers, width, heads, key_heads;
    int64_t context;     /* the positions that it was trained on */
    int32_t vocabulary;  /* the length of a row of logits; tokens are below this */
    int32_t token_count; /* how many of those the tokenizer spells: what a sampler should pick from */
    uint64_t parameters;
    uint64_t weight_bytes;
    weft_type key_type, value_type; /* of a cache, by default: F16, or the only ones that an exported model takes */
} weft_model_info;

/* Both are borrowed while the model lives. A model whose tokenizer is missing (WEFT_NOT_FOUND) or of a kind that weft
 * lacks (WEFT_UNSUPPORTED) still decodes token ids, so that error is given only here, with NULL. */
WEFT_API const weft_model_info *weft_model_describe(const weft_model *model);
WEFT_API const weft_tokenizer *weft_model_tokenizer(const weft_model *model, weft_error *error);

/* WEFT_INVALID if `path` leads to a file that the model reads: its weights, external ones too, its settings or its
 * tokenizer. Ask before writing there. */
WEFT_API weft_status weft_model_check_output(const weft_model *model, const char *path, weft_error *error);

typedef struct weft_export_options {
    size_t size;
    bool external_weights; /* leave them in the model's GGUF file */
    const char *key_type;  /* of the cache, as a context takes them; the graph keeps these for good */
    const char *value_type;
} weft_export_options;

/* Saves the model's graph, for any batch, position and context length, with its weights and tokenizer. Fails as
 * weft_model_check_output and weft_archive_save do, and with WEFT_INVALID for a model that is exported already. */
WEFT_API weft_status weft_model_export(const weft_model *model, const char *path, const weft_export_options *options,
                                       weft_error *error);

typedef struct weft_convert_options {
    size_t size;
    const char *type; /* of the matrices: F32, F16, BF16 or Q8_0. By default each keeps its own */
    const char *name; /* for "general.name" */
    weft_progress progress;
} weft_convert_options;

/* Writes a model that was opened from a folder as a GGUF, with its tokenizer and chat template, atomically. Fails as
 * weft_model_check_output and weft_gguf_write do, with WEFT_INVALID for any other model, and with WEFT_UNSUPPORTED for
 * a setting or a tokenizer that GGUF cannot describe. */
WEFT_API weft_status weft_model_convert(const weft_model *model, const char *path, const weft_convert_options *options,
                                        weft_error *error);

/* ---- A context: sequences of tokens in a paged KV cache. One thread at a time uses it, but for weft_context_cancel.
 * The contexts of a model share one copy of its weights, where the first of them placed it, and take turns on its
 * devices. ---- */

typedef struct weft_context weft_context;

typedef struct weft_context_options {
    size_t size;
    /* The positions of all sequences together. By default the model's context for each, up to 2^20; if memory is
     * short, that is shrunk, not below 4,096, as far as it must to fit or to keep a layer on a device, with a warning.
     */
    int64_t capacity;
    int32_t sequences;      /* 1 by default */
    int32_t batch;          /* the most tokens in one run; 512 by default */
    const char *key_type;   /* of the cache, as weft_type_find takes it; the model's by default */
    const char *value_type; /* likewise */
    bool no_pack;           /* keep weights in shared file pages, at a cost in speed; also done if memory is short */
    weft_progress progress; /* of loading the weights */
    weft_tracer tracer;
} weft_context_options;

/* Loads the weights, unless another context of the model has them. WEFT_INVALID names a bad option or an encoder, and
 * WEFT_NO_MEMORY says how much is needed. A NULL model gives NULL and leaves `error` as it is. */
WEFT_API weft_context *weft_context_new(weft_model *model, const weft_context_options *options, weft_error *error);
WEFT_API void weft_context_free(weft_context *context);

typedef struct weft_context_info {
    int64_t capacity;
    int64_t longest; /* of one sequence: less than the capacity where a model has learned its positions */
    int32_t sequences;
    int32_t batch;
    int32_t logit_rows;     /* the most rows of logits from one run, which keeps scratch small */
    weft_memory_use memory; /* on all devices; `state` is the cache, which the host commits only as it fills */
    int32_t device_layers;  /* how many of the blocks and the output head are not on the CPU */
    int32_t reloads;        /* how often it has been planned anew, after the loss of a device */
    uint64_t reserved[8];   /* zeros: the caller holds this struct, so what a later release adds must fit here */
} weft_context_info;

/* Both are borrowed until the context is freed; the plan only until the context recovers from a lost device. */
WEFT_API const weft_context_info *weft_context_describe(const weft_context *context);
WEFT_API const weft_plan *weft_context_plan(const weft_context *context);

/* The plan that weft_context_new would make now, with its errors, but with nothing loaded. The caller frees it. `info`
 * may be NULL. */
WEFT_API weft_plan *weft_model_plan(weft_model *model, const weft_context_options *options, weft_context_info *info,
                                    weft_error *error);

/* Tokens to add at the end of a sequence. */
typedef struct weft_span {
    int32_t sequence;
    const int32_t *tokens;
    size_t count;
    size_t logit_count; /* logits are wanted after each of this many last tokens */
} weft_span;

/* Runs the spans through the model together, in as many runs as that takes, and allocates nothing. A sequence may have
 * several spans. The wanted rows go to `logits` in the spans' order, each of `vocabulary` floats. On any failure, the
 * sequences are as they were. WEFT_INVALID for a token outside the vocabulary, or for more than the context holds.
 *
 * If a device is lost, such as a worker's, the call logs a warning, plans over the others, loads the weights again,
 * runs the sequences' tokens again and goes on; only that allocates. A default capacity may then shrink again, though
 * not below what the call needs. If the others cannot hold the context, it fails as weft_context_new does, naming the
 * lost devices, and the next call tries again. */
WEFT_API weft_status weft_context_decode(weft_context *context, const weft_span *spans, size_t span_count,
                                         float *logits, weft_error *error);
/* From any thread: the weft_context_decode or weft_generate under way ends with WEFT_CANCELLED. Later ones do not. */
WEFT_API void weft_context_cancel(weft_context *context);

/* A sequence's tokens, borrowed until the sequence next changes. None for a sequence that does not exist. */
WEFT_API const int32_t *weft_sequence_tokens(const weft_context *context, int32_t sequence, size_t *count);
/* Keeps at most the first `length` tokens; 0 clears it. WEFT_INVALID for a sequence that does not exist. */
WEFT_API weft_status weft_sequence_trim(weft_context *context, int32_t sequence, size_t length, weft_error *error);
/* How many more tokens the sequence can take, if no other takes any. 0 for a sequence that does not exist. */
WEFT_API size_t weft_sequence_room(const weft_context *context, int32_t sequence);

/* Makes `to` a copy of `from`, in place of what it held, and touches no device. The two share pages until one of them
 * writes to one. Of the capacity, a shared page takes its size once, and an unfinished last page takes its tokens for
 * each sequence. WEFT_INVALID, with both as they were, if one does not exist or there is no room for that. */
WEFT_API weft_status weft_sequence_fork(weft_context *context, int32_t from, int32_t to, weft_error *error);

/* Writes a sequence's tokens and cache to a file, atomically. Every later release restores it, on any device. Fails as
 * weft_model_check_output does, and with WEFT_UNSUPPORTED for a model that is split among ranks. */
WEFT_API weft_status weft_sequence_save(weft_context *context, int32_t sequence, const char *path, weft_error *error);
/* Replaces a sequence with a saved one, which has no logits: decode a token to go on. WEFT_CORRUPT for a damaged file.
 * WEFT_INVALID names another model or cache type, or says that there is no room. The sequence is then as it was; only a
 * device that fails leaves it empty. */
WEFT_API weft_status weft_sequence_restore(weft_context *context, int32_t sequence, const char *path,
                                           weft_error *error);

/* ---- Generation ---- */

/* Given each new token and the text that it completes, which never ends within a UTF-8 character and may be empty. The
 * text has a zero after it and lives for the call. A character that the generation leaves unfinished comes as U+FFFD,
 * with WEFT_NO_TOKEN. Returning false stops the generation, and drops such a character. */
typedef bool weft_text_callback(void *user, int32_t token, const char *text, size_t length);

typedef struct weft_generate_options {
    size_t size;
    int32_t sequence;
    size_t limit;          /* the most new tokens; by default there is none */
    weft_sampler *sampler; /* for the model's `token_count`; it accepts the prompt too. Greedy by default */
    bool show_special;     /* as in weft_decode_options */
    weft_text_callback *callback;
    void *user;
} weft_generate_options;

typedef enum weft_stop {
    WEFT_STOP_END_TOKEN, /* which is neither counted nor given to the callback */
    WEFT_STOP_LIMIT,
    WEFT_STOP_CONTEXT_FULL,
    WEFT_STOP_CALLBACK,
} weft_stop;

typedef struct weft_generation {
    weft_stop stop;
    size_t count;       /* of new tokens */
    int32_t last_token; /* picked but not yet in the sequence: to go on, begin the next prompt with it */
    double prompt_seconds, generation_seconds;
    uint64_t reserved[4]; /* zeros: the caller holds this struct, so what a later release adds must fit here */
} weft_generation;

/* Adds a prompt of at least one token to a sequence, and continues it. `result` may be NULL. Fails as
 * weft_model_tokenizer, weft_context_decode and weft_sampler_pick do, and with WEFT_INVALID for a sampler of more
 * tokens than the model has; the tokens decoded until then stay. Where a model is split among ranks, the sampler of
 * rank 0 picks for all, and only its callback can stop them. */
WEFT_API weft_status weft_generate(weft_context *context, const int32_t *prompt, size_t prompt_count,
                                   const weft_generate_options *options, weft_generation *result, weft_error *error);

WEFT_END_DECLARATIONS

#endif
