/* Columns, packed or not and with a buffer or without, hold what a plain array does. */
#include "base/containers/column-buffer.h"
#include "base/containers/ids.h"
#include "support.h"

enum { N_ROWS = 12000, N_SEEDS = 150, PACKED = CLEW_ROWS_A_PACKED_BLOCK };

typedef struct {
    GRand *rand;
    ClewColumn column;
    gint64 expected[N_ROWS];
    guint32 count;
} Trial;

static guint32 below(const Trial *trial, guint32 limit) {
    return (guint32)g_rand_int_range(trial->rand, 0, (gint32)MAX(limit, 1));
}

static gint64 any_code(const Trial *trial) {
    gint64 code = (gint64)g_rand_int(trial->rand) << 28 >> below(trial, 60);
    return below(trial, 8) == 0 ? CLEW_NIL_CODE : below(trial, 2) ? code : -code;
}

static ClewValue value_of(gint64 code) {
    return code == CLEW_NIL_CODE ? clew_nil() : clew_int(code);
}

/* A constant, a loop, a counter, a gap, or noise. */
static void append_stretch(Trial *trial) {
    guint32 count = 1 + below(trial, MIN(N_ROWS - trial->count, 6000));
    guint32 shape = below(trial, 5);
    gint64 start = below(trial, 2) ? 7 : any_code(trial) / 2;
    gint64 *codes = trial->expected + trial->count;
    for (guint32 i = 0; i < count; i++)
        codes[i] = shape == 0   ? start
                   : shape == 1 ? start + i % 2
                   : shape == 2 ? start + i
                   : shape == 3 ? CLEW_NIL_CODE
                                : any_code(trial);
    if (shape == 0)
        clew_column_append_run(&trial->column, trial->count, start, count, CLEW_INT);
    else
        clew_column_append_codes(&trial->column, trial->count, codes, count, CLEW_INT);
    trial->count += count;
}

static void change_rows(Trial *trial) {
    for (guint32 n = below(trial, 6); n > 0; n--) {
        guint32 row = below(trial, trial->count);
        trial->expected[row] = below(trial, 2) ? 8 : any_code(trial);
        clew_column_set(&trial->column, row, value_of(trial->expected[row]));
    }
    if (!trial->column.packs || below(trial, 2))
        return;
    guint32 from = below(trial, trial->count);
    guint32 to = from + below(trial, trial->count - from + 1);
    clew_column_shift(&trial->column, from, to, -1000);
    for (guint32 row = from; row < to; row++)
        trial->expected[row] -= trial->expected[row] == CLEW_NIL_CODE ? 0 : 1000;
}

static void assert_holds(const Trial *trial) {
    gint64 codes[N_ROWS];
    guint32 rows[PACKED];
    clew_column_read(&trial->column, 0, N_ROWS, codes);
    for (guint32 row = 0; row < N_ROWS; row++)
        g_assert_cmpint(codes[row], ==, trial->expected[row]);
    for (guint32 span = 1; span < N_ROWS; span *= 20) {
        guint32 from = below(trial, N_ROWS - span);
        for (guint32 i = 0; i < PACKED; i++)
            rows[i] = below(trial, 4) ? from + below(trial, span) : CLEW_NONE;
        clew_column_gather(&trial->column, rows, PACKED, codes);
        for (guint32 i = 0; i < PACKED; i++) {
            gint64 expected = rows[i] == CLEW_NONE ? CLEW_NIL_CODE : trial->expected[rows[i]];
            g_assert_cmpint(codes[i], ==, expected);
            g_assert_cmpint(clew_column_code(&trial->column, rows[i]), ==, expected);
        }
    }
}

static void fill_by_stretches(Trial *trial) {
    while (trial->count < N_ROWS) {
        append_stretch(trial);
        change_rows(trial);
    }
}

static void fill_through_buffer(Trial *trial) {
    ClewColumnBuffer buffer = {0};
    for (guint32 next = 0; next < N_ROWS; next += below(trial, 500) ? 1 : 700) {
        gboolean is_usual = below(trial, 100) > 0;
        guint32 row = is_usual ? next : next - below(trial, MIN(next, 600));
        trial->expected[row] = is_usual ? row % 3 : any_code(trial);
        clew_column_buffer_set(&buffer, &trial->column, row, value_of(trial->expected[row]));
    }
    clew_column_buffer_flush(&buffer, &trial->column);
}

static void reverse(Trial *trial) {
    guint32 sources[N_ROWS];
    g_autofree gint64 *before = g_memdup2(trial->expected, sizeof trial->expected);
    for (guint32 row = 0; row < N_ROWS; row++) {
        sources[row] = N_ROWS - 1 - row;
        trial->expected[row] = before[sources[row]];
    }
    clew_column_reorder(&trial->column, sources, N_ROWS);
}

static void test_against_array(void) {
    for (guint32 seed = 0; seed < N_SEEDS; seed++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
        Trial trial = {rand};
        for (guint32 row = 0; row < N_ROWS; row++)
            trial.expected[row] = CLEW_NIL_CODE;
        if (seed % 3)
            clew_column_pack(&trial.column);
        (seed % 5 ? fill_by_stretches : fill_through_buffer)(&trial);
        assert_holds(&trial);
        reverse(&trial);
        assert_holds(&trial);
        clew_column_clear(&trial.column);
    }
}

/* A shared block is left as it is when one of its users changes. */
static void test_loops_take_no_room(void) {
    enum { N_BLOCKS = 1000 };
    ClewColumn column = {0};
    gint64 codes[PACKED];
    clew_column_pack(&column);
    for (guint32 block = 0; block < N_BLOCKS; block++) {
        for (guint32 i = 0; i < PACKED; i++)
            codes[i] = 3 * (gint64)(block * PACKED + i);
        clew_column_append_codes(&column, block * PACKED, codes, PACKED, CLEW_INT);
    }
    g_assert_cmpuint(column.n_units, <, N_BLOCKS / 20);
    clew_column_set(&column, 500 * PACKED, clew_int(3 * 500 * PACKED + 1));
    for (guint32 row = 0; row < N_BLOCKS * PACKED; row++)
        g_assert_cmpint(clew_column_code(&column, row), ==, 3 * row + (row == 500 * PACKED));
    clew_column_clear(&column);
}

static void test_buffer_takes_any_value(void) {
    const ClewValue values[] = {clew_int(4), clew_string(clew_intern("four")), clew_real(0.5),
                                clew_nil(), clew_int(G_MININT64)};
    ClewColumn column = {0};
    ClewColumnBuffer buffer = {0};
    for (guint32 row = 0; row < 3 * PACKED; row++) {
        clew_column_buffer_set(&buffer, &column, row, clew_int(1));
        clew_column_buffer_set(&buffer, &column, row, values[row % G_N_ELEMENTS(values)]);
    }
    clew_column_buffer_flush(&buffer, &column);
    for (guint32 row = 0; row < 3 * PACKED; row++) {
        ClewValue own = clew_column_get(&column, row);
        const ClewValue *expected = &values[row % G_N_ELEMENTS(values)];
        g_assert_true(own.kind == expected->kind && clew_value_equal(&own, expected));
    }
    clew_column_clear(&column);
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/columns/against-array", test_against_array);
    g_test_add_func("/columns/loops", test_loops_take_no_room);
    g_test_add_func("/columns/buffer", test_buffer_takes_any_value);
    return test_run();
}
