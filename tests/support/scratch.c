/* A temporary folder for each test program. */
#include "support/scratch.h"

#include "support/test.h"

#include <dirent.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PATH_BYTES = 1024, LIVE_PATHS = 16 };

static char root[PATH_BYTES / 2];
static pid_t owner;

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

static void remove_root(void)
{
    if (getpid() == owner) nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name)
{
    static char paths[LIVE_PATHS][PATH_BYTES];
    static unsigned next;
    if (!owner) {
        const char *temporary = getenv("TMPDIR");
        snprintf(root, sizeof root, "%s/weft-test-XXXXXX", temporary && *temporary ? temporary : "/tmp");
        REQUIRE(mkdtemp(root));
        owner = getpid();
        atexit(remove_root);
    }
    char *path = paths[next++ % LIVE_PATHS];
    REQUIRE(snprintf(path, PATH_BYTES, "%s/%s", root, name) < PATH_BYTES);
    return path;
}

const char *scratch_write(const char *name, const void *data, size_t bytes)
{
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "wb");
    REQUIRE(file);
    REQUIRE(!bytes || fwrite(data, bytes, 1, file) == 1);
    REQUIRE(fclose(file) == 0);
    return path;
}

const char *scratch_write_text(const char *name, const char *text)
{
    return scratch_write(name, text, strlen(text));
}

const char *scratch_folder(const char *name)
{
    const char *path = scratch_path(name);
    REQUIRE(mkdir(path, 0777) == 0);
    return path;
}

char *scratch_read(const char *name, size_t *bytes)
{
    struct stat facts;
    FILE *file = fopen(scratch_path(name), "rb");
    REQUIRE(file && fstat(fileno(file), &facts) == 0);
    size_t size = (size_t)facts.st_size;
    char *data = calloc(size + 1, 1);
    REQUIRE(data && fread(data, 1, size, file) == size);
    fclose(file);
    if (bytes) *bytes = size;
    return data;
}

int scratch_count(const char *folder)
{
    DIR *listing = opendir(scratch_path(folder));
    REQUIRE(listing);
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(listing));)
        count += strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
    closedir(listing);
    return count;
}
