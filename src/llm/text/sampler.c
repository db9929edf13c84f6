/* Picks tokens from logits. */
#include "llm/text/sampler.h"

#include "base/error.h"
#include "base/memory.h"
#include "llm/text/heap.h"

#include <float.h>
#include <math.h>
#include <time.h>
#include <unistd.h>

struct weft_sampler {
    weft_sampler_options options;
    int32_t token_count;
    size_t keep; /* the most candidates that top-k leaves */
    uint64_t random;
    uint64_t *candidates;
    float *adjusted; /* the logits after bans and penalties; NULL if there are none */
    int32_t *banned;

    /* These serve a window of any size in the same memory. NULL without a penalty. */
    uint64_t *last_accepted; /* for each token, `accepted` just after it last was, or 0 if it is not in `recent` */
    int32_t *recent;         /* distinct tokens, some of which may have left the window since the last pick */
    size_t recent_count;
    uint64_t accepted;
};

/* A candidate is one number, greater for a greater logit and then for a lower id. */
static uint64_t make_candidate(float logit, int32_t token)
{
    return (uint64_t)weft_key_of_float(logit) << 32 | ~(uint32_t)token;
}

static float logit_of(uint64_t candidate)
{
    return weft_float_of_key((uint32_t)(candidate >> 32));
}

/* SplitMix64, scaled to [0, 1). */
static double next_uniform(weft_sampler *sampler)
{
    uint64_t bits = sampler->random += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return (double)((bits ^ bits >> 31) >> 11) * 0x1p-53;
}

void weft_sampler_fill_defaults(weft_sampler_options *options)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    uint64_t seed = ((uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec) ^ (uint64_t)getpid() << 40;
    size_t size = options->size;
    weft_sampler_options usual = {size,           .repeat_penalty = 1, .repeat_window = 64, .top_k = 40,
                                  .top_p = 0.95F, .min_p = 0.05F,      .temperature = 0.8F, .seed = seed};
    memset(options, 0, size);
    memcpy(options, &usual, size < sizeof usual ? size : sizeof usual);
}

static weft_status check_tokens(const int32_t *tokens, size_t count, int32_t token_count, weft_error *error)
{
    if (count && !tokens) return WEFT_FAIL(error, WEFT_INVALID, "a list of %zu tokens is NULL", count);
    for (size_t i = 0; i < count; i++)
        if (tokens[i] < 0 || tokens[i] >= token_count)
            return WEFT_FAIL(error, WEFT_INVALID, "token %d is outside the vocabulary of %d", tokens[i], token_count);
    return WEFT_OK;
}

static weft_status check_options(const weft_sampler_options *options, int32_t token_count, weft_error *error)
{
    const struct {
        const char *name, *range;
        double value, low, high;
    } limits[] = {
        {"the number of logits", "positive", token_count, 1, INT32_MAX},
        {"the repeat penalty", "finite and not negative", options->repeat_penalty, 0, FLT_MAX},
        {"the repeat window", "-1 or more", options->repeat_window, -1, INT32_MAX},
        {"top-p", "from 0 to 1", options->top_p, 0, 1},
        {"min-p", "from 0 to 1", options->min_p, 0, 1},
        {"the temperature", "finite", options->temperature, -FLT_MAX, FLT_MAX},
    };
    for (size_t i = 0; i < WEFT_COUNT(limits); i++)
        if (!(limits[i].value >= limits[i].low && limits[i].value <= limits[i].high))
            return WEFT_FAIL(error, WEFT_INVALID, "%s must be %s, not %g", limits[i].name, limits[i].range,
                             limits[i].value);
    return check_tokens(options->banned, options->banned_count, token_count, error);
}

static bool allocate_scratch(weft_sampler *sampler, weft_error *error)
{
    const weft_sampler_options *options = &sampler->options;
    size_t count = (size_t)sampler->token_count;
    bool penalizes = options->repeat_penalty != 0 && options->repeat_penalty != 1 && options->repeat_window != 0;
    sampler->candidates = weft_allocate(sampler->keep, sizeof *sampler->candidates, error);
    if (!sampler->candidates) return false;
    if (!penalizes && !options->banned_count) return true;
    sampler->adjusted = weft_allocate(count, sizeof *sampler->adjusted, error);
    sampler->banned = weft_copy_bytes(options->banned, options->banned_count * sizeof *options->banned, error);
    if (!sampler->adjusted || !sampler->banned) return false;
    if (!penalizes) return true;
    sampler->last_accepted = weft_allocate(count, sizeof *sampler->last_accepted, error);
    sampler->recent = weft_allocate(count, sizeof *sampler->recent, error);
    return sampler->last_accepted && sampler->recent;
}

weft_sampler *weft_sampler_new(int32_t token_count, const weft_sampler_options *options, weft_error *error)
{
    weft_sampler_options full;
    if (weft_read_options(&full, sizeof full, options, error) != WEFT_OK) return NULL;
    if (check_options(&full, token_count, error) != WEFT_OK) return NULL;
    weft_sampler *sampler = weft_allocate(1, sizeof *sampler, error);
    if (!sampler) return NULL;
    int32_t keep = full.top_k > 0 && full.top_k < token_count ? full.top_k : token_count;
    *sampler = (weft_sampler){.options = full,
                              .token_count = token_count,
                              .keep = full.temperature > 0 ? (size_t)keep : 1,
                              .random = full.seed};
    if (allocate_scratch(sampler, error)) return sampler;
    weft_sampler_free(sampler);
    return NULL;
}

void weft_sampler_free(weft_sampler *sampler)
{
    if (!sampler) return;
    weft_free(sampler->candidates);
    weft_free(sampler->adjusted);
    weft_free(sampler->banned);
    weft_free(sampler->last_accepted);
    weft_free(sampler->recent);
    weft_free(sampler);
}

int32_t weft_sampler_token_count(const weft_sampler *sampler)
{
    return sampler->token_count;
}

weft_status weft_sampler_accept(weft_sampler *sampler, const int32_t *tokens, size_t count, weft_error *error)
{
    WEFT_TRY(check_tokens(tokens, count, sampler->token_count, error));
    for (size_t i = 0; sampler->recent && i < count; i++) {
        if (!sampler->last_accepted[tokens[i]]) sampler->recent[sampler->recent_count++] = tokens[i];
        sampler->last_accepted[tokens[i]] = ++sampler->accepted;
    }
    return WEFT_OK;
}

void weft_sampler_reset(weft_sampler *sampler)
{
    while (sampler->recent_count) sampler->last_accepted[sampler->recent[--sampler->recent_count]] = 0;
    sampler->random = sampler->options.seed;
}

static void forget_old_tokens(weft_sampler *sampler)
{
    if (sampler->options.repeat_window < 0) return;
    size_t kept = 0;
    for (size_t i = 0; i < sampler->recent_count; i++) {
        int32_t token = sampler->recent[i];
        uint64_t age = sampler->accepted - sampler->last_accepted[token];
        if (age < (uint64_t)sampler->options.repeat_window) sampler->recent[kept++] = token;
        else sampler->last_accepted[token] = 0;
    }
    sampler->recent_count = kept;
}

static const float *adjust_logits(weft_sampler *sampler, const float *logits)
{
    float *adjusted = sampler->adjusted;
    if (!adjusted) return logits;
    memcpy(adjusted, logits, (size_t)sampler->token_count * sizeof *logits);
    forget_old_tokens(sampler);
    float penalty = sampler->options.repeat_penalty;
    for (size_t i = 0; i < sampler->recent_count; i++) {
        float *logit = &adjusted[sampler->recent[i]];
        /* An overflow must not turn a penalty into a ban or a certainty. */
        if (isfinite(*logit))
            *logit = fmaxf(-FLT_MAX, fminf(*logit > 0 ? *logit / penalty : *logit * penalty, FLT_MAX));
    }
    for (size_t i = 0; i < sampler->options.banned_count; i++) adjusted[sampler->banned[i]] = -INFINITY;
    return adjusted;
}

/* Leaves the candidates in no order, and counts them. One comparison turns away nearly every logit, and every NaN. */
static size_t keep_top_k(weft_sampler *sampler, const float *logits)
{
    weft_heap heap = {sampler->candidates, 0};
    int32_t token_count = sampler->token_count;
    bool keeps_all = sampler->keep == (size_t)token_count;
    float bar = -INFINITY;
    for (int32_t token = 0; token < token_count; token++) {
        if (!(logits[token] > bar)) continue;
        uint64_t candidate = make_candidate(logits[token], token);
        if (keeps_all) {
            heap.keys[heap.count++] = candidate;
            continue;
        }
        if (heap.count == sampler->keep) weft_heap_pop(&heap);
        weft_heap_push(&heap, candidate);
        if (heap.count == sampler->keep) bar = logit_of(heap.keys[0]);
    }
    return heap.count;
}

/* Candidates, and the greatest logit among them. */
typedef struct shortlist {
    uint64_t *items;
    size_t count;
    float best;
} shortlist;

/* The logarithm of a candidate's odds against the best. It holds when both are infinite. */
static float log_odds(const shortlist *list, uint64_t candidate)
{
    float logit = logit_of(candidate);
    return logit == list->best ? 0 : logit - list->best;
}

static double total_odds(const shortlist *list, float temperature)
{
    double total = 0;
    for (size_t i = 0; i < list->count; i++) total += expf(log_odds(list, list->items[i]) / temperature);
    return total;
}

static void keep_odds_from(shortlist *list, float least_log_odds)
{
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++)
        if (log_odds(list, list->items[i]) >= least_log_odds) list->items[kept++] = list->items[i];
    list->count = kept;
}

/* A heap sort that stops as soon as it has taken enough. What it takes collects at the end of the list. */
static void keep_mass(shortlist *list, double mass)
{
    weft_heap heap = {list->items, 0};
    for (size_t i = 0; i < list->count; i++) weft_heap_push(&heap, ~list->items[i]);
    while (heap.count && mass > 0) {
        uint64_t candidate = ~weft_heap_pop(&heap);
        list->items[heap.count] = candidate;
        mass -= expf(log_odds(list, candidate));
    }
    list->items += heap.count;
    list->count -= heap.count;
}

static uint64_t draw(weft_sampler *sampler, shortlist list)
{
    const weft_sampler_options *options = &sampler->options;
    for (size_t i = 0; i < list.count; i++)
        if (logit_of(list.items[i]) > list.best) list.best = logit_of(list.items[i]);

    /* Both filters keep a run of the likeliest, so once top-p has its total, min-p may go first and spare it work. */
    double mass = options->top_p > 0 && options->top_p < 1 ? options->top_p * total_odds(&list, 1) : 0;
    if (options->min_p > 0) keep_odds_from(&list, logf(options->min_p));
    if (mass > 0) keep_mass(&list, mass);

    double target = next_uniform(sampler) * total_odds(&list, options->temperature);
    double reached = 0;
    size_t at = 0;
    for (; at + 1 < list.count; at++) {
        reached += expf(log_odds(&list, list.items[at]) / options->temperature);
        if (reached > target) break;
    }
    return list.items[at];
}

weft_status weft_sampler_pick(weft_sampler *sampler, const float *logits, int32_t *token, weft_error *error)
{
    if (!logits || !token) return WEFT_FAIL(error, WEFT_INVALID, "a pick needs logits and a place for the token");
    size_t count = keep_top_k(sampler, adjust_logits(sampler, logits));
    if (!count) return WEFT_FAIL(error, WEFT_INVALID, "no token can be picked: each logit is NaN, -infinity or banned");
    uint64_t picked = sampler->candidates[0];
    if (sampler->keep > 1) picked = draw(sampler, (shortlist){sampler->candidates, count, -INFINITY});
    *token = (int32_t) ~(uint32_t)picked;
    return weft_sampler_accept(sampler, token, 1, error);
}
