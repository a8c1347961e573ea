#include "model.h"

/* Plays a run forward, so that the result has no cycle. */
typedef struct {
    GRand *rand;
    int n_procs;
    GArray *happened; /* ModelEvent, in the order of play */
    GArray *due;      /* ModelEvent: Reads and collectives that have yet to complete */
    int counts[MODEL_MOST_PROCS];
    int n_parties;
    int second_group; /* of the inter-communicator, a bit for each rank */
} Play;

static int pick(Play *play, int n) {
    return g_rand_int_range(play->rand, 0, n);
}

static void happen(Play *play, ModelEvent event) {
    g_array_append_val(play->happened, event);
    play->counts[event.pid]++;
}

/* Messages of one channel arrive in order, so that the table needs no ids for them. */
static void complete_one(Play *play) {
    guint index = (guint)pick(play, (int)play->due->len);
    ModelEvent chosen = g_array_index(play->due, ModelEvent, index);
    for (guint i = index; i-- > 0 && chosen.type == 'R' && !chosen.in_multicast;) {
        const ModelEvent *older = &g_array_index(play->due, ModelEvent, i);
        if (!older->op && older->pid == chosen.pid && older->peer == chosen.peer &&
            older->tag == chosen.tag)
            index = i;
    }
    happen(play, g_array_index(play->due, ModelEvent, index));
    g_array_remove_index(play->due, index);
}

static void send(Play *play, int pid) {
    ModelEvent write = {
        'W', pid, pick(play, play->n_procs), 1 + pick(play, 2), NULL, play->n_parties++, -1};
    ModelEvent read = {'R', write.peer, pid, write.tag, NULL, write.party, -1};
    happen(play, write);
    g_array_append_val(play->due, read);
}

static void multicast(Play *play, int root) {
    int party = play->n_parties++;
    int group = pick(play, 3) ? 0 : play->second_group;
    happen(play, (ModelEvent){'M', root, root, -1, "bcast", party, -1, FALSE, group});
    for (int pid = 0; pid < play->n_procs; pid++) {
        ModelEvent read = {'R', pid, root, -1, "bcast", party, -1, TRUE, group};
        if (pid != root && pick(play, 4))
            g_array_append_val(play->due, read);
    }
}

/* Members that do not block have started some time before, and complete some time after. */
static void collective(Play *play, int root) {
    const char *op = (const char *[]){"barrier", "reduce", "scan", "alltoallv",
                                      "neighbor_alltoall"}[pick(play, 5)];
    int party = play->n_parties++;
    int group = *op == 's' || *op == 'n' || pick(play, 2) ? 0 : play->second_group;
    for (int pid = 0; pid < play->n_procs; pid++) {
        ModelEvent member = {'C', pid, *op == 'r' ? root : -1, -1, op, party, -1, FALSE, group};
        member.has_list = *op == 'n' || ((*op == 'a' || pid == member.peer) && pick(play, 2));
        member.sources = pick(play, 1 << play->n_procs);
        if (pid != root && !pick(play, 5))
            continue;
        if (pick(play, 3)) {
            happen(play, member);
        } else {
            member.posted = pick(play, play->counts[pid] + 1);
            g_array_append_val(play->due, member);
        }
    }
}

static void play_step(Play *play) {
    int pid = pick(play, play->n_procs);
    int choice = pick(play, 20);
    if (choice < 9 && play->due->len > 0)
        complete_one(play);
    else if (choice < 15)
        send(play, pid);
    else if (choice < 16)
        multicast(play, pid);
    else if (choice < 18)
        collective(play, pid);
    else
        happen(play, (ModelEvent){'U', pid, -1, -1, "x", -1, -1});
}

static void append_cell(GString *table, int number) {
    g_string_append_c(table, ',');
    if (number >= 0)
        g_string_append_printf(table, "%d", number);
}

static void append_ranks(GString *table, int ranks) {
    for (const char *comma = ""; ranks; ranks &= ranks - 1, comma = ",")
        g_string_append_printf(table, "%s%d", comma, g_bit_nth_lsf((gulong)ranks, -1));
}

/* Processes interleave in the table, as they did in the play. */
static char *write_table(Play *play) {
    GString *table =
        g_string_new("clew:facts,pid,type,name,peer,tag,id,posted,comm,clew:neighbours");
    g_string_append(table, "\n\"intercomm ");
    append_ranks(table, (1 << play->n_procs) - 1 - play->second_group);
    g_string_append_c(table, ' ');
    append_ranks(table, play->second_group);
    g_string_append(table, " bridge\"");
    gboolean messages_have_ids = pick(play, 2);
    for (guint i = 0; i < play->happened->len; i++) {
        const ModelEvent *event = &g_array_index(play->happened, ModelEvent, i);
        g_string_append_printf(table, "\n,%d,%c,%s", event->pid, event->type,
                               event->op ? event->op : "");
        append_cell(table, event->peer);
        append_cell(table, event->tag);
        append_cell(table, event->op || messages_have_ids ? event->party : -1);
        append_cell(table, event->posted);
        g_string_append(table, event->second_group ? ",bridge," : ",,");
        if (event->has_list) {
            g_string_append(table, "\"{");
            append_ranks(table, event->sources);
            g_string_append(table, "}\"");
        }
    }
    return g_string_free(table, FALSE);
}

static gboolean flows(const ModelEvent *from, const ModelEvent *to) {
    if (from == to || from->party < 0 || from->party != to->party || from->type == 'R')
        return FALSE;
    if (to->has_list)
        return to->sources >> from->pid & 1;
    if (to->type == 'C' && to->second_group &&
        !((to->second_group >> from->pid ^ to->second_group >> to->pid) & 1))
        return FALSE;
    if (from->type != 'C' || *from->op == 'b' || *from->op == 'a')
        return TRUE;
    return g_str_equal(from->op, "scan") ? from->pid < to->pid : to->pid == to->peer;
}

static void add_edges(Model *model, int event) {
    const ModelEvent *from = &model->events[event];
    int first = model->first[from->pid];
    int start = from->posted < 0 ? event : first + from->posted;
    for (int to = 0; to < model->n_events; to++) {
        gboolean must_not_chain = from->type == 'C' && from->peer < 0 &&
                                  (from->second_group || model->events[to].has_list);
        int source = start < event || must_not_chain ? start - 1 : event;
        if (source >= first && flows(from, &model->events[to]))
            model->crossings[source] |= BIT(to);
    }
    if (event + 1 < model->first[from->pid + 1])
        model->future[event] |= BIT(event + 1);
}

static void close_order(Model *model) {
    for (int event = 0; event < model->n_events; event++)
        add_edges(model, event);
    for (int event = 0; event < model->n_events; event++)
        model->future[event] |= model->crossings[event];
    for (int via = 0; via < model->n_events; via++)
        for (int event = 0; event < model->n_events; event++)
            if (model->future[event] & BIT(via))
                model->future[event] |= model->future[via];
}

Model *model_new(GRand *rand, int n_steps) {
    g_autoptr(GArray) happened = g_array_new(FALSE, FALSE, sizeof(ModelEvent));
    g_autoptr(GArray) due = g_array_new(FALSE, FALSE, sizeof(ModelEvent));
    Play play = {rand, g_rand_int_range(rand, 2, MODEL_MOST_PROCS + 1), happened, due};
    play.second_group = 1 + pick(&play, (1 << play.n_procs) - 2);
    for (int i = 0; i < n_steps && happened->len + MODEL_MOST_PROCS < MODEL_MOST_EVENTS; i++)
        play_step(&play);
    if (play.counts[play.n_procs - 1] == 0)
        send(&play, play.n_procs - 1);

    Model *model = g_new0(Model, 1);
    model->n_procs = play.n_procs;
    for (int pid = 0; pid < play.n_procs; pid++) {
        for (guint i = 0; i < happened->len; i++)
            if (g_array_index(happened, ModelEvent, i).pid == pid)
                model->events[model->n_events++] = g_array_index(happened, ModelEvent, i);
        model->first[pid + 1] = model->n_events;
    }
    close_order(model);
    model->table = write_table(&play);
    model->history = test_open_table(model->table);
    return model;
}

void model_free(Model *model) {
    clew_history_unref(model->history);
    g_free(model->table);
    g_free(model);
}

Mask model_future(const Model *model, Mask events) {
    Mask future = 0;
    for (; events; events &= events - 1)
        future |= model->future[clew_lowest_bit(events)];
    return future;
}

ClewRelation model_relate(const Model *model, Mask a, Mask b) {
    if (model_future(model, a) & b)
        return model_future(model, b) & a ? CLEW_OVERLAPS : CLEW_PRECEDES;
    return model_future(model, b) & a ? CLEW_FOLLOWS : CLEW_PARALLELS;
}

Mask model_receivers(const Model *model, int event) {
    Mask receivers = 0;
    for (int other = 0; other < model->n_events; other++)
        if (model->events[other].type == 'R' &&
            model->events[other].party == model->events[event].party)
            receivers |= BIT(other);
    return receivers;
}

Mask mask_of_events(const GArray *events) {
    Mask mask = 0;
    for (guint i = 0; i < events->len; i++)
        mask |= BIT(clew_ids_get(events, i));
    return mask;
}
