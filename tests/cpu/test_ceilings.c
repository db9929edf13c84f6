/* The loops that measure the ceilings do all the work that they are credited with. */
#include "base/memory.h"
#include "drivers/cpu/kernels.h"
#include "support/test.h"

#include <weft/ceilings.h>

static const char *const sets[] = {NULL, "portable"};

TEST(every_way_of_reading_reads_each_word_once)
{
    enum { WORDS = 8 * 3 * CPU_READ_STEP / 4, AHEAD = 512 };
    uint32_t memory[WORDS + AHEAD / 4], sum = 0;
    for (uint32_t i = 0; i < WEFT_COUNT(memory); i++) memory[i] = i * i * 2654435761U;
    for (size_t i = 0; i < WORDS; i++) sum += memory[i];
    for (size_t i = 0; i < WEFT_COUNT(sets); i++) {
        const cpu_kernels *kernels = cpu_choose_kernels(sets[i], NULL);
        for (int streams = 1; streams <= 8; streams *= 2)
            for (int ahead = 0; ahead <= AHEAD; ahead += AHEAD)
                assert_int_equal(kernels->only_read((const uint8_t *)memory, 4L * WORDS, streams, ahead), sum);
    }
}

TEST(products_of_ones_sum_to_the_count_of_multiply_adds)
{
    uint32_t ones[CPU_OPERANDS];
    memset(ones, 1, sizeof ones);
    for (size_t i = 0; i < WEFT_COUNT(sets); i++) {
        for (int is_signed = 0; is_signed < 2; is_signed++) {
            uint32_t sum = 0;
            int64_t count = cpu_choose_kernels(sets[i], NULL)->only_multiply(is_signed, ones, 3, &sum);
            REQUIRE(count > 0);
            assert_int_equal(sum, count);
        }
    }
}

TEST(bad_arguments_are_refused)
{
    weft_error error;
    weft_ceilings ceilings = {0};
    ASSERT_FAILS(weft_measure_ceilings(NULL, NULL, &error), WEFT_INVALID, "size");
    ASSERT_FAILS(weft_measure_ceilings(NULL, &ceilings, &error), WEFT_INVALID, "size");
    ceilings.size = sizeof ceilings;
    ASSERT_FAILS(weft_measure_ceilings(WEFT_OPTIONS(weft_device_options, .threads = -1), &ceilings, &error),
                 WEFT_INVALID, "negative");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_of_reading_reads_each_word_once),
        cmocka_unit_test(products_of_ones_sum_to_the_count_of_multiply_adds),
        cmocka_unit_test(bad_arguments_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
