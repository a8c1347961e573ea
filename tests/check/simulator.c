#include "simulator.h"

static void add_call(Program *program, int pid, Call call) {
    program->calls[pid][program->n_calls[pid]++] = call;
}

static void slip(Program *program, GRand *rand) {
    int pid = g_rand_int_range(rand, 0, program->n_ranks);
    if (program->n_calls[pid] < 2)
        return;
    Call *call = &program->calls[pid][g_rand_int_range(rand, 0, program->n_calls[pid] - 1)];
    Call first = call[0];
    if (g_rand_int_range(rand, 0, 8) == 0) {
        call->tag = !call->tag;
    } else {
        call[0] = call[1];
        call[1] = first;
    }
}

Program program_make(GRand *rand, gboolean with_wildcards) {
    Program program = {g_rand_int_range(rand, 2, MOST_RANKS + 1)};
    for (int step = g_rand_int_range(rand, 1, MOST_CALLS); step > 0; step--) {
        int from = g_rand_int_range(rand, 0, program.n_ranks);
        int to = (from + g_rand_int_range(rand, 1, program.n_ranks)) % program.n_ranks;
        int tag = g_rand_int_range(rand, 0, 2);
        if (g_rand_int_range(rand, 0, 8) == 0) {
            for (int pid = 0; pid < program.n_ranks; pid++)
                add_call(&program, pid, (Call){BARRIER});
            continue;
        }
        add_call(&program, from, (Call){SEND, to, tag});
        add_call(&program, to,
                 (Call){RECEIVE, with_wildcards && g_rand_boolean(rand) ? ANY : from, tag});
    }
    for (int n = g_rand_int_range(rand, 0, 4); n > 0; n--)
        slip(&program, rand);
    for (int pid = 0; pid < program.n_ranks; pid++) {
        for (int i = 0; i < program.n_calls[pid]; i++) {
            program.calls[pid][i].pid = pid;
            program.calls[pid][i].index = i;
        }
    }
    return program;
}

static Call *next_call(Program *program, int pid) {
    return program->next[pid] < program->n_calls[pid] ? &program->calls[pid][program->next[pid]]
                                                      : NULL;
}

static void learn(Call *call, const Call *earlier) {
    for (int pid = 0; pid < MOST_RANKS; pid++)
        call->clock[pid] = MAX(call->clock[pid], earlier->clock[pid]);
}

static void complete(Program *program, Call *call) {
    if (call->index > 0)
        learn(call, call - 1);
    call->clock[call->pid] = ++program->next[call->pid];
}

static gboolean try_barrier(Program *program) {
    Call *calls[MOST_RANKS];
    int n_ranks = program->n_ranks;
    for (int pid = 0; pid < n_ranks; pid++)
        if (!(calls[pid] = next_call(program, pid)) || calls[pid]->verb != BARRIER)
            return FALSE;
    for (int pid = 0; pid < n_ranks; pid++)
        complete(program, calls[pid]);
    for (int pid = 0; pid < n_ranks; pid++)
        for (int other = 0; other < n_ranks; other++)
            learn(calls[pid], calls[other]);
    return TRUE;
}

static gboolean try_receive(Program *program, Call *receive, int from, gboolean buffers) {
    int end = MIN(program->next[from] + !buffers, program->n_calls[from]);
    for (int i = 0; i < end && (receive->peer == ANY || receive->peer == from); i++) {
        Call *send = &program->calls[from][i];
        if (send->verb != SEND || send->partner || send->peer != receive->pid ||
            send->tag != receive->tag)
            continue;
        if (!buffers)
            complete(program, send);
        send->partner = receive;
        receive->partner = send;
        learn(receive, send);
        complete(program, receive);
        return TRUE;
    }
    return FALSE;
}

static gboolean try_call(Program *program, Call *call, int first_source, gboolean buffers) {
    if (call->verb == BARRIER)
        return try_barrier(program);
    if (call->verb == SEND && buffers)
        complete(program, call);
    for (int i = 0; call->verb == RECEIVE && i < program->n_ranks; i++)
        if (try_receive(program, call, (first_source + i) % program->n_ranks, buffers))
            return TRUE;
    return call->verb == SEND && buffers;
}

gboolean program_step(Program *program, GRand *rand, gboolean buffers) {
    int first = g_rand_int_range(rand, 0, program->n_ranks);
    for (int i = 0; i < program->n_ranks; i++) {
        Call *call = next_call(program, (first + i) % program->n_ranks);
        if (call && try_call(program, call, g_rand_int_range(rand, 0, program->n_ranks), buffers))
            return TRUE;
    }
    return FALSE;
}

guint program_unfinished(const Program *program) {
    guint ranks = 0;
    for (int pid = 0; pid < program->n_ranks; pid++)
        ranks |= (guint)(program->next[pid] < program->n_calls[pid]) << pid;
    return ranks;
}

static void append_row(GString *table, const Call *call, gboolean is_pending) {
    static const char *const names[] = {"W,,MPI_Send", "R,,MPI_Recv", "C,barrier,MPI_Barrier"};
    int peer = call->partner ? call->partner->pid : call->peer;
    g_string_append_printf(table, "%d,%s,%d:%d,%d,%d,", call->pid, names[call->verb], call->pid,
                           call->index, is_pending, call->peer == ANY);
    if (call->verb != BARRIER && peer != ANY)
        g_string_append_printf(table, "%d", peer);
    g_string_append(table, call->verb == BARRIER ? ",,\n" : call->tag ? ",1,\n" : ",0,\n");
}

ClewHistory *program_trace(const Program *program, guint in_call) {
    g_autoptr(GString) table =
        g_string_new("pid,type,name,call,site,pending,wildcard,peer,tag,clew:facts\n");
    for (int pid = 0; pid < program->n_ranks; pid++)
        g_string_append_printf(table, "%d,P,,,,,,,,fate %d %s\n", pid, pid,
                               program_unfinished(program) >> pid & 1 ? "signalled" : "finished");
    for (int pid = 0; pid < program->n_ranks; pid++) {
        int next = program->next[pid];
        for (int i = 0; i < next; i++)
            append_row(table, &program->calls[pid][i], FALSE);
        if (in_call >> pid & 1 && next < program->n_calls[pid] &&
            program->calls[pid][next].verb != SEND)
            append_row(table, &program->calls[pid][next], TRUE);
    }
    return test_open_table(table->str);
}
