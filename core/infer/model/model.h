/* What a run does, as rules: a form whose letters are phases, and for each phase what each rank
 * does in one round of it. */
#pragma once

#include "base/containers/flat-map.h"
#include "infer/model/form.h"
#include "infer/model/rounds.h"
#include "infer/rules/grid.h"

/* So many rounds may be alike by chance. */
enum { CLEW_FEW_ROUNDS = 2 };

/* What all rounds of a phase have in common. */
typedef enum { CLEW_SAME_PEERS, CLEW_SAME_SYMBOLS, CLEW_IRREGULAR } ClewRegularity;

typedef enum {
    CLEW_TOLERANT, /* what one rank does otherwise in one round is left out of the rules */
    CLEW_STRICT,
    CLEW_PLAIN, /* strict, with one phase for each family */
    CLEW_N_RIGOURS,
} ClewRigour;

typedef struct {
    guint32 family;
    ClewRegularity regularity;

    GArray *rounds;      /* those that are alike, or all if it is irregular */
    guint32 typical;     /* one of them */
    ClewStack path;      /* down to the innermost routine that has all its symbols */
    GPtrArray *patterns; /* ClewRoundPattern: one, or one for servers and one for clients */
} ClewPhase;

typedef struct ClewModel {
    const ClewHistory *history;
    const ClewSpelling *spelling;
    ClewRigour rigour;
    gboolean has_symptom;  /* of a fault; see clew_has_symptom() */
    gboolean has_oddities; /* something was left out */
    ClewKinship *kin;
    ClewRounds rounds;
    GArray *string;  /* the phase of each round */
    guint32 n_whole; /* rounds before the first that a rank broke off in; CLEW_NONE if none did */
    GPtrArray *phases;
    ClewFlatMap value_rules; /* see values.h */
    ClewGrid grid;
    ClewForm *form;
    const ClewForm *main_loop; /* the outermost with the most events, or NULL */
} ClewModel;

/* Whether a run broke off or left a message unread. If it did not, then every send had its receive,
 * and so was meant. */
gboolean clew_has_symptom(const ClewHistory *history);

/* Fails only if it is cancelled. The spelling must outlive it. */
ClewModel *clew_model_new(const ClewSpelling *spelling, ClewRigour rigour,
                          const ClewProgress *progress, GError **error);
void clew_model_free(ClewModel *model);

/* About how many events a part of the form takes. */
guint64 clew_model_weigh(const ClewModel *model, const ClewForm *form);

static inline const ClewPhase *clew_phase(const ClewModel *model, guint32 letter) {
    return model->phases->pdata[letter];
}

static inline gboolean clew_phase_is_dynamic(const ClewModel *model, const ClewPhase *phase) {
    return model->kin[phase->family].is_dynamic;
}

/* The symbol with which its typical round begins. */
static inline const ClewCallSymbol *clew_phase_symbol(const ClewModel *model, guint32 letter) {
    const ClewRound *round = clew_round_at(&model->rounds, clew_phase(model, letter)->typical);
    return clew_symbol_at(model->spelling, clew_share_at(&model->rounds, round->first)->start);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewModel, clew_model_free)
