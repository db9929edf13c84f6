/* Files mapped for reading. */
#ifndef WEFT_BASE_MAPPING_H
#define WEFT_BASE_MAPPING_H

#include <weft/error.h>

/* All zeros is no mapping, and also an empty file. */
typedef struct weft_mapping {
    const unsigned char *data;
    size_t bytes;
    int descriptor; /* open while there is data */
} weft_mapping;

/* Maps a regular file, and never blocks on one that is not. Errors name the file. */
weft_status weft_mapping_open(weft_mapping *mapping, const char *path, weft_error *error);
/* Whether `bytes` at `address` lie in the mapping. */
bool weft_mapping_holds(const weft_mapping *mapping, const void *address, size_t bytes);
/* Copies bytes that it holds from the file itself, so that none of its pages is touched. Errors name no file. */
weft_status weft_mapping_read(const weft_mapping *mapping, const void *address, void *data, size_t bytes,
                              weft_error *error);
/* Leaves no mapping. */
void weft_mapping_close(weft_mapping *mapping);

/* Whether both paths exist, and lead to one file. */
bool weft_is_same_file(const char *path, const char *other_path);

#endif
