/* A chain compiled for the machine in match/machine.h, with its names written out. */
#pragma once

#include "match/views.h"
#include "tree/tree-builder.h"

typedef enum {
    CLEW_DO_TAKE, /* the next event, as a leaf */
    CLEW_DO_OPEN, /* a node */
    CLEW_DO_CLOSE,
    CLEW_DO_SPLIT, /* go to `target`, and if that fails to `alternative` */
    CLEW_DO_JUMP,
    CLEW_DO_ENTER_LOOP,  /* a jump */
    CLEW_DO_BEGIN_ROUND, /* of a repetition; it has to take an event before END_ROUND */
    CLEW_DO_END_ROUND,
    CLEW_DO_BEGIN_COUNT,
    CLEW_DO_COUNT_DOWN, /* at zero, go to `target` */
    CLEW_DO_FOLLOW,
    CLEW_DO_END_FOLLOW, /* ends the sequence that a FOLLOW stands in */
    CLEW_DO_MARK,
    CLEW_DO_RETURN,
    CLEW_DO_SHUFFLE, /* an OPERAND follows for each; then go to `target` */
    CLEW_DO_OPERAND, /* its code follows, up to an ACCEPT; `target` is the next one */
    CLEW_DO_ACCEPT,
} ClewOpcode;

typedef struct {
    ClewOpcode opcode;
    guint32 target;
    guint32 alternative;
    guint16 kind;         /* of the node that it makes */
    guint16 loop;         /* how deeply its repetition is nested, from 1 */
    gboolean cannot_fail; /* a SPLIT whose alternative goes straight to the chain's end */
    guint64 labels;       /* of `labels`, those that a TAKE or SHUFFLE binds */
    const ClewPattern *pattern;
    const ClewView *view;
} ClewInstruction;

typedef struct {
    GArray *code;
    const GArray *labels; /* the quarks of those that guards read */
    gboolean jumps;       /* with @ or <: :>, taken events can lie ahead */
    gboolean repeats;     /* it has a * or + */
    guint64 weight;       /* its length with counted repetitions written out, roughly */
    ClewSpan span;
} ClewProgram;

/* Compiles the pattern of a p-chain or matchchain. `view` includes the statement's filter. */
ClewProgram *clew_program_compile(const ClewStatement *statement, ClewViews *views,
                                  const ClewView *view, ClewTreeBuilder *builder, GError **error);
void clew_program_free(ClewProgram *program);

static inline const ClewInstruction *clew_program_at(const ClewProgram *program, guint32 pc) {
    return &g_array_index(program->code, ClewInstruction, pc);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewProgram, clew_program_free)
