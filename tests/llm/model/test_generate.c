/* Generation: what the callback is given, and each way to stop. */
#include "fixture.h"

static const int32_t prompt[] = {5, 17, 99};
#define PROMPT prompt, 3

typedef struct listener {
    int32_t tokens[512];
    char text[4096];
    size_t count, length;
    size_t closing_length; /* of what came with no token */
    size_t stops_at;       /* a count of tokens */
    weft_context *cancels; /* at that count, instead of returning false */
} listener;

static bool listen(void *user, int32_t token, const char *text, size_t length)
{
    listener *self = user;
    if (token != WEFT_NO_TOKEN) self->tokens[self->count++] = token;
    else self->closing_length = length;
    memcpy(self->text + self->length, text, length);
    self->length += length;
    if (self->count == self->stops_at && self->cancels) weft_context_cancel(self->cancels);
    return self->count != self->stops_at || self->cancels;
}

#define HEARD_BY(heard, ...) WEFT_OPTIONS(weft_generate_options, .callback = listen, .user = &(heard), __VA_ARGS__)

/* A random sampler that picks only tokens from `first` to `last`. */
static weft_sampler *sampler_between(int32_t first, int32_t last)
{
    weft_error error;
    int32_t banned[VOCABULARY];
    weft_sampler_options options = {sizeof options, banned, .temperature = 2};
    for (int32_t token = 0; token < VOCABULARY; token++)
        if (token < first || token > last) banned[options.banned_count++] = token;
    weft_sampler *sampler = weft_sampler_new(VOCABULARY, &options, &error);
    ASSERT_MADE(sampler);
    return sampler;
}

/* The tokens are single bytes, so characters span tokens, and some texts end within one. */
TEST(the_streamed_text_is_that_of_the_tokens)
{
    weft_error error;
    weft_model *model = weft_model_open(MODELS "llama", NULL, &error);
    weft_context *context = weft_context_new(model, NULL, &error);
    ASSERT_MADE(context);
    weft_sampler *sampler = sampler_between(0, END_TOKEN - 1);
    for (size_t limit = 1; limit < 30; limit++) {
        listener heard = {0};
        weft_generation result;
        ASSERT_OK(weft_sequence_trim(context, 0, 0, &error));
        ASSERT_OK(weft_generate(context, PROMPT, HEARD_BY(heard, .limit = limit, .sampler = sampler), &result, &error));
        assert_int_equal(result.stop, WEFT_STOP_LIMIT);
        assert_int_equal(result.count, limit);
        assert_int_equal(heard.count, limit);
        size_t length = 0;
        char *text =
            weft_tokenizer_decode(weft_model_tokenizer(model, NULL), heard.tokens, limit, NULL, &length, &error);
        size_t whole = heard.length - heard.closing_length;
        assert_in_range(length - whole, heard.closing_length > 0, heard.closing_length);
        assert_memory_equal(heard.text, text, whole);
        weft_free(text);
    }
    weft_sampler_free(sampler);
    weft_context_free(context);
    weft_model_free(model);
}

TEST(a_stopped_generation_goes_on_where_it_left_off)
{
    weft_error error;
    weft_generation result;
    listener whole = {0}, parts = {.stops_at = 4};
    weft_context *context = open_context(MODELS "llama", WEFT_OPTIONS(weft_context_options, .sequences = 2));
    ASSERT_OK(weft_generate(context, PROMPT, HEARD_BY(whole, .limit = 10), NULL, &error));
    ASSERT_OK(weft_generate(context, PROMPT, HEARD_BY(parts, .sequence = 1), &result, &error));
    assert_int_equal(result.stop, WEFT_STOP_CALLBACK);
    assert_int_equal(result.count, 4);
    ASSERT_OK(weft_generate(context, &result.last_token, 1, HEARD_BY(parts, .sequence = 1, .limit = 6), NULL, &error));
    assert_int_equal(parts.count, 10);
    assert_memory_equal(parts.tokens, whole.tokens, sizeof whole.tokens);
    weft_context_free(context);
}

TEST(an_end_token_or_a_full_context_stops_it)
{
    weft_error error;
    weft_generation result;
    listener heard = {0};
    weft_context *context = open_context(MODELS "llama", WEFT_OPTIONS(weft_context_options, .capacity = 20));
    weft_sampler *ending = sampler_between(END_TOKEN, END_TOKEN), *endless = sampler_between(0, END_TOKEN - 1);
    ASSERT_OK(weft_generate(context, PROMPT, HEARD_BY(heard, .sampler = ending), &result, &error));
    assert_int_equal(result.stop, WEFT_STOP_END_TOKEN);
    assert_int_equal(result.last_token, END_TOKEN);
    assert_int_equal(result.count + heard.count, 0);

    ASSERT_OK(weft_generate(context, PROMPT, HEARD_BY(heard, .sampler = endless), &result, &error));
    assert_int_equal(result.stop, WEFT_STOP_CONTEXT_FULL);
    assert_int_equal(result.count, 20 - 6 + 1);
    ASSERT_FAILS(weft_generate(context, PROMPT, NULL, NULL, &error), WEFT_INVALID, "no room for 3 more");
    ASSERT_FAILS(weft_generate(context, prompt, 0, NULL, NULL, &error), WEFT_INVALID, "at least one token");
    weft_sampler_free(ending);
    weft_sampler_free(endless);
    weft_context_free(context);
}

TEST(a_cancellation_between_two_tokens_is_not_lost)
{
    weft_error error;
    weft_context *context = open_context(MODELS "llama", NULL);
    listener heard = {.stops_at = 2, .cancels = context};
    ASSERT_FAILS(weft_generate(context, PROMPT, HEARD_BY(heard, .limit = 9), NULL, &error), WEFT_CANCELLED, "cancel");
    assert_int_equal(heard.count, 2);
    assert_int_equal(sequence_length(context, 0), 4);
    ASSERT_OK(weft_generate(context, PROMPT, WEFT_OPTIONS(weft_generate_options, .limit = 2), NULL, &error));
    weft_context_free(context);
}

static int32_t token_of_byte(const weft_tokenizer *tokenizer, char byte)
{
    int32_t token = 0;
    for (bool found = false; !found; token += !found) {
        char *text = weft_tokenizer_decode(tokenizer, &token, 1, NULL, NULL, NULL);
        REQUIRE(text != NULL);
        found = text[0] == byte;
        weft_free(text);
    }
    return token;
}

TEST(no_way_of_stopping_leaves_half_a_character)
{
    weft_error error;
    weft_model *model = weft_model_open(MODELS "llama", NULL, &error);
    ASSERT_MADE(model);
    int32_t lead = token_of_byte(weft_model_tokenizer(model, NULL), '\xF0');
    weft_sampler *sampler = sampler_between(lead, lead);
    for (weft_stop way = WEFT_STOP_LIMIT; way <= WEFT_STOP_CALLBACK; way++) {
        weft_generation result;
        listener heard = {.stops_at = way == WEFT_STOP_CALLBACK};
        weft_context *context = weft_context_new(model, WEFT_OPTIONS(weft_context_options, .capacity = 3), &error);
        ASSERT_MADE(context);
        ASSERT_OK(weft_generate(context, PROMPT, HEARD_BY(heard, .limit = way == WEFT_STOP_LIMIT, .sampler = sampler),
                                &result, &error));
        assert_int_equal(result.stop, way);
        assert_string_equal(heard.text, way == WEFT_STOP_CALLBACK ? "" : "\xEF\xBF\xBD");
        weft_context_free(context);
    }
    weft_sampler_free(sampler);
    weft_model_free(model);
}

TEST(a_sampler_of_more_tokens_than_the_model_is_refused)
{
    weft_error error;
    weft_context *context = open_context(MODELS "llama", NULL);
    weft_sampler *sampler = weft_sampler_new(VOCABULARY + 1, NULL, &error);
    const weft_generate_options *options = WEFT_OPTIONS(weft_generate_options, .sampler = sampler);
    ASSERT_FAILS(weft_generate(context, PROMPT, options, NULL, &error), WEFT_INVALID, "the sampler is for 265 tokens");
    weft_sampler_free(sampler);
    weft_context_free(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_streamed_text_is_that_of_the_tokens),
        cmocka_unit_test(a_stopped_generation_goes_on_where_it_left_off),
        cmocka_unit_test(an_end_token_or_a_full_context_stops_it),
        cmocka_unit_test(a_cancellation_between_two_tokens_is_not_lost),
        cmocka_unit_test(no_way_of_stopping_leaves_half_a_character),
        cmocka_unit_test(a_sampler_of_more_tokens_than_the_model_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
