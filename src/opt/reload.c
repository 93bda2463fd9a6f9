/* Rematerialisation (Briggs, Cooper and Torczon, "Rematerialization", 1992) of the scalar unit's loads from buffers,
 * where scalar registers run out. A wide load stands before the first reader of any of its dwords, and the others then
 * wait in registers, or are spilled. So its readers are cut into clusters wherever a loop or a long way lies between
 * two, and each cluster loads just what it reads:
 *
 *     v = load 16 dwords;  use v[0];  loop ... end;  use v[8], v[9]
 *     =>  a = load 1 dword;  use a;  loop ... end;  b = load 2 dwords;  use b[0], b[1]
 *
 * The memory is constant. A new load reads only bytes that the old one did, later in the old one's region. */
#include "opt/access.h"
#include "opt/edit.h"

enum { MOST_SCALAR_REGISTERS = 80 };           /* the back end needs the rest for masks and tuples */
enum { LONGEST_REST = 256, SHORT_LOOP = 256 }; /* in nodes */

/* The first of a load's clusters, its home, stays where the load is. It may have no readers. */
typedef struct Cluster {
    IrValue load;
    IrValue position; /* dominates the readers */
    IrValue last_reader;
    uint32_t dwords; /* a bit for each that is read */
    uint32_t newest; /* of a home: the load's last cluster */
    uint32_t start;  /* the dword of `load` at which `reloaded` begins */
    IrValue reloaded;
} Cluster;

typedef struct Read {
    IrValue reader, value;
    uint32_t slot, cluster;
} Read;

typedef struct Reloader {
    Edit edit;
    IrProgram *program;
    const Regions *regions;
    uint32_t *home;           /* of a load that may be repeated, and of its extracts. Otherwise 0 */
    VECTOR(Cluster) clusters; /* 0 is none */
    VECTOR(Read) reads;
    IrValue last_loop; /* the latest to have ended */
} Reloader;

/* ---- Finding the clusters ---- */

static uint32_t add_cluster(Reloader *r, IrValue load, IrValue position)
{
    uint32_t number = r->clusters.count;
    VECTOR_PUSH(r->program->arena, r->clusters,
                (Cluster){.load = load, .position = position, .last_reader = position, .newest = number});
    return number;
}

static void find_loads(Reloader *r)
{
    const Opt *opt = r->edit.opt;
    const IrNode *nodes = r->program->nodes;
    add_cluster(r, IR_NONE, IR_NONE);
    FOR_NODES_OF(at, opt, IR_LOAD_BUFFER)
        if (nodes[at].op == IR_LOAD_BUFFER && (nodes[at].flags & IR_SCALAR) &&
            (uint64_t)nodes[at].imm + access_bytes(r->program, &nodes[at]) <= opt->options->target.scalar_offset)
            r->home[at] = add_cluster(r, at, at);
    FOR_NODES_OF(at, opt, IR_EXTRACT)
        if (nodes[at].op == IR_EXTRACT && nodes[nodes[at].arg[0]].op == IR_LOAD_BUFFER)
            r->home[at] = r->home[nodes[at].arg[0]];
}

/* A short loop would feel a load on each trip. */
static IrValue before_short_loops(const Reloader *r, IrValue position, IrValue load)
{
    for (IrValue loop; (loop = r->regions->loop[position]) > load && r->program->nodes[loop].imm - loop <= SHORT_LOOP;)
        position = loop;
    return position;
}

/* The last place, up to `position`, whose region holds the reader too. */
static IrValue dominating(const Reloader *r, IrValue position, IrValue reader)
{
    while (reader > region_end(r->program, r->regions->parent[position]))
        position = opener_of(r->program, r->regions, r->regions->parent[position]);
    return position;
}

/* Nothing may come before a phi, or between two exports. What a load's address needs must also serve its repeats. */
static bool reads_at_home(const Reloader *r, IrValue reader, IrValue load)
{
    IrOp op = r->program->nodes[reader].op;
    return op == IR_PHI || op == IR_EXPORT || r->home[reader] ||
           reader > region_end(r->program, r->regions->parent[load]);
}

static uint32_t cluster_for(Reloader *r, uint32_t home, IrValue reader)
{
    IrValue load = r->clusters.items[home].load;
    if (reads_at_home(r, reader, load))
        return home;
    uint32_t number = r->clusters.items[home].newest;
    Cluster *newest = &r->clusters.items[number];
    IrValue own = before_short_loops(r, reader, load), common = dominating(r, newest->position, reader);
    bool rests = reader - newest->last_reader + (newest->position - common) > LONGEST_REST;
    bool meets_loop = r->last_loop > newest->last_reader || r->regions->loop[own] > common;
    if ((rests || meets_loop) && own > newest->last_reader)
        number = add_cluster(r, load, own);
    else
        newest->position = common;
    r->clusters.items[number].last_reader = reader;
    return r->clusters.items[home].newest = number;
}

static uint32_t first_dword(const IrNode *value)
{
    return value->op == IR_EXTRACT ? value->imm : 0;
}

static void note_reads(Reloader *r, IrValue reader)
{
    IrOperands operands = ir_operands(r->program, &r->program->nodes[reader]);
    for (uint32_t slot = 0; slot < operands.count; slot++) {
        IrValue value = operands.items[slot];
        if (!r->home[value])
            continue;
        const IrNode *node = &r->program->nodes[value];
        uint32_t cluster = cluster_for(r, r->home[value], reader);
        r->clusters.items[cluster].dwords |= (uint32_t)low_bits(ir_dwords(node->type)) << first_dword(node);
        VECTOR_PUSH(r->program->arena, r->reads, (Read){reader, value, slot, cluster});
    }
}

static void find_clusters(Reloader *r)
{
    const IrNode *nodes = r->program->nodes;
    for (IrValue at = r->edit.opt->start; at < r->edit.old_count; at++) {
        const IrNode *node = &nodes[at];
        uint32_t reads_a_load = 0;
        FOR_OPERANDS(operand, r->program, node, reads_a_load |= r->home[operand]);
        if (reads_a_load && !(node->op == IR_EXTRACT && r->home[at]))
            note_reads(r, at);
        if (node->op == IR_END && nodes[node->imm].op == IR_LOOP)
            r->last_loop = node->imm;
    }
}

/* ---- Loading again ---- */

/* The narrowest load that has the cluster's dwords, and keeps tuples of them aligned. */
static void reload(Reloader *r, Cluster *cluster)
{
    IrNode load = r->program->nodes[cluster->load];
    uint32_t first = trailing_zeros(cluster->dwords), size = 1;
    while (first - first % MIN(size, 4) + size < bit_width(cluster->dwords))
        size *= 2;
    cluster->start = MIN(first - first % MIN(size, 4), ir_dwords(load.type) - size);
    load.type = ir_type_of_dwords(size);
    load.sub = ir_access(IR_DWORDS, 4);
    load.imm += 4 * cluster->start;
    cluster->reloaded = edit_insert(&r->edit, cluster->position, load);
}

static IrValue reloaded_value(Reloader *r, Cluster *cluster, IrValue value)
{
    if (!cluster->reloaded)
        reload(r, cluster);
    const IrNode *node = &r->program->nodes[value];
    IrNode part = {
        .op = IR_EXTRACT, .type = node->type, .arg = {cluster->reloaded}, .imm = first_dword(node) - cluster->start};
    IrValue result = cluster->reloaded;
    if (part.type != r->program->nodes[result].type)
        result = edit_insert(&r->edit, cluster->position, part);
    r->program->known_bits[result] = r->program->known_bits[value];
    return result;
}

static bool is_cut(const Reloader *r, IrValue value)
{
    return r->clusters.items[r->home[value]].newest != r->home[value];
}

static void redirect_reads(Reloader *r)
{
    FOR_NODES_OF(at, r->edit.opt, IR_LOAD_BUFFER)
        if (is_cut(r, at))
            edit_replace(&r->edit, at, IR_NONE);
    FOR_NODES_OF(at, r->edit.opt, IR_EXTRACT)
        if (is_cut(r, at))
            edit_replace(&r->edit, at, IR_NONE);
    for (const Read *read = r->reads.items; read < r->reads.items + r->reads.count; read++) {
        Cluster *cluster = &r->clusters.items[read->cluster];
        if (cluster->position != cluster->load) {
            ir_set_operand(r->program, read->reader, read->slot, reloaded_value(r, cluster, read->value));
        } else if (is_cut(r, read->value)) {
            edit_replace(&r->edit, read->value, reloaded_value(r, cluster, read->value));
            r->home[read->value] = 0; /* that serves all its reads at home */
        }
    }
}

bool opt_may_spill_scalar_loads(const Opt *opt)
{
    return opt_has(opt, IR_LOAD_BUFFER) &&
           (!opt->peaks.known || opt->peaks.overall.registers[FILE_SCALAR] > MOST_SCALAR_REGISTERS);
}

void opt_reload_scalars(Opt *opt)
{
    if (!opt->peaks.known)
        opt_estimate_pressure(opt);
    if (!opt_may_spill_scalar_loads(opt))
        return;
    Reloader r = {.edit = edit_begin(opt), .program = &opt->program, .regions = &opt->index.regions};
    r.home = ARENA_ZEROED(opt->program.arena, uint32_t, opt->program.count);
    find_loads(&r);
    find_clusters(&r);
    if (r.reads.count)
        redirect_reads(&r);
    edit_finish(&r.edit);
}
