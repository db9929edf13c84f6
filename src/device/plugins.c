/* Finds and loads driver plugins: first those of WEFT_PLUGIN_PATH, then those beside the library. None is ever
 * unloaded, since even one that is refused may have started threads. */
#include "device/plugins.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/host.h"
#include "device/registry.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __ELF__
#include <link.h>
#include <sys/auxv.h>
#endif

#define VARIABLE "WEFT_PLUGIN_PATH"
#define PREFIX "libweft-driver-"
#define PATTERN PREFIX "?*.so"

static char library_folder[PATH_MAX];

/* Of a library that is linked into the program, the loader knows only argv[0]. Whoever starts a setuid program chooses
 * that. */
static bool is_name_trusted(const Dl_info *library)
{
#ifdef __ELF__
    Dl_info program;
    const void *headers = (const void *)getauxval(AT_PHDR); /* NOLINT(performance-no-int-to-ptr) */
    return !getauxval(AT_SECURE) || (dladdr(headers, &program) && program.dli_fbase != library->dli_fbase);
#else
    (void)library;
    return !issetugid();
#endif
}

/* The loader may know this library by a relative path, which is right only until the program changes its folder. */
__attribute__((constructor)) static void find_library_folder(void)
{
    Dl_info library;
    bool found = dladdr(library_folder, &library) && library.dli_fname && strchr(library.dli_fname, '/') &&
                 is_name_trusted(&library) && realpath(library.dli_fname, library_folder);
    char *end = found ? strrchr(library_folder, '/') : library_folder;
    *end = '\0';
}

const char *weft_library_folder(void)
{
    return library_folder;
}

/* The loader maps a library without checking its length, so one whose copying was interrupted would end the process
 * with SIGBUS. Any other damage is left for the loader to name. */
static bool is_cut_short(const char *path, uint64_t bytes)
{
    bool cut = false;
#ifdef __ELF__
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return false;
    ElfW(Ehdr) header;
    ElfW(Phdr) segment;
    if (read(file, &header, sizeof header) == sizeof header && memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
        header.e_phentsize == sizeof segment && lseek(file, (off_t)header.e_phoff, SEEK_SET) >= 0)
        for (int i = 0; i < header.e_phnum && !cut; i++)
            cut = read(file, &segment, sizeof segment) != sizeof segment ||
                  !weft_range_fits(segment.p_offset, segment.p_filesz, bytes);
    close(file);
#else
    (void)path, (void)bytes;
#endif
    return cut;
}

static weft_status fail_as_loader(const char *path, weft_error *error)
{
    const char *words = dlerror();
    size_t length = strlen(path);
    if (!words) words = "the system gave no reason";
    if (strncmp(words, path, length) == 0 && strncmp(words + length, ": ", 2) == 0) words += length + 2;
    return WEFT_FAIL(error, WEFT_UNSUPPORTED, "cannot be loaded: %s", words);
}

/* `shown_path` is what the registry tells of it, and may be NULL. */
static weft_status load_plugin(const char *path, const char *shown_path, weft_error *error)
{
    struct stat facts;
    if (stat(path, &facts) != 0) return weft_fail_errno(error, errno, "cannot be read");
    if (!S_ISREG(facts.st_mode)) return WEFT_FAIL(error, WEFT_INVALID, "is not a regular file");
    if (is_cut_short(path, (uint64_t)facts.st_size)) return WEFT_FAIL(error, WEFT_CORRUPT, "is cut short");
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) return fail_as_loader(path, error);
    void *symbol = dlsym(library, "weft_plugin_driver");
    if (!symbol) return WEFT_FAIL(error, WEFT_INVALID, "does not export weft_plugin_driver");
    const weft_driver *(*give_driver)(uint32_t *) = NULL;
    memcpy(&give_driver, &symbol, sizeof symbol);
    uint32_t abi = 0;
    const weft_driver *driver = give_driver(&abi);
    if (abi != WEFT_DRIVER_ABI)
        return WEFT_FAIL(error, WEFT_UNSUPPORTED, "is too %s: it was built for driver ABI %u, and this weft has %u",
                         abi > WEFT_DRIVER_ABI ? "new" : "old", abi, WEFT_DRIVER_ABI);
    return weft_registry_add(driver, shown_path, error);
}

static void try_plugin(const char *path)
{
    weft_error error;
    if (load_plugin(path, path, &error) == WEFT_OK) return;
    const char *stem = strrchr(path, '/') + 1;
    if (strncmp(stem, PREFIX, strlen(PREFIX)) == 0) stem += strlen(PREFIX);
    char name[WEFT_DRIVER_NAME_BYTES];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(stem, "."), stem);
    weft_registry_skip(name, path, &error);
}

static int is_plugin(const struct dirent *entry)
{
    return fnmatch(PATTERN, entry->d_name, 0) == 0;
}

/* Not alphasort, with which the order of devices would depend on the locale. */
static int by_bytes(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

/* Gives how many plugins the folder holds, or -1 with errno. */
static int try_folder(const char *folder)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_plugin, by_bytes);
    if (count < 0) return count;
    for (int i = 0; i < count; i++) {
        char path[PATH_MAX + sizeof entries[i]->d_name];
        snprintf(path, sizeof path, "%s/%s", folder, entries[i]->d_name);
        try_plugin(path);
        free(entries[i]);
    }
    free(entries);
    return count;
}

static weft_status try_entry(const char *entry, size_t length, weft_error *error)
{
    if (length == 0) return WEFT_FAIL(error, WEFT_INVALID, "an empty entry does not stand for the working directory");
    if (length >= PATH_MAX) return WEFT_FAIL(error, WEFT_INVALID, "an entry is longer than %d bytes", PATH_MAX - 1);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s", (int)length, entry);
    if (*path != '/') return WEFT_FAIL(error, WEFT_INVALID, "'%s' is not an absolute path", path);
    struct stat facts;
    if (stat(path, &facts) == 0 && !S_ISDIR(facts.st_mode)) {
        try_plugin(path);
        return WEFT_OK;
    }
    while (length > 1 && path[length - 1] == '/') path[--length] = '\0';
    int count = try_folder(path);
    if (count < 0) return weft_fail_errno(error, errno, "cannot read '%s'", path);
    return count ? WEFT_OK : WEFT_FAIL(error, WEFT_NOT_FOUND, "'%s' holds no file named " PREFIX "NAME.so", path);
}

void weft_load_plugins(void)
{
    for (const char *entry = weft_trusted_variable(VARIABLE); entry;) {
        size_t length = strcspn(entry, ":");
        weft_error error;
        if (try_entry(entry, length, &error) != WEFT_OK) weft_registry_skip(VARIABLE, NULL, &error);
        entry = entry[length] ? entry + length + 1 : NULL;
    }
    if (*library_folder) try_folder(library_folder);
    /* The remote driver's library is a plugin too, but one that costs nothing unless workers are named. */
    if (!weft_trusted_variable("WEFT_RPC") || weft_registry_named_driver("rpc", strlen("rpc"))) return;
    char path[PATH_MAX + sizeof WEFT_REMOTE_LIBRARY];
    weft_error error;
    snprintf(path, sizeof path, "%s/" WEFT_REMOTE_LIBRARY, library_folder);
    weft_status status = *library_folder ? load_plugin(path, NULL, &error)
                                         : WEFT_FAIL(&error, WEFT_NOT_FOUND, "the folder that holds weft is unknown");
    if (status != WEFT_OK) weft_registry_skip("rpc", *library_folder ? path : NULL, &error);
}
