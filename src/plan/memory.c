/* Gives each unnamed value a place in the arena, by its lifetime. */
#include "base/arithmetic.h"
#include "plan/arena.h"
#include "plan/draft.h"

typedef struct life {
    uint32_t time;
    uint32_t last_time; /* at which its memory is needed */
    uint32_t block;
} life;

static bool is_in_arena(const weft_draft *draft, uint32_t node)
{
    return node && draft->nodes[node].storage == node && !draft->nodes[node].named;
}

static void find_lifetimes(const weft_draft *draft, life *lives)
{
    for (uint32_t time = 0; time < draft->order.count; time++) {
        uint32_t node = draft->order.items[time];
        lives[node].time = lives[node].last_time = time;
        for (int i = 0; i < WEFT_MAX_SOURCES; i++)
            lives[draft->nodes[draft->nodes[node].sources[i]].storage].last_time = time;
    }
    for (size_t i = 0; i < draft->graph->edges.count; i++) {
        weft_edge edge = draft->graph->edges.items[i];
        life *kept = &lives[draft->nodes[edge.earlier].storage];
        if (lives[edge.later].time > kept->last_time) kept->last_time = lives[edge.later].time;
    }
}

/* Whether the node's result may lie exactly over one of its sources. */
static bool can_overwrite(const weft_draft *draft, const life *lives, uint32_t number, int index)
{
    const weft_node *node = &draft->nodes[number];
    const weft_node *source = &draft->nodes[node->sources[index]];
    unsigned in_place = weft_op_table[node->op].in_place;
    if (!(in_place & WEFT_SOURCE(index)) || !is_in_arena(draft, source->storage) || source->type != node->type ||
        lives[source->storage].last_time != lives[number].time || draft->facts[source->storage].has_edge ||
        !weft_node_is_dense(draft->graph, source))
        return false;
    for (int i = 0; i < WEFT_MAX_SOURCES; i++) {
        const weft_node *other = &draft->nodes[node->sources[i]];
        if (other->storage == source->storage && !(in_place & WEFT_SOURCE(i) && weft_nodes_coincide(other, source)))
            return false;
    }
    return true;
}

/* A result that overwrites a source continues that source's block. Returns the number of blocks. */
static uint32_t form_blocks(const weft_draft *draft, life *lives, weft_block *blocks)
{
    uint32_t count = 0;
    for (uint32_t time = 0; time < draft->order.count; time++) {
        uint32_t node = draft->order.items[time];
        if (!is_in_arena(draft, node)) continue;
        int index = draft->options->no_reuse ? WEFT_MAX_SOURCES : 0;
        while (index < WEFT_MAX_SOURCES && !can_overwrite(draft, lives, node, index)) index++;
        if (index < WEFT_MAX_SOURCES) {
            lives[node].block = lives[draft->nodes[draft->nodes[node].sources[index]].storage].block;
        } else {
            lives[node].block = count;
            blocks[count++].first_time = time;
        }
        weft_block *block = &blocks[lives[node].block];
        uint64_t bytes = weft_align_up(draft->facts[node].bytes, draft->plan->device->info.alignment);
        block->last_time = lives[node].last_time;
        if (bytes > block->bytes) block->bytes = bytes;
    }
    return count;
}

static weft_status assign(weft_draft *draft, life *lives, weft_block *blocks)
{
    weft_plan *plan = draft->plan;
    find_lifetimes(draft, lives);
    uint32_t count = form_blocks(draft, lives, blocks);
    weft_status status = WEFT_OK;
    if (!draft->options->no_reuse) status = weft_fit_blocks(blocks, count, &plan->arena_bytes, draft->error);
    for (uint32_t i = 0; i < count && draft->options->no_reuse; i++) {
        blocks[i].offset = plan->arena_bytes;
        plan->arena_bytes += blocks[i].bytes;
    }
    for (size_t time = 0; time < draft->order.count; time++) {
        uint32_t node = draft->order.items[time];
        if (!is_in_arena(draft, node)) continue;
        draft->facts[node].binding = (uint32_t)plan->ports.count;
        draft->facts[node].base = blocks[lives[node].block].offset;
    }
    return status;
}

weft_status weft_assign_memory(weft_draft *draft)
{
    life *lives = weft_allocate(draft->node_count, sizeof *lives, draft->error);
    weft_block *blocks = weft_allocate(draft->order.count, sizeof *blocks, draft->error);
    weft_status status = lives && blocks ? assign(draft, lives, blocks) : WEFT_NO_MEMORY;
    weft_free(lives);
    weft_free(blocks);
    return status;
}
