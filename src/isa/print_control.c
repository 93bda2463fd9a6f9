/* The immediates of waits, hints, messages and other control instructions, by name where they have one. */
#include "isa/print.h"

#include "isa/waits.h"
#include "support/bits.h"

static bool print_wait_counts(Printer *printer, uint16_t imm)
{
    WaitCounts counts = waitcnt_unpack(printer->isa->generation, imm);
    bool waits = counts.vm != WAIT_VM_MAX || counts.exp != WAIT_EXP_MAX || counts.lgkm != WAIT_LGKM_MAX;
    if (!waits || waitcnt_pack(printer->isa->generation, counts) != imm)
        return false;
    if (counts.vm != WAIT_VM_MAX)
        text_printf(printer->text, " vmcnt(%u)", counts.vm);
    if (counts.exp != WAIT_EXP_MAX)
        text_printf(printer->text, " expcnt(%u)", counts.exp);
    if (counts.lgkm != WAIT_LGKM_MAX)
        text_printf(printer->text, " lgkmcnt(%u)", counts.lgkm);
    return true;
}

static bool print_delay(Printer *printer, uint16_t imm)
{
    static const char *const delays[] = {
        "NO_DEP",        "VALU_DEP_1",    "VALU_DEP_2",        "VALU_DEP_3",   "VALU_DEP_4",   "TRANS32_DEP_1",
        "TRANS32_DEP_2", "TRANS32_DEP_3", "FMA_ACCUM_CYCLE_1", "SALU_CYCLE_1", "SALU_CYCLE_2", "SALU_CYCLE_3"};
    static const char *const skips[] = {"SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"};
    unsigned first = imm & 15, skip = imm >> DELAY_SKIP_SHIFT & 7, second = imm >> DELAY_SECOND_SHIFT;
    if (first >= COUNT_OF(delays) || skip >= COUNT_OF(skips) || second >= COUNT_OF(delays))
        return false;
    text_printf(printer->text, " instid0(%s)", delays[first]);
    if (skip)
        text_printf(printer->text, " | instskip(%s)", skips[skip]);
    if (second)
        text_printf(printer->text, " | instid1(%s)", delays[second]);
    return true;
}

static bool print_message(Printer *printer, uint16_t imm)
{
    if (imm == MESSAGE_ALLOCATE_GEOMETRY)
        text_printf(printer->text, " sendmsg(MSG_GS_ALLOC_REQ)");
    else if (imm == MESSAGE_RELEASE_VGPRS && target_has(printer->isa->target, FEATURE_EARLY_VGPR_RELEASE))
        text_printf(printer->text, " sendmsg(MSG_DEALLOC_VGPRS)");
    else
        return false;
    return true;
}

static bool print_by_name(Printer *printer, uint16_t imm)
{
    switch (printer->inst->op) {
    case S_WAITCNT: return print_wait_counts(printer, imm);
    case S_DELAY_ALU: return print_delay(printer, imm);
    case S_SENDMSG: return print_message(printer, imm);
    case S_GETREG_B32:
    case S_SETREG_B32:
    case S_SETREG_IMM32_B32:
        begin_operand(printer);
        text_printf(printer->text, "hwreg(%u, %u, %u)", imm & 63U, imm >> 6 & 31U, (imm >> 11) + 1U);
        return true;
    case S_ENDPGM:
    case S_ENDPGM_ORDERED_PS_DONE:
    case S_CODE_END:
    case S_WAIT_IDLE:
    case S_ICACHE_INV:
    case S_BARRIER:
    case P_BARRIER: return !imm;
    default: return false;
    }
}

void print_immediate(Printer *printer)
{
    const OpInfo *info = printer->info;
    bool has_immediate = info->format == FORMAT_SOPP || info->format == FORMAT_PSEUDO ||
                         info->op_class == CLASS_MESSAGE ||
                         (info->format == FORMAT_SOPK && info->op_class != CLASS_SALU);
    uint16_t imm = (uint16_t)printer->inst->imm;
    if (!has_immediate || print_by_name(printer, imm))
        return;
    begin_operand(printer);
    if (info->op_class == CLASS_BRANCH)
        text_printf(printer->text, "%d", printer->inst->imm);
    else
        text_printf(printer->text, imm < 10 ? "%u" : "0x%x", imm);
}
