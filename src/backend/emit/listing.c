/* The assembly text. It is made by decoding the finished words, so it cannot differ from them. */
#include "backend/emit/program.h"

enum { NO_LABEL = -1 };

char *list_code(const Program *program, const Code *code)
{
    /* By word: the first block that starts there and that a branch names. */
    int32_t *labels = ARENA_ARRAY(program->arena, int32_t, code->word_count + 1);
    memset(labels, NO_LABEL, (code->word_count + 1) * sizeof *labels);
    for (uint32_t index = 0; index < program->block_count; index++) {
        const StepBlock *block = &program->blocks[index];
        for (uint32_t i = block->count; i > 0 && block->steps[i - 1].op_class == CLASS_BRANCH; i--) {
            int32_t target = block->steps[i - 1].inst->imm, *label = &labels[code->block_starts[target]];
            *label = *label == NO_LABEL ? target : MIN(*label, target);
        }
    }

    Text text = {.arena = program->arena};
    text_printf(&text, "%s", "");
    for (uint32_t at = 0;;) {
        if (labels[at] != NO_LABEL)
            text_printf(&text, ".L%d:\n", labels[at]);
        if (at == code->word_count)
            return text.chars;
        Inst inst[2];
        unsigned words = isa_decode(&program->isa, code->words + at, code->word_count - at, inst);
        if (!words)
            arena_fail(program->arena, WS_ERROR_INTERNAL, "the word at byte %u is no instruction", at * 4);
        at += words;
        const OpInfo *info = &op_infos[inst->op];
        text_printf(&text, "    ");
        if (info->op_class == CLASS_BRANCH && info->format == FORMAT_SOPP &&
            labels[(int64_t)at + inst->imm] != NO_LABEL) {
            isa_print_mnemonic(&program->isa, inst->op, &text);
            text_printf(&text, " .L%d", labels[(int64_t)at + inst->imm]);
        } else {
            isa_print(&program->isa, inst, &text);
        }
        text_printf(&text, "\n");
    }
}
