#include "backend/emit/delays.h"

enum { MAX_VALU_BACK = 4, MAX_TRANS_BACK = 3, MAX_SALU_CYCLES = 3, NOT_NEEDED = 0xffff, ALL_RESULTS_READY = 32 };

static Delay find_delay(Delays *delays, const Reg *reads, unsigned count)
{
    unsigned valu = NOT_NEEDED, trans = NOT_NEEDED, salu = 0;
    uint32_t start = delays->now;
    for (unsigned i = 0; i < count; i++) {
        Producer producer = delays->producers[reads[i]];
        if (producer.ready_at <= delays->now)
            continue;
        start = MAX(start, producer.ready_at);
        if (producer.unit == DELAY_VALU)
            valu = MIN(valu, (uint16_t)(delays->valus - producer.serial));
        else if (producer.unit == DELAY_TRANS)
            trans = MIN(trans, (uint16_t)(delays->trans - producer.serial));
        else
            salu = MAX(salu, producer.ready_at - delays->now);
    }
    if (start == delays->now)
        return (Delay){0, 0};
    delays->now = start;

    uint8_t vector = valu <= MAX_VALU_BACK ? DELAY_VALU + valu : 0;
    if (trans <= MAX_TRANS_BACK)
        return (Delay){DELAY_TRANS + trans, vector};
    return (Delay){vector || !salu ? vector : DELAY_SALU + MIN(salu, MAX_SALU_CYCLES), 0};
}

Delay delay_for(Delays *delays, const Program *program, const Step *step)
{
    OpClass op_class = step->op_class;
    if (waits_for_valu(op_class) || step->dependencies & DEPENDENCY_VALU_VGPR)
        delays->now += ALL_RESULTS_READY;
    Delay delay = {0, 0};
    Timing timing = step_timing(program, step);
    Producer producer = {.unit = DELAY_SALU};
    if (class_is_valu(op_class)) {
        delay = find_delay(delays, step_reads(program, step), step->reads);
        producer.unit = is_trans(op_class) ? DELAY_TRANS : DELAY_VALU;
        producer.serial = is_trans(op_class) ? delays->trans++ : delays->valus++;
    }
    if (op_class < CLASS_LDS && op_class != CLASS_SMEM)
        producer.ready_at = delays->now + timing.latency;
    const Reg *writes = step_writes(program, step);
    for (unsigned i = 0; i < step->writes; i++)
        delays->producers[writes[i]] = producer;
    delays->now += timing.issue;
    return delay;
}
