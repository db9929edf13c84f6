/* A process that a signal ends leaves no temporary file, even where those must have names, as on NFS and macOS. */
#include "process.h"
#include "seeded_gguf.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* For this process and those that it starts. */
static bool refuse_unnamed_files(void)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_openat, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
        BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, O_TMPFILE & ~O_DIRECTORY, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EOPNOTSUPP),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}

TEST(no_signal_leaves_a_temporary_file)
{
    if (!refuse_unnamed_files()) SKIP("there is no seccomp to hide O_TMPFILE with");
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGBUS};
    write_seeded_gguf("long.gguf", (change){"llama.context_length", .value = COUNT(1 << 16)});
    scratch_folder("out");
    signal(SIGHUP, SIG_DFL); /* under nohup too */
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        int reader = 0;
        pid_t process =
            start_talking(IN(0), WORDS("run", "-m", "long.gguf", "--ignore-eos", "--trace", "out/t"), &reader);
        assert_int_equal(scratch_count("out"), 1);
        REQUIRE(signals[i] == SIGBUS ? truncate("long.gguf", 0) == 0 : kill(process, signals[i]) == 0);
        drain(reader, NULL);
        assert_int_equal(finish(process).code, signals[i] == SIGBUS ? 1 : -signals[i]);
        assert_int_equal(scratch_count("out"), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_signal_leaves_a_temporary_file)};
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
