/* The inside of a placer. */
#ifndef WEFT_LLM_PLACE_PLACER_H
#define WEFT_LLM_PLACE_PLACER_H

#include "llm/place/rates.h"
#include "llm/place/rule.h"

#include <weft/placer.h>

#include <pthread.h>
#include <stdatomic.h>

struct weft_placer {
    atomic_size_t references;
    /* The last device is the host. */
    size_t count;
    weft_device *devices[WEFT_MAX_DEVICES];
    const char *names[WEFT_MAX_DEVICES];
    uint64_t limits[WEFT_MAX_DEVICES]; /* 0 for none */
    double shares[WEFT_MAX_DEVICES];
    bool has_shares;
    int layers;
    int threads;
    int64_t offload_batch;
    weft_rule *rules;
    size_t rule_count;

    pthread_mutex_t lock; /* guards the rates */
    weft_rates rates;     /* zeros until they are known */
};

weft_placer *weft_placer_retain(weft_placer *placer);

#endif
