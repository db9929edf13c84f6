/* Writes to a temporary file beside the target, syncs it, and renames it. Where the file system allows, the temporary
 * has no name until it is complete, so that not even a killed process leaves one behind. */
#include "base/atomic_file.h"

#include "base/error.h"
#include "base/host.h"
#include "base/memory.h"
#include "base/process/temporaries.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BUFFER_BYTES = 1 << 16, MOST_LINKS = 40, MOST_NAME_TRIES = 1000 };

/* The static functions here give 0 or an errno. */
struct weft_atomic_file {
    char *path;
    int descriptor;
    int failure;
    bool direct;
    char target[PATH_MAX];         /* `path` with its links followed */
    char temporary[PATH_MAX + 64]; /* empty while there is no such name to remove */
    size_t buffered;
    char buffer[BUFFER_BYTES];
};

/* With the last slash. */
static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) + 1 : 0;
}

static int open_folder(const weft_atomic_file *file, int flags)
{
    char folder[PATH_MAX + 1];
    snprintf(folder, sizeof folder, "%.*s.", folder_length(file->target), file->target);
    return open(folder, flags | O_CLOEXEC, 0666);
}

/* The descriptor that a path such as /dev/fd/1 stands for, or -1. */
static int descriptor_named(const char *path)
{
    int length = folder_length(path);
    bool listed = (length == 8 && strncmp(path, "/dev/fd/", 8) == 0) ||
                  (length == 14 && strncmp(path, "/proc/self/fd/", 14) == 0);
    char *end = NULL;
    long number = strtol(path + length, &end, 10);
    return listed && end != path + length && !*end && number >= 0 && number <= INT_MAX ? (int)number : -1;
}

/* Unlike realpath, this follows a link to a file that is yet to be, and stops at a descriptor. */
static int follow_links(weft_atomic_file *file)
{
    if (snprintf(file->target, PATH_MAX, "%s", file->path) >= PATH_MAX) return ENAMETOOLONG;
    for (int links = 0; links < MOST_LINKS; links++) {
        if (descriptor_named(file->target) >= 0) return 0;
        char link[PATH_MAX];
        ssize_t length = readlink(file->target, link, sizeof link);
        /* A link that cannot be read must not be taken for a file, and replaced. */
        if (length < 0) return errno == EINVAL || errno == ENOENT ? 0 : errno;
        int kept = link[0] == '/' ? 0 : folder_length(file->target);
        if (kept + length >= PATH_MAX) return ENAMETOOLONG;
        memcpy(file->target + kept, link, (size_t)length);
        file->target[kept + length] = '\0';
    }
    return ELOOP;
}

/* Gives the open file a free temporary name, or creates one if none is open. */
static int take_temporary_name(weft_atomic_file *file)
{
    char unnamed[32];
    snprintf(unnamed, sizeof unnamed, "/proc/self/fd/%d", file->descriptor);
    int failure = EEXIST;
    for (int attempt = 0; failure == EEXIST && attempt < MOST_NAME_TRIES; attempt++) {
        snprintf(file->temporary, sizeof file->temporary, "%.*s.weft-%d-%d.tmp", folder_length(file->target),
                 file->target, (int)getpid(), attempt);
        int result = 0;
        if (file->descriptor >= 0) result = linkat(AT_FDCWD, unnamed, AT_FDCWD, file->temporary, AT_SYMLINK_FOLLOW);
        else result = file->descriptor = open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        failure = result < 0 ? errno : 0;
    }
    if (failure) file->temporary[0] = '\0';
    else weft_record_temporary(file->temporary);
    return failure;
}

static int open_temporary(weft_atomic_file *file)
{
#ifdef O_TMPFILE
    if (access("/proc/self/fd", X_OK) == 0) file->descriptor = open_folder(file, O_TMPFILE | O_WRONLY);
#endif
    return file->descriptor >= 0 ? 0 : take_temporary_name(file);
}

static int open_output(weft_atomic_file *file)
{
    int failure = follow_links(file);
    if (failure) return failure;
    int inherited = descriptor_named(file->target);
    struct stat old;
    if (inherited < 0 && stat(file->path, &old) != 0) return errno == ENOENT ? open_temporary(file) : errno;
    if (inherited >= 0 || !S_ISREG(old.st_mode)) {
        /* A duplicate shares its position with the shell's descriptor, which opening the path again would not. */
        file->direct = true;
        file->descriptor =
            inherited >= 0 ? fcntl(inherited, F_DUPFD_CLOEXEC, 0) : open(file->path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
        return file->descriptor < 0 ? errno : 0;
    }
    /* A rename would replace a file that its owner has made read-only. */
    if (access(file->target, W_OK) != 0) return errno;
    failure = open_temporary(file);
    /* Some file systems have no permissions to set, and the data matters more. */
    if (!failure) (void)fchmod(file->descriptor, old.st_mode & 0777);
    return failure;
}

static int write_all(int descriptor, const char *data, size_t bytes)
{
    while (bytes) {
        ssize_t written = write(descriptor, data, bytes < WEFT_MOST_AT_ONCE ? bytes : WEFT_MOST_AT_ONCE);
        if (written > 0) {
            data += written;
            bytes -= (size_t)written;
        } else if (written == 0) {
            return EIO;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            return errno;
        }
    }
    return 0;
}

/* A closed pipe and a limit on file size each raise a signal that would end the program. It is held, then taken. */
static int write_without_signals(int descriptor, const char *data, size_t bytes)
{
    sigset_t held;
    sigset_t before;
    sigset_t pending;
    sigemptyset(&held);
    sigaddset(&held, SIGPIPE);
    sigaddset(&held, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &held, &before);
#ifdef F_SETNOSIGPIPE
    /* macOS would give the signal to any other thread. The flag may be shared with the shell, so it is put back. */
    int was_quiet = fcntl(descriptor, F_GETNOSIGPIPE);
    fcntl(descriptor, F_SETNOSIGPIPE, 1);
#endif
    int failure = write_all(descriptor, data, bytes), raised = failure == EPIPE ? SIGPIPE : SIGXFSZ;
#ifdef F_SETNOSIGPIPE
    if (was_quiet == 0) fcntl(descriptor, F_SETNOSIGPIPE, 0);
#endif
    if ((failure == EPIPE || failure == EFBIG) && sigpending(&pending) == 0 && sigismember(&pending, raised))
        sigwait(&held, &raised);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return failure;
}

static int flush(weft_atomic_file *file)
{
    size_t bytes = file->buffered;
    file->buffered = 0;
    return bytes ? write_without_signals(file->descriptor, file->buffer, bytes) : 0;
}

static int put(weft_atomic_file *file, const char *data, size_t bytes)
{
    if (file->descriptor < 0) return EBADF;
    int failure = 0;
    if (data && bytes >= BUFFER_BYTES) {
        failure = flush(file);
        return failure ? failure : write_without_signals(file->descriptor, data, bytes);
    }
    for (size_t done = 0; done < bytes && !failure;) {
        size_t room = BUFFER_BYTES - file->buffered;
        size_t part = bytes - done < room ? bytes - done : room;
        if (data) memcpy(file->buffer + file->buffered, data + done, part);
        else memset(file->buffer + file->buffered, 0, part);
        file->buffered += part;
        done += part;
        if (part == room) failure = flush(file);
    }
    return failure;
}

static int synchronize(int descriptor)
{
#ifdef F_FULLFSYNC
    /* On macOS, fsync leaves the data in the drive's cache. */
    if (fcntl(descriptor, F_FULLFSYNC) == 0) return 0;
#endif
    return fsync(descriptor) == 0 || errno == EINVAL ? 0 : errno;
}

static int put_in_place(weft_atomic_file *file)
{
    int failure = file->descriptor < 0 ? EBADF : flush(file);
    if (!failure && !file->direct) failure = synchronize(file->descriptor);
    if (!failure && !file->direct && !file->temporary[0]) failure = take_temporary_name(file);
    if (failure) return failure;
    int closed = close(file->descriptor);
    file->descriptor = -1;
    if (closed != 0 && errno != EINTR) return errno;
    if (file->direct) return 0;
    if (rename(file->temporary, file->target) != 0) return errno;
    weft_forget_temporary(file->temporary);
    file->temporary[0] = '\0';
    /* The file is whole under either name, so a folder that cannot be synced is no failure. */
    int folder = open_folder(file, O_RDONLY);
    if (folder >= 0) {
        (void)fsync(folder);
        close(folder);
    }
    return 0;
}

static weft_status report(const weft_atomic_file *file, weft_error *error)
{
    return file->failure ? weft_fail_errno(error, file->failure, "%s: cannot write", file->path) : WEFT_OK;
}

weft_atomic_file *weft_atomic_file_new(const char *path, weft_error *error)
{
    if (!path || !*path) {
        weft_fail(error, WEFT_INVALID, "the name of the file to write is empty");
        return NULL;
    }
    weft_atomic_file *file = weft_allocate(1, sizeof *file, error);
    if (file) {
        file->descriptor = -1;
        file->path = weft_copy_string(path, error);
    }
    if (file && file->path) {
        file->failure = open_output(file);
        if (report(file, error) == WEFT_OK) return file;
    } else {
        weft_prefix_error(error, WEFT_NO_MEMORY, "%s", path);
    }
    weft_atomic_file_free(file);
    return NULL;
}

weft_status weft_atomic_file_write(weft_atomic_file *file, const void *data, size_t bytes, weft_error *error)
{
    if (!file->failure) file->failure = put(file, data, bytes);
    return report(file, error);
}

weft_status weft_atomic_file_commit(weft_atomic_file *file, weft_error *error)
{
    if (!file->failure && !file->direct) WEFT_TRY(weft_ask_commit_guard(error));
    if (!file->failure) file->failure = put_in_place(file);
    return report(file, error);
}

void weft_atomic_file_free(weft_atomic_file *file)
{
    if (!file) return;
    if (file->descriptor >= 0) close(file->descriptor);
    if (file->temporary[0]) unlink(file->temporary);
    weft_forget_temporary(file->temporary);
    weft_free(file->path);
    weft_free(file);
}
