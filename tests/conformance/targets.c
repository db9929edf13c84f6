/* The one list of targets: each set of CPU kernels, then every other device in the registry. */
#include "targets.h"

#include "base/memory.h"

enum { MOST_TARGETS = 16, MOST_THREADS = 3 };

static const char *const cpu_kernels[] = {"portable", "avx2"};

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
    const char *name;
    weft_device *devices[MOST_THREADS]; /* a CPU on 1, 2 and 3 threads; any other device once */
} target;

static target targets[MOST_TARGETS];
static size_t target_count;

static void add_cpu(const char *kernels)
{
    weft_error error;
    target cpu = {.name = kernels};
    for (int i = 0; i < MOST_THREADS; i++) {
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
        weft_device *device = weft_device_open(info.name, NULL, &error);
        ASSERT_MADE(device);
        REQUIRE(target_count < MOST_TARGETS);
        targets[target_count++] = (target){info.name, {device}};
    }
    return 0;
}

int close_targets(void **unused __attribute__((unused)))
{
    for (size_t i = 0; i < target_count; i++)
        for (int j = 0; j < MOST_THREADS; j++) weft_device_release(targets[i].devices[j]);
    target_count = 0;
    return 0;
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
        if (digests[i] != digests[0]) return weft_fail(error, WEFT_INVALID, "%d threads change the bits", i + 1);
    }
    return WEFT_OK;
}

static size_t count_ports(const trial_round *round, weft_role role)
{
    size_t count = 0;
    for (size_t i = 0; i < round->port_count; i++) count += round->ports[i].role == role;
    return count;
}

weft_status check_on_every_target(const trial_round *rounds, size_t round_count, weft_error *error)
{
    REQUIRE(target_count > 0 && count_ports(rounds, WEFT_ROLE_OUTPUT) > 0);
    for (size_t i = 0; i < target_count; i++)
        for (size_t j = 0; j < WEFT_COUNT(plans); j++) {
            if (plans[j].options.pack && !count_ports(rounds, WEFT_ROLE_WEIGHT)) continue;
            if (check_target(&targets[i], j, rounds, round_count, error) != WEFT_OK)
                return weft_fail(error, error->code, "on %s, %s plan, %s", targets[i].name, plans[j].name,
                                 error->message);
        }
    return WEFT_OK;
}
