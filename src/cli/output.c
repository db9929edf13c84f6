/* Sizes and shapes as text, and checks on where results go. */
#include "cli/output.h"

#include "base/error.h"
#include "base/identify.h"
#include "base/mapping.h"
#include "cli/commands.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

weft_status cli_flush(weft_error *error)
{
    static int cause;
    if (!cause && (fflush(stdout) != 0 || ferror(stdout))) cause = errno ? errno : EIO;
    if (!cause) return WEFT_OK;
    if (cause == EPIPE) return WEFT_FAIL(error, WEFT_CANCELLED, "standard output was closed");
    return weft_fail_errno(error, cause, "cannot write to standard output");
}

cli_shape cli_format_shape(int rank, const int64_t *sizes)
{
    cli_shape shape = {"["};
    size_t length = 1;
    for (int axis = 0; axis < rank; axis++)
        length += (size_t)snprintf(shape.text + length, sizeof shape.text - length, "%s%" PRId64, axis ? ", " : "",
                                   sizes[axis]);
    shape.text[length] = ']';
    return shape;
}

cli_word cli_format_bytes(uint64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    double amount = (double)bytes;
    size_t unit = 0;
    for (; amount >= 1024 && unit + 1 < WEFT_COUNT(units); unit++) amount /= 1024;
    cli_word size;
    snprintf(size.text, sizeof size.text, "%.*f %s", unit > 0, amount, units[unit]);
    return size;
}

cli_word cli_lower_case(const char *name)
{
    cli_word lower = {""};
    for (size_t i = 0; name[i] && i + 1 < sizeof lower.text; i++) lower.text[i] = (char)tolower((unsigned char)name[i]);
    return lower;
}

static bool is_regular(const char *path)
{
    struct stat about;
    return stat(path, &about) == 0 && S_ISREG(about.st_mode);
}

bool cli_is_standard_output(const char *path)
{
    return path && weft_is_same_file(path, CLI_STANDARD_OUTPUT);
}

bool cli_can_summarize(const char *path)
{
    return is_regular(path) && !cli_is_standard_output(path);
}

weft_status cli_spare_weights(const char *path, weft_error *error)
{
    weft_mapping file;
    if (!is_regular(path) || weft_mapping_open(&file, path, NULL) != WEFT_OK) return WEFT_OK;
    weft_file_kind kind = weft_identify(file.data, file.bytes).kind;
    weft_mapping_close(&file);
    if (kind != WEFT_FILE_GGUF && kind != WEFT_FILE_SAFETENSORS) return WEFT_OK;
    return WEFT_FAIL(error, WEFT_INVALID, "%s: the output would replace a model", path);
}
