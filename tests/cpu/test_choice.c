/* Which kernels a processor gets. */
#include "support/kernel_sets.h"
#include "support/test.h"

#include "base/memory.h"
#include "drivers/cpu/features.h"
#include "drivers/cpu/kernels.h"

TEST(x86_features_need_both_the_processor_and_the_system)
{
    enum { ALL = CPU_AVX2 | CPU_AVX_VNNI | CPU_AVX512 };
    /* Each bit of Intel's manual, and what is left without it. */
    static const struct {
        cpu_x86_report bit;
        unsigned left;
    } needs[] = {
        {{.leaf_1_ecx = 1U << 12}, 0},
        {{.leaf_1_ecx = 1U << 28}, 0},
        {{.leaf_1_ecx = 1U << 29}, 0},
        {{.leaf_7_ebx = 1U << 5}, 0},
        {{.saved_registers = 1U << 1}, 0},
        {{.saved_registers = 1U << 2}, 0},
        {{.leaf_7_1_eax = 1U << 4}, ALL - CPU_AVX_VNNI},
        {{.leaf_7_ebx = 1U << 16}, ALL - CPU_AVX512},
        {{.leaf_7_ebx = 1U << 17}, ALL - CPU_AVX512},
        {{.leaf_7_ebx = 1U << 30}, ALL - CPU_AVX512},
        {{.leaf_7_ebx = 1U << 31}, ALL - CPU_AVX512},
        {{.leaf_7_ecx = 1U << 11}, ALL - CPU_AVX512},
        {{.saved_registers = 1U << 5}, ALL - CPU_AVX512},
        {{.saved_registers = 1U << 6}, ALL - CPU_AVX512},
        {{.saved_registers = 1U << 7}, ALL - CPU_AVX512},
    };
    cpu_x86_report enough = {0};
    for (size_t i = 0; i < WEFT_COUNT(needs); i++) {
        cpu_x86_report bit = needs[i].bit;
        cpu_x86_report rest = {~bit.leaf_1_ecx, ~bit.leaf_7_ebx, ~bit.leaf_7_ecx, ~bit.leaf_7_1_eax,
                               ~bit.saved_registers};
        assert_int_equal(cpu_x86_features(rest), needs[i].left);
        enough.leaf_1_ecx |= bit.leaf_1_ecx;
        enough.leaf_7_ebx |= bit.leaf_7_ebx;
        enough.leaf_7_ecx |= bit.leaf_7_ecx;
        enough.leaf_7_1_eax |= bit.leaf_7_1_eax;
        enough.saved_registers |= bit.saved_registers;
    }
    assert_int_equal(cpu_x86_features(enough), ALL);
}

TEST(x86_features_are_those_that_the_compilers_runtime_finds)
{
#ifdef __x86_64__
    assert_int_equal(!(cpu_features() & CPU_AVX2), !(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")));
    assert_int_equal(!(cpu_features() & CPU_AVX512), !__builtin_cpu_supports("avx512vnni"));
#if __GNUC__ >= 11
    assert_int_equal(!(cpu_features() & CPU_AVX_VNNI), !__builtin_cpu_supports("avxvnni"));
#endif
#else
    SKIP("this is not x86-64");
#endif
}

/* tests/cpu/CMakeLists.txt runs this on several emulated processors. */
TEST(a_known_processor_gets_its_best_set_and_is_refused_a_better_one)
{
    const char *usable = getenv("WEFT_TEST_USABLE_KERNELS");
    if (!usable) SKIP("WEFT_TEST_USABLE_KERNELS does not say what this processor has");
    weft_error error;
    assert_null(cpu_choose_kernels("abacus", &error));
    ASSERT_ERROR(WEFT_UNSUPPORTED, "it has ");
    assert_string_equal(strstr(error.message, "it has ") + strlen("it has "), usable);
    const char *best = cpu_choose_kernels(NULL, &error)->name;
    assert_int_equal(strlen(best), strcspn(usable, ","));
    assert_memory_equal(best, usable, strlen(best));
    static const char *const names[] = {KERNEL_SETS};
    for (size_t i = 0; i < WEFT_COUNT(names); i++)
        assert_int_equal(!cpu_choose_kernels(names[i], &error), !strstr(usable, names[i]));
}

TEST(each_type_of_weight_has_its_kernels)
{
    const cpu_kernels *kernels = cpu_choose_kernels(NULL, NULL);
    for (int type = 0; type < 1024; type++) {
        const weft_type_info *info = weft_type_describe(type);
        if (!info) continue;
        if (type >= CPU_TYPE_LIMIT) FAIL("%s is past CPU_TYPE_LIMIT", info->name);
        const cpu_type_kernels *own = &kernels->types[type];
        bool multiplies = info->kind == WEFT_QUANTIZED ? own->multiply_quantized != NULL : own->multiply_floats != NULL;
        if (info->kind != WEFT_INTEGER && !(own->pack && multiplies)) FAIL("%s is in no list of set.h", info->name);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_type_of_weight_has_its_kernels),
        cmocka_unit_test(x86_features_need_both_the_processor_and_the_system),
        cmocka_unit_test(x86_features_are_those_that_the_compilers_runtime_finds),
        cmocka_unit_test(a_known_processor_gets_its_best_set_and_is_refused_a_better_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
