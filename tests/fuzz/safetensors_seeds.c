/* The first inputs of the safetensors fuzzer: single files, and indexes with their shards. */
#include "fuzz/files.h"
#include "fuzz/seeds.h"

#define SEED(text) write_seed(text, sizeof(text) - 1)
#define TENSOR(name, dtype, shape, offsets)                                                                            \
    "\"" name "\":{\"dtype\":\"" dtype "\",\"shape\":[" shape "],\"data_offsets\":[" offsets "]}"
#define SHARD(name) NEXT_FILE "{" TENSOR(name, "F16", "2", "0,4") "}\0data"

void write_seeds(void)
{
    SEED("\2\0\0\0\0\0\0\0{}");
    SEED("{\"__metadata__\":{\"format\":\"pt\"}," TENSOR("w", "F32", "1,2", "0,8") "}  \0abcdefgh");
    SEED("{" TENSOR("late", "BF16", "2", "3,7") "," TENSOR("mask", "BOOL", "3", "0,3") "}\0abcdefg");
    SEED("{" TENSOR("scalar", "I64", "", "0,8") "," TENSOR("empty", "I32", "0,9", "8,8") "}\0abcdefgh");
    SEED("{" TENSOR("deep", "F16", "1,1,1,1,1,1,1", "0,2") "," TENSOR("\\u00e9\\n", "F4", "2", "2,3") "}\0abc");
    SEED("{" TENSOR("new", "F5", "8", "0,5") ",\"__metadata__\":null}\0abcde");
    SEED("T\10\0\0\2\1\2\0\10");
    SEED("T\7\0\0\2\1\2\0\10"); /* one byte short */
    SEED("T\7\0\2\1\2\3\7\1\5\1\3\0\3");
    SEED("T\10\0\4\0\0\10\1\3\2\0\376\10\10");
    SEED("{\"weight_map\":{\"a\":\"a\",\"b\":\"b\"}}" NEXT_FILE "T\4\0\0\0\0\4" NEXT_FILE "T\2\1\1\0\0\2");
    SEED("{\"metadata\":{\"total_size\":8},\"weight_map\":{\"x\":\"a\",\"y\":\"b\"}}" SHARD("x") SHARD("y"));
    SEED("\xef\xbb\xbf{\"\\u0000\":[NaN,-Infinity,{\"a\\u0000\":99999999999999999999}],\r\n"
         "\"weight_map\":{\"x\":\"./a\"}}" SHARD("x"));
    SEED("\xff\xfe{\0\"\0w\0e\0i\0g\0h\0t\0_\0m\0a\0p\0\"\0:\0{\0\"\0x\0\"\0:\0\"\0a\0\"\0}\0}\0" SHARD("x"));
}
