/* Makes one shader of a ray-tracing pipeline's: their resources and constants together, and the program's outline. */
#include "lower/rays/link.h"

#include "ir/source.h"

/* So many words of a payload stay in registers. */
enum { MOST_NEAR_PAYLOAD = 48 };

RayShader *rays_add_entry(Arena *arena, RayEntries *entries, RayEntry entry)
{
    uint32_t place = entries->count;
    while (place && entries->items[place - 1].id > entry.id)
        place--;
    if (place && entries->items[place - 1].id == entry.id)
        return entries->items[place - 1].shader;
    VECTOR_PUSH(arena, *entries, entry);
    memmove(entries->items + place + 1, entries->items + place, (entries->count - 1 - place) * sizeof entry);
    entries->items[place] = entry;
    return entry.shader;
}

/* ---- Groups ---- */

/* Of shaders with one id, the first stands for all. NULL for none. */
static RayShader *add_member(RayLinker *k, uint32_t module, ws_stage stage, RayEntries *entries)
{
    if (module == WS_NO_MODULE)
        return NULL;
    if (module >= k->info->module_count || k->shaders[module].program.shader->stage != stage)
        arena_fail(k->l->arena, WS_ERROR_OPTION, "a group names module %u, which is no %s shader", module,
                   stage_info[stage].name);
    RayShader *shader = k->shaders[module].first;
    rays_add_entry(k->l->arena, entries, (RayEntry){shader->id, IR_NONE, shader});
    return shader;
}

static void add_group(RayLinker *k, ws_ray_group group)
{
    ws_stage stage =
        group.shader < k->info->module_count ? k->shaders[group.shader].program.shader->stage : WS_STAGE_CLOSEST_HIT;
    if (stage == WS_STAGE_RAY_GENERATION)
        add_member(k, group.shader, stage, &k->generation);
    else if (stage == WS_STAGE_MISS || stage == WS_STAGE_CALLABLE)
        add_member(k, group.shader, stage, stage == WS_STAGE_MISS ? &k->misses : &k->callables);
    else
        add_member(k, group.shader, WS_STAGE_CLOSEST_HIT, &k->closest_hits);
    RayShader *intersection = add_member(k, group.intersection, WS_STAGE_INTERSECTION, &k->intersections);
    add_member(k, group.any_hit, WS_STAGE_ANY_HIT, intersection ? &intersection->any_hits : &k->any_hits);
}

/* ---- Resources ---- */

static bool is_same_variable(const ws_resource *x, const ws_resource *y)
{
    return ir_share_binding(x, y) && x->kind == y->kind && x->count == y->count && x->is_array == y->is_array &&
           x->is_non_writable == y->is_non_writable && x->image_type == y->image_type && x->numeric == y->numeric;
}

/* Adds it in its place if it is new. */
static uint32_t index_of(Arena *arena, IrResources *all, const ws_resource *resource)
{
    uint32_t place = 0;
    for (; place < all->variables.count; place++) {
        const ws_resource *other = &all->variables.items[place];
        if (is_same_variable(other, resource))
            return place;
        if (other->set != resource->set ? other->set > resource->set : other->binding > resource->binding)
            break;
    }
    VECTOR_PUSH(arena, all->variables, *resource);
    ws_resource *items = all->variables.items;
    memmove(items + place + 1, items + place, (all->variables.count - 1 - place) * sizeof *items);
    items[place] = *resource;
    return place;
}

static bool is_written(const IrResources *all, const ws_resource *resource)
{
    for (uint32_t i = 0; i < all->variables.count; i++)
        if (all->variables.items[i].written && ir_share_binding(&all->variables.items[i], resource))
            return true;
    return false;
}

/* Returns whether the shader writes through an address. */
static bool merge_shader(Arena *arena, IrShader *whole, const IrProgram *program)
{
    const IrShader *part = program->shader;
    if (memcmp(&whole->float_mode, &part->float_mode, sizeof part->float_mode) != 0)
        arena_fail(arena, WS_ERROR_UNSUPPORTED, "the shaders of a ray-tracing pipeline ask for different float modes");
    for (uint32_t i = 0; i < part->resources.variables.count; i++) {
        uint32_t index = index_of(arena, &whole->resources, &part->resources.variables.items[i]);
        whole->resources.variables.items[index].written |= part->resources.variables.items[i].written;
    }
    whole->resources.push_constant_bytes =
        MAX(whole->resources.push_constant_bytes, part->resources.push_constant_bytes);
    whole->writes_memory |= part->writes_memory;
    for (IrValue at = 1; at < program->count; at++)
        if (program->nodes[at].op == IR_STORE_GLOBAL || program->nodes[at].op == IR_ATOMIC_GLOBAL)
            return true;
    return false;
}

/* ---- Each shader's nodes, in the terms of the whole ---- */

/* Returns where they start. */
static uint32_t append_constants(Arena *arena, IrMemory *whole, const IrMemory *part)
{
    while (part->constants.count && whole->constants.count % 16)
        VECTOR_PUSH(arena, whole->constants, 0);
    uint32_t start = whole->constants.count;
    for (uint32_t i = 0; i < part->constants.count; i++)
        VECTOR_PUSH(arena, whole->constants, part->constants.items[i]);
    return start;
}

/* What one shader only reads, another may write. */
static void adopt_load(const IrResources *all, const IrNode *nodes, IrNode *load, uint32_t constants,
                       bool writes_addresses)
{
    const IrNode *base = &nodes[load->arg[0]];
    if (base->op == IR_INPUT)
        load->imm += constants;
    else if (base->op == IR_DESCRIPTOR ? is_written(all, &all->variables.items[base->imm])
                                       : load->op == IR_LOAD_GLOBAL && writes_addresses)
        load->flags &= ~IR_READ_ONLY;
}

static void note_register(RayLinker *k, uint32_t word)
{
    enum { FIRST_ATTRIBUTE = IR_REGISTER_HIT + IR_HIT_ATTRIBUTES };
    if (word >= IR_REGISTER_PAYLOAD)
        k->payload_words = MAX(k->payload_words, word + 1 - IR_REGISTER_PAYLOAD);
    else if (word >= FIRST_ATTRIBUTE)
        k->attribute_words = MAX(k->attribute_words, word + 1 - FIRST_ATTRIBUTE);
}

static void adopt(RayLinker *k, IrShader *whole, RayShader *shader, bool writes_addresses)
{
    Arena *arena = k->l->arena;
    const IrProgram *program = &shader->program;
    uint32_t constants = append_constants(arena, &whole->memory, &program->shader->memory),
             first_query = k->query_names;
    if (program->shader->source != whole->source)
        ir_move_source(&shader->program, whole->source);
    shader->edges = ARENA_ZEROED(arena, uint32_t, program->count);
    for (IrValue at = 1; at < program->count; at++) {
        IrNode *node = &program->nodes[at];
        switch (node->op) {
        case IR_BREAK: shader->edges[at] = shader->edges[node->imm]++; break;
        case IR_DESCRIPTOR:
            node->imm = index_of(arena, &whole->resources, &program->shader->resources.variables.items[node->imm]);
            break;
        case IR_LOAD_GLOBAL:
        case IR_LOAD_BUFFER:
        case IR_LOAD_IMAGE:
        case IR_LOAD_ELEMENT: adopt_load(&whole->resources, program->nodes, node, constants, writes_addresses); break;
        case IR_GET_RAY:
        case IR_SET_RAY: note_register(k, node->imm); break;
        case IR_BEGIN_QUERY:
        case IR_PROCEED:
            node->imm += first_query;
            k->query_names = MAX(k->query_names, node->imm + 1);
            break;
        case IR_CALL_SHADER:
            if (node->imm != IR_CALL_REPORT)
                VECTOR_PUSH(arena, shader->calls, at);
            k->traces |= node->imm == IR_CALL_TRACE;
            break;
        default: break;
        }
    }
}

/* ---- The whole ---- */

static IrShader *merge_shaders(RayLinker *k, uint32_t *node_count)
{
    const IrShader *first = k->shaders->program.shader;
    IrShader *whole = ARENA_ARRAY(k->l->arena, IrShader, 1);
    *whole = (IrShader){.entry = first->entry,
                        .stage = WS_STAGE_RAY_GENERATION,
                        .wave_size = first->wave_size,
                        .workgroup_size = {first->wave_size, 1, 1},
                        .float_mode = first->float_mode,
                        .source = first->source};
    bool writes_addresses = false;
    RayShader *end = k->shaders + k->info->module_count;
    for (const RayShader *shader = k->shaders; shader < end; shader++)
        if (shader->first == shader)
            writes_addresses |= merge_shader(k->l->arena, whole, &shader->program);
    for (RayShader *shader = k->shaders; shader < end; shader++) {
        if (shader->first == shader) {
            adopt(k, whole, shader, writes_addresses);
            *node_count += MIN(shader->program.count, IR_MAX_NODES - *node_count);
        }
    }
    for (RayShader *shader = k->shaders; shader < end; shader++) {
        const IrShader *own = shader->program.shader;
        if (shader->calls.count && own->stage != WS_STAGE_RAY_GENERATION && !own->rays.has_payload)
            shader->kept_words = k->payload_words;
    }
    return whole;
}

static void make_registers(RayLinker *k)
{
    IrMemory *memory = &k->b->program.shader->memory;
    k->register_count = IR_REGISTER_PAYLOAD + MIN(k->payload_words, MOST_NEAR_PAYLOAD);
    k->registers = ir_new_variable(k->b, IR_B32);
    for (uint32_t i = 1; i < k->register_count; i++)
        ir_new_variable(k->b, IR_B32);
    k->far_payload = round_up(memory->scratch_bytes, FRAME_ALIGNMENT);
    memory->scratch_bytes = k->far_payload + 4 * (IR_REGISTER_PAYLOAD + k->payload_words - k->register_count);
}

static void generate_ray(RayLinker *k)
{
    IrValue id = rays_open_record(k, k->launch.generation, offsetof(ws_ray_handle, shader));
    rays_dispatch(k, k->generation.items, k->generation.count, id);
    if (k->next && ir_reachable(k->b))
        rays_run_scheduler(k);
    ir_forget(k->b, 0, ir_new_variable(k->b, IR_B32));
}

IrBuilder *lower_link_rays(Lowering *l, const ws_ray_pipeline *info, RayShader *shaders)
{
    enum { OWN_NODES = 1024 };
    IrBuilder *b = l->b = ARENA_ARRAY(l->arena, IrBuilder, 1);
    RayLinker linker = {l, b, info, shaders, .attribute_words = IR_HIT_WORDS - IR_HIT_ATTRIBUTES}, *k = &linker;
    for (size_t i = 0; i < info->group_count; i++)
        add_group(k, info->groups[i]);
    uint32_t node_count = OWN_NODES;
    IrShader *whole = merge_shaders(k, &node_count);
    ir_builder_init(b, l->arena, whole, 2 * node_count);
    b->lowering = &l->hook;
    b->location = whole->source ? IR_NOWHERE : IR_NO_LOCATION;
    b->flattens = !(l->options->flags & WS_NO_OPTIMIZE) && !list_has(l->options->skip, "opt_if");
    ir_emit(b, (IrNode){.op = IR_BIND});

    k->launch = rays_read_launch(l, info->may_be_indirect);
    if (k->traces)
        k->stack = stack_allocate(l, 1, false);
    make_registers(k);
    if (!k->generation.count)
        return b;
    if (!rays_can_inline(k))
        rays_plan_scheduler(k);
    rays_for_each_ray(k, generate_ray);
    return b;
}
