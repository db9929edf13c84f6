/* The 16-bit floats, against their definitions: every value, and every boundary between two. */
#include "support/test.h"
#include "tensor/half.h"

#include <math.h>

typedef struct format {
    int fraction_bits;
    float (*widen)(uint16_t);
    uint16_t (*narrow)(float);
} format;

static const format formats[] = {
    {10, weft_half_to_float, weft_float_to_half},
    {7, weft_bfloat_to_float, weft_float_to_bfloat},
};

static int infinity_of(const format *f)
{
    return 0x7fff >> f->fraction_bits << f->fraction_bits;
}

/* Infinity's bits give the power of two that would come next, which is what rounding goes by. */
static double defined_value(const format *f, int bits)
{
    int one = 1 << f->fraction_bits;
    int exponent = bits / one;
    int bias = 0x3fff / one;
    return ldexp(bits % one + (exponent ? one : 0), (exponent ? exponent : 1) - bias - f->fraction_bits);
}

TEST(every_value_widens_exactly_and_narrows_back)
{
    for (const format *f = formats; f < formats + 2; f++)
        for (int bits = 0; bits <= 0xffff; bits++) {
            int magnitude = bits & 0x7fff;
            float value = f->widen((uint16_t)bits);
            assert_int_equal(signbit(value) != 0, bits >> 15);
            if (magnitude > infinity_of(f)) {
                REQUIRE(isnan(value) && isnan(f->widen(f->narrow(value))));
                continue;
            }
            REQUIRE(fabsf(value) == (magnitude == infinity_of(f) ? INFINITY : defined_value(f, magnitude)));
            assert_int_equal(f->narrow(value), bits);
        }
}

TEST(narrowing_goes_to_the_nearest_and_ties_go_to_even)
{
    for (const format *f = formats; f < formats + 2; f++)
        for (int bits = 0; bits < infinity_of(f); bits++) {
            float tie = (float)((defined_value(f, bits) + defined_value(f, bits + 1)) / 2);
            assert_int_equal(f->narrow(nextafterf(tie, 0)), bits);
            assert_int_equal(f->narrow(tie), bits + bits % 2);
            assert_int_equal(f->narrow(-tie), 0x8000 + bits + bits % 2);
            assert_int_equal(f->narrow(nextafterf(tie, INFINITY)), bits + 1);
        }
}

TEST(a_nan_stays_one_whichever_of_its_bits_are_set)
{
    for (const format *f = formats; f < formats + 2; f++)
        for (int bit = 0; bit < 23; bit++) {
            REQUIRE(isnan(f->widen(f->narrow(weft_bits_float(0x7f800000U | 1U << bit)))));
            REQUIRE(isnan(f->widen(f->narrow(weft_bits_float(0xffffffffU << bit)))));
        }
}

TEST(floats_beyond_a_half_become_infinity_or_zero)
{
    for (int exponent = 16; exponent < 128; exponent++)
        assert_int_equal(weft_float_to_half(ldexpf(1, exponent)), 0x7c00);
    for (int exponent = -149; exponent < -25; exponent++)
        assert_int_equal(weft_float_to_half(ldexpf(-1, exponent)), 0x8000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_value_widens_exactly_and_narrows_back),
        cmocka_unit_test(narrowing_goes_to_the_nearest_and_ties_go_to_even),
        cmocka_unit_test(a_nan_stays_one_whichever_of_its_bits_are_set),
        cmocka_unit_test(floats_beyond_a_half_become_infinity_or_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
