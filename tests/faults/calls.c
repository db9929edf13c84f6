/* The program defines the C library's functions, so the loader gives them to weft's libraries first. */
#include "faults/calls.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

static atomic_long calls_made, failing, mapped_pages, threads;
static atomic_bool keeps_failing;
static const char *_Atomic first_failure;

static bool is_in_weft(const void *code)
{
    Dl_info info;
    const char *name = dladdr(code, &info) && info.dli_fname ? strrchr(info.dli_fname, '/') : NULL;
    return name && (strncmp(name, "/libweft", 8) == 0 || strncmp(name, "/libggml", 8) == 0);
}

static bool fails(const char *name, int cause, const void *caller)
{
    long turn = failing;
    if (!turn || !is_in_weft(caller)) return false;
    long number = ++calls_made;
    if (number == turn) first_failure = name;
    if (number != turn && !(number > turn && keeps_failing)) return false;
    errno = cause;
    return true;
}

static void *find_next(const char *name, void *_Atomic *found)
{
    if (!*found) *found = dlsym(RTLD_NEXT, name);
    return *found;
}

/* These stand within the function `name`. */
#define CALLER __builtin_return_address(0)
#define FIND_REAL(name)                                                                                                \
    static void *_Atomic found;                                                                                        \
    __typeof__(name) *real = (__typeof__(name) *)find_next(#name, &found)

/* NOLINTBEGIN(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name) */
#define MAY_FAIL(type, name, parameters, arguments, result, cause)                                                     \
    WEFT_API type name parameters                                                                                      \
    {                                                                                                                  \
        FIND_REAL(name);                                                                                               \
        return fails(#name, cause, CALLER) ? result : real arguments;                                                  \
    }

/* clang-format off */
MAY_FAIL(int, stat, (const char *a, struct stat *b), (a, b), -1, EIO)
MAY_FAIL(int, lstat, (const char *a, struct stat *b), (a, b), -1, EIO)
MAY_FAIL(int, fstat, (int a, struct stat *b), (a, b), -1, EIO)
MAY_FAIL(int, fstatat, (int a, const char *b, struct stat *c, int d), (a, b, c, d), -1, EIO)
MAY_FAIL(int, access, (const char *a, int b), (a, b), -1, EIO)
MAY_FAIL(FILE *, fopen, (const char *a, const char *b), (a, b), NULL, EMFILE)
MAY_FAIL(DIR *, opendir, (const char *a), (a), NULL, EMFILE)
MAY_FAIL(struct dirent *, readdir, (DIR *a), (a), NULL, EIO)
MAY_FAIL(ssize_t, readlink, (const char *a, char *b, size_t c), (a, b, c), -1, EIO)
MAY_FAIL(char *, realpath, (const char *a, char *b), (a, b), NULL, EIO)
MAY_FAIL(int, mkostemp, (char *a, int b), (a, b), -1, EMFILE)
MAY_FAIL(ssize_t, read, (int a, void *b, size_t c), (a, b, c), -1, EIO)
MAY_FAIL(ssize_t, pread, (int a, void *b, size_t c, off_t d), (a, b, c, d), -1, EIO)
MAY_FAIL(ssize_t, write, (int a, const void *b, size_t c), (a, b, c), -1, ENOSPC)
MAY_FAIL(ssize_t, pwrite, (int a, const void *b, size_t c, off_t d), (a, b, c, d), -1, ENOSPC)
MAY_FAIL(int, ftruncate, (int a, off_t b), (a, b), -1, EIO)
MAY_FAIL(int, fsync, (int a), (a), -1, EIO)
MAY_FAIL(int, flock, (int a, int b), (a, b), -1, ENOLCK)
MAY_FAIL(int, mkdir, (const char *a, mode_t b), (a, b), -1, ENOSPC)
MAY_FAIL(int, rename, (const char *a, const char *b), (a, b), -1, ENOSPC)
MAY_FAIL(int, link, (const char *a, const char *b), (a, b), -1, ENOSPC)
MAY_FAIL(int, linkat, (int a, const char *b, int c, const char *d, int e), (a, b, c, d, e), -1, ENOSPC)
MAY_FAIL(int, symlink, (const char *a, const char *b), (a, b), -1, ENOSPC)
MAY_FAIL(int, socket, (int a, int b, int c), (a, b, c), -1, EMFILE)
MAY_FAIL(int, socketpair, (int a, int b, int c, int d[2]), (a, b, c, d), -1, EMFILE)
MAY_FAIL(int, bind, (int a, __CONST_SOCKADDR_ARG b, socklen_t c), (a, b, c), -1, ENOBUFS)
MAY_FAIL(int, listen, (int a, int b), (a, b), -1, ENOBUFS)
MAY_FAIL(int, accept4, (int a, __SOCKADDR_ARG b, socklen_t *c, int d), (a, b, c, d), -1, EMFILE)
MAY_FAIL(int, connect, (int a, __CONST_SOCKADDR_ARG b, socklen_t c), (a, b, c), -1, ENETUNREACH)
MAY_FAIL(int, getsockname, (int a, __SOCKADDR_ARG b, socklen_t *c), (a, b, c), -1, ENOBUFS)
MAY_FAIL(int, getsockopt, (int a, int b, int c, void *d, socklen_t *e), (a, b, c, d, e), -1, ENOBUFS)
MAY_FAIL(int, setsockopt, (int a, int b, int c, const void *d, socklen_t e), (a, b, c, d, e), -1, ENOBUFS)
MAY_FAIL(ssize_t, send, (int a, const void *b, size_t c, int d), (a, b, c, d), -1, EPIPE)
MAY_FAIL(ssize_t, recv, (int a, void *b, size_t c, int d), (a, b, c, d), -1, ECONNRESET)
MAY_FAIL(int, poll, (struct pollfd *a, nfds_t b, int c), (a, b, c), -1, ENOMEM)
MAY_FAIL(int, getaddrinfo, (const char *a, const char *b, const struct addrinfo *c, struct addrinfo **d), (a, b, c, d),
         EAI_MEMORY, ENOMEM)
/* clang-format on */

WEFT_API int open(const char *path, int flags, ...)
{
    FIND_REAL(open);
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return fails("open", EMFILE, CALLER) ? -1 : real(path, flags, mode);
}

/* The descriptor is gone even when closing fails. */
WEFT_API int close(int descriptor)
{
    FIND_REAL(close);
    int result = real(descriptor);
    return fails("close", EIO, CALLER) ? -1 : result;
}

static long pages_in(size_t bytes)
{
    return (long)((bytes + (size_t)getpagesize() - 1) / (size_t)getpagesize());
}

WEFT_API void *mmap(void *address, size_t bytes, int protection, int flags, int descriptor, off_t offset)
{
    FIND_REAL(mmap);
    if (fails("mmap", ENOMEM, CALLER)) return MAP_FAILED;
    void *mapped = real(address, bytes, protection, flags, descriptor, offset);
    if (mapped != MAP_FAILED && !(flags & MAP_FIXED) && is_in_weft(CALLER)) mapped_pages += pages_in(bytes);
    return mapped;
}

/* A function that ends with this call leaves no trace of itself, so it may seem to come from the test. */
static bool is_in_weft_or_test(const void *code)
{
    Dl_info theirs, ours;
    return is_in_weft(code) || (dladdr(code, &theirs) && dladdr(&failing, &ours) && theirs.dli_fbase == ours.dli_fbase);
}

WEFT_API int munmap(void *address, size_t bytes)
{
    FIND_REAL(munmap);
    if (is_in_weft_or_test(CALLER)) mapped_pages -= pages_in(bytes);
    return real(address, bytes);
}

WEFT_API int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*function)(void *),
                            void *argument)
{
    FIND_REAL(pthread_create);
    int failure = fails("pthread_create", EAGAIN, CALLER) ? EAGAIN : real(thread, attributes, function, argument);
    if (!failure && is_in_weft_or_test(CALLER)) threads++;
    return failure;
}

WEFT_API int pthread_join(pthread_t thread, void **result)
{
    FIND_REAL(pthread_join);
    if (is_in_weft_or_test(CALLER)) threads--;
    return real(thread, result);
}
/* NOLINTEND(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name) */

holdings count_holdings(void)
{
    holdings held = {0, mapped_pages, threads};
    DIR *listing = opendir("/proc/self/fd");
    REQUIRE(listing);
    while (readdir(listing)) held.descriptors++;
    closedir(listing);
    return held;
}

const char *failed_call(void)
{
    return first_failure;
}

/* Gives whether the work failed. */
static bool take_turn(watched_work *work, const void *argument, long turn)
{
    weft_error error = {0};
    holdings before = count_holdings();
    first_failure = NULL;
    calls_made = 0;
    start_counting_allocations();
    failing = turn;
    weft_status status = work(argument, &error);
    failing = 0;
    const char *name = first_failure ? first_failure : "none";
    if (status != WEFT_OK && !(first_failure && error.code == status && error.message[0]))
        FAIL("when call %ld (%s) fails, the status is %d: %s", turn, name, status, error.message);
    holdings after = count_holdings();
    if (memcmp(&before, &after, sizeof after) != 0 || allocations_held())
        FAIL("when call %ld (%s) fails, %ld allocations, %ld descriptors, %ld pages and %ld threads leak: %s", turn,
             name, allocations_held(), after.descriptors - before.descriptors, after.mapped_pages - before.mapped_pages,
             after.threads - before.threads, error.message);
    stop_counting_allocations();
    return status != WEFT_OK;
}

static long take_turns(watched_work *work, const void *argument, bool lasting)
{
    weft_error error = {0};
    failing = 0;
    first_failure = NULL;
    /* What a process does only once, such as to load a library, is no leak. */
    ASSERT_OK(work(argument, &error));
    keeps_failing = lasting;
    long turn = 0, errors = 0;
    do errors += take_turn(work, argument, ++turn);
    while (first_failure);
    REQUIRE(turn > 1);
    return errors;
}

long fail_each_call(watched_work *work, const void *argument)
{
    return take_turns(work, argument, false);
}

long fail_calls_from_each(watched_work *work, const void *argument)
{
    return take_turns(work, argument, true);
}
