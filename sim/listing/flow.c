/* Finds the blocks and loops of decoded code.
 *
 * A loop is the stretch from a backward branch's target to that branch, if the one can reach the other within it.
 * Stretches that overlap in part are joined, so that loops nest. */
#include "sim/listing/decoded.h"

#define WANTED UINT32_MAX /* a branch goes to the word, but no instruction starts there yet */

static const char *with_label(Arena *arena, const char *start, int length, uint32_t block)
{
    Text text = {.arena = arena};
    text_printf(&text, "%.*s.L%u", length, start, block);
    return text.chars;
}

/* `block_at` has, for each word, one more than the number of the block that starts there, or 0.
 * NULL for an instruction that branches to no word of the code. */
static uint32_t *target_of(const sim_listing *listing, uint32_t *block_at, const Decoded *it)
{
    return it->has_target && (uint64_t)it->target < listing->statistics.code_bytes ? &block_at[it->target / 4] : NULL;
}

static ws_block *find_blocks(sim_listing *listing)
{
    Arena *arena = listing->arena;
    size_t count = listing->facts.instruction_count;
    uint32_t *block_at = ARENA_ZEROED(arena, uint32_t, listing->statistics.code_bytes / 4);
    for (const Decoded *it = listing->decoded; it < listing->decoded + count; it++)
        if (target_of(listing, block_at, it))
            *target_of(listing, block_at, it) = WANTED;
    VECTOR(ws_block) blocks = {0};
    for (uint32_t i = 0; i < count; i++) {
        Decoded *it = &listing->decoded[i];
        uint32_t *own = &block_at[listing->instructions[i].offset / 4];
        if (!i || *own || it[-1].has_target || !it[-1].goes_on) {
            const char *label = *own ? with_label(arena, "", 0, blocks.count) : NULL;
            VECTOR_PUSH(arena, blocks, (ws_block){.label = label, .first = i});
            *own = blocks.count;
        }
        VECTOR_LAST(blocks).count++;
        it->block = blocks.count - 1;
    }
    for (uint32_t index = 0; index < blocks.count; index++) {
        ws_block *block = &blocks.items[index];
        const Decoded *last = &listing->decoded[last_of(block)];
        const uint32_t *target = target_of(listing, block_at, last);
        if (target && *target != WANTED) {
            const char **text = &listing->instructions[last_of(block)].text;
            block->successors[block->successor_count++] = *target - 1;
            *text = with_label(arena, *text, (int)strcspn(*text, " ") + 1, *target - 1);
        }
        if (last->goes_on && index + 1 < blocks.count)
            block->successors[block->successor_count++] = index + 1;
    }
    listing->facts.blocks = blocks.items;
    listing->facts.block_count = blocks.count;
    return blocks.items;
}

static bool reaches(const sim_listing *listing, uint32_t head, uint32_t tail)
{
    ArenaMark mark = arena_mark(listing->arena);
    bool *seen = ARENA_ZEROED(listing->arena, bool, tail - head + 1);
    uint32_t *stack = ARENA_ARRAY(listing->arena, uint32_t, tail - head + 1), depth = 0;
    stack[depth++] = head;
    seen[0] = true;
    while (depth) {
        const ws_block *block = &listing->facts.blocks[stack[--depth]];
        for (const uint32_t *next = block->successors; next < block->successors + block->successor_count; next++) {
            if (*next >= head && *next <= tail && !seen[*next - head]) {
                seen[*next - head] = true;
                stack[depth++] = *next;
            }
        }
    }
    bool found = seen[tail - head];
    arena_rewind(listing->arena, mark);
    return found;
}

/* By block: one past the last of the loop that it heads, or 0. */
static const uint32_t *find_loop_ends(const sim_listing *listing)
{
    uint32_t *ends = ARENA_ZEROED(listing->arena, uint32_t, listing->facts.block_count);
    for (uint32_t tail = 0; tail < listing->facts.block_count; tail++) {
        const ws_block *block = &listing->facts.blocks[tail];
        uint32_t head = block->successors[0];
        if (!block->successor_count || head > tail || !reaches(listing, head, tail))
            continue;
        for (uint32_t earlier = head; earlier--;)
            head = ends[earlier] > head ? earlier : head;
        ends[head] = tail + 1;
    }
    return ends;
}

void sim_find_flow(sim_listing *listing)
{
    ws_block *blocks = find_blocks(listing);
    ws_explanation *facts = &listing->facts;
    const uint32_t *ends = find_loop_ends(listing);
    facts->nestings = listing->nestings = ARENA_ZEROED(listing->arena, ws_nesting, facts->instruction_count);
    facts->loops = listing->loops = ARENA_ZEROED(listing->arena, ws_loop, facts->block_count);
    listing->spans = ARENA_ZEROED(listing->arena, LoopSpan, facts->block_count);
    for (uint32_t index = 0, depth = 0, open = 0; index < facts->block_count; index++) {
        for (; open && listing->spans[open - 1].end <= index; depth--)
            open = listing->loops[open - 1].parent;
        if (ends[index]) {
            listing->spans[facts->loop_count] = (LoopSpan){index, ends[index]};
            listing->loops[facts->loop_count++].parent = open;
            open = (uint32_t)facts->loop_count;
            depth++;
        }
        blocks[index].loop_depth = depth;
        for (uint32_t i = blocks[index].first; i <= last_of(&blocks[index]); i++)
            listing->nestings[i].loop = open;
    }
}

uint32_t sim_loop_padding(const sim_listing *listing, uint32_t instruction)
{
    uint32_t loop = listing->nestings[instruction].loop;
    uint32_t first = loop ? listing->facts.blocks[listing->spans[loop - 1].head].first : 0, start = first;
    for (; start; start--) {
        Opcode op = listing->decoded[start - 1].halves->op;
        if (op != S_NOP && op != S_SET_INST_PREFETCH_DISTANCE)
            break;
    }
    return 4 * (first - start);
}
