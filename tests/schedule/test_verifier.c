/* The verifier refuses a sound plan once it is corrupted, in each way that it claims to see. */
#include "schedule/rig.h"

#include "plan/plan.h"

/* The mock's split: a = x + x; b = a * x; c = b + a; d = c - x, after a; y = d + d. Before it, x is made on the host.
 */
enum { HOST_SPLIT, TRANSFER, SPLIT };
enum { A, B, C, D, Y };

static weft_graph *small_graph(void)
{
    weft_graph *g = weft_graph_new();
    weft_value x = weft_relu(g, weft_input(g, "input", WEFT_F32, FIXED(64)));
    weft_value a = weft_add(g, x, x);
    weft_value c = weft_add(g, weft_mul(g, a, x), a);
    weft_value d = weft_after(g, weft_sub(g, c, x), a);
    weft_output(g, "y", weft_add(g, d, d));
    return g;
}

static weft_stage_entry *stage(weft_plan *plan, size_t index)
{
    return &plan->variants[0].stages.items[index];
}

static weft_step *step(weft_plan *plan, size_t index)
{
    return &plan->variants[0].steps.items[stage(plan, SPLIT)->first_step + index];
}

static weft_operand *result(weft_plan *plan, size_t index)
{
    return &plan->variants[0].operands.items[stage(plan, SPLIT)->first_operand + step(plan, index)->result];
}

static const char *corrupt(weft_plan *plan, weft_graph *graph, int way)
{
    weft_edge *edge = graph->edges.items;
    switch (way) {
    case 0: result(plan, A)->base += 1 << 20; return "lies outside its memory";
    case 1: result(plan, A)->base += 4; return "is misaligned";
    case 2: stage(plan, TRANSFER)->device = 1; return "is written on the wrong device";
    case 3: stage(plan, HOST_SPLIT)->device = 0; return "is read on the wrong device";
    case 4: step(plan, A)->sources[0] = step(plan, C)->result; return "is read before it is made";
    case 5: result(plan, B)->base = result(plan, A)->base; return "is read after it is overwritten";
    case 6: stage(plan, TRANSFER)->from.offset += 64; return "is read from the wrong place";
    case 7: step(plan, C)->sources[0] = step(plan, A)->result; return "is made from the wrong value";
    case 8: result(plan, D)->base = result(plan, C)->base + 64; return "is overwritten while it is being read";
    case 9: stage(plan, TRANSFER)->stage.overlaps = true; return "is read before it arrives";
    case 10: stage(plan, SPLIT)->segment.step_count--; return "is read before it is made";
    case 11: result(plan, D)->base = result(plan, A)->base; return "is not kept as long as weft_after asks";
    case 12: *edge = (weft_edge){edge->later, edge->earlier}; return "is made too early";
    default: return NULL;
    }
}

TEST(each_corruption_is_named)
{
    rig r;
    OPEN_RIG(&r, {.lacks = LACKS(UNARY)});
    r.options.no_reuse = true;
    const char *complaint = "";
    for (int way = 0; complaint; way++) {
        weft_error error;
        weft_graph *graph = small_graph();
        weft_plan *plan = weft_plan_new(graph, &r.options, &error);
        ASSERT_MADE(plan);
        complaint = corrupt(plan, graph, way);
        if (complaint) ASSERT_FAILS(weft_verify_plan(plan, graph, &error), WEFT_INVALID, complaint);
        else ASSERT_OK(weft_verify_plan(plan, graph, &error));
        weft_plan_free(plan);
        weft_graph_free(graph);
    }
    close_rig(&r);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_corruption_is_named),
    };
    return cmocka_run_group_tests(tests, register_mocks, NULL);
}
