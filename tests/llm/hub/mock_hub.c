/* The mock hub's files, and the folder and environment that each test gets. */
#include "mock_hub.h"

#include "support/scratch.h"

#include <openssl/evp.h>

#include <fts.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

mock_hub hub, other;
char warnings[4096];

static char home[PATH_MAX];

static void keep_warning(void *user, weft_log_level level, const char *message)
{
    (void)user;
    size_t used = strlen(warnings);
    if (level == WEFT_LOG_WARNING) snprintf(warnings + used, sizeof warnings - used, "%s\n", message);
}

int mock_set_up(void **state)
{
    (void)state;
    mock_start(&hub);
    mock_start(&other);
    static int count;
    char folder[32];
    snprintf(folder, sizeof folder, "home %d", count++);
    REQUIRE(chdir(scratch_folder(folder)) == 0 && getcwd(home, sizeof home));
    /* The developer's own token, proxy and cache must play no part. */
    clearenv();
    setenv("HOME", home, 1);
    setenv("HF_HOME", home, 1);
    setenv("HF_ENDPOINT", hub.url, 1);
    warnings[0] = 0;
    weft_set_log(keep_warning, NULL);
    return 0;
}

int mock_tear_down(void **state)
{
    (void)state;
    mock_stop(&hub);
    mock_stop(&other);
    close(hub.listener);
    close(other.listener);
    for (size_t i = 0; i < hub.file_count; i++) free(hub.files[i].content);
    return 0;
}

static mock_file *add(mock_file file, const char *header, size_t header_bytes)
{
    unsigned char digest[EVP_MAX_MD_SIZE];
    unsigned count = 0;
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    REQUIRE(EVP_DigestInit(context, file.in_lfs ? EVP_sha256() : EVP_sha1()) &&
            EVP_DigestUpdate(context, header, header_bytes) && EVP_DigestUpdate(context, file.content, file.bytes) &&
            EVP_DigestFinal(context, digest, &count));
    EVP_MD_CTX_free(context);
    for (size_t i = 0; i < count; i++) snprintf(file.hash + 2 * i, 3, "%02x", digest[i]);
    file.listed_bytes = file.bytes;
    REQUIRE(hub.file_count < MOCK_LIMIT);
    other.files[other.file_count++] = hub.files[hub.file_count++] = file;
    return &hub.files[hub.file_count - 1];
}

mock_file *add_weights(const char *path, size_t bytes)
{
    char *content = malloc(bytes + 1);
    REQUIRE(content);
    test_random random = {hub.file_count + 1};
    for (size_t i = 0; i <= bytes; i++) content[i] = (char)random_bits(&random);
    return add((mock_file){.path = path, .content = content, .bytes = bytes, .in_lfs = true}, "", 0);
}

mock_file *add_text(const char *path, const char *text)
{
    char header[32];
    size_t length = (size_t)snprintf(header, sizeof header, "blob %zu", strlen(text));
    return add((mock_file){.path = path, .content = strdup(text), .bytes = strlen(text)}, header, length + 1);
}

const char *resolve(const char *model, const weft_hub_options *options, weft_error *error)
{
    static char relative[PATH_MAX];
    char *path = weft_hub_resolve(model, options, error);
    if (!path) return NULL;
    REQUIRE(strncmp(path, home, strlen(home)) == 0);
    snprintf(relative, sizeof relative, "%s", path + strlen(home) + 1);
    weft_free(path);
    return relative;
}

static int compare_entries(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

const char *files_under(const char *folder)
{
    static char names[PATH_MAX];
    names[0] = 0;
    FTS *walk = fts_open((char *[]){(char *)folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, compare_entries);
    for (const FTSENT *entry; (entry = fts_read(walk));) {
        size_t used = strlen(names);
        if (entry->fts_info == FTS_F || entry->fts_info == FTS_SL)
            snprintf(names + used, sizeof names - used, "%s%s", used ? " " : "", entry->fts_path + strlen(folder) + 1);
    }
    fts_close(walk);
    return names;
}

void write_file(const char *path, const void *content, size_t bytes)
{
    char folder[PATH_MAX];
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        mkdir(folder, 0777);
    }
    FILE *file = fopen(path, "wb");
    REQUIRE(file && fwrite(content, 1, bytes, file) == bytes && fclose(file) == 0);
}

void assert_holds(const char *path, const mock_file *file)
{
    static char content[WEIGHT_BYTES + 1];
    FILE *in = fopen(path, "rb");
    if (!in) FAIL("%s is missing", path);
    size_t bytes = fread(content, 1, sizeof content, in);
    fclose(in);
    assert_int_equal(bytes, file->bytes);
    assert_true(memcmp(content, file->content, bytes) == 0);
}

const char *blob_path(const mock_file *file, const char *suffix)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, REPOSITORY "/blobs/%s%s", file->hash, suffix);
    return path;
}
