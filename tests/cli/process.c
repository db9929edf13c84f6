/* Starts programs and collects what they print. */
#include "process.h"

#include "base/memory.h"
#include "seeded_gguf.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

const char bert_folder[] = WEFT_SOURCE_DIR "/tests/reference/encoders/bert";

static WEFT_ARRAY(char *) texts;

int enter_scratch_folder(void **state)
{
    (void)state;
    REQUIRE(chdir(scratch_path(".")) == 0);
    REQUIRE(symlink(WEFT_SOURCE_DIR "/tests/reference/models", "models") == 0);
    write_seeded_gguf("model.gguf", UNCHANGED);
    return 0;
}

int leave_scratch_folder(void **state)
{
    (void)state;
    for (size_t i = 0; i < texts.count; i++) free(texts.items[i]);
    weft_free(texts.items);
    return chdir(WEFT_BUILD_DIR);
}

char *read_file(const char *name, size_t *length)
{
    char *text = scratch_read(name, length);
    REQUIRE(WEFT_APPEND(texts, text, NULL) == WEFT_OK);
    return text;
}

static void redirect(int stream, int chosen, const char *path)
{
    int kept = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    dup2(chosen ? chosen : kept, stream);
}

pid_t start(surroundings around, const char *const *words)
{
    const char *command[64] = {around.program ? around.program : WEFT_PROGRAM};
    for (size_t i = 0; words[i]; i++) command[i + 1] = words[i];
    pid_t process = fork();
    REQUIRE(process >= 0);
    if (process) return process;

    dup2(open(around.input ? around.input : "/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    redirect(STDOUT_FILENO, around.output, "stdout");
    redirect(STDERR_FILENO, around.errors, "stderr");
    if (around.variable) putenv((char *)around.variable);
    if (around.memory_limit) setrlimit(RLIMIT_AS, &(struct rlimit){around.memory_limit, around.memory_limit});
    if (around.file_limit) setrlimit(RLIMIT_FSIZE, &(struct rlimit){around.file_limit, around.file_limit});
    signal(SIGINT, SIG_DFL); /* a shell ignores it in background jobs */
    alarm(300);              /* ends a program that hangs */
    execv(command[0], (char *const *)command);
    _exit(127);
}

outcome finish(pid_t process)
{
    int status = 0;
    REQUIRE(waitpid(process, &status, 0) == process);
    outcome result = {.code = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status)};
    result.output = read_file("stdout", &result.output_length);
    result.errors = read_file("stderr", NULL);
    return result;
}

test_terminal open_terminal(void)
{
    struct termios settings;
    test_terminal screen = {.outside = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC)};
    if (screen.outside < 0) SKIP("there are no pseudo-terminals");
    REQUIRE(grantpt(screen.outside) == 0 && unlockpt(screen.outside) == 0);
    screen.inside = open(ptsname(screen.outside), O_RDWR | O_NOCTTY | O_CLOEXEC);
    REQUIRE(tcgetattr(screen.inside, &settings) == 0);
    settings.c_oflag &= ~(tcflag_t)OPOST;
    REQUIRE(tcsetattr(screen.inside, TCSANOW, &settings) == 0);
    return screen;
}

const char *read_terminal(test_terminal screen)
{
    close(screen.inside);
    return drain(screen.outside, NULL);
}

pid_t start_talking(surroundings around, const char *const *words, int *reader)
{
    int ends[2];
    char byte = 0;
    REQUIRE(pipe2(ends, O_CLOEXEC) == 0);
    fcntl(ends[1], F_SETPIPE_SZ, 4096);
    around.output = ends[1];
    pid_t process = start(around, words);
    close(ends[1]);
    if (read(ends[0], &byte, 1) != 1) FAIL("%s printed nothing: %s", words[0], finish(process).errors);
    *reader = ends[0];
    return process;
}

const char *drain(int reader, size_t *length)
{
    char *text = NULL, part[4096];
    size_t unwanted = 0;
    FILE *all = open_memstream(&text, length ? length : &unwanted);
    for (ssize_t got; (got = read(reader, part, sizeof part)) > 0;) fwrite(part, 1, (size_t)got, all);
    REQUIRE(fclose(all) == 0 && close(reader) == 0);
    REQUIRE(WEFT_APPEND(texts, text, NULL) == WEFT_OK);
    return text;
}

const char *succeeded(outcome result)
{
    if (result.code != 0) FAIL("exit %d: %s", result.code, result.errors);
    return result.output;
}

void assert_contains(const char *text, const char *part)
{
    if (!strstr(text, part)) FAIL("\"%s\" is not in: %s", part, text);
}

void assert_refused(outcome result, int code, const char *subject, const char *cause)
{
    if (result.code != code) FAIL("exit %d, not %d, for \"%s\": %s", result.code, code, cause, result.errors);
    assert_contains(result.errors, subject);
    assert_contains(result.errors, cause);
    if (strcspn(result.errors, "\n") + 1 != strlen(result.errors)) FAIL("not one line: %s", result.errors);
    assert_string_equal(result.output, "");
}
