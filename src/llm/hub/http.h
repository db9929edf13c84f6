/* GET requests to the hub, with redirects, retries and a limit on silence. */
#ifndef WEFT_LLM_HUB_HTTP_H
#define WEFT_LLM_HUB_HTTP_H

#include "llm/hub/settings.h"

enum { HUB_ATTEMPTS = 4 };

typedef struct hub_client hub_client;

typedef struct hub_request {
    const char *url;
    uint64_t offset; /* where the part of the body that the caller lacks begins */
    double silence_seconds;
    int attempts; /* a passing fault ends the request once so many in a row have brought nothing new */

    /* Takes the body in order. `offset` falls back to zero if the server will only send it whole. */
    weft_status (*receive)(void *user, uint64_t offset, const char *bytes, size_t count, weft_error *error);
    /* Called often, and at least once a second. Any failure ends the request. */
    weft_status (*poll)(void *user, weft_error *error);
    void *user;

    char *next_page; /* if given, PATH_MAX bytes for the address of the next page, or for an empty string */
} hub_request;

/* Borrows `settings`. Connections are kept between requests. */
weft_status weft_hub_client_new(const hub_settings *settings, hub_client **made, weft_error *error);
void weft_hub_client_free(hub_client *client);

/* The token goes only to the endpoint's own scheme, host and port, wherever a redirect or a page link points. */
weft_status weft_hub_get(hub_client *client, const hub_request *request, weft_error *error);

/* Waits, calling `poll` meanwhile. */
weft_status weft_hub_pause(const hub_request *request, double seconds, weft_error *error);

#endif
