#include "match/program.h"

enum { HEAVIEST_WEIGHT = 4096, USUAL_COUNT = 64 };

typedef struct {
    ClewProgram *program;
    ClewViews *views;
    ClewTreeBuilder *builder;
    guint64 labels_bound; /* by the code so far */
    GError *error;
} Compiler;

/* What the patterns around a part pass down to it. */
typedef struct {
    const ClewView *view;
    guint64 labels;
    guint64 copies;
    guint16 loop;
} Surroundings;

static void compile(Compiler *compiler, const ClewPattern *pattern, Surroundings around);

static guint32 here(const Compiler *compiler) {
    return compiler->program->code->len;
}

static ClewInstruction *at(const Compiler *compiler, guint32 pc) {
    return &g_array_index(compiler->program->code, ClewInstruction, pc);
}

static guint32 emit(Compiler *compiler, ClewInstruction instruction) {
    g_array_append_val(compiler->program->code, instruction);
    return here(compiler) - 1;
}

static guint32 emit_opcode(Compiler *compiler, ClewOpcode opcode) {
    return emit(compiler, (ClewInstruction){.opcode = opcode});
}

static void emit_jump(Compiler *compiler, guint32 target) {
    emit(compiler, (ClewInstruction){.opcode = CLEW_DO_JUMP, .target = target});
}

/* Its way out is the code that comes next. */
static void finish_split(Compiler *compiler, guint32 split, gboolean prefers_out) {
    at(compiler, split)->target = prefers_out ? here(compiler) : split + 1;
    at(compiler, split)->alternative = prefers_out ? split + 1 : here(compiler);
}

static void compile_event(Compiler *compiler, const ClewPattern *event, ClewQuark label,
                          Surroundings around) {
    ClewNodeKind kind = {label, CLEW_ROLE_LEAF, event};
    emit(compiler, (ClewInstruction){
                       .opcode = CLEW_DO_TAKE,
                       .kind = clew_tree_builder_own_kind(compiler->builder, kind),
                       .labels = around.labels,
                       .pattern = event,
                       .view = around.view,
                   });
    compiler->labels_bound |= around.labels;
}

static void compile_node(Compiler *compiler, ClewQuark name, const ClewPattern *body,
                         Surroundings around) {
    guint16 kind = clew_tree_builder_kind(compiler->builder, name, CLEW_ROLE_CHAIN);
    emit(compiler, (ClewInstruction){.opcode = CLEW_DO_OPEN, .kind = kind});
    compile(compiler, body, around);
    emit_opcode(compiler, CLEW_DO_CLOSE);
}

static void compile_label(Compiler *compiler, const ClewPattern *pattern, Surroundings around) {
    const GArray *read = compiler->program->labels;
    for (guint i = 0; i < read->len; i++)
        if (clew_ids_get(read, i) == pattern->label)
            around.labels |= (guint64)1 << i;
    if (pattern->parts[0]->kind == CLEW_PATTERN_EVENT)
        compile_event(compiler, pattern->parts[0], pattern->label, around);
    else
        compile_node(compiler, pattern->label, pattern->parts[0], around);
}

static void compile_named(Compiler *compiler, const ClewStatement *chain, Surroundings around) {
    around.view = clew_views_narrow(compiler->views, around.view, chain->filter, &compiler->error);
    compile_node(compiler, chain->name.text, chain->pattern, around);
}

static void compile_sequence(Compiler *compiler, const ClewPattern *pattern, Surroundings around) {
    for (guint i = 0; i < pattern->n_parts; i++)
        compile(compiler, pattern->parts[i], around);
    for (guint i = 0; i < pattern->n_parts; i++)
        if (pattern->parts[i]->kind == CLEW_PATTERN_FOLLOW)
            emit_opcode(compiler, CLEW_DO_END_FOLLOW);
}

static void compile_choice(Compiler *compiler, const ClewPattern *pattern, Surroundings around) {
    g_autoptr(GArray) exits = clew_ids_new();
    for (guint i = 0; i + 1 < pattern->n_parts; i++) {
        guint32 split = emit_opcode(compiler, CLEW_DO_SPLIT);
        compile(compiler, pattern->parts[i], around);
        clew_ids_add(exits, emit_opcode(compiler, CLEW_DO_JUMP));
        finish_split(compiler, split, FALSE);
    }
    compile(compiler, pattern->parts[pattern->n_parts - 1], around);
    for (guint i = 0; i < exits->len; i++)
        at(compiler, clew_ids_get(exits, i))->target = here(compiler);
}

/* X+ enters the loop at its body and X* at its split, so the body is there only once. */
static void compile_loop(Compiler *compiler, const ClewPattern *pattern, Surroundings around) {
    around.loop++;
    compiler->program->repeats = TRUE;
    guint32 entry = emit(
        compiler,
        (ClewInstruction){.opcode = CLEW_DO_ENTER_LOOP, .loop = around.loop, .pattern = pattern});
    guint32 split = emit_opcode(compiler, CLEW_DO_SPLIT);
    emit(compiler, (ClewInstruction){.opcode = CLEW_DO_BEGIN_ROUND, .loop = around.loop});
    at(compiler, entry)->target = pattern->repeat == CLEW_REPEAT_PLUS ? here(compiler) : split;
    compile(compiler, pattern->parts[0], around);
    emit(compiler,
         (ClewInstruction){.opcode = CLEW_DO_END_ROUND, .loop = around.loop, .target = split});
    finish_split(compiler, split, pattern->repeat == CLEW_REPEAT_LAZY);
}

static void compile_counted(Compiler *compiler, const ClewPattern *pattern, Surroundings around) {
    ClewValue count = pattern->expr->value;
    guint64 copies = count.kind == CLEW_INT ? (guint64)count.integer : USUAL_COUNT;
    around.copies = MIN(around.copies * CLAMP(copies, 1, HEAVIEST_WEIGHT), HEAVIEST_WEIGHT);
    emit(compiler, (ClewInstruction){.opcode = CLEW_DO_BEGIN_COUNT, .pattern = pattern});
    guint32 test = emit_opcode(compiler, CLEW_DO_COUNT_DOWN);
    compile(compiler, pattern->parts[0], around);
    emit_jump(compiler, test);
    at(compiler, test)->target = here(compiler);
}

static void compile_repeat(Compiler *compiler, const ClewPattern *pattern, Surroundings around) {
    if (pattern->repeat == CLEW_REPEAT_COUNTED) {
        compile_counted(compiler, pattern, around);
    } else if (pattern->repeat == CLEW_REPEAT_OPTIONAL) {
        guint32 split = emit_opcode(compiler, CLEW_DO_SPLIT);
        compile(compiler, pattern->parts[0], around);
        finish_split(compiler, split, FALSE);
    } else {
        compile_loop(compiler, pattern, around);
    }
}

static void compile_shuffle(Compiler *compiler, const ClewPattern *pattern, Surroundings around) {
    guint64 bound_before = compiler->labels_bound;
    compiler->labels_bound = 0;
    guint32 shuffle =
        emit(compiler,
             (ClewInstruction){.opcode = CLEW_DO_SHUFFLE, .pattern = pattern, .view = around.view});
    for (guint i = 0; i < pattern->n_parts; i++) {
        guint32 operand = emit_opcode(compiler, CLEW_DO_OPERAND);
        compile(compiler, pattern->parts[i], around);
        emit_opcode(compiler, CLEW_DO_ACCEPT);
        at(compiler, operand)->target = here(compiler);
    }
    at(compiler, shuffle)->target = here(compiler);
    at(compiler, shuffle)->labels = compiler->labels_bound;
    compiler->labels_bound |= bound_before;
}

static void compile(Compiler *compiler, const ClewPattern *pattern, Surroundings around) {
    if (compiler->error)
        return;
    compiler->program->weight += around.copies;
    switch (pattern->kind) {
    case CLEW_PATTERN_EVENT:
        compile_event(compiler, pattern, 0, around);
        break;
    case CLEW_PATTERN_NAMED:
        compile_named(compiler, pattern->definition, around);
        break;
    case CLEW_PATTERN_LABEL:
        compile_label(compiler, pattern, around);
        break;
    case CLEW_PATTERN_SEQUENCE:
        compile_sequence(compiler, pattern, around);
        break;
    case CLEW_PATTERN_FOLLOW:
        emit_opcode(compiler, CLEW_DO_FOLLOW);
        break;
    case CLEW_PATTERN_CHOICE:
        compile_choice(compiler, pattern, around);
        break;
    case CLEW_PATTERN_SHUFFLE:
        compile_shuffle(compiler, pattern, around);
        break;
    case CLEW_PATTERN_REPEAT:
        compile_repeat(compiler, pattern, around);
        break;
    case CLEW_PATTERN_RETURN:
        emit_opcode(compiler, CLEW_DO_MARK);
        compile(compiler, pattern->parts[0], around);
        emit_opcode(compiler, CLEW_DO_RETURN);
        break;
    default:
        g_assert_not_reached();
    }
}

/* With these marked, a trailing X* keeps one choice however many rounds it has. */
static void mark_sure_exits(Compiler *compiler) {
    guint32 last = here(compiler) - 1;
    g_autofree guint64 *sure = clew_bits_new(last);
    clew_bits_set(sure, last);
    for (guint32 pc = last; pc-- > 0;) {
        ClewInstruction *instruction = at(compiler, pc);
        if ((instruction->opcode == CLEW_DO_CLOSE && clew_bits_get(sure, pc + 1)) ||
            (instruction->opcode == CLEW_DO_JUMP && clew_bits_get(sure, instruction->target)))
            clew_bits_set(sure, pc);
        instruction->cannot_fail =
            instruction->opcode == CLEW_DO_SPLIT && clew_bits_get(sure, instruction->alternative);
    }
}

ClewProgram *clew_program_compile(const ClewStatement *statement, ClewViews *views,
                                  const ClewView *view, ClewTreeBuilder *builder, GError **error) {
    g_autoptr(ClewProgram) program = g_new0(ClewProgram, 1);
    program->code = g_array_new(FALSE, FALSE, sizeof(ClewInstruction));
    program->labels = statement->labels_read;
    program->jumps = (statement->pattern->holds & (CLEW_HOLDS_FOLLOW | CLEW_HOLDS_RETURN)) != 0;
    program->span = statement->pattern->span;
    Compiler compiler = {.program = program, .views = views, .builder = builder};
    compile(&compiler, statement->pattern, (Surroundings){.view = view, .copies = 1});
    if (compiler.error) {
        g_propagate_error(error, compiler.error);
        return NULL;
    }
    emit_opcode(&compiler, CLEW_DO_ACCEPT);
    mark_sure_exits(&compiler);
    program->weight = MIN(program->weight, MAX(HEAVIEST_WEIGHT, program->code->len));
    return g_steal_pointer(&program);
}

void clew_program_free(ClewProgram *program) {
    g_array_unref(program->code);
    g_free(program);
}
