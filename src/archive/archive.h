/* The inside of an archive, and what saving and opening share. Errors here name no archive. */
#ifndef WEFT_ARCHIVE_ARCHIVE_H
#define WEFT_ARCHIVE_ARCHIVE_H

#include "graph/graph.h"

#include <weft/archive.h>

#define WEFT_KEY_VERSION "weft.version"
#define WEFT_KEY_CHECKSUM "weft.checksum"
#define WEFT_KEY_ALIGNMENT "general.alignment"
#define WEFT_KEY_DATA_CHECKSUM "weft.data_checksum"
#define WEFT_KEY_GRAPH "weft.graph"
#define WEFT_KEY_DEFAULTS "weft.defaults"
#define WEFT_KEY_EXTERNAL_PATH "weft.external.path"
#define WEFT_KEY_EXTERNAL "weft.external.fingerprint"

/* The version and the checksum are the first two entries, so they lie at fixed places. */
enum { WEFT_VERSION_KEY_OFFSET = 32, WEFT_VERSION_OFFSET = 48, WEFT_CHECKSUM_OFFSET = 77, WEFT_ARCHIVE_ALIGNMENT = 64 };

/* A node takes a hundred times the memory of its encoding, and defaults cost a plan each. */
enum { WEFT_MOST_GRAPH_BYTES = 16 << 20, WEFT_MOST_DEFAULTS = 1024 };

/* The numbers by which an external file is known again. */
enum { WEFT_EXTERNAL_BYTES, WEFT_EXTERNAL_HEADER, WEFT_EXTERNAL_DATA, WEFT_FINGERPRINT_LENGTH };

struct weft_archive {
    weft_archive_info info;
    weft_gguf *file;
    weft_gguf *external;
    WEFT_ARRAY(weft_graph *) defaults;
    WEFT_ARRAY(weft_tensor) weights;
    WEFT_ARRAY(weft_gguf_entry) metadata;
};

/* Whether a key is the format's, rather than the caller's. */
bool weft_is_format_key(const char *key);

/* A required entry that is an array of that type, or with a `count` of 1, a scalar. A `count` of 0 is any. */
weft_status weft_format_entry(const weft_gguf *file, const char *key, weft_gguf_type type, size_t count,
                              weft_gguf_value *value, weft_error *error);

/* WEFT_INVALID unless the encodings of a graph and its defaults, and the count of those, are within the limits. */
weft_status weft_check_graph_limits(size_t all_bytes, size_t default_count, weft_error *error);

/* WEFT_INVALID unless the tensor, which may be NULL, could serve the weight with some values of the symbols. */
weft_status weft_match_weight(const weft_graph *graph, const weft_named_node *weight, const weft_tensor *tensor,
                              weft_error *error);

/* WEFT_INVALID unless all that `defaults` names is the graph's. */
weft_status weft_match_defaults(const weft_graph *graph, const weft_graph *defaults, weft_error *error);

/* The data's checksum is 0 unless `with_data`. */
void weft_take_fingerprint(const weft_gguf *file, bool with_data, uint64_t fingerprint[WEFT_FINGERPRINT_LENGTH]);

/* The way from the folder of an archive that is yet to be written to an external file. Release it with weft_free. */
weft_status weft_external_path(const char *archive_path, const char *external, char **relative, weft_error *error);

/* Finds, opens and checks the external weights, if the archive has any. */
weft_status weft_open_external(weft_archive *archive, bool verify, weft_error *error);

#endif
