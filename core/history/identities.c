#include "history/identities.h"

#include "base/containers/hash.h"

guint64 clew_text_identity(ClewQuark text) {
    guint64 identity = 0;
    for (const char *next = text ? clew_quark_text(text) : ""; *next; next++)
        identity = clew_hash_mix(identity, (guchar)*next);
    return identity;
}

static guint64 add_text(guint64 identity, ClewQuark text) {
    return clew_hash_mix(identity, clew_text_identity(text));
}

guint64 clew_call_site_identity(const ClewHistory *history, const ClewCallSite *site) {
    guint64 identity =
        add_text(add_text(add_text(clew_text_identity(site->call), site->site), site->routine),
                 site->callpath);
    for (ClewStack stack = site->stack; stack != CLEW_NO_STACK;) {
        const ClewStackFrame *frame = clew_stack_top(history->stacks, stack);
        identity = add_text(add_text(identity, frame->place), frame->function);
        stack = frame->caller;
    }
    return identity;
}

guint64 *clew_list_site_identities(const ClewHistory *history) {
    const GArray *sites = history->calls.sites;
    guint64 *identities = g_new0(guint64, sites->len + 1);
    for (guint i = 0; i < sites->len; i++)
        identities[i] = clew_call_site_identity(history, &g_array_index(sites, ClewCallSite, i));
    return identities;
}

guint64 *clew_list_signature_identities(const ClewHistory *history) {
    guint32 count = clew_signatures_count(history->signatures);
    guint64 *identities = g_new0(guint64, count + 1);
    for (guint32 signature = 1; signature <= count; signature++) {
        g_autoptr(GArray) runs = clew_signature_runs(history->signatures, signature);
        for (guint i = 0; i < runs->len; i++) {
            ClewSignatureRun run = g_array_index(runs, ClewSignatureRun, i);
            identities[signature] =
                clew_hash_mix(add_text(identities[signature], run.type), run.bytes);
        }
    }
    return identities;
}

GHashTable *clew_index_sites_by_identity(const ClewHistory *history) {
    GHashTable *index = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    for (guint i = 0; i < history->calls.sites->len; i++) {
        ClewCallSite *site = &g_array_index(history->calls.sites, ClewCallSite, i);
        guint64 identity = clew_call_site_identity(history, site);
        g_hash_table_insert(index, g_memdup2(&identity, sizeof identity), site);
    }
    return index;
}

GHashTable *clew_index_comms_by_identity(const ClewHistory *history) {
    GHashTable *index = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < history->comms->len; i++) {
        ClewComm *comm = &g_array_index(history->comms, ClewComm, i);
        g_hash_table_insert(index, &comm->identity, comm);
    }
    return index;
}
