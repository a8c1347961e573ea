#include "simulator.h"

typedef struct {
    int source;
    int tag;
    int bytes;
    guint id;
} Message;

typedef struct {
    const GArray *calls;
    guint next;
    guint n_made;
    int last_source;
    GArray *inbox;
    GString *rows;
} Rank;

typedef struct {
    Setting setting;
    Rank *ranks;
    int n_ranks;
    guint n_messages;
} World;

static const Call *call_at(const Rank *rank, guint i) {
    return i < rank->calls->len ? &g_array_index(rank->calls, Call, i) : NULL;
}

static void add_number(GString *row, int number) {
    g_string_append_printf(row, number < 0 ? "," : ",%d", number);
}

/* `actual` has the values that the call came to have. A pending call has no id. */
static void add_row(World *world, int pid, const Call *call, Call actual, const char *id) {
    GString *row = world->ranks[pid].rows;
    g_string_append_printf(row, "%d,%c", pid, actual.type);
    add_number(row, actual.peer);
    add_number(row, actual.tag);
    add_number(row, actual.bytes);
    g_string_append_printf(row, ",%s,%s,%d,%d,", call->name ? call->name : "", id ? id : "", !id,
                           call->type == 'R' && (call->peer == ANY || call->tag == ANY));
    if (world->setting.has_sites)
        g_string_append_printf(row, "solver.c:%d", call->line);
    g_string_append_c(row, '\n');
}

static void send(World *world, int pid, const Call *call) {
    Call actual = *call;
    actual.peer = call->peer == LAST_SOURCE ? world->ranks[pid].last_source : call->peer;
    Message message = {pid, call->tag, call->bytes, world->n_messages++};
    g_autofree char *id = g_strdup_printf("m%u", message.id);
    g_array_append_val(world->ranks[actual.peer].inbox, message);
    add_row(world, pid, call, actual, id);
}

static gboolean take_message(GArray *inbox, const Call *call, Message *message) {
    for (guint i = 0; i < inbox->len; i++) {
        *message = g_array_index(inbox, Message, i);
        if ((call->peer == ANY || call->peer == message->source) &&
            (call->tag == ANY || call->tag == message->tag)) {
            g_array_remove_index(inbox, i);
            return TRUE;
        }
    }
    return FALSE;
}

static guint count_batch(const Rank *rank) {
    guint count = 1;
    while (call_at(rank, rank->next + count - 1)->waits_with_next)
        count++;
    return count;
}

/* Returns how many calls it gets past. */
static guint receive(World *world, int pid) {
    Rank *rank = &world->ranks[pid];
    guint count = count_batch(rank);
    g_autoptr(GArray) inbox = g_array_copy(rank->inbox);
    Message message = {0};
    for (guint i = 0; i < count; i++)
        if (!take_message(inbox, call_at(rank, rank->next + i), &message))
            return 0;
    for (guint i = 0; i < count; i++) {
        const Call *call = call_at(rank, rank->next + i);
        take_message(rank->inbox, call, &message);
        g_autofree char *id = g_strdup_printf("m%u", message.id);
        add_row(world, pid, call, (Call){'R', message.source, message.tag, message.bytes}, id);
        rank->last_source = message.source;
    }
    int exit_tag = call_at(rank, rank->next)->exit_tag;
    while (exit_tag && exit_tag == message.tag && call_at(rank, rank->next + count) &&
           call_at(rank, rank->next + count)->iteration != OUTSIDE_LOOP)
        count++;
    return count;
}

static Call part_in(const Call *call, int pid) {
    Call part = *call;
    if (call->type == 'M' && pid > 0)
        part.type = 'R';
    return part;
}

/* Ranks in different collectives hang. */
static gboolean meet(World *world, const Call *call) {
    for (int pid = 0; pid < world->n_ranks; pid++) {
        const Call *own = call_at(&world->ranks[pid], world->ranks[pid].next);
        if (!own || own->type != call->type ||
            (own->name != call->name && !g_str_equal(own->name, call->name)))
            return FALSE;
    }
    g_autofree char *id = g_strdup_printf("c%u", world->n_messages++);
    for (int pid = 0; pid < world->n_ranks; pid++) {
        Rank *rank = &world->ranks[pid];
        const Call *own = call_at(rank, rank->next++);
        add_row(world, pid, own, part_in(own, pid), id);
        rank->n_made = rank->next;
    }
    return TRUE;
}

static gboolean step(World *world, int pid) {
    Rank *rank = &world->ranks[pid];
    const Call *call = call_at(rank, rank->next);
    if (!call || call->type == 'C' || call->type == 'M')
        return call && meet(world, call);
    guint count = call->type == 'R' ? receive(world, pid) : 1;
    if (call->type == 'W')
        send(world, pid, call);
    else if (call->type == 'P')
        add_row(world, pid, call, *call, "");
    if (count > 0)
        rank->n_made = rank->next + (call->exit_tag ? 1 : count);
    rank->next += count;
    return count > 0;
}

static void add_pending(World *world, int pid) {
    const Rank *rank = &world->ranks[pid];
    for (guint i = 0; call_at(rank, rank->next) && i < count_batch(rank); i++) {
        const Call *call = call_at(rank, rank->next + i);
        Call actual = part_in(call, pid);
        /* A multicast would count from its start, and this one has not begun. */
        if (actual.type == 'M')
            actual.type = 'R';
        actual.bytes = ANY;
        add_row(world, pid, call, actual, NULL);
    }
}

char *simulate(const Program *program, Setting setting, guint *made) {
    g_autofree Rank *ranks = g_new0(Rank, program->len);
    World world = {setting, ranks, (int)program->len};
    g_autoptr(GRand) random = g_rand_new_with_seed(setting.seed);
    for (int pid = 0; pid < world.n_ranks; pid++)
        ranks[pid] =
            (Rank){program->pdata[pid], .inbox = g_array_new(FALSE, FALSE, sizeof(Message)),
                   .rows = g_string_new(NULL)};
    for (int n_tried = 0; n_tried < world.n_ranks;) {
        int first = g_rand_int_range(random, 0, world.n_ranks);
        for (n_tried = 0;
             n_tried < world.n_ranks && !step(&world, (first + n_tried) % world.n_ranks);)
            n_tried++;
    }
    GString *table = g_string_new("pid,type,peer,tag,bytes,name,id,pending,wildcard,site\n");
    for (int pid = 0; pid < world.n_ranks; pid++) {
        add_pending(&world, pid);
        g_string_append(table, ranks[pid].rows->str);
        g_string_free(ranks[pid].rows, TRUE);
        g_array_unref(ranks[pid].inbox);
        if (made)
            made[pid] = ranks[pid].n_made;
    }
    return g_string_free(table, FALSE);
}
