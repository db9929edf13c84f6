/* Who gets the token, which way requests go, and what is said of replies that bring no model. */
#include "mock_hub.h"

#include "base/memory.h"

#include <stdio.h>

static weft_error error;

/* Adds a file that the cache lacks, and fetches it. */
static void fetch_another(void)
{
    static char paths[MOCK_LIMIT][16];
    char model[64], *path = paths[hub.file_count];
    snprintf(path, sizeof paths[0], "%d.gguf", (int)hub.file_count);
    snprintf(model, sizeof model, MODEL ":%s", path);
    const mock_file *file = add_weights(path, 100);
    const char *resolved = resolve(model, NULL, &error);
    ASSERT_MADE(resolved);
    assert_holds(resolved, file);
}

TEST(the_token_comes_from_the_environment_or_else_from_its_file)
{
    fetch_another();
    assert_int_equal(hub.requests_with_token, 0);

    const char saved[] = "\xEF\xBB\xBF hf_saved\r\n";
    write_file("token", saved, strlen(saved));
    write_file("elsewhere", "hf_elsewhere", strlen("hf_elsewhere"));
    const char *cases[][3] = {
        {"HF_TOKEN", "", "hf_saved"},
        {"HF_TOKEN_PATH", "~/elsewhere", "hf_elsewhere"},
        {"HUGGING_FACE_HUB_TOKEN", "hf_old", "hf_old"},
        {"HF_TOKEN", "hf_new\n", "hf_new"},
        {"HF_HUB_DISABLE_IMPLICIT_TOKEN", "yes", ""},
    };
    for (size_t i = 0; i < WEFT_COUNT(cases); i++) {
        setenv(cases[i][0], cases[i][1], 1);
        hub.token[0] = 0;
        fetch_another();
        assert_string_equal(hub.token, cases[i][2]);
    }
}

TEST(a_bad_setting_is_named_before_any_request)
{
    const char *cases[][2] = {
        {"HF_TOKEN", "hf_secret\r\nX-Extra: 1"},
        {"HF_HUB_DOWNLOAD_TIMEOUT", "soon"},
        {"HF_HUB_ETAG_TIMEOUT", "-1"},
        {"HF_ENDPOINT", "127.0.0.1"},
        {"HF_ENDPOINT", "http://"},
    };
    for (size_t i = 0; i < WEFT_COUNT(cases); i++) {
        setenv(cases[i][0], cases[i][1], 1);
        assert_null(resolve(MODEL, NULL, &error));
        ASSERT_ERROR(WEFT_INVALID, cases[i][0]);
        assert_null(strstr(error.message, "secret"));
        unsetenv(cases[i][0]);
        setenv("HF_ENDPOINT", hub.url, 1);
    }
    assert_int_equal(hub.requests, 0);
}

TEST(the_token_follows_a_redirect_within_the_hub)
{
    setenv("HF_TOKEN", "hf_secret", 1);
    hub.files_at = "";
    fetch_another();
    assert_int_equal(hub.requests, 4);
    assert_int_equal(hub.requests_with_token, 4);
}

TEST(the_token_goes_to_no_other_port)
{
    setenv("HF_TOKEN", "hf_secret", 1);
    hub.files_at = hub.pages_at = other.url;
    hub.page_size = 1;
    fetch_another();
    fetch_another();
    assert_int_equal(hub.requests_with_token, hub.requests);
    assert_int_equal(other.requests, 3);
    assert_int_equal(other.requests_with_token, 0);
}

TEST(the_token_goes_to_no_other_host)
{
    setenv("HF_TOKEN", "hf_secret", 1);
    /* The first looks like the hub's own address to a careless reader. */
    char urls[2][128];
    snprintf(urls[0], sizeof urls[0], "%s@localhost:%d", hub.url, hub.port);
    snprintf(urls[1], sizeof urls[1], "http://localhost:%d", hub.port);
    for (size_t i = 0; i < WEFT_COUNT(urls); i++) {
        hub.files_at = urls[i];
        fetch_another();
        assert_int_equal(hub.requests - hub.requests_with_token, i + 1);
    }
}

TEST(a_redirect_reads_no_local_file_and_does_not_go_on_for_ever)
{
    add_weights("m.gguf", 100);
    char reply[PATH_MAX];
    snprintf(reply, sizeof reply, "HTTP/1.1 302 Found\r\nLocation: file://%s/token\r\n\r\n", getenv("HOME"));
    hub.file_reply = reply;
    assert_null(resolve(MODEL, NULL, &error));
    ASSERT_ERROR(WEFT_IO, "neither HTTP nor HTTPS");
    hub.file_reply = "HTTP/1.1 307 Again\r\nLocation: m.gguf\r\n\r\n";
    assert_null(resolve(MODEL, NULL, &error));
    ASSERT_ERROR(WEFT_IO, "redirects more than");
}

TEST(requests_go_through_the_proxy_unless_it_is_ruled_out)
{
    const char *variables[] = {"http_proxy", "HTTP_PROXY", "ALL_PROXY"};
    for (size_t i = 0; i < WEFT_COUNT(variables); i++) {
        setenv(variables[i], other.url, 1);
        fetch_another();
        assert_int_equal(other.downloads, i + 1);
        setenv("NO_PROXY", "127.0.0.1", 1);
        fetch_another();
        assert_int_equal(hub.downloads, i + 1);
        unsetenv("NO_PROXY");
        unsetenv(variables[i]);
    }
}

TEST(a_reply_that_brings_no_model_is_put_in_words)
{
    const struct {
        const char *reply;
        weft_status status;
        const char *words;
    } cases[] = {
        {"HTTP/1.1 401 No\r\nx-error-message: Invalid name.\r\n\r\n", WEFT_DENIED,
         "the hub refused (HTTP 401: Invalid name.); check the name, and set HF_TOKEN"},
        {"HTTP/1.1 403 No\r\nX-Error-Code: GatedRepo\r\n\r\n<html>", WEFT_DENIED, "accept its terms"},
        {"HTTP/1.1 404 No\r\n\r\n", WEFT_NOT_FOUND, MODEL ": the hub does not have it (HTTP 404)"},
        {"HTTP/1.1 429 Slow\r\nRetry-After: 3600\r\n\r\n", WEFT_IO, "HTTP 429"},
        {"HTTP/1.1 302 Nowhere\r\n\r\n", WEFT_IO, "HTTP 302"},
        {"HTTP/1.1 200 OK\r\n\r\n<html>Log in</html>", WEFT_IO, "not the hub's JSON"},
        {"HTTP/1.1 200 OK\r\n\r\n", WEFT_IO, "not the hub's JSON"},
        {"HTTP/1.1 200 OK\r\n\r\n{\"sha\": 5}", WEFT_IO, "names no commit"},
    };
    for (size_t i = 0; i < WEFT_COUNT(cases); i++) {
        hub.api_reply = cases[i].reply;
        assert_null(resolve(MODEL, NULL, &error));
        ASSERT_ERROR(cases[i].status, cases[i].words);
        assert_int_equal(hub.requests, i + 1);
    }
    mock_stop(&hub);
    assert_null(resolve(MODEL, NULL, &error));
    ASSERT_ERROR(WEFT_IO, "cannot reach http://127.0.0.1");
    assert_null(resolve(MODEL, NULL, NULL));
}

TEST(a_message_leaves_out_the_signature_of_an_address)
{
    add_weights("m.gguf", 100);
    hub.files_at = other.url;
    other.file_reply = "HTTP/1.1 403 Expired\r\n\r\n";
    assert_null(resolve(MODEL, NULL, &error));
    ASSERT_ERROR(WEFT_DENIED, other.url);
    assert_null(strstr(error.message, "secret"));
}

static bool refuse(void *user, const char *what, uint64_t done, uint64_t total)
{
    (void)user, (void)what, (void)done, (void)total;
    return false;
}

TEST(a_wait_for_a_silent_hub_can_be_cancelled)
{
    hub.api_reply = "";
    assert_null(resolve(MODEL, WEFT_OPTIONS(weft_hub_options, .progress = {refuse, NULL}), &error));
    ASSERT_ERROR(WEFT_CANCELLED, "cancelled");
}

TEST(a_listing_past_its_limits_is_refused)
{
    enum { BYTES = 33 << 20 };
    add_weights("a.gguf", 10);
    add_weights("b.gguf", 10);
    hub.page_size = 1;
    hub.pages_repeat = true;
    assert_null(resolve(MODEL, NULL, &error));
    ASSERT_ERROR(WEFT_UNSUPPORTED, "longer than 200 pages");

    static char reply[BYTES + 1];
    memset(reply, ' ', BYTES);
    const char head[] = "HTTP/1.1 200 OK\r\n\r\n";
    hub.api_reply = memcpy(reply, head, sizeof head - 1);
    assert_null(resolve(MODEL, NULL, &error));
    ASSERT_ERROR(WEFT_IO, "longer than 32 MiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HUB_TEST(the_token_comes_from_the_environment_or_else_from_its_file),
        HUB_TEST(a_bad_setting_is_named_before_any_request),
        HUB_TEST(the_token_follows_a_redirect_within_the_hub),
        HUB_TEST(the_token_goes_to_no_other_port),
        HUB_TEST(the_token_goes_to_no_other_host),
        HUB_TEST(a_redirect_reads_no_local_file_and_does_not_go_on_for_ever),
        HUB_TEST(requests_go_through_the_proxy_unless_it_is_ruled_out),
        HUB_TEST(a_reply_that_brings_no_model_is_put_in_words),
        HUB_TEST(a_message_leaves_out_the_signature_of_an_address),
        HUB_TEST(a_wait_for_a_silent_hub_can_be_cancelled),
        HUB_TEST(a_listing_past_its_limits_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
