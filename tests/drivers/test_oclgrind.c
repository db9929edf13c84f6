/* Conformance trials under Oclgrind, which simulates a device and reports data races, bad addresses and misused calls.
 */
#include "fixtures.h"

#include "support/scratch.h"

#include <stdio.h>
#include <unistd.h>

/* The programs that this one starts use Oclgrind too, and on no other device. */
static void use_oclgrind(void)
{
    if (WEFT_EMULATED) SKIP("Oclgrind does not run under an emulator");
    if (access(OCLGRIND_ICD, R_OK) != 0) SKIP("Oclgrind was not installed when the build was configured");
    const char *const variables[][2] = {
        {"OCL_ICD_VENDORS", OCLGRIND_ICD}, {"OCLGRIND_DATA_RACES", "1"},
        {"OCLGRIND_UNIFORM_WRITES", "1"},  {"OCLGRIND_CHECK_API", "1"},
        {"OCLGRIND_MAX_ERRORS", "5"},      {"OCLGRIND_LOG", scratch_path("findings")},
        {"WEFT_TEST_SHARE", "1000000"},    {"WEFT_TEST_TARGET", "opencl:0 (default)"},
        {"WEFT_OPENCL", "cache=0"},
    };
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++)
        REQUIRE(setenv(variables[i][0], variables[i][1], 1) == 0);
    weft_device *device = open_opencl("opencl", NULL);
    assert_string_equal(query(device).description, "Oclgrind Simulator");
    weft_device_release(device);
}

TEST(a_kernel_that_passes_its_buffer_is_reported)
{
    weft_error error;
    use_oclgrind();
    weft_device *device = open_opencl("opencl", NULL);
    counter *own = counter_new(device, 4, 1);
    ASSERT_OK(await(device, counter_launch(own, 5), &error));
    counter_free(own);
    weft_device_release(device);
    char *findings = scratch_read("findings", NULL);
    REQUIRE(strstr(findings, "Invalid write"));
    free(findings);
}

/* Oclgrind starts its log again for each context, and these programs make one. */
static void assert_clean(const char *trials, int group_size)
{
    char command[4096];
    snprintf(command, sizeof command, "WEFT_OPENCL=cache=0,group_size=%d '%s/tests/conformance.%s' >'%s' 2>&1",
             group_size, WEFT_BUILD_DIR, trials, scratch_path("output"));
    unlink(scratch_path("findings"));
    int status = system(command);
    char *output = scratch_read("output", NULL), *findings = scratch_read("findings", NULL);
    if (status != 0 || *findings || strstr(output, "runtime error"))
        FAIL("%s in groups of %d:\n%s\n%s", trials, group_size, findings, output);
    free(output);
    free(findings);
}

TEST(every_kernel_runs_clean)
{
    use_oclgrind();
    assert_clean("tour", 32);
    if (!getenv("WEFT_TEST_LONG")) return;
    assert_clean("tour", 8);
    assert_clean("tour", 256);
    const char *const others[] = {"attention", "axis", "elementwise", "fusion", "linear", "movement", "state"};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) assert_clean(others[i], 16);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_kernel_that_passes_its_buffer_is_reported),
        cmocka_unit_test(every_kernel_runs_clean),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
