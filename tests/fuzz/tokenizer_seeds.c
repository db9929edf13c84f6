/* The tokenizer fuzzer's first inputs: each kind of GGUF vocabulary, and folders that between them
 * use every model, normalizer, pre-tokenizer and post-processor. */
#include "base/memory.h"
#include "fuzz/seeds.h"

#include <weft/gguf.h>

#include <stdio.h>

#define ADDED                                                                                                          \
    "`added_tokens`:[{`id`:0,`content`:`<s>`,`special`:true,`lstrip`:true,`rstrip`:true},"                             \
    "{`id`:10,`content`:`B a`,`single_word`:true,`normalized`:true}],"
#define VOCABULARY "`vocab`:{`<s>`:0,`</s>`:1,`a`:2,`b`:3,`ab`:4,`\u2581`:5,`\\u0120`:6,`\u2581a`:7,`<0x0A>`:8,`##b`:9}"
#define BPE(members) "`model`:{`type`:`BPE`," members VOCABULARY ",`merges`:[`a b`,[`\u2581`,`a`]]}"
#define WORDPIECE                                                                                                      \
    "`model`:{`type`:`WordPiece`,`unk_token`:`<s>`,`continuing_subword_prefix`:`##`,"                                  \
    "`max_input_chars_per_word`:100," VOCABULARY "}"
#define NORMALIZERS(list) "`normalizer`:{`type`:`Sequence`,`normalizers`:[" list "]},"
#define PRETOKENIZERS(list) "`pre_tokenizer`:{`type`:`Sequence`,`pretokenizers`:[" list "]},"
#define SPLIT(pattern, behavior)                                                                                       \
    "{`type`:`Split`,`pattern`:{`Regex`:`" pattern "`},`behavior`:`" behavior "`,`invert`:false}"

/* Each ` stands for a double quote. */
/* clang-format off */
static const char *const folders[] = {
    "{" ADDED "`normalizer`:{`type`:`NFC`},`post_processor`:{`type`:`ByteLevel`},"
    "`pre_tokenizer`:{`type`:`ByteLevel`,`add_prefix_space`:true,`use_regex`:true}," BPE("`ignore_merges`:true,") "}"
    "\f{`bos_token`:{`content`:`<s>`},`eos_token`:`</s>`,`add_bos_token`:true,`add_eos_token`:true,"
    "`added_tokens_decoder`:{`11`:{`content`:`<|im_end|>`},`12`:{`content`:`[INST]`}},"
    "`chat_template`:[{`name`:`default`,`template`:`{{ x }}`}]}"
    "\f{`eos_token`:`a`}\f{`eos_token_id`:[1,2],`x`:NaN}\f{`bos_token_id`:-1}\f\f<s> B a ab",

    "{" ADDED NORMALIZERS("{`type`:`Prepend`,`prepend`:`\u2581`},"
                          "{`type`:`Replace`,`pattern`:{`String`:` `},`content`:`\u2581`}")
    "`post_processor`:{`type`:`TemplateProcessing`,`single`:[{`SpecialToken`:{`id`:`<s>`}},{`Sequence`:{`id`:`A`}}],"
    "`special_tokens`:{`<s>`:{`ids`:[0]}}},"
    BPE("`byte_fallback`:true,`fuse_unk`:true,`unk_token`:`</s>`,`dropout`:null,") "}"
    "\f\f\f\f\f\ufeff{{ bos_token }}\fa ab\n",

    "{" ADDED "`normalizer`:{`type`:`BertNormalizer`,`clean_text`:true,`handle_chinese_chars`:true,`lowercase`:true,"
    "`strip_accents`:null},`pre_tokenizer`:{`type`:`BertPreTokenizer`},"
    "`post_processor`:{`type`:`BertProcessing`,`cls`:[`<s>`,0],`sep`:[`</s>`,1]}," WORDPIECE "}",

    "\ufeff{" NORMALIZERS("{`type`:`NFKC`},{`type`:`NFD`},{`type`:`StripAccents`},{`type`:`Lowercase`},{`type`:`NFKD`},"
                          "{`type`:`Strip`,`strip_left`:true,`strip_right`:true}")
    "`pre_tokenizer`:{`type`:`Metaspace`,`replacement`:`\u2581`,`prepend_scheme`:`first`,`split`:true}," BPE("") "}",

    "{" PRETOKENIZERS("{`type`:`Digits`,`individual_digits`:true},{`type`:`Punctuation`,`behavior`:`Contiguous`},"
                      "{`type`:`Whitespace`},{`type`:`WhitespaceSplit`}")
    "`post_processor`:{`type`:`Sequence`,`processors`:[{`type`:`RobertaProcessing`,`cls`:[0,0],`sep`:[0,1]}]},"
    BPE("") "}",

    "{" ADDED NORMALIZERS("{`type`:`Replace`,`pattern`:{`Regex`:`(?<=a)\\\\h*|\\\\b`},`content`:`ab`}")
    PRETOKENIZERS(SPLIT("(?i:'s)|[^\\\\r[a-c]\\\\p{L}]?\\\\w+|\\\\s+(?!\\\\S)", "MergedWithNext") ","
                  SPLIT("(a|\\\\u00e9)*\\\\W{1,3}$", "MergedWithPrevious") "," SPLIT("\\\\v", "Removed"))
    BPE("") "}",
};
/* clang-format on */

static void write_folder(const char *files)
{
    FILE *file = fopen(next_seed_path(), "wb");
    REQUIRE(file);
    for (; *files; files++) fputc(*files == '`' ? '"' : *files, file);
    REQUIRE(fclose(file) == 0);
}

#define KEY(name) "tokenizer.ggml." name
#define TEXT(text) WEFT_GGUF_TEXT(text, strlen(text))
#define ID(number) WEFT_GGUF_SCALAR(WEFT_GGUF_U32, uint32_t, number)
#define FLAG(value) WEFT_GGUF_SCALAR(WEFT_GGUF_BOOL, bool, value)

static void write_gguf(const char *model, const char *pretokenizer, bool is_full)
{
    static const weft_gguf_string tokens[] = {{"<unk>", 5}, {"<s>", 3}, {"</s>", 4},    {"\u2581", 3},  {"a", 1},
                                              {"b", 1},     {"ab", 2},  {"\u2581a", 4}, {"<|end|>", 7}, {"<0xFF>", 6}};
    static const weft_gguf_string merges[] = {{"a b", 3}, {"\u2581 a", 5}};
    static const int32_t types[] = {2, 3, 3, 1, 1, 1, 1, 1, 4, 6};
    static const float scores[] = {0, 0, 0, -3, -4, -5, -2, -1, 0, 0};
    static const uint8_t matching[] = {0, 1, 2, 0, 0, 0, 0, 0, 12, 0};
    enum { COUNT = WEFT_COUNT(tokens), NEEDED = 8 };
    const weft_gguf_entry entries[] = {
        {KEY("model"), TEXT(model)},
        {KEY("pre"), TEXT(pretokenizer)},
        {KEY("tokens"), WEFT_GGUF_ITEMS(WEFT_GGUF_STRING, tokens, COUNT)},
        {KEY("token_type"), WEFT_GGUF_ITEMS(WEFT_GGUF_I32, types, COUNT)},
        {KEY("scores"), WEFT_GGUF_ITEMS(WEFT_GGUF_F32, scores, COUNT)},
        {KEY("merges"), WEFT_GGUF_ITEMS(WEFT_GGUF_STRING, merges, WEFT_COUNT(merges))},
        {KEY("unknown_token_id"), ID(0)},
        {"general.name", TEXT("Phi-3")},
        {KEY("bos_token_id"), ID(1)},
        {KEY("eos_token_id"), ID(2)},
        {KEY("eot_token_id"), ID(8)},
        {KEY("cls_token_id"), ID(1)},
        {KEY("seperator_token_id"), ID(2)},
        {KEY("add_bos_token"), FLAG(true)},
        {KEY("add_eos_token"), FLAG(true)},
        {KEY("add_space_prefix"), FLAG(true)},
        {KEY("normalizer.nfc"), FLAG(true)},
        {KEY("normalizer.lowercase"), FLAG(false)},
        {KEY("metaspace.prepend_scheme"), TEXT("first")},
        {"tokenizer.weft.token_matching", WEFT_GGUF_ITEMS(WEFT_GGUF_U8, matching, COUNT)},
        {"tokenizer.chat_template", TEXT("{{ x }}")},
    };
    weft_error error;
    weft_gguf_metadata metadata = {entries, is_full ? WEFT_COUNT(entries) : NEEDED};
    ASSERT_OK(weft_gguf_write(next_seed_path(), metadata, (weft_tensors){0}, &error));
}

void write_seeds(void)
{
    static const char *const kinds[][2] = {
        {"llama", "default"}, {"gemma4", "default"}, {"bert", "bert-bge"}, {"gpt2", "gpt-2"}, {"gpt2", "llama-bpe"}};
    for (size_t i = 0; i < WEFT_COUNT(folders); i++) write_folder(folders[i]);
    for (size_t i = 0; i < 2 * WEFT_COUNT(kinds); i++) write_gguf(kinds[i / 2][0], kinds[i / 2][1], i % 2);
}
