/* The files that make a Hugging Face tokenizer, in their folder or as string entries of an exported model. */
#ifndef WEFT_LLM_TEXT_FOLDER_H
#define WEFT_LLM_TEXT_FOLDER_H

#include "base/mapping.h"

#include <weft/gguf.h>

/* tokenizer.json is the first, then come settings in JSON, and the chat template is the last. */
enum { WEFT_FOLDER_CHAT_TEMPLATE = 5, WEFT_FOLDER_FILE_COUNT };
enum { WEFT_FOLDER_FILE_MIB = 256 }; /* the most that is read of any */

/* The permanent keys of the entries: WEFT_FOLDER_PREFIX, then the file's name. */
#define WEFT_FOLDER_PREFIX "tokenizer.files."
extern const char *const weft_folder_keys[WEFT_FOLDER_FILE_COUNT];

typedef struct weft_folder {
    const char *path;                               /* borrowed */
    weft_gguf_string files[WEFT_FOLDER_FILE_COUNT]; /* with NULL text where one is absent */
    weft_mapping mappings[WEFT_FOLDER_FILE_COUNT];
} weft_folder;

/* A path that does not exist is no error here, and is left to the reader of files to name. */
weft_status weft_is_folder(const char *path, bool *is_folder, weft_error *error);

/* Errors name the file. Close the folder after a failure too. */
weft_status weft_folder_open(weft_folder *folder, const char *path, weft_error *error);
/* Borrows the entries. */
weft_folder weft_folder_within(const weft_gguf *gguf);
void weft_folder_close(weft_folder *folder);

const char *weft_folder_file_name(size_t index);

#endif
