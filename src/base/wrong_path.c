/* Finds the model that a wrong path was meant to name. */
#include "base/wrong_path.h"

#include "base/error.h"
#include "base/identify.h"
#include "base/mapping.h"

#include <dirent.h>
#include <stdio.h>
#include <string.h>

static bool has_ending(const char *name, const char *ending)
{
    const char *dot = strrchr(name, '.');
    return name[0] != '.' && dot && strcmp(dot, ending) == 0;
}

static void advise_on_folder(const char *path, weft_error *error)
{
    DIR *listing = opendir(path);
    if (!listing) return;
    char first[sizeof((struct dirent *)0)->d_name] = "";
    bool has_safetensors = false;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        has_safetensors |= has_ending(entry->d_name, ".safetensors");
        if (has_ending(entry->d_name, ".gguf") && (!*first || strcmp(entry->d_name, first) < 0))
            snprintf(first, sizeof first, "%s", entry->d_name);
    }
    closedir(listing);
    if (*first && !has_safetensors)
        weft_fail(error, error->code, "%s: a GGUF model is a file, not a folder; pass one such as %s%s%s", path, path,
                  path[strlen(path) - 1] == '/' ? "" : "/", first);
}

static void advise_on_file(const char *path, weft_error *error)
{
    weft_mapping file;
    if (weft_mapping_open(&file, path, NULL) != WEFT_OK) return;
    weft_file_kind kind = weft_identify(file.data, file.bytes).kind;
    weft_mapping_close(&file);
    const char *slash = strrchr(path, '/');
    if (kind == WEFT_FILE_SAFETENSORS)
        weft_fail(error, error->code,
                  "%s: a safetensors file holds only weights; pass its folder, with config.json in it: %.*s", path,
                  slash ? (int)(slash - path) + 1 : 1, slash ? path : ".");
}

void weft_advise_on_path(const char *path, weft_error *error)
{
    if (error && error->code == WEFT_NOT_FOUND) advise_on_folder(path, error);
    else if (error && error->code == WEFT_CORRUPT) advise_on_file(path, error);
}
