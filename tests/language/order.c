/* Compares the bounded searches with a transitive closure, on seeded random histories. */
#include "export/export.h"
#include "formats/formats.h"
#include "model.h"

enum { N_HISTORIES = 1500, N_QUESTIONS = 12 };

static GArray *random_events(const Model *model, GRand *rand) {
    GArray *events = clew_ids_new();
    for (int n = g_rand_int_range(rand, 1, 4); n > 0; n--)
        clew_ids_add(events, (guint32)g_rand_int_range(rand, 0, model->n_events));
    return events;
}

static Mask later_on_same_process(const Model *model, Mask events) {
    Mask later = 0;
    for (int event = 1; event < model->n_events; event++)
        if ((events | later) & BIT(event - 1) &&
            model->events[event].pid == model->events[event - 1].pid)
            later |= BIT(event);
    return later;
}

static int fewest_crossings(const Model *model, Mask from, Mask to) {
    Mask reached = later_on_same_process(model, from);
    int crossings = 0;
    for (; !(reached & to); crossings++) {
        for (Mask rest = reached | from; rest; rest &= rest - 1)
            reached |= model->crossings[clew_lowest_bit(rest)];
        reached |= later_on_same_process(model, reached);
    }
    return crossings;
}

static void check_witness(const Model *model, const GArray *path, Mask from, Mask to) {
    g_assert_cmpint(path->len > 0, ==, (model_future(model, from) & to) != 0);
    if (path->len == 0)
        return;
    g_assert_true(from & BIT(clew_ids_get(path, 0)));
    g_assert_true(to & BIT(clew_ids_get(path, path->len - 1)));
    int crossings = 0;
    for (guint i = 1; i < path->len; i++) {
        guint32 earlier = clew_ids_get(path, i - 1);
        Mask later = BIT(clew_ids_get(path, i));
        if (later_on_same_process(model, BIT(earlier)) & later)
            continue;
        g_assert_true(model->crossings[earlier] & later);
        crossings++;
    }
    g_assert_cmpint(crossings, ==, fewest_crossings(model, from, to));
}

static void check_cuts(const Model *model, ClewOrder *order, const GArray *events) {
    Mask own = mask_of_events(events);
    Mask after = own;
    for (int event = 0; event < model->n_events; event++)
        after |= model->future[event] & own ? BIT(event) : 0;
    Mask expected[] = {
        [CLEW_CUT_BEFORE] = after & ~own & ~model_future(model, own), [CLEW_CUT_AFTER] = after};
    for (ClewCutSide side = CLEW_CUT_BEFORE; side <= CLEW_CUT_AFTER; side++) {
        g_autoptr(GArray) cut = clew_order_cut(order, events, side);
        Mask kept = 0;
        for (int pid = 0; pid < model->n_procs; pid++)
            kept |= (BIT(clew_ids_get(cut, (gsize)pid)) - 1) << model->first[pid];
        g_assert_cmphex(kept, ==, expected[side]);
    }
}

static void check_entangled(const Model *model, ClewOrder *order, GRand *rand) {
    g_autoptr(GPtrArray) sets = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (int i = 0; i < 3; i++)
        g_ptr_array_add(sets, random_events(model, rand));
    Mask expected = 0;
    for (guint i = 0; i < sets->len; i++)
        for (guint j = 0; j < sets->len; j++)
            if (i != j &&
                model_relate(model, mask_of_events(sets->pdata[i]), mask_of_events(sets->pdata[j])))
                expected |= BIT(i);
    g_autoptr(GArray) entangled = clew_order_find_entangled(order, sets);
    g_assert_cmphex(mask_of_events(entangled), ==, expected);
}

static void test_against_closure(void) {
    guint seen[4] = {0};
    for (guint32 seed = 0; seed < N_HISTORIES; seed++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
        g_autoptr(Model) model = model_new(rand, g_rand_int_range(rand, 4, 45));
        g_autoptr(ClewOrder) order = clew_order_new(model->history);
        for (int i = 0; i < N_QUESTIONS; i++) {
            g_autoptr(GArray) a = random_events(model, rand);
            g_autoptr(GArray) b = random_events(model, rand);
            ClewRelation relation = model_relate(model, mask_of_events(a), mask_of_events(b));
            if (clew_order_relate(order, a, b) != relation)
                g_error("seed %u, question %d: not %s in %s", seed, i, clew_relation_name(relation),
                        model->table);
            seen[relation]++;
            g_autoptr(GArray) witness = clew_order_witness(order, a, b);
            check_witness(model, witness, mask_of_events(a), mask_of_events(b));
            check_cuts(model, order, a);
            check_entangled(model, order, rand);
        }
    }
    for (gsize i = 0; i < G_N_ELEMENTS(seen); i++)
        g_assert_cmpuint(seen[i], >, N_HISTORIES);
}

static void check_every_pair(const Model *model, const ClewHistory *history) {
    g_autoptr(ClewOrder) order = clew_order_new(history);
    for (ClewEvent a = 0; a < history->n_events; a++) {
        for (ClewEvent b = 0; b < history->n_events; b++) {
            GArray from = {(char *)&a, 1};
            GArray to = {(char *)&b, 1};
            g_assert_cmpint(clew_order_relate(order, &from, &to), ==,
                            model_relate(model, BIT(a), BIT(b)));
            if (model->future[a] & BIT(b))
                g_assert_cmpuint(history->logical[a], <=, history->logical[b]);
        }
    }
}

static void test_export_keeps_the_order(void) {
    for (guint32 seed = 0; seed < N_HISTORIES / 5; seed++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
        g_autoptr(Model) model = model_new(rand, g_rand_int_range(rand, 4, 45));
        g_assert_true(clew_export_events(model->history, "export.csv", NULL, NULL));
        g_autoptr(ClewHistory) again = clew_history_open("export.csv", NULL, NULL);
        g_assert_cmpint(again->n_events, ==, model->n_events);
        check_every_pair(model, model->history);
        check_every_pair(model, again);
    }
}

/* Every rank marks the time before and after an Alltoallv between the even and the odd ranks, in
 * which only rank 0 has a list. */
static void test_large_groups(void) {
    enum { N_RANKS = 20000 };
    g_autoptr(GString) table =
        g_string_new("clew:facts,pid,type,name,comm,clew:neighbours\n\"intercomm");
    for (int i = 0; i < N_RANKS; i++)
        g_string_append_printf(table, "%c%d", i % (N_RANKS / 2) ? ',' : ' ',
                               2 * i % N_RANKS + 2 * i / N_RANKS);
    g_string_append(table, " bridge\"\n");
    for (int pid = 0; pid < N_RANKS; pid++)
        g_string_append_printf(table, ",%d,P\n,%d,C,alltoallv,bridge,%s\n,%d,P\n", pid, pid,
                               pid ? "" : "{3}", pid);
    g_autoptr(ClewHistory) history = test_open_table(table->str);
    g_assert_cmpuint(history->launches->len + history->neighbour_edges->len, <, 2 * N_RANKS);
    g_autoptr(ClewOrder) order = clew_order_new(history);
    for (guint32 pid = 0; pid < 4; pid++) {
        GArray after = {(char *)&(ClewEvent){3 * pid + 2}, 1};
        g_autoptr(GArray) past = clew_order_cut(order, &after, CLEW_CUT_AFTER);
        for (guint32 other = 0; other < N_RANKS; other++) {
            gboolean is_source = pid ? (pid + other) % 2 == 1 : other == 3;
            g_assert_cmpuint(clew_ids_get(past, other), ==, other == pid ? 3 : (guint)is_source);
        }
    }
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/order/against-closure", test_against_closure);
    g_test_add_func("/order/export", test_export_keeps_the_order);
    g_test_add_func("/order/large-groups", test_large_groups);
    return test_run();
}
