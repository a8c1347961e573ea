#include "diagnostics/diagnostic.h"

#include "base/ids.h"
#include "base/quark.h"

static const struct {
    const char *name;
    const char *title;
    ClewSeverity severity;
} kinds[CLEW_N_FINDING_KINDS] = {
    [CLEW_FINDING_TYPE_MISMATCH] = {"type-mismatch", "Type Mismatch"},
    [CLEW_FINDING_TRUNCATION] = {"truncation", "Truncation"},
    [CLEW_FINDING_COLLECTIVE_MISMATCH] = {"collective-mismatch", "Collective Mismatch"},
    [CLEW_FINDING_CRASH] = {"crash", "Crash"},
    [CLEW_FINDING_DEADLOCK] = {"deadlock", "Deadlock"},
    [CLEW_FINDING_LEAKED_REQUEST] = {"leaked-request", "Leaked Request"},
    [CLEW_FINDING_UNREAD_MESSAGE] = {"unread-message", "Unread Message"},
    [CLEW_FINDING_PROFILE_SCHEMA] = {"profile-schema", "Profile Schema"},
    [CLEW_FINDING_PROFILE_RANKS] = {"profile-ranks", "Rank Identities"},
    [CLEW_FINDING_PROFILE_STEPS] = {"profile-steps", "Step Identities"},
    [CLEW_FINDING_PROFILE_COUNTS] = {"profile-counts", "Frame Counts"},
    [CLEW_FINDING_PROFILE_DURATION] = {"profile-duration", "Invalid Duration"},
    [CLEW_FINDING_UNSAFE_BUFFERING] = {"unsafe-buffering", "Unsafe Buffering",
                                       CLEW_SEVERITY_WARNING},
    [CLEW_FINDING_INCOMPLETE] = {"incomplete", "Incomplete Trace", CLEW_SEVERITY_NOTE},
    [CLEW_FINDING_MESSAGE_RACE] = {"message-race", "Message Race", CLEW_SEVERITY_NOTE},
    [CLEW_FINDING_WAIT] = {"wait", "Waiting", CLEW_SEVERITY_NOTE},
};

void clew_diagnostic_free(ClewDiagnostic *finding) {
    g_free(finding->message);
    g_array_unref(finding->ranks);
    g_array_unref(finding->sites);
    g_array_unref(finding->events);
    g_free(finding);
}

const char *clew_diagnostic_name(const ClewDiagnostic *finding) {
    return kinds[finding->kind].name;
}

const char *clew_diagnostic_title(const ClewDiagnostic *finding) {
    return kinds[finding->kind].title;
}

ClewSeverity clew_diagnostic_severity(const ClewDiagnostic *finding) {
    return kinds[finding->kind].severity;
}

const char *clew_severity_name(ClewSeverity severity) {
    static const char *const names[] = {"error", "warning", "note"};
    return names[severity];
}

guint clew_diagnostics_count(const GPtrArray *findings, ClewSeverity severity) {
    guint count = 0;
    for (guint i = 0; i < findings->len; i++)
        count += clew_diagnostic_severity(findings->pdata[i]) == severity;
    return count;
}

static json_object *finding_json(const ClewDiagnostic *finding) {
    json_object *ranks = json_object_new_array();
    for (guint i = 0; i < finding->ranks->len; i++)
        json_object_array_add(ranks, json_object_new_int64(clew_ids_get(finding->ranks, i)));
    json_object *sites = json_object_new_array();
    for (guint i = 0; i < finding->sites->len; i++)
        json_object_array_add(
            sites, json_object_new_string(clew_quark_text(clew_ids_get(finding->sites, i))));
    const char *severity = clew_severity_name(clew_diagnostic_severity(finding));
    json_object *object = json_object_new_object();
    json_object_object_add(object, "kind", json_object_new_string(clew_diagnostic_name(finding)));
    json_object_object_add(object, "severity", json_object_new_string(severity));
    json_object_object_add(object, "ranks", ranks);
    json_object_object_add(object, "sites", sites);
    json_object_object_add(object, "message", json_object_new_string(finding->message));
    return object;
}

json_object *clew_diagnostics_json(const GPtrArray *findings) {
    json_object *array = json_object_new_array();
    for (guint i = 0; i < findings->len; i++)
        json_object_array_add(array, finding_json(findings->pdata[i]));
    json_object *object = json_object_new_object();
    json_object_object_add(object, "findings", array);
    return object;
}

/* Each sentence has a line of its own, so that it can be searched for. */
char *clew_diagnostic_text(const ClewDiagnostic *finding) {
    g_autoptr(GString) sentences = g_string_new(finding->message);
    g_string_replace(sentences, ". ", ".\n  ", 0);
    return g_strdup_printf("%s: %s\n  %s\n", clew_severity_name(clew_diagnostic_severity(finding)),
                           clew_diagnostic_name(finding), sentences->str);
}
