/* weft inspect: summarizes a .weft, GGUF, safetensors or npy file, or a Hugging Face folder. */
#include "base/error.h"
#include "base/identify.h"
#include "base/mapping.h"
#include "base/wrong_path.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/graphs.h"
#include "cli/output.h"

#include <weft/gguf.h>
#include <weft/npy.h>
#include <weft/safetensors.h>

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { ITEMS_SHOWN = 6, BYTES_SHOWN = 120 };

static void print_string(const char *text, size_t length)
{
    size_t shown = cli_shown_length(text, length, BYTES_SHOWN);
    putchar('"');
    cli_write_escaped(stdout, text, shown);
    putchar('"');
    if (shown < length) printf("... (%zu bytes)", length);
}

static void print_item(const weft_gguf_value *value, size_t index)
{
    int64_t integer = 0;
    double real = 0;
    if (value->type == WEFT_GGUF_STRING) {
        const weft_gguf_string *string = (const weft_gguf_string *)value->items + index;
        print_string(string->text, string->length);
    } else if (value->type == WEFT_GGUF_ARRAY) {
        const weft_gguf_value *inner = (const weft_gguf_value *)value->items + index;
        printf("%s[%zu]", weft_gguf_type_name(inner->type), inner->count);
    } else if (value->type == WEFT_GGUF_BOOL) {
        fputs(((const bool *)value->items)[index] ? "true" : "false", stdout);
    } else if (value->type == WEFT_GGUF_U64) {
        printf("%" PRIu64, ((const uint64_t *)value->items)[index]);
    } else if (weft_gguf_integer_at(value, index, &integer)) {
        printf("%" PRId64, integer);
    } else if (weft_gguf_float_at(value, index, &real)) {
        printf("%.*g", value->type == WEFT_GGUF_F32 ? 7 : 15, real);
    }
}

static void print_entry(const weft_gguf_entry *entry)
{
    const weft_gguf_value *value = &entry->value;
    cli_print_name(entry->key);
    fputs(weft_gguf_type_name(value->type), stdout);
    if (value->is_array) printf("[%zu]", value->count);
    for (size_t i = 0; i < value->count && i < ITEMS_SHOWN; i++) {
        fputs(i ? ", " : " ", stdout);
        print_item(value, i);
    }
    puts(value->count > ITEMS_SHOWN ? ", ..." : "");
}

static void print_metadata(weft_gguf_metadata metadata)
{
    printf("\nmetadata: %zu\n", metadata.count);
    for (size_t i = 0; i < metadata.count; i++) print_entry(&metadata.items[i]);
}

static void print_tensors(weft_tensors tensors)
{
    printf("\ntensors: %zu\n", tensors.count);
    for (const weft_tensor *tensor = tensors.items; tensor && tensor < tensors.items + tensors.count; tensor++) {
        cli_print_name(tensor->name ? tensor->name : "(array)");
        printf("%-7s %10s  %s%s\n", weft_gguf_tensor_type_name(tensor->type), cli_format_bytes(tensor->bytes).text,
               cli_format_shape(tensor->rank, tensor->shape).text,
               weft_type_describe(tensor->type) ? "" : "  (weft lacks this type)");
    }
}

static void print_path(const char *path)
{
    printf("file: ");
    cli_print_escaped(path);
    putchar('\n');
}

/* A well-formed file is worth a look even if it is no model that weft runs, so that is a remark and no failure. */
static void print_model(const char *path)
{
    weft_error cause;
    weft_model *model = weft_model_open(path, NULL, &cause);
    if (!model) {
        printf("model: none that weft runs (%s)\n", cause.message);
        return;
    }
    const weft_model_info *info = weft_model_describe(model);
    fputs("model: ", stdout);
    cli_print_escaped(info->architecture);
    printf(", %.1f M parameters, %" PRId64 " layers of width %" PRId64 ", %" PRId64 " heads on %" PRId64
           " key heads, context %" PRId64 ", vocabulary %d\n",
           (double)info->parameters / 1e6, info->layers, info->width, info->heads, info->key_heads, info->context,
           info->vocabulary);
    if (!weft_model_tokenizer(model, &cause)) printf("tokenizer: none that weft runs (%s)\n", cause.message);
    weft_model_free(model);
}

static weft_status print_gguf(const weft_gguf_info *info, weft_error *error)
{
    for (size_t i = 0; i < info->tensors.count; i++) {
        const weft_tensor *tensor = &info->tensors.items[i];
        if (!weft_gguf_tensor_type_name(tensor->type))
            return WEFT_FAIL(error, WEFT_UNSUPPORTED, "%s: tensor %.200s has the unknown type %u", info->path,
                             tensor->name, (unsigned)tensor->type);
    }
    print_path(info->path);
    printf("format: GGUF version %u, %s, aligned to %u\n", info->version, cli_format_bytes(info->file_bytes).text,
           info->alignment);
    print_model(info->path);
    print_metadata(info->metadata);
    print_tensors(info->tensors);
    return WEFT_OK;
}

static weft_status inspect_gguf(const char *path, weft_error *error)
{
    weft_gguf *gguf = weft_gguf_open_shards(path, error);
    weft_status status = gguf ? print_gguf(weft_gguf_describe(gguf), error) : error->code;
    weft_gguf_close(gguf);
    return status;
}

static weft_status inspect_safetensors(const char *path, bool is_folder, weft_error *error)
{
    weft_safetensors *safetensors = weft_safetensors_open(path, error);
    if (!safetensors) return error->code;
    const weft_safetensors_info *info = weft_safetensors_describe(safetensors);
    print_path(path);
    printf("format: safetensors, %s in %zu file%s\n", cli_format_bytes(info->file_bytes).text, info->file_count,
           info->file_count == 1 ? "" : "s");
    if (is_folder) print_model(path);
    printf("\nmetadata: %zu\n", info->metadata_count);
    for (size_t i = 0; i < info->metadata_count; i++) {
        cli_print_name(info->metadata[i].key);
        print_string(info->metadata[i].value, strlen(info->metadata[i].value));
        putchar('\n');
    }
    print_tensors(info->tensors);
    for (size_t i = 0; i < info->skipped_count; i++) {
        cli_print_name(info->skipped[i].name);
        cli_print_padded(info->skipped[i].dtype, 7);
        printf(" %10s  (weft lacks this type or rank)\n", cli_format_bytes(info->skipped[i].bytes).text);
    }
    weft_safetensors_close(safetensors);
    return WEFT_OK;
}

static weft_status inspect_npy(const char *path, weft_error *error)
{
    weft_npy *npy = weft_npy_open(path, error);
    if (!npy) return error->code;
    print_path(path);
    puts("format: npy");
    print_tensors(WEFT_TENSORS(*weft_npy_tensor(npy)));
    weft_npy_close(npy);
    return WEFT_OK;
}

static weft_status print_archive(const weft_archive_info *info, weft_error *error)
{
    const weft_gguf_info *file = weft_gguf_describe(info->file);
    print_path(file->path);
    printf("format: weft version %u, %s\n", info->version, cli_format_bytes(file->file_bytes).text);
    if (info->external) {
        printf("external weights: ");
        cli_print_escaped(weft_gguf_describe(info->external)->path);
        putchar('\n');
    }
    WEFT_TRY(cli_print_signature(info, error));
    print_metadata(info->metadata);
    print_tensors(info->weights);
    return WEFT_OK;
}

static weft_status inspect_archive(const char *path, const cli_arguments *arguments, weft_error *error)
{
    weft_archive *archive =
        weft_archive_open(path, WEFT_OPTIONS(weft_archive_options, .verify = arguments->verify), error);
    if (!archive) return error->code;
    const weft_archive_info *info = weft_archive_describe(archive);
    weft_status status = arguments->dot ? cli_draw_graph(info->graph, error) : print_archive(info, error);
    weft_archive_close(archive);
    return status;
}

static weft_status inspect_path(const char *path, weft_error *error)
{
    struct stat about;
    if (stat(path, &about) == 0 && S_ISDIR(about.st_mode)) return inspect_safetensors(path, true, error);
    weft_mapping file;
    WEFT_TRY(weft_mapping_open(&file, path, error));
    weft_file_kind kind = weft_identify(file.data, file.bytes).kind;
    weft_status status;
    if (kind == WEFT_FILE_GGUF) status = inspect_gguf(path, error);
    else if (kind == WEFT_FILE_NPY) status = inspect_npy(path, error);
    else if (kind == WEFT_FILE_SAFETENSORS || kind == WEFT_FILE_JSON) status = inspect_safetensors(path, false, error);
    else
        status = weft_prefix_error(
            error, weft_fail_wrong_file(error, "a GGUF, safetensors or npy file", file.data, file.bytes), "%s", path);
    weft_mapping_close(&file);
    return status;
}

static weft_status inspect(const cli_arguments *arguments, weft_error *error)
{
    char *path = weft_hub_resolve(arguments->model, WEFT_OPTIONS(weft_hub_options, .progress = cli_progress()), error);
    if (!path) return error->code;
    cli_clear_progress();
    bool has_graph = arguments->dot || weft_is_archive(path);
    weft_status status = has_graph ? inspect_archive(path, arguments, error) : inspect_path(path, error);
    if (status == WEFT_NOT_FOUND) weft_advise_on_path(path, error);
    weft_free(path);
    return status;
}

const cli_command cli_inspect = {"inspect", INSPECT, "(FILE | MODEL) [FLAGS]",
                                 "Summarize a .weft, GGUF, safetensors or npy file, or a model", inspect};
