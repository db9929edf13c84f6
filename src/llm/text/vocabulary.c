/* Spellings in one block, under a hash table of ids that is at most half full. */
#include "llm/text/vocabulary.h"

#include "base/error.h"
#include "base/map.h"

#define ID_MASK ((1U << 24) - 1)

weft_status weft_vocabulary_reserve(weft_vocabulary *vocabulary, size_t count, size_t bytes, weft_error *error)
{
    if (!count) return WEFT_FAIL(error, WEFT_CORRUPT, "the vocabulary is empty");
    if (count > WEFT_MOST_TOKENS)
        return WEFT_FAIL(error, WEFT_UNSUPPORTED, "%zu tokens are over the limit of %d", count, WEFT_MOST_TOKENS);
    size_t slot_count = 2;
    while (slot_count < 2 * count) slot_count *= 2;
    vocabulary->slot_mask = slot_count - 1;
    vocabulary->slots = weft_allocate(slot_count, sizeof *vocabulary->slots, error);
    vocabulary->traits = weft_allocate(count, sizeof *vocabulary->traits, error);
    if (!vocabulary->slots || !vocabulary->traits) return WEFT_NO_MEMORY;
    WEFT_TRY(weft_bytes_reserve(&vocabulary->spellings.bytes, bytes, error));
    return WEFT_RESERVE(vocabulary->spellings.ends, count, error);
}

static uint32_t tag_of(uint64_t hash)
{
    return (uint32_t)(hash >> 32) & ~ID_MASK;
}

static int32_t token_in(uint32_t slot)
{
    return (int32_t)(slot & ID_MASK) - 1;
}

/* The slot that holds a spelling, or the free one where it belongs. */
static uint32_t *probe(const weft_vocabulary *vocabulary, weft_string spelling, uint64_t hash)
{
    for (size_t i = (size_t)hash;; i++) {
        uint32_t *slot = &vocabulary->slots[i & vocabulary->slot_mask];
        if (!*slot) return slot;
        if ((*slot & ~ID_MASK) != tag_of(hash)) continue;
        if (weft_string_equals(weft_vocabulary_spelling(vocabulary, token_in(*slot)), spelling)) return slot;
    }
}

weft_status weft_vocabulary_add(weft_vocabulary *vocabulary, weft_string spelling, weft_token_traits traits,
                                weft_error *error)
{
    if (spelling.length > WEFT_LONGEST_TOKEN)
        return WEFT_FAIL(error, WEFT_UNSUPPORTED, "token %d has %zu bytes, over the limit of %d", vocabulary->count,
                         spelling.length, WEFT_LONGEST_TOKEN);
    WEFT_TRY(weft_strings_add(&vocabulary->spellings, spelling, error));
    int32_t token = vocabulary->count++;
    vocabulary->traits[token] = traits;
    if (!spelling.length) return WEFT_OK;

    uint64_t hash = weft_hash(spelling.text, spelling.length);
    uint32_t *slot = probe(vocabulary, spelling, hash);
    /* Tokens that only pad a vocabulary may share a name. */
    if (!*slot || vocabulary->traits[token_in(*slot)].kind == WEFT_TOKEN_UNUSED)
        *slot = tag_of(hash) | (uint32_t)(token + 1);
    else if (traits.kind != WEFT_TOKEN_UNUSED)
        return WEFT_FAIL(error, WEFT_CORRUPT, "tokens %d and %d are both \"%.*s\"", token_in(*slot), token,
                         WEFT_QUOTE(spelling));
    return WEFT_OK;
}

void weft_vocabulary_clear(weft_vocabulary *vocabulary)
{
    weft_strings_clear(&vocabulary->spellings);
    weft_free(vocabulary->traits);
    weft_free(vocabulary->slots);
    *vocabulary = (weft_vocabulary){0};
}

int32_t weft_vocabulary_find(const weft_vocabulary *vocabulary, weft_string spelling)
{
    if (spelling.length > WEFT_LONGEST_TOKEN) return WEFT_NO_TOKEN;
    return token_in(*probe(vocabulary, spelling, weft_hash(spelling.text, spelling.length)));
}

int32_t weft_vocabulary_find_joined(const weft_vocabulary *vocabulary, weft_string left, weft_string right)
{
    char joined[WEFT_LONGEST_TOKEN];
    if (left.length + right.length > sizeof joined) return WEFT_NO_TOKEN;
    memcpy(joined, left.text, left.length);
    memcpy(joined + left.length, right.text, right.length);
    return weft_vocabulary_find(vocabulary, (weft_string){joined, left.length + right.length});
}
