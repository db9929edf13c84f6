/* Building, copying and printing the drop-in's graphs. */
#include "dropin/reports.h"
#include "support/scratch.h"

#include "ggml-backend.h"
#include "gguf.h"

static int uses(const struct ggml_cgraph *graph, const struct ggml_tensor *tensor)
{
    REQUIRE(ggml_hash_contains(&graph->visited_hash_set, tensor));
    return graph->use_counts[ggml_hash_find(&graph->visited_hash_set, tensor)];
}

static bool is_computed(const struct ggml_tensor *tensor)
{
    return tensor->flags & GGML_TENSOR_FLAG_COMPUTE;
}

/* sin(x) + cos(x). */
static struct ggml_tensor *diamond(struct ggml_context *context)
{
    struct ggml_tensor *x = ggml_new_tensor_1d(context, GGML_TYPE_F32, 4);
    return ggml_add(context, ggml_sin(context, x), ggml_cos(context, x));
}

TEST(sources_come_first_in_either_order_and_once)
{
    struct ggml_context *context = new_context(1 << 16, true);
    for (int reversed = 0; reversed < 2; reversed++) {
        struct ggml_tensor *sum = diamond(context);
        struct ggml_cgraph *graph = ggml_new_graph_custom(context, 3, false);
        graph->order = reversed ? GGML_CGRAPH_EVAL_ORDER_RIGHT_TO_LEFT : GGML_CGRAPH_EVAL_ORDER_LEFT_TO_RIGHT;
        for (int again = 0; again < 2; again++) ggml_build_forward_expand(graph, sum);
        assert_true(graph->n_nodes == 3 && graph->n_leafs == 1);
        assert_ptr_equal(ggml_graph_node(graph, 0), sum->src[reversed]);
        assert_ptr_equal(ggml_graph_node(graph, -1), sum);
        assert_ptr_equal(ggml_graph_get_tensor(graph, "node_2"), sum);
        assert_int_equal(uses(graph, ggml_graph_get_tensor(graph, "leaf_0")), 2);
        assert_int_equal(uses(graph, sum), 0);
        ASSERT_ABORTS(ggml_graph_node(graph, 3), "no node 3 among 3");
        ASSERT_ABORTS(ggml_build_forward_expand(graph, ggml_neg(context, sum)), "room for only 3 nodes");
    }
    ggml_free(context);
}

TEST(only_what_the_chosen_branch_needs_is_computed)
{
    struct ggml_context *context = new_context(1 << 16, true);
    struct ggml_tensor *shared = diamond(context);
    struct ggml_tensor *branches[] = {ggml_neg(context, ggml_abs(context, shared)), ggml_exp(context, shared)};
    struct ggml_cgraph *graph = ggml_new_graph_custom(context, 8, false);
    assert_ptr_equal(ggml_build_forward_select(graph, branches, 2, 1), branches[1]);
    assert_int_equal(graph->n_nodes, 6);
    assert_true(is_computed(branches[1]) && is_computed(shared) && is_computed(shared->src[0]));
    assert_false(is_computed(branches[0]) || is_computed(branches[0]->src[0]));
    assert_int_equal(uses(graph, shared), 2);
    assert_int_equal(uses(graph, shared->src[0]), 1);
    ggml_free(context);
}

TEST(a_chain_may_be_deeper_than_the_stack)
{
    enum { LENGTH = 200000 };
    struct ggml_context *context =
        new_context((LENGTH + 1) * ggml_tensor_overhead() + ggml_graph_overhead_custom(LENGTH, false), true);
    struct ggml_tensor *x = ggml_new_tensor_1d(context, GGML_TYPE_F32, 1);
    for (int i = 0; i < LENGTH; i++) x = ggml_neg(context, x);
    struct ggml_cgraph *graph = ggml_new_graph_custom(context, LENGTH, false);
    ggml_build_forward_expand(graph, x);
    assert_ptr_equal(graph->nodes[LENGTH - 1], x);
    ggml_free(context);
}

TEST(copies_and_views_keep_the_use_counts_and_a_change_drops_the_uid)
{
    struct ggml_context *context = new_context(1 << 16, true);
    struct ggml_cgraph *graph = ggml_new_graph_custom(context, 4, true);
    struct ggml_cgraph *larger = ggml_new_graph_custom(context, 50, true);
    struct ggml_tensor *sum = diamond(context), *stale = diamond(context);
    ggml_build_forward_expand(graph, sum);
    ggml_build_forward_expand(larger, stale);
    graph->grads[ggml_hash_find(&graph->visited_hash_set, sum)] = stale;
    larger->uid = graph->uid = ggml_graph_next_uid();
    ggml_graph_cpy(graph, larger);
    assert_true(graph->uid && !larger->uid);
    assert_false(ggml_hash_contains(&larger->visited_hash_set, stale));
    assert_ptr_equal(ggml_graph_get_grad(larger, sum), stale);

    struct ggml_cgraph view = ggml_graph_view(ggml_graph_dup(context, larger, false), 1, 3);
    assert_true(view.n_nodes == 2 && view.n_leafs == 0 && view.nodes[1] == sum);
    assert_int_equal(uses(&view, graph->leafs[0]), 2);
    ASSERT_ABORTS(ggml_graph_cpy(larger, graph), "cannot take a copy");
    ggml_graph_add_node(graph, stale);
    assert_int_equal(graph->uid, 0);
    ggml_free(context);
}

TEST(a_set_takes_as_many_tensors_as_its_size)
{
    static struct ggml_tensor tensors[6];
    struct ggml_hash_set set = ggml_hash_set_new(4);
    assert_int_equal(set.size, 5);
    for (int i = 0; i < 5; i++) assert_in_range(ggml_hash_insert(&set, &tensors[i]), 0, 4);
    assert_true(ggml_hash_insert(&set, &tensors[3]) == GGML_HASHSET_ALREADY_EXISTS);
    assert_true(ggml_hash_find(&set, &tensors[5]) == GGML_HASHSET_FULL);
    ggml_hash_set_reset(&set);
    assert_false(ggml_hash_contains(&set, &tensors[3]));
    ggml_hash_set_free(&set);
}

TEST(names_stay_text_in_a_listing_and_a_picture)
{
    struct ggml_context *context = new_context(1 << 16, true);
    struct ggml_cgraph *graph = ggml_new_graph_custom(context, 4, false);
    ggml_build_forward_expand(graph, ggml_set_name(diamond(context), "%s\"&\\"));
    listen_for_reports(false);
    ggml_graph_print(graph);
    ASSERT_REPORTED("node 2: %s\"&\\ = ADD f32 [4, 1, 1, 1]\n");
    ggml_graph_dump_dot(graph, NULL, scratch_path("graph.dot"));
    char *picture = scratch_read("graph.dot", NULL);
    assert_non_null(strstr(picture, "label=\"%s\\\"&amp;\\\\ = ADD"));
    free(picture);
    ggml_graph_dump_dot(graph, NULL, scratch_path("absent/graph.dot"));
    ASSERT_REPORTED("absent/graph.dot");
    ggml_free(context);
}

TEST(a_name_cannot_steer_a_terminal_or_break_a_line)
{
    static const char name[] = "\033[2J\n\xff\xc2\x9b\xc3\xa9", escaped[] = "\\x1b[2J\\x0a\\xff\\xc2\\x9b\xc3\xa9";
    struct ggml_context *context = new_context(1 << 16, true);
    struct ggml_cgraph *graph = ggml_new_graph_custom(context, 4, false);
    struct ggml_tensor *named = ggml_set_name(diamond(context), name);
    ggml_build_forward_expand(graph, named);
    listen_for_reports(false);
    ggml_graph_print(graph);
    ASSERT_REPORTED(escaped);

    ggml_graph_dump_dot(graph, NULL, scratch_path("graph.dot"));
    char *picture = scratch_read("graph.dot", NULL);
    assert_non_null(strstr(picture, "label=\"\\\\x1b[2J\\\\x0a\\\\xff\\\\xc2\\\\x9b\xc3\xa9 = ADD"));
    free(picture);

    ASSERT_ABORTS(ggml_reshape_1d(context, named, 5), escaped);
    ASSERT_ABORTS(ggml_set_zero(named), escaped);
    assert_int_equal(ggml_backend_view_init(named), GGML_STATUS_FAILED);
    ASSERT_REPORTED(escaped);
    listen_for_reports(false);
    assert_null(gguf_init_from_file(name, (struct gguf_init_params){0}));
    ASSERT_REPORTED(escaped);
    struct gguf_context *gguf = gguf_init_empty();
    gguf_set_val_u8(gguf, name, 1);
    ASSERT_ABORTS(gguf_get_val_str(gguf, 0), escaped);
    gguf_free(gguf);
    ggml_free(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sources_come_first_in_either_order_and_once),
        cmocka_unit_test(only_what_the_chosen_branch_needs_is_computed),
        cmocka_unit_test(a_chain_may_be_deeper_than_the_stack),
        cmocka_unit_test(copies_and_views_keep_the_use_counts_and_a_change_drops_the_uid),
        cmocka_unit_test(a_set_takes_as_many_tensors_as_its_size),
        cmocka_unit_test(names_stay_text_in_a_listing_and_a_picture),
        cmocka_unit_test(a_name_cannot_steer_a_terminal_or_break_a_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
