/* The main function of the programs that write seeds. */
#include "fuzz/seeds.h"

#include <limits.h>
#include <stdio.h>

static const char *folder;

const char *next_seed_path(void)
{
    static char path[PATH_MAX];
    static int count;
    snprintf(path, sizeof path, "%s/seed-%d", folder, count++);
    return path;
}

void write_seed(const void *data, size_t bytes)
{
    FILE *file = fopen(next_seed_path(), "wb");
    REQUIRE(file && fwrite(data, 1, bytes, file) == bytes && fclose(file) == 0);
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fprintf(stderr, "Usage: %s FOLDER\n", argv[0]);
        return 2;
    }
    folder = argv[1];
    write_seeds();
    return 0;
}
