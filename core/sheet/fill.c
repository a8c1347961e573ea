/* Computes a formula at all its anchors, on several cores where that is safe and pays. */
#include "base/parallel.h"
#include "sheet/frame.h"

/* Batches do not depend on the number of workers, so neither does which error is met first. */
enum { LEAST_NODES = 1 << 16, LEAST_BATCHES = 32, LARGEST_BATCH = 1 << 14 };

/* One worker, and the values of its latest batch. */
typedef struct {
    ClewEval *eval;
    GError *error;
    ClewValue *anchors;
    gint64 *codes;
    guint8 *kinds;
    guint32 count;
    ClewValue *others; /* the values that have no code */
    gboolean has_others;
    ClewArena arena;
} Batch;

typedef struct {
    ClewFormula *formula;
    ClewEval *eval;
    guint32 batch_size;
    Batch batches[CLEW_MOST_WORKERS];
    ClewProgress progress; /* the caller's, for one thread at a time */
    GMutex lock;
} Filling;

static gboolean store_value(ClewValue anchor, ClewValue value, gpointer data, GError **error) {
    ClewFormula *formula = data;
    clew_column_set(&formula->values, clew_id_set_rank(formula->anchors, anchor.id), value);
    return clew_check_list_size(&formula->values.arena, error);
}

static gboolean keep_value(ClewValue anchor G_GNUC_UNUSED, ClewValue value, gpointer data,
                           GError **error) {
    Batch *batch = data;
    guint32 row = batch->count++;
    batch->kinds[row] = (guint8)value.kind;
    batch->codes[row] = value.kind == CLEW_NIL      ? CLEW_NIL_CODE
                        : value.kind == CLEW_STRING ? value.string
                                                    : value.integer;
    if (value.kind == CLEW_NIL || (value.kind <= CLEW_STRING && batch->codes[row] != CLEW_NIL_CODE))
        return TRUE;
    batch->kinds[row] = CLEW_LIST;
    batch->others[row] = clew_value_copy(value, &batch->arena);
    batch->has_others = TRUE;
    return clew_check_list_size(&batch->arena, error);
}

static void prepare_batch(gpointer data, guint worker, guint item) {
    Filling *filling = data;
    const ClewFormula *formula = filling->formula;
    Batch *batch = &filling->batches[worker];
    guint32 first = item * filling->batch_size;
    guint n = MIN(filling->batch_size, formula->anchors->count - first);
    guint32 node = clew_id_set_nth(formula->anchors, first);
    for (guint i = 0; i < n; i++, node = clew_id_set_next(formula->anchors, node + 1))
        batch->anchors[i] = clew_node(formula->tree, node);
    batch->count = 0;
    batch->has_others = FALSE;
    clew_arena_reset(&batch->arena);
    clew_eval_each(batch->eval, formula->statement->expr, batch->anchors, n, keep_value, batch,
                   &batch->error);
}

static ClewValue value_at(const Batch *batch, guint32 row) {
    if (batch->kinds[row] == CLEW_LIST)
        return batch->others[row];
    if (batch->kinds[row] == CLEW_STRING)
        return clew_string((ClewQuark)batch->codes[row]);
    return batch->kinds[row] == CLEW_NIL
               ? clew_nil()
               : (ClewValue){batch->kinds[row], .integer = batch->codes[row]};
}

static gboolean commit_batch(gpointer data, guint worker, guint item, GError **error) {
    Filling *filling = data;
    ClewColumn *values = &filling->formula->values;
    Batch *batch = &filling->batches[worker];
    guint32 first = item * filling->batch_size;
    if (batch->error) {
        g_propagate_error(error, g_steal_pointer(&batch->error));
        return FALSE;
    }
    if (!batch->has_others)
        clew_column_append(values, first, (ClewCodes){batch->codes, batch->kinds, batch->count});
    for (guint32 row = 0; batch->has_others && row < batch->count; row++)
        clew_column_set(values, first + row, value_at(batch, row));
    clew_eval_take_misses(filling->eval, batch->eval);
    return clew_check_list_size(&values->arena, error) &&
           clew_progress_step(&filling->progress, "Computing",
                              (double)first / filling->formula->anchors->count, error);
}

static void report_in_turn(const char *stage, double fraction, gpointer data) {
    Filling *filling = data;
    g_mutex_lock(&filling->lock);
    clew_progress_step(filling->eval->context.progress, stage, fraction, NULL);
    g_mutex_unlock(&filling->lock);
}

static Batch new_batch(const Filling *filling) {
    ClewContext context = {filling->eval->context.history, filling->eval->context.sheet,
                           &filling->progress};
    Batch batch = {clew_eval_new(&context), .anchors = g_new(ClewValue, filling->batch_size),
                   .codes = g_new(gint64, filling->batch_size),
                   .kinds = g_new(guint8, filling->batch_size),
                   .others = g_new(ClewValue, filling->batch_size)};
    batch.eval->formula = filling->formula;
    return batch;
}

static void clear_batch(Batch *batch) {
    clew_eval_free(batch->eval);
    g_clear_error(&batch->error);
    g_free(batch->anchors);
    g_free(batch->codes);
    g_free(batch->kinds);
    g_free(batch->others);
    clew_arena_clear(&batch->arena);
}

static gboolean fill_in_batches(ClewFormula *formula, ClewEval *eval, GError **error) {
    const ClewProgress *progress = eval->context.progress;
    guint32 count = formula->anchors->count;
    Filling filling = {
        formula, eval, CLAMP(count / LEAST_BATCHES, 1, LARGEST_BATCH),
        .progress = {progress ? progress->cancellable : NULL, report_in_turn, &filling}};
    guint n_batches = (count + filling.batch_size - 1) / filling.batch_size;
    ClewPipeline pipeline = {n_batches, clew_count_workers(n_batches), prepare_batch, commit_batch,
                             &filling};
    g_mutex_init(&filling.lock);
    for (guint i = 0; i < pipeline.n_workers; i++)
        filling.batches[i] = new_batch(&filling);
    gboolean is_filled = clew_pipeline_run(&pipeline, error);
    for (guint i = 0; i < pipeline.n_workers; i++)
        clear_batch(&filling.batches[i]);
    g_mutex_clear(&filling.lock);
    return is_filled;
}

/* A formula that is not ready is computed by whoever first reads it, which only one thread may do.
 */
static gboolean reads_only_ready(const ClewFormula *formula, const ClewSheet *sheet) {
    for (guint i = 0; i < sheet->formulas->len; i++) {
        const ClewFormula *other = sheet->formulas->pdata[i];
        if (other != formula && other->state != CLEW_FORMULA_READY &&
            clew_ids_contain(formula->statement->attributes, other->name))
            return FALSE;
    }
    return TRUE;
}

gboolean clew_formula_fill(ClewFormula *formula, ClewEval *eval, GError **error) {
    if (formula->tree->n_nodes >= LEAST_NODES && reads_only_ready(formula, eval->context.sheet))
        return fill_in_batches(formula, eval, error);
    return clew_eval_nodes(eval, formula->statement->expr, formula->tree, formula->anchors,
                           store_value, formula, error);
}
