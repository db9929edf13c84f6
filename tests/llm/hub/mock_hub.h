/* A hub with one repository, owner/model, on a loopback port, and an empty cache for each test. */
#ifndef WEFT_TESTS_MOCK_HUB_H
#define WEFT_TESTS_MOCK_HUB_H

#include "support/test.h"

#include <weft/hub.h>

#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>

#define MODEL "hf:owner/model"
#define COMMIT "0123456789abcdef0123456789abcdef01234567"
#define REPOSITORY "hub/models--owner--model"
#define SNAPSHOT REPOSITORY "/snapshots/" COMMIT

enum { WEIGHT_BYTES = 700000, MOCK_LIMIT = 64 };

typedef struct mock_file {
    const char *path;
    char *content;
    size_t bytes;
    bool in_lfs;
    char hash[200];
    unsigned long long listed_bytes;
} mock_file;

typedef enum mock_fault {
    FAULT_NONE,
    FAULT_CUT,   /* closes half way through what it promised */
    FAULT_STALL, /* falls silent half way */
    FAULT_SLOW,  /* pauses half way for 0.3 seconds */
    FAULT_IGNORE_RANGE,
    FAULT_WRONG_RANGE,
    FAULT_FLIP,
    FAULT_SHORT,
    FAULT_LONG,
    FAULT_BUSY, /* HTTP 503 */
} mock_fault;

/* Tests set and read the fields only while no request is under way. */
typedef struct mock_hub {
    char url[64];
    int port;
    const char *commit;
    mock_file files[MOCK_LIMIT];
    size_t file_count;

    size_t page_size;                   /* 0 lists all at once */
    bool pages_repeat;                  /* each links to itself */
    const char *pages_at;               /* the server that page links point to, if not this one */
    const char *files_at;               /* the server that downloads are redirected to, or "" for a path on this one */
    const char *api_reply, *file_reply; /* sent as they are, in place of the right reply; "" is silence */
    mock_fault faults[MOCK_LIMIT];      /* for each download in turn */

    size_t requests, requests_with_token, downloads;
    size_t offsets[MOCK_LIMIT]; /* what each download asked for */
    char token[200];            /* the last that came */

    int listener;
    atomic_bool stopping, is_serving;
    pthread_t thread;
} mock_hub;

/* HF_ENDPOINT is `hub`, and HF_HOME the working folder. `other` holds the same files. */
extern mock_hub hub, other;
extern char warnings[4096];

int mock_set_up(void **state);
int mock_tear_down(void **state);
#define HUB_TEST(name) cmocka_unit_test_setup_teardown(name, mock_set_up, mock_tear_down)

void mock_start(mock_hub *server);
/* Its port then refuses connections, and stays out of other programs' hands until the test ends. */
void mock_stop(mock_hub *server);

/* Adds a file in Git LFS with seeded bytes, or one in git with that text, and gives the copy in `hub`. */
mock_file *add_weights(const char *path, size_t bytes);
mock_file *add_text(const char *path, const char *text);

/* The path, relative to the working folder and in static storage, or NULL. */
const char *resolve(const char *model, const weft_hub_options *options, weft_error *error);

/* The files and links under `folder`, sorted and parted by spaces, in static storage. */
const char *files_under(const char *folder);
void write_file(const char *path, const void *content, size_t bytes);
void assert_holds(const char *path, const mock_file *file);
/* Where the cache keeps a file's bytes, in static storage. */
const char *blob_path(const mock_file *file, const char *suffix);

#endif
