/* Bad files, prompts and calls each get their exit code, and one line that names the file and the cause. */
#include "base/memory.h"
#include "process.h"
#include "seeded_gguf.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static void assert_model_refused(const char *path, const char *cause)
{
    assert_refused(WEFT("run", "-m", path, "-p", "a", "-n", "1"), 1, path, cause);
}

TEST(files_that_are_no_model)
{
    static const char html[] = "<!DOCTYPE html>\n<html><body>Sign in</body></html>\n";
    static const char pointer[] = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a2146\nsize 12345\n";
    size_t length = 0;
    const char *whole = read_file("model.gguf", &length);
    const struct {
        const char *bytes;
        size_t length;
        const char *cause;
    } files[] = {
        {"", 0, "empty"},
        {html, sizeof html - 1, "HTML"},
        {pointer, sizeof pointer - 1, "LFS"},
        {"tjgg\3\0\0\0\0\x7d\0\0\0\x10\0\0", 16, "ggml"},
        {whole, 20, "cut short"},
        {whole, 1000, "cut short"},
        {whole, length - 100, "cut short"},
    };
    for (size_t i = 0; i < WEFT_COUNT(files); i++) {
        scratch_write("bad.gguf", files[i].bytes, files[i].length);
        assert_model_refused("bad.gguf", files[i].cause);
        assert_refused(WEFT("inspect", "bad.gguf"), 1, "bad.gguf", files[i].cause);
        assert_refused(WEFT("tokenize", "-m", "bad.gguf", "-p", "a"), 1, "bad.gguf", files[i].cause);
    }
    assert_model_refused("absent.gguf", "No such file");
    assert_refused(WEFT("bench", "-m", "absent.gguf", "-o", "json"), 1, "absent.gguf", "No such file");
    REQUIRE(mkdir("empty", 0700) == 0);
    assert_model_refused("empty", "config.json");
}

TEST(settings_that_contradict_the_tensors_or_that_weft_lacks)
{
    const struct {
        change changed;
        const char *cause;
    } cases[] = {
        {{"general.architecture", .value = WORD("mamba\n\033[2J")}, "unknown architecture \"mamba"},
        {{.key = "general.architecture"}, "no architecture"},
        {{.key = "llama.attention.layer_norm_rms_epsilon"}, "epsilon is missing"},
        {{.key = "llama.embedding_length"}, "llama.embedding_length is missing"},
        {{"llama.block_count", .value = COUNT(3)}, "blk.2.attn_norm.weight is missing"},
        {{"llama.block_count", .value = COUNT(4096)}, "blk.2.attn_norm.weight is missing"},
        {{"llama.block_count", .value = COUNT(16000000)}, "llama.block_count is 16000000"},
        {{"llama.block_count", .value = COUNT(4000000000)}, "llama.block_count is 4000000000"},
        {{"llama.block_count", .value = COUNT(1)}, "blk.1.attn_norm.weight has no place"},
        {{"llama.block_count", .value = WORD("2")}, "llama.block_count is not a number"},
        {{"llama.block_count", .value = REAL(1.5F)}, "not a whole number"},
        {{"llama.feed_forward_length", .value = COUNT(512)}, "[256, 256], but the model's sizes call for [512, 256]"},
        {{"llama.vocab_size", .value = COUNT(300)}, "token_embd.weight has shape [286, 256]"},
        {{"llama.attention.head_count", .value = COUNT(0)}, "head_count is 0"},
        {{"llama.attention.head_count", .value = COUNT(6)}, "does not divide into 6 heads"},
        {{"llama.attention.head_count_kv", .value = COUNT(3)}, "cannot share 3 key heads"},
        {{"llama.attention.layer_norm_rms_epsilon", .value = REAL(-1)}, "epsilon is -1"},
        {{"llama.rope.dimension_count", .value = COUNT(128)}, "rope over 128 dimensions"},
        {{"llama.rope.freq_base", .value = REAL(0)}, "freq_base is 0"},
        {{"llama.rope.scaling.type", .value = WORD("dynamic")}, "llama.rope.scaling.type is \"dynamic\""},
        {{"llama.rope.scaling.yarn_beta_fast", .value = REAL(16)}, "yarn_beta_fast asks for"},
        {{"llama.rope.dimension_count", .value = COUNT(2)}, "rope on part of a head"},
        {{"llama.attention.head_count", .value = WEFT_GGUF_ITEMS(WEFT_GGUF_U8, "\4\2", 2)}, "differs by layer"},
        {{"llama.expert_count", .value = COUNT(8)}, "cannot use 0 of 8 experts"},
        {{"split.count", .value = COUNT(2)}, "must end in -00001-of-00002.gguf"},
        {{"tokenizer.ggml.bos_token_id", .value = COUNT(286)}, "bos_token_id"},
        {{"tokenizer.ggml.scores", .value = WEFT_GGUF_ITEMS(WEFT_GGUF_F32, &(float){0}, 1)}, "scores"},
        {{"tokenizer.ggml.model", .value = WORD("rwkv")}, "rwkv"},
        {{.tensor = "token_embd.weight"}, "token_embd.weight is missing"},
        {{.tensor = "blk.1.ffn_up.weight"}, "blk.1.ffn_up.weight is missing"},
        {{.tensor = "blk.1.ffn_up.weight", .type = WEFT_I32}, "has type I32"},
        {{.tensor = "output_norm.weight", .type = WEFT_Q8_0}, "has type Q8_0"},
    };
    for (size_t i = 0; i < WEFT_COUNT(cases); i++) {
        write_seeded_gguf("bad.gguf", cases[i].changed);
        assert_model_refused("bad.gguf", cases[i].cause);
    }
}

TEST(headers_that_the_file_cannot_back)
{
    static const char name[] = "blk.0.attn_q.weight";
    size_t length = 0;
    char *bytes = read_file("model.gguf", &length);
    /* After a tensor's name come its rank, two sizes, its type and its offset. */
    size_t rank = (size_t)((char *)memmem(bytes, length, name, sizeof name - 1) - bytes) + sizeof name - 1;
    const struct {
        size_t offset, size;
        uint64_t value;
        const char *cause;
    } patches[] = {
        {4, 4, 9, "version"},
        {8, 8, 1ULL << 60, "tensors"},
        {16, 8, 1ULL << 40, "entries"},
        {rank, 4, 1000, name},
        {rank + 4, 8, 1ULL << 62, name},
        {rank + 20, 4, 999, "999"},
        {rank + 20, 4, 31, "type Q4_0_4_4, which weft does not support; Q4_0 is the nearest"},
        {rank + 24, 8, 1ULL << 50, "blk.0.attn_"},
        {rank + 24, 8, 0, "overlap"},
    };
    for (size_t i = 0; i < WEFT_COUNT(patches); i++) {
        bytes = read_file("model.gguf", NULL);
        memcpy(bytes + patches[i].offset, &patches[i].value, patches[i].size);
        scratch_write("bad.gguf", bytes, length);
        assert_model_refused("bad.gguf", patches[i].cause);
    }
}

/* A copy of a seeded folder, with `setting` added to its config.json. Of two equal keys the last counts. */
static void write_folder(const char *name, const char *setting)
{
    static const char *const files[] = {"model.safetensors", "tokenizer.json", "config.json"};
    char path[4096], *bytes = NULL;
    mkdir("folder", 0700);
    for (size_t i = 0; i < WEFT_COUNT(files); i++) {
        size_t length = 0;
        snprintf(path, sizeof path, "models/%s/%s", name, files[i]);
        bytes = read_file(path, &length);
        snprintf(path, sizeof path, "folder/%s", files[i]);
        scratch_write(path, bytes, length);
    }
    FILE *config = fopen(path, "w");
    REQUIRE(config && fprintf(config, "%.*s, %s}", (int)(strrchr(bytes, '}') - bytes), bytes, setting) > 0);
    fclose(config);
}

TEST(a_config_that_would_change_the_results_is_refused_by_name)
{
    static const char *const cases[][3] = {
        {"llama", "\"model_type\": \"mamba\"", "unknown architecture \"mamba\""},
        {"llama", "\"rope_scaling\": {\"type\": \"dynamic\", \"factor\": 2}", "rope_scaling.type is \"dynamic\""},
        {"llama", "\"rope_parameters\": {\"rope_type\": \"linear\"}", "no factor"},
        {"llama", "\"rope_scaling\": {\"rope_type\": \"llama3\", \"factor\": 8}", "low_freq_factor"},
        {"llama", "\"rope_scaling\": \"linear\"", "rope_scaling"},
        {"llama", "\"partial_rotary_factor\": 0.5", "partial_rotary_factor"},
        {"llama", "\"hidden_act\": \"mish\"", "hidden_act is \"mish\""},
        {"llama", "\"quantization_config\": {\"bits\": 4}", "quantization_config"},
        {"llama", "\"attention_bias\": true", "model.layers.0.self_attn.q_proj.bias is missing"},
        {"llama", "\"num_hidden_layers\": 1", "has no place"},
        {"llama", "\"vocab_size\": 32000", "model.embed_tokens.weight has shape [264, 32]"},
        {"llama", "\"hidden_size\": ", "config.json"},
        {"llama-biased", "\"mlp_bias\": false", "bias has no place"},
        {"llama", "\"num_local_experts\": 4", "num_local_experts asks for experts"},
        {"llama", "\"rope_parameters\": {\"sliding_attention\": {\"rope_theta\": 9}}", "rope that differs by layer"},
        {"mistral", "\"model_type\": \"qwen2\"", "model.layers.0.self_attn.q_proj.bias is missing"},
        {"mistral", "\"sliding_window\": -1", "sliding_window is -1"},
        {"mixtral", "\"num_local_experts\": 0", "cannot use 2 of 0 experts"},
        {"mixtral", "\"num_experts_per_tok\": 5", "cannot use 5 of 4 experts"},
        {"qwen2", "\"layer_types\": [\"full_attention\"]", "layer_types is not a list of 2 layers"},
        {"qwen3", "\"layer_types\": [\"full_attention\", \"linear_attention\"]", "\"linear_attention\""},
        {"qwen3-moe", "\"mlp_only_layers\": [0]", "mlp_only_layers asks for"},
        {"qwen3-moe", "\"decoder_sparse_step\": 2", "decoder_sparse_step asks for"},
        {"gemma3", "\"use_bidirectional_attention\": true", "use_bidirectional_attention asks for"},
        {"gemma3", "\"attn_logit_softcapping\": 50", "attn_logit_softcapping asks for"},
        {"phi3", "\"rope_scaling\": {\"long_factor\": [1, 2]}", "long_factor is not a list of 6 positive numbers"},
        {"phi3", "\"rope_scaling\": {\"short_factor\": [1, 1, 1, 1, 1, 0]}", "short_factor is not a list of 6"},
        {"gpt2", "\"tie_word_embeddings\": false", "lm_head.weight is missing"},
        {"gpt2", "\"scale_attn_by_inverse_layer_idx\": true", "scale_attn_by_inverse_layer_idx"},
        {"gpt2", "\"n_positions\": 1024", "wpe.weight has shape [200, 32]"},
    };
    for (size_t i = 0; i < WEFT_COUNT(cases); i++) {
        write_folder(cases[i][0], cases[i][1]);
        assert_model_refused("folder", cases[i][2]);
    }
}

TEST(older_spellings_of_a_config_give_the_same_logits)
{
    size_t length = 0;
    succeeded(WEFT("logits", "-m", "models/llama-biased", "--tokens", "1,2,3", "-o", "new.npy"));
    write_folder("llama-biased", "\"rope_parameters\": null, \"rope_theta\": 10000, \"head_dim\": null, "
                                 "\"rope_scaling\": {\"type\": \"linear\", \"factor\": 25e-1}, \"hidden_size\": 32.0");
    REQUIRE(unlink("folder/tokenizer.json") == 0);
    succeeded(WEFT("logits", "-m", "folder", "--tokens", "1,2,3", "-o", "old.npy"));
    const char *expected = read_file("new.npy", &length);
    assert_memory_equal(read_file("old.npy", NULL), expected, length);
    assert_model_refused("folder", "tokenizer");
}

TEST(prompts_and_tokens_that_do_not_fit)
{
    char text[SEEDED_CONTEXT];
    memset(text, 'a', sizeof text);
    scratch_write("long.txt", text, sizeof text);
    assert_refused(WEFT("run", "-m", "model.gguf", "-f", "long.txt"), 1, "model.gguf",
                   "258 tokens is longer than the context of 256");
    assert_refused(WEFT("run", "-m", "models/gpt2", "-f", "long.txt"), 1, "gpt2", "longer than the context of 200");
    assert_refused(WEFT("run", "-m", "model.gguf", "-p", "abc", "-c", "4"), 1, "model.gguf", "context of 4");
    assert_refused(WEFT("run", "-m", "model.gguf", "-f", "absent.txt"), 1, "absent.txt", "No such file");
    assert_refused(WEFT("run", "-m", "model.gguf", "-f", "."), 1, ".", "directory");
    assert_refused(WEFT("run", "-m", "model.gguf", "-dev", "abacus"), 1, "abacus", "cpu");
    for (const char **tokens = WORDS("1,286", "-1", "4294967297"); *tokens; tokens++)
        assert_refused(WEFT("logits", "-m", "model.gguf", "--tokens", *tokens, "-o", "none.npy"), 1, "model.gguf",
                       "outside the vocabulary of 286");
    assert_int_equal(access("none.npy", F_OK), -1);
    assert_refused(WEFT("logits", "-m", "model.gguf", "--tokens", "1", "-o", "./model.gguf"), 1, "model.gguf",
                   "replace");
    assert_refused(WEFT("run", "-m", "model.gguf", "-c", "2000000000"), 1, "model.gguf", "memory");
}

TEST(wrong_calls)
{
    const struct {
        const char **words;
        const char *cause;
    } calls[] = {
        {WORDS("walk"), "unknown command \"walk\""},
        {WORDS("qauntize"), "did you mean quantize?"},
        {WORDS("help", "device"), "did you mean devices?"},
        {WORDS("version"), "did you mean --version?"},
        {WORDS("-m", "x", "run"), "a command, such as run, goes before \"-m\""},
        {WORDS("run", "--modle=x"), "did you mean --model?"},
        {WORDS("run", "--ngl", "3"), "did you mean -ngl?"},
        {WORDS("run", "--top_k", "3"), "did you mean --top-k?"},
        {WORDS("run", "--nothing-like-it"), "\"--nothing-like-it\" (see"},
        {WORDS("run", "-t4"), "put a space between -t and its value"},
        {WORDS("run", "-ngl=4"), "put a space between -ngl and its value"},
        {WORDS("run", "x"), "the model goes after -m"},
        {WORDS("run", "-m", "x", "hello"), "a text goes after -p"},
        {WORDS("run", "-p", "hello", "world", "-m", "x"), "a text with spaces needs quotes"},
        {WORDS("inspect", "a", "-m", "b"), "unexpected argument \"a\""},
        {WORDS("inspect", "a", "--", "-v"), "unexpected argument \"-v\""},
        {WORDS("quantize", "-o", "b", "a"), "TYPE is needed"},
        {WORDS("eval", "a", "--tolerance", "0.1"), "--tolerance needs --compare"},
        {WORDS("run"), "-m MODEL is needed"},
        {WORDS("run", "-m"), "-m needs a value"},
        {WORDS("run", "-m", "x", "--ids"), "unknown flag \"--ids\""},
        {WORDS("run", "-m", "x", "hello\nworld"), "unexpected argument"},
        {WORDS("run", "-m", "x", "-n", "12x"), "-n takes a whole number"},
        {WORDS("run", "-m", "x", "-b", "0"), "-b takes a whole number from 1"},
        {WORDS("run", "-m", "x", "--top-p=1.5"), "--top-p takes a number from 0 to 1"},
        {WORDS("run", "-m", "x", "--temp", "nan"), "--temp takes a number"},
        {WORDS("run", "-m", "x", "--ignore-eos=1"), "takes no value"},
        {WORDS("run", "-m", "x", "-ctk", "f8"), "-ctk takes a type"},
        {WORDS("run", "-m", "x", "-p", "a", "-f", "b"), "not both"},
        {WORDS("tokenize", "-m", "x"), "-p TEXT or -f FILE"},
        {WORDS("logits", "-m", "x", "--tokens", "1"), "-o FILE is needed"},
        {WORDS("logits", "-m", "x", "--tokens", "1,,2", "-o", "y"), "--tokens takes whole numbers"},
        {WORDS("logits", "-m", "x", "--tokens", "[1, 2", "-o", "y"), "--tokens takes whole numbers"},
        {WORDS("bench", "-m", "x", "-o", "xml"), "md|json"},
        {WORDS("inspect", "a", "b"), "unexpected argument \"b\""},
    };
    for (size_t i = 0; i < WEFT_COUNT(calls); i++)
        assert_refused(finish(start(IN(0), calls[i].words)), 2, "--help", calls[i].cause);
    outcome bare = finish(start(IN(0), (const char *[]){NULL}));
    assert_int_equal(bare.code, 2);
    assert_contains(bare.errors, "Usage");
}

TEST(a_path_that_just_misses_a_model_says_what_to_pass)
{
    scratch_folder("downloads");
    write_seeded_gguf("downloads/only.gguf", UNCHANGED);
    for (const char *const *command = WORDS("run", "tokenize"); *command; command++) {
        assert_refused(WEFT(*command, "-m", "downloads", "-p", "a"), 1, "pass one", "downloads/only.gguf");
        assert_refused(WEFT(*command, "-m", "models/gpt2/model.safetensors", "-p", "a"), 1, "pass its folder",
                       "it: models/gpt2/");
    }
    assert_refused(WEFT("inspect", "downloads/"), 1, "pass one", "downloads/only.gguf");
    assert_refused(WEFT("run", "-m", "owner/name-0.6B"), 1, "No such file", "write hf:owner/name-0.6B");
    assert_null(strstr(WEFT("run", "-m", "downloads/name").errors, "hf:"));
    assert_null(strstr(WEFT("run", "-m", "owner/name.gguf").errors, "hf:"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_that_are_no_model),
        cmocka_unit_test(settings_that_contradict_the_tensors_or_that_weft_lacks),
        cmocka_unit_test(headers_that_the_file_cannot_back),
        cmocka_unit_test(a_config_that_would_change_the_results_is_refused_by_name),
        cmocka_unit_test(older_spellings_of_a_config_give_the_same_logits),
        cmocka_unit_test(prompts_and_tokens_that_do_not_fit),
        cmocka_unit_test(wrong_calls),
        cmocka_unit_test(a_path_that_just_misses_a_model_says_what_to_pass),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
