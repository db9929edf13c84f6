/* What cannot be proved of a symbolic graph when it is built is checked before each run. */
#include "support/graphs.h"

typedef weft_value builder(weft_graph *g, weft_value twelve, weft_dim n);

static weft_value slice_end(weft_graph *g, weft_value twelve, weft_dim n)
{
    return weft_slice(g, twelve, 0, weft_fixed(4), n);
}

static weft_value slice_begin(weft_graph *g, weft_value twelve, weft_dim n)
{
    return weft_slice(g, twelve, 0, weft_dim_sub(g, n, weft_fixed(2)), weft_fixed(9));
}

/* Past the axis, though still inside the memory. */
static weft_value slice_of_a_row(weft_graph *g, weft_value twelve, weft_dim n)
{
    weft_value first_row = weft_slice(g, weft_reshape(g, twelve, FIXED(3, 4)), 0, weft_fixed(0), weft_fixed(1));
    return weft_slice(g, first_row, 1, weft_fixed(0), n);
}

static weft_value view_offset(weft_graph *g, weft_value twelve, weft_dim n)
{
    return weft_view(g, twelve, weft_dim_sub(g, n, weft_fixed(1)), FIXED(2, 2), FIXED(4, 1));
}

static weft_value view_stride(weft_graph *g, weft_value twelve, weft_dim n)
{
    return weft_view(g, twelve, weft_fixed(3), FIXED(3), WEFT_SHAPE(weft_dim_sub(g, n, weft_fixed(2))));
}

static weft_value negative_size(weft_graph *g, weft_value twelve, weft_dim n)
{
    return weft_concat(g, twelve, weft_full(g, WEFT_F32, WEFT_SHAPE(weft_dim_sub(g, n, weft_fixed(5))), 1), 0);
}

static weft_value too_many_ranked(weft_graph *g, weft_value twelve, weft_dim n)
{
    return weft_top_k(g, twelve, n, 0);
}

static weft_value argmax_of_nothing(weft_graph *g, weft_value twelve, weft_dim n)
{
    return weft_argmax(g, weft_slice(g, twelve, 0, weft_fixed(0), n), 0);
}

static weft_value rope_past_the_head(weft_graph *g, weft_value twelve, weft_dim n)
{
    weft_value table = weft_full(g, WEFT_F32, WEFT_SHAPE(weft_fixed(1), n), 1);
    return weft_rope(g, weft_reshape(g, twelve, FIXED(1, 1, 12)), table, table, WEFT_ROPE_HALVES);
}

/* Only the constant 1 stretches. */
static weft_value sum_with_a_symbolic_size(weft_graph *g, weft_value twelve, weft_dim n)
{
    return weft_add(g, twelve, weft_full(g, WEFT_F32, WEFT_SHAPE(n), 1));
}

static weft_value reshape_to_a_symbolic_size(weft_graph *g, weft_value twelve, weft_dim n)
{
    return weft_reshape(g, twelve, WEFT_SHAPE(n, weft_fixed(3)));
}

/* The view's own storage shrinks with n. */
static weft_value view_of_a_shrinking_value(weft_graph *g, weft_value twelve, weft_dim n)
{
    weft_value shrinking = weft_concat(g, weft_full(g, WEFT_F32, WEFT_SHAPE(n), 1), twelve, 0);
    return weft_view(g, shrinking, weft_fixed(14), FIXED(2), FIXED(1));
}

TEST(a_run_is_refused_exactly_where_a_rule_breaks)
{
    const struct {
        builder *build;
        int64_t least, most;
        const char *op;
    } cases[] = {
        {slice_end, 4, 12, "slice"},
        {slice_begin, 2, 11, "slice"},
        {slice_of_a_row, 0, 4, "slice"},
        {view_offset, 1, 7, "view"},
        {view_stride, 2, 6, "view"},
        {negative_size, 5, 16, "full"},
        {too_many_ranked, 0, 12, "top_k"},
        {argmax_of_nothing, 1, 12, "axis"},
        {rope_past_the_head, 0, 6, "rope"},
        {view_of_a_shrinking_value, 4, 16, "view"},
        {sum_with_a_symbolic_size, 12, 12, "add"},
        {reshape_to_a_symbolic_size, 4, 4, "reshape"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        weft_graph *g = weft_graph_new();
        weft_value twelve = weft_input(g, "x", WEFT_F32, FIXED(12));
        weft_output(g, "y", cases[i].build(g, twelve, weft_symbol(g, "n", 0, 16)));
        weft_session *session = started(planned(g, NULL), WEFT_NO_TENSORS);
        for (int64_t n = 0; n <= 16; n++) {
            weft_error error = {0};
            float x[12] = {0}, y[32];
            ASSERT_OK(weft_session_set_symbol(session, "n", n, &error));
            bool allowed = n >= cases[i].least && n <= cases[i].most;
            if ((run_vector(session, x, 12, y, 32, &error) == WEFT_OK) != allowed)
                FAIL("case %zu at n = %d: %s", i, (int)n, allowed ? error.message : "not refused");
            if (!allowed) ASSERT_ERROR(WEFT_INVALID, cases[i].op);
        }
        weft_session_free(session);
    }
}

TEST(a_symbolic_slice_of_blocks_must_keep_them_whole)
{
    weft_graph *g = weft_graph_new();
    weft_value blocks = weft_cast(g, weft_input(g, "x", WEFT_F32, FIXED(64)), WEFT_Q8_0);
    weft_dim n = weft_symbol(g, "n", 0, 32);
    weft_output(g, "y", weft_cast(g, weft_slice(g, blocks, 0, n, weft_dim_add(g, n, weft_fixed(32))), WEFT_F32));
    weft_error error;
    weft_session *session = started(planned(g, NULL), WEFT_NO_TENSORS);
    float x[64] = {[32] = 127}, y[32];
    ASSERT_OK(weft_session_set_symbol(session, "n", 16, &error));
    ASSERT_FAILS(run_vector(session, x, 64, y, 32, &error), WEFT_INVALID, "block");
    ASSERT_OK(weft_session_set_symbol(session, "n", 32, &error));
    ASSERT_OK(run_vector(session, x, 64, y, 32, &error));
    ASSERT_FLOATS(y, 127, 0);
    weft_session_free(session);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_is_refused_exactly_where_a_rule_breaks),
        cmocka_unit_test(a_symbolic_slice_of_blocks_must_keep_them_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
