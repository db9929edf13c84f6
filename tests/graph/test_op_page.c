/* Writes docs/ops.md from the op table, and holds the page in the checkout to that. */
#include "graph/op_words.h"
#include "graph/tour.h"

#include "graph/ops.h"

#include <stdio.h>

#define PAGE WEFT_SOURCE_DIR "/docs/ops.md"

static const char opening[] =
    "# Ops\n\n"
    "<!-- Generated from src/graph/ops.c and tests/graph/op_words.c: WEFT_WRITE_DOCS=1 build/tests/graph.op_page "
    "-->\n\n"
    "These are the nodes that graphs, [`.weft` files](weft-files.md) and drivers hold. Their numbers are permanent.\n"
    "Programs add them with the builders of [`graph.h`](../include/weft/graph.h), [`ops.h`](../include/weft/ops.h) "
    "and\n"
    "[`images.h`](../include/weft/images.h), which accept more than the rules below. A builder broadcasts its "
    "operands,\n"
    "moves the axis that it works along to the end, and copies an operand whose rows must be dense and are not, so it "
    "may\n"
    "add a `view` or a `copy` too.\n\n"
    "| Word | Meaning |\n|---|---|\n"
    "| floats | F32, F16 or BF16. An op computes in F32. |\n"
    "| integers | I32 or I64. An index that is out of range fails the run. |\n"
    "| row | The elements along the last axis. It is *dense* if their stride is 1. |\n"
    "| in place | A plan may lay the result over that operand, if nothing reads it later. |\n"
    "| places | Along an axis, `(size + 2 * padding - dilation * (kernel - 1) - 1) / stride + 1`, rounded down. |\n"
    "| `[2]` | A pair of attributes, for the height and then the width. |\n";

static bool adds(const builder *one, weft_op op)
{
    uint64_t ops = one->ops, incidental = UINT64_C(1) << WEFT_OP_VIEW | UINT64_C(1) << WEFT_OP_COPY;
    return (ops & ~incidental ? ops & ~incidental : ops) >> op & 1;
}

/* A row of a table, left out if nothing is listed in it. */
typedef struct row {
    FILE *page;
    const char *heading;
    int count;
} row;

static FILE *next_item(row *list)
{
    if (list->count++) fputs(", ", list->page);
    else fprintf(list->page, "| %s | ", list->heading);
    return list->page;
}

static void end_row(const row *list)
{
    if (list->count) fputs(" |\n", list->page);
}

static void write_operands(FILE *page, const char *heading, weft_op op, unsigned chosen)
{
    row list = {page, heading, 0};
    for (int i = 0; i < WEFT_MAX_SOURCES; i++)
        if (chosen & WEFT_SOURCE(i)) fputs(words_of_ops[op].operands[i], next_item(&list));
    end_row(&list);
}

static void write_attributes(FILE *page, const weft_op_entry *entry)
{
    row list = {page, "Attributes", 0};
    for (const weft_field *field = entry->fields; field < entry->fields + WEFT_MAX_FIELDS && field->kind; field++) {
        const char *dot = strrchr(field->member, '.'), *name = dot ? dot + 1 : field->member;
        int length = (int)strcspn(name, "[");
        if (field->kind == WEFT_FIELD_LAST_SIZE) fputs("size", next_item(&list));
        else if (!strstr(name, "[1]")) fprintf(next_item(&list), "%.*s%s", length, name, name[length] ? "`[2]`" : "");
    }
    end_row(&list);
    list = (row){page, "Functions", 0};
    for (uint32_t i = 0; i < entry->choice_count; i++) fprintf(next_item(&list), "%u `%s`", i, entry->choices[i]);
    end_row(&list);
}

static void write_op(FILE *page, const tour *t, weft_op op)
{
    const weft_op_entry *entry = &weft_op_table[op];
    const op_words *words = &words_of_ops[op];
    int named = 0;
    while (named < WEFT_MAX_SOURCES && words->operands[named]) named++;
    if (!words->meaning || !words->rule || named != entry->required + entry->optional)
        FAIL("op %s needs its meaning, its rule and each operand in tests/graph/op_words.c", entry->name);
    fprintf(page, "\n## %s\n\n%s\n\n| Number | %d |\n|---|---|\n", entry->name, words->meaning, op);
    write_operands(page, "Operands", op, WEFT_SOURCE(entry->required) - 1);
    write_operands(page, "Optional", op, WEFT_SOURCE(named) - WEFT_SOURCE(entry->required));
    write_attributes(page, entry);
    fprintf(page, "| Shapes | %s |\n", words->rule);
    write_operands(page, "Dense rows", op, entry->dense_rows);
    write_operands(page, "In place", op, entry->in_place);
    if (entry->destination) write_operands(page, "Always in place", op, WEFT_SOURCE(entry->destination));
    else if (!entry->in_place && weft_op_computes(op)) fputs("| In place | never |\n", page);
    row list = {page, "Builders", 0};
    for (const builder *one = t->builders; one < t->builders + t->builder_count; one++)
        if (adds(one, op)) fprintf(next_item(&list), "`weft_%s`", one->name);
    if (entry->planned) fputs("None: the planner makes it, for a device that takes it.", next_item(&list));
    if (!list.count) FAIL("no builder in tests/graph/tour.c adds op %s", entry->name);
    end_row(&list);
}

static char *write_page(void)
{
    weft_error error;
    char *text = NULL;
    size_t length = 0;
    FILE *page = open_memstream(&text, &length);
    tour t = take_tour();
    ASSERT_OK(weft_graph_status(t.graph, &error));
    fputs(opening, page);
    for (weft_op op = 0; op < WEFT_OP_COUNT; op++) write_op(page, &t, op);
    weft_graph_free(t.graph);
    REQUIRE(fclose(page) == 0);
    return text;
}

/* Release it with free. */
static char *read_file(const char *path)
{
    char *text = NULL;
    size_t room = 0;
    FILE *file = fopen(path, "r");
    if (!file || getdelim(&text, &room, '\0', file) < 0) FAIL("cannot read %s", path);
    fclose(file);
    return text;
}

TEST(the_page_is_what_the_table_gives)
{
    char *fresh = write_page();
    if (getenv("WEFT_WRITE_DOCS")) {
        FILE *file = fopen(PAGE, "w");
        REQUIRE(file && fputs(fresh, file) >= 0 && fclose(file) == 0);
    }
    char *kept = read_file(PAGE);
    bool is_current = strcmp(kept, fresh) == 0;
    free(kept);
    free(fresh);
    if (!is_current) FAIL("docs/ops.md is stale. To write it again: WEFT_WRITE_DOCS=1 build/tests/graph.op_page");
}

TEST(the_tour_calls_every_builder_that_the_headers_declare)
{
    static const char *const headers[] = {WEFT_SOURCE_DIR "/include/weft/graph.h",
                                          WEFT_SOURCE_DIR "/include/weft/ops.h",
                                          WEFT_SOURCE_DIR "/include/weft/images.h"};
    static const char declaration[] = "WEFT_API weft_value weft_";
    tour t = take_tour();
    weft_graph_free(t.graph);
    for (size_t i = 0; i < WEFT_COUNT(headers); i++) {
        char *text = read_file(headers[i]), name[64];
        REQUIRE(strstr(text, declaration));
        for (const char *at = text; (at = strstr(at, declaration));) {
            at += strlen(declaration);
            snprintf(name, sizeof name, "%.*s", (int)strcspn(at, "("), at);
            size_t index = 0;
            while (index < t.builder_count && strcmp(t.builders[index].name, name) != 0) index++;
            if (index == t.builder_count) FAIL("tests/graph/tour.c must call weft_%s", name);
        }
        free(text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_page_is_what_the_table_gives),
        cmocka_unit_test(the_tour_calls_every_builder_that_the_headers_declare),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
