/* The worst of what the checks and the model have found. */
#include "base/text.h"
#include "history/endings.h"
#include "overview/remarks-private.h"

#include <string.h>

enum { LONGEST_DETAIL = 260 };

/* As many whole sentences as fit, and at least the start of one. */
static void say_briefly(ClewRemark *remark, const char *message) {
    g_autoptr(GString) text = g_string_new(message);
    const char *stop =
        text->len > LONGEST_DETAIL ? g_strrstr_len(message, LONGEST_DETAIL, ". ") : NULL;
    if (stop)
        g_string_truncate(text, (gsize)(stop - message) + 1);
    clew_shorten(text, 0, LONGEST_DETAIL);
    clew_remark_say(remark, "%s%s", text->str, g_str_has_suffix(text->str, ".") ? "" : ".");
}

static ClewRemark *remark_on(GPtrArray *remarks, const ClewDiagnostic *finding, const char *title) {
    ClewQuark site = clew_diagnostic_site(finding);
    ClewRemark *remark = clew_remark_add(remarks, CLEW_LEAD_FINDINGS, "%s%s%s", title,
                                         site ? " at " : "", site ? clew_quark_text(site) : "");
    remark->mood = finding->severity == CLEW_SEVERITY_ERROR ? CLEW_MOOD_ERROR : CLEW_MOOD_WARNING;
    remark->finding = finding;
    say_briefly(remark, finding->message);
    return remark;
}

static const ClewDiagnostic *find_worst(const GPtrArray *findings) {
    const ClewDiagnostic *worst = NULL;
    for (guint i = 0; findings && i < findings->len; i++)
        if (!worst || clew_diagnostics_get(findings, i)->severity < worst->severity)
            worst = findings->pdata[i];
    return worst && worst->severity != CLEW_SEVERITY_NOTE ? worst : NULL;
}

static const ClewDiagnostic *find_kind(const GPtrArray *findings, ClewDiagnosticKind kind) {
    for (guint i = 0; i < findings->len; i++)
        if (clew_diagnostics_get(findings, i)->kind == kind)
            return findings->pdata[i];
    return NULL;
}

static void remark_on_worst(GPtrArray *remarks, ClewChecks checks, const ClewDiagnostic *worst) {
    ClewRemark *remark = remark_on(remarks, worst, clew_diagnostic_title(worst));
    guint n_more = clew_diagnostics_count(checks.findings, CLEW_SEVERITY_ERROR) +
                   clew_diagnostics_count(checks.findings, CLEW_SEVERITY_WARNING) - 1;
    if (n_more > 0)
        clew_remark_say(remark, "There %s %u more finding%s.", n_more == 1 ? "is" : "are", n_more,
                        clew_plural(n_more));
}

static void remark_on_nothing(GPtrArray *remarks, const ClewHistory *history, ClewChecks checks) {
    const ClewDiagnostic *gaps = find_kind(checks.findings, CLEW_FINDING_INCOMPLETE);
    const ClewDiagnostic *race = find_kind(checks.findings, CLEW_FINDING_MESSAGE_RACE);
    gboolean broke_off = clew_run_broke_off(history);
    ClewRemark *remark =
        clew_remark_add(remarks, CLEW_LEAD_FINDINGS, "%s",
                        broke_off ? "The checks could not tell why the run did not finish"
                        : gaps    ? "The checks found no errors in what was traced"
                                  : "The checks found no errors");
    remark->mood = broke_off || gaps ? CLEW_MOOD_UNSURE : CLEW_MOOD_GOOD;
    remark->finding = gaps ? gaps : race;
    if (race && !gaps)
        clew_remark_say(remark, "They note a message race.");
    if (remark->finding)
        say_briefly(remark, remark->finding->message);
}

GPtrArray *clew_remarks_on_findings(const ClewHistory *history, ClewChecks checks,
                                    const ClewInference *inference) {
    GPtrArray *remarks = clew_remarks_new();
    const ClewDiagnostic *worst = find_worst(checks.findings);
    if (worst) {
        remark_on_worst(remarks, checks, worst);
    } else if (checks.is_done) {
        remark_on_nothing(remarks, history, checks);
    } else {
        ClewRemark *remark = clew_remark_add(remarks, CLEW_LEAD_FINDINGS, "The checks %s",
                                             checks.is_running ? "are still running"
                                                               : "were stopped before their end");
        remark->mood = checks.is_running ? CLEW_MOOD_BUSY : CLEW_MOOD_UNSURE;
        if (checks.findings)
            clew_remark_say(remark, "They have found no errors so far.");
    }
    gboolean is_explained =
        worst && (worst->severity == CLEW_SEVERITY_ERROR || clew_run_broke_off(history));
    if (!is_explained && inference && inference->exceptions->len > 0)
        remark_on(remarks, inference->exceptions->pdata[0], "The run departs from its own pattern");
    return remarks;
}
