/* Translates, compiles and runs regular expressions. */
#include "llm/text/pattern.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "llm/text/unicode.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* PCRE2's \s also takes U+180E, which is no longer a space. Older versions lack the property that is exact. */
#if PCRE2_MAJOR > 10 || PCRE2_MINOR >= 40
#define SPACE "\\p{White_Space}"
#define NOT_SPACE "\\P{White_Space}"
#else
#define SPACE "\\s"
#define NOT_SPACE "\\S"
#endif

enum { LONGEST_SOURCE = 1 << 14, LEAST_HEAP_KIB = 1 << 14 };

struct weft_matcher {
    pcre2_match_data *data;
    pcre2_match_context *context;
};

static void *allocate_for_pcre2(size_t bytes, void *user)
{
    (void)user;
    return weft_allocate(bytes, 1, NULL);
}

static void free_for_pcre2(void *memory, void *user)
{
    (void)user;
    weft_free(memory);
}

static weft_status fail_pcre2(int code, const char *what, weft_error *error)
{
    PCRE2_UCHAR reason[160];
    pcre2_get_error_message(code, reason, sizeof reason);
    bool memory = code == PCRE2_ERROR_NOMEMORY || code == PCRE2_ERROR_HEAP_FAILED;
    return WEFT_FAIL(error, memory ? WEFT_NO_MEMORY : WEFT_UNSUPPORTED, "%s: %s", what, (const char *)reason);
}

/* Where the dialects differ. A NULL meaning is a form with no counterpart. */
static const struct difference {
    const char *source, *outside_class, *inside_class;
} differences[] = {
    {"\\s", SPACE, SPACE},
    {"\\S", NOT_SPACE, NOT_SPACE},
    {"\\w", "[\\p{L}\\p{M}\\p{N}\\p{Pc}]", "\\p{L}\\p{M}\\p{N}\\p{Pc}"},
    {"\\W", "[^\\p{L}\\p{M}\\p{N}\\p{Pc}]", NULL},
    {"\\h", "[0-9a-fA-F]", "0-9a-fA-F"},
    {"\\H", "[^0-9a-fA-F]", NULL},
    {"\\v", "\\x0b", "\\x0b"},
    {"\\K", NULL, NULL},
    {"(?m", NULL, "(?m"},
    {"}+", NULL, "}+"},
    {"&&", "&&", NULL},
    {"[:", "[:", NULL},
    {"[^", "[^", NULL},
    {"[", "[", ""}, /* a class within a class is their union */
};

/* The length of the character or escape at the start. */
static size_t item_length(const char *source)
{
    if (source[0] != '\\' || !source[1]) return 1;
    const char *brace = strchr("pPx", source[1]) && source[2] == '{' ? strchr(source, '}') : NULL;
    return brace ? (size_t)(brace - source) + 1 : 2;
}

static weft_status translate(const char *source, weft_bytes *out, weft_error *error)
{
    for (size_t class_depth = 0; *source;) {
        weft_string item = {source, item_length(source)};
        weft_string meaning = item;
        char code_point[] = "\\x{0000}";
        for (const struct difference *form = differences; form < differences + WEFT_COUNT(differences); form++) {
            if (strncmp(source, form->source, strlen(form->source)) != 0) continue;
            const char *text = class_depth ? form->inside_class : form->outside_class;
            if (!text) return WEFT_FAIL(error, WEFT_UNSUPPORTED, "\"%s\" is not supported there", form->source);
            item.length = strlen(form->source);
            meaning = weft_string_of(text);
            break;
        }
        if (source[0] == '\\' && source[1] == 'u' && strnlen(source, 6) == 6) {
            memcpy(code_point + 3, source + 2, 4);
            item.length = 6;
            meaning = weft_string_of(code_point);
        }
        if (*source == '[') class_depth++;
        if (*source == ']' && class_depth && --class_depth) meaning.length = 0;
        WEFT_TRY(weft_bytes_append(out, meaning, error));
        source += item.length;
    }
    return WEFT_OK;
}

static weft_status compile(weft_string source, uint32_t options, weft_pattern **pattern, weft_error *error)
{
    pcre2_general_context *memory = pcre2_general_context_create(allocate_for_pcre2, free_for_pcre2, NULL);
    pcre2_compile_context *context = memory ? pcre2_compile_context_create(memory) : NULL;
    int reason = PCRE2_ERROR_NOMEMORY;
    PCRE2_SIZE offset = 0;
    pcre2_code *code = NULL;
    if (context) code = pcre2_compile((PCRE2_SPTR)source.text, source.length, options, &reason, &offset, context);
    pcre2_compile_context_free(context);
    pcre2_general_context_free(memory);
    if (!code) return fail_pcre2(reason, "it does not compile", error);
    /* Where this fails, as it does without executable memory, the interpreter gives the same matches. */
    pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
    *pattern = (weft_pattern *)code;
    return WEFT_OK;
}

weft_status weft_pattern_new(const char *source, bool literal, weft_pattern **pattern, weft_error *error)
{
    if (strlen(source) > LONGEST_SOURCE)
        return WEFT_FAIL(error, WEFT_UNSUPPORTED, "the pattern \"%.60s\" is over the limit of %d bytes", source,
                         LONGEST_SOURCE);
    uint32_t options = PCRE2_UTF | (literal ? PCRE2_LITERAL : PCRE2_UCP | PCRE2_MULTILINE | PCRE2_NEVER_BACKSLASH_C);
    weft_bytes text = {0};
    weft_status status =
        literal ? weft_bytes_append(&text, weft_string_of(source), error) : translate(source, &text, error);
    if (status == WEFT_OK) status = compile(weft_bytes_string(&text), options, pattern, error);
    weft_free(text.items);
    return weft_prefix_error(error, status, "the pattern \"%.400s\"", source);
}

void weft_pattern_free(weft_pattern *pattern)
{
    pcre2_code_free((pcre2_code *)pattern);
}

weft_matcher *weft_matcher_new(weft_error *error)
{
    weft_matcher *matcher = weft_allocate(1, sizeof *matcher, error);
    if (!matcher) return NULL;
    pcre2_general_context *memory = pcre2_general_context_create(allocate_for_pcre2, free_for_pcre2, NULL);
    if (memory) *matcher = (weft_matcher){pcre2_match_data_create(1, memory), pcre2_match_context_create(memory)};
    pcre2_general_context_free(memory);
    if (matcher->data && matcher->context) return matcher;
    weft_matcher_free(matcher);
    fail_pcre2(PCRE2_ERROR_NOMEMORY, "cannot split the text", error);
    return NULL;
}

void weft_matcher_free(weft_matcher *matcher)
{
    if (!matcher) return;
    pcre2_match_data_free(matcher->data);
    pcre2_match_context_free(matcher->context);
    weft_free(matcher);
}

/* The text is known to be valid. Left to check that, PCRE2 would read all the rest of it for each match. */
static int find_match(const weft_pattern *pattern, weft_matcher *matcher, weft_string text, size_t from)
{
    const pcre2_code *code = (const pcre2_code *)pattern;
    PCRE2_SPTR subject = (PCRE2_SPTR)text.text;
    uint32_t options = PCRE2_NO_UTF_CHECK | PCRE2_NOTEMPTY_ATSTART;
    int result = pcre2_match(code, subject, text.length, from, options, matcher->data, matcher->context);
    /* A group that repeats many times outgrows the JIT's stack, while the interpreter backtracks on the heap. */
    if (result != PCRE2_ERROR_JIT_STACKLIMIT) return result;
    return pcre2_match(code, subject, text.length, from, options | PCRE2_NO_JIT, matcher->data, matcher->context);
}

static weft_status scan_valid(const weft_pattern *pattern, weft_matcher *matcher, weft_string text,
                              weft_stretch_visitor *visit, void *user, weft_error *error)
{
    const PCRE2_SIZE *bounds = pcre2_get_ovector_pointer(matcher->data);
    for (size_t at = 0; at < text.length; at = bounds[1]) {
        int result = find_match(pattern, matcher, text, at);
        if (result == PCRE2_ERROR_NOMATCH) return visit(user, weft_string_from(text, at), WEFT_STRETCH_GAP, error);
        if (result < 0) return fail_pcre2(result, "the tokenizer's pattern cannot split the text", error);
        if (bounds[0] > at) WEFT_TRY(visit(user, weft_string_between(text, at, bounds[0]), WEFT_STRETCH_GAP, error));
        WEFT_TRY(visit(user, weft_string_between(text, bounds[0], bounds[1]), WEFT_STRETCH_MATCH, error));
    }
    return WEFT_OK;
}

weft_status weft_pattern_scan(const weft_pattern *pattern, weft_matcher *matcher, weft_string text,
                              weft_stretch_visitor *visit, void *user, weft_error *error)
{
    /* Enough steps to go back and forth over a run of any length, and too few for an exponential search. */
    pcre2_set_match_limit(matcher->context, (uint32_t)weft_min(100000 + 100 * (int64_t)text.length, UINT32_MAX));
    /* Likewise enough memory to come back to each byte. */
    pcre2_set_heap_limit(matcher->context, (uint32_t)weft_min(LEAST_HEAP_KIB + (int64_t)text.length, UINT32_MAX));
    while (text.length) {
        size_t valid = weft_valid_length(text);
        size_t end = valid;
        while (end < text.length && weft_character_at(text, end).code < 0) end++;
        WEFT_TRY(scan_valid(pattern, matcher, weft_string_between(text, 0, valid), visit, user, error));
        if (end > valid) WEFT_TRY(visit(user, weft_string_between(text, valid, end), WEFT_STRETCH_INVALID, error));
        text = weft_string_from(text, end);
    }
    return WEFT_OK;
}
