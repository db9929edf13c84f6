/* The one list of targets: each set of CPU kernels, every other device in the registry, and a worker's CPU.
 *
 * WEFT_TEST_TARGET keeps only the targets whose name begins with it. With WEFT_TEST_SHARE=N, a device that is not the
 * CPU gets one in N of the combinations. WEFT_TEST_SIMULATED says that the CPU's kernels are as slow as under an
 * emulator. */
#include "targets.h"

#include "base/memory.h"
#include "support/kernel_sets.h"

#include <weft/remote.h>
#include <weft/worker.h>

#include <stdio.h>

enum { MOST_TARGETS = 64, MOST_THREADS = 3, USUAL_SHARE = 3 };

static const char *const cpu_kernels[] = {KERNEL_SETS};
static const char *const gpu_drivers[] = {"opencl", "cuda", "metal"};

/* Each size is every kernel built anew, so only a long run goes past the first two. The second is a usual GPU's. */
static const char *const opencl_settings[] = {
    "", "group_size=128,separate_memory=1,cache=0", "group_size=8", "group_size=32", "group_size=64", "group_size=256",
};

/* The first is held to F32, and the others to what ops.h allows matrix units. The last two are older cards' kernels. */
static const char *const cuda_settings[] = {"exact=1", "", "architecture=80,graphs=0", "architecture=75"};

static const struct {
    const char *name;
    int most_threads;
    weft_plan_options options;
} plans[] = {
    {"default", MOST_THREADS, {.size = sizeof(weft_plan_options)}},
    {"packed", MOST_THREADS, {.size = sizeof(weft_plan_options), .pack = true}},
    {"plain", 1, {.size = sizeof(weft_plan_options), .no_fusion = true, .no_reuse = true}},
};

typedef struct target {
    char name[96];
    uint64_t share; /* it gets one in this many combinations, and unless that is all, only the first plan */
    bool takes_every_plan;
    bool is_thin; /* it has one device, and no plain plan */
    bool has_gpu_gaps;
    bool narrows;
    weft_device *devices[MOST_THREADS]; /* a CPU on 1, 2 and 3 threads; a worker's, and its twin here; any other once */
} target;

static target targets[MOST_TARGETS];
static size_t target_count;

static bool name_if_wanted(target *candidate, const char *device, const char *settings)
{
    const char *wanted = getenv("WEFT_TEST_TARGET");
    snprintf(candidate->name, sizeof candidate->name, "%s (%s)", device, *settings ? settings : "default");
    return !wanted || strncmp(candidate->name, wanted, strlen(wanted)) == 0;
}

static uint64_t share_of_devices(void)
{
    const char *share = getenv("WEFT_TEST_SHARE");
    return share ? strtoull(share, NULL, 10) : getenv("WEFT_TEST_LONG") ? 1 : USUAL_SHARE;
}

static void add_device(const weft_device_info *info, const char *settings)
{
    weft_error error;
    target other = {.share = share_of_devices()};
    if (!name_if_wanted(&other, info->name, settings)) return;
    for (size_t i = 0; i < WEFT_COUNT(gpu_drivers); i++)
        other.has_gpu_gaps |= strcmp(info->driver, gpu_drivers[i]) == 0;
    other.narrows = strcmp(info->driver, "cuda") == 0 && settings != cuda_settings[0];
    other.devices[0] = weft_device_open(info->name, WEFT_OPTIONS(weft_device_options, .settings = settings), &error);
    if (!other.devices[0] && strstr(settings, "architecture") && strstr(error.message, "built without")) {
        print_message("skipped %s: %s\n", other.name, error.message);
        return;
    }
    ASSERT_MADE(other.devices[0]);
    REQUIRE(target_count < MOST_TARGETS && other.share > 0);
    targets[target_count++] = other;
}

static void add_cpu(const char *kernels)
{
    weft_error error;
    target cpu = {.share = 1};
    if (!name_if_wanted(&cpu, "cpu", kernels)) return;
    /* Threads and plans are the same for all sets, so where time is dear only the first set tries them all. */
    cpu.is_thin =
        (WEFT_EMULATED || getenv("WEFT_TEST_SIMULATED")) && !getenv("WEFT_TEST_LONG") && kernels != cpu_kernels[0];
    for (int i = 0; i < (cpu.is_thin ? 1 : MOST_THREADS); i++) {
        cpu.devices[i] =
            weft_device_open("cpu", WEFT_OPTIONS(weft_device_options, .threads = i + 1, .kernels = kernels), &error);
        if (!cpu.devices[0] && kernels != cpu_kernels[0]) {
            print_message("skipped %s: %s\n", kernels, error.message);
            return;
        }
        ASSERT_MADE(cpu.devices[i]);
    }
    targets[target_count++] = cpu;
}

#ifdef WEFT_HAS_WORKERS
static weft_worker *worker;

/* Every plan goes through the codec and the validator, and must then give the bits that it gives here. */
static void add_worker(void)
{
    weft_error error;
    target remote = {.share = share_of_devices(), .takes_every_plan = true};
    if (!name_if_wanted(&remote, "rpc", "cpu")) return;
    weft_device_options options = {.size = sizeof options, .threads = 1};
    weft_remote_info info = {.size = sizeof info};
    ASSERT_MADE(worker = weft_worker_start(
                    WEFT_OPTIONS(weft_worker_options, .devices = "cpu", .device_options = &options), &error));
    ASSERT_OK(
        weft_remote_connect(weft_worker_endpoint(worker), WEFT_OPTIONS(weft_remote_options, .key_file = ""), &error));
    ASSERT_OK(weft_remote_find(weft_worker_endpoint(worker), 0, &info, &error));
    ASSERT_MADE(remote.devices[0] = weft_device_open(info.name, NULL, &error));
    ASSERT_MADE(remote.devices[1] = weft_device_open("cpu", &options, &error));
    REQUIRE(target_count < MOST_TARGETS);
    targets[target_count++] = remote;
}

static void end_worker(void)
{
    weft_worker_free(worker);
}
#else
static void add_worker(void)
{
    print_message("skipped: a worker's target: libweft-remote is not built\n");
}

static void end_worker(void)
{
}
#endif

int open_targets(void **unused __attribute__((unused)))
{
    /* A pool starts no more threads than there are CPUs. */
    REQUIRE(setenv("WEFT_CPUS", "3", 1) == 0);
    for (size_t i = 0; i < WEFT_COUNT(cpu_kernels); i++) add_cpu(cpu_kernels[i]);
    for (size_t i = 0; i < weft_device_count(); i++) {
        weft_error error;
        weft_device_info info = {.size = sizeof info};
        ASSERT_OK(weft_device_describe(i, &info, &error));
        if (strcmp(info.name, "cpu") == 0) continue;
        if (strcmp(info.driver, "cuda") == 0) {
            for (size_t j = 0; j < WEFT_COUNT(cuda_settings); j++) add_device(&info, cuda_settings[j]);
            continue;
        }
        size_t ways = getenv("WEFT_TEST_LONG") ? WEFT_COUNT(opencl_settings) : 2;
        if (strcmp(info.driver, "opencl") != 0) ways = 1;
        for (size_t j = 0; j < ways; j++) add_device(&info, opencl_settings[j]);
    }
    add_worker();
    weft_driver_info opencl = {.size = sizeof opencl, .problem = "its driver is not built"};
    weft_driver_find("opencl", &opencl, NULL);
    if (opencl.problem) print_message("skipped: OpenCL's targets: %s\n", opencl.problem);
    return 0;
}

int close_targets(void **unused __attribute__((unused)))
{
    for (size_t i = 0; i < target_count; i++)
        for (int j = 0; j < MOST_THREADS; j++) weft_device_release(targets[i].devices[j]);
    target_count = 0;
    end_worker();
    return 0;
}

bool has_targets(bool narrowing)
{
    REQUIRE(target_count > 0);
    for (size_t i = 0; i < target_count; i++)
        if (targets[i].narrows == narrowing) return true;
    return false;
}

static weft_status check_target(const target *where, size_t plan, const trial_round *rounds, size_t round_count,
                                weft_error *error)
{
    weft_plan_options options = plans[plan].options;
    options.verify = true;
    uint64_t digests[MOST_THREADS] = {0};
    for (int i = 0; i < plans[plan].most_threads && where->devices[i]; i++) {
        options.device = where->devices[i];
        if (check_plan(rounds, round_count, &options, &digests[i], error) != WEFT_OK)
            return weft_fail(error, error->code, "%d threads, %s", i + 1, error->message);
        if (digests[i] != digests[0])
            return weft_fail(error, WEFT_INVALID, "the bits change on the target's device %d", i + 1);
    }
    return WEFT_OK;
}

static size_t count_ports(const trial_round *round, weft_role role)
{
    size_t count = 0;
    for (size_t i = 0; i < round->port_count; i++) count += round->ports[i].role == role;
    return count;
}

/* Each target draws other combinations, but for the first. */
static bool is_its_turn(size_t index, uint64_t combination, size_t plan)
{
    uint64_t share = targets[index].share, draw = random_bits(&(test_random){combination});
    return share == 1 ||
           ((plan == 0 || targets[index].takes_every_plan) && (!combination || draw % share == index % share));
}

/* What the GPU drivers leave to the CPU. */
static bool is_known_gap(const target *where, const weft_error *error)
{
    static const char *const gaps[] = {
        /* The scales of these types are found by a search. */
        "into Q2_K", "into Q3_K", "into Q4_K", "into Q5_K", "into Q6_K", "into IQ4_NL", "into IQ4_XS", "into MXFP4",
        /* No GPU kernel is written for the ops on images. */
        "cannot run patches", "cannot run convolve", "cannot run pool", "cannot run resize"};
    for (size_t i = 0; i < WEFT_COUNT(gaps); i++)
        if (strstr(error->message, gaps[i])) return where->has_gpu_gaps && error->code == WEFT_UNSUPPORTED;
    return false;
}

weft_status check_on_every_target(const trial_round *rounds, size_t round_count, uint64_t combination,
                                  weft_error *error)
{
    REQUIRE(target_count > 0 && count_ports(rounds, WEFT_ROLE_OUTPUT) > 0);
    for (size_t i = 0; i < target_count; i++)
        for (size_t j = 0; j < WEFT_COUNT(plans) && is_its_turn(i, combination, j); j++) {
            if (targets[i].narrows != rounds->narrows) continue;
            if (plans[j].options.no_fusion && targets[i].is_thin) continue;
            if (plans[j].options.pack && !count_ports(rounds, WEFT_ROLE_WEIGHT)) continue;
            if (check_target(&targets[i], j, rounds, round_count, error) != WEFT_OK &&
                !is_known_gap(&targets[i], error))
                return weft_fail(error, error->code, "on %s, %s plan, %s", targets[i].name, plans[j].name,
                                 error->message);
        }
    return WEFT_OK;
}
