/* clew-loops SELECTION SOURCE COPY [OPTION...]: copies a source with a mark round each outer loop
 * of the routines that the selection names. It is a program of its own so that only it needs
 * libclang. */
#include "instrumentation/selection.h"

#include "base/error.h"
#include <clang-c/Index.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    unsigned start, end; /* offsets */
    unsigned line;
} Loop;

typedef struct {
    const ClewSelectionFile *selection;
    const char *path;
    const char *text;
    CXTranslationUnit unit;
    GArray *loops;   /* in order */
    CXToken *tokens; /* of the routine */
    unsigned n_tokens;
    CXCursor routine;
} Marker;

static char *take_string(CXString string) {
    char *text = g_strdup(clang_getCString(string));
    clang_disposeString(string);
    return text;
}

static unsigned offset_of(CXSourceLocation location) {
    unsigned offset;
    clang_getExpansionLocation(location, NULL, NULL, NULL, &offset);
    return offset;
}

static unsigned start_of(CXCursor cursor) {
    return offset_of(clang_getRangeStart(clang_getCursorExtent(cursor)));
}

static unsigned end_of(CXCursor cursor) {
    return offset_of(clang_getRangeEnd(clang_getCursorExtent(cursor)));
}

static unsigned token_start(const Marker *marker, unsigned i) {
    return offset_of(clang_getTokenLocation(marker->unit, marker->tokens[i]));
}

static unsigned token_end(const Marker *marker, unsigned i) {
    return offset_of(clang_getRangeEnd(clang_getTokenExtent(marker->unit, marker->tokens[i])));
}

static gboolean token_is(const Marker *marker, unsigned i, const char *word) {
    return i < marker->n_tokens && token_end(marker, i) - token_start(marker, i) == strlen(word) &&
           g_str_has_prefix(marker->text + token_start(marker, i), word);
}

/* The first that starts at an offset or later. */
static unsigned token_from(const Marker *marker, unsigned offset) {
    unsigned i = 0;
    while (i < marker->n_tokens && (token_start(marker, i) < offset ||
                                    clang_getTokenKind(marker->tokens[i]) == CXToken_Comment))
        i++;
    return i;
}

/* The directive that a token is in, from after its #, or NULL. */
static const char *directive_of(const Marker *marker, unsigned i) {
    const char *text = marker->text, *line = text + token_start(marker, i);
    while (line > text && (line[-1] != '\n' || (line - text > 1 && line[-2] == '\\') ||
                           (line - text > 2 && line[-2] == '\r' && line[-3] == '\\')))
        line--;
    line += strspn(line, " \t");
    return *line == '#' ? line + 1 : NULL;
}

static gboolean directive_is(const char *directive, const char *pattern) {
    return g_regex_match_simple(pattern, directive, G_REGEX_ANCHORED | G_REGEX_RAW, 0);
}

/* Nothing may come between a pragma and its loop, so the mark goes before the pragmas, and before
 * any conditions that hold nothing else. */
static unsigned find_opening(const Marker *marker, unsigned first) {
    unsigned opening = token_start(marker, first);
    for (int i = (int)first - 1, depth = 0; i > 0 && depth >= 0; i--) {
        const char *directive = directive_of(marker, (unsigned)i);
        if (!directive && clang_getTokenKind(marker->tokens[i]) != CXToken_Comment)
            break;
        if (directive != marker->text + token_end(marker, (unsigned)i))
            continue;
        if (directive_is(directive, "\\s*pragma\\s+omp\\s+section\\b") ||
            (depth == 0 && directive_is(directive, "\\s*el")))
            break;
        depth += directive_is(directive, "\\s*endif") - directive_is(directive, "\\s*if");
        opening = depth == 0 ? token_start(marker, (unsigned)i) : opening;
    }
    return opening;
}

typedef struct {
    unsigned start, end;
    gboolean is_entered;
} Jumps;

static enum CXChildVisitResult find_jump(CXCursor cursor, CXCursor parent, CXClientData data) {
    (void)parent;
    Jumps *jumps = data;
    enum CXCursorKind kind = clang_getCursorKind(cursor);
    gboolean is_inside = start_of(cursor) >= jumps->start && start_of(cursor) < jumps->end;
    if (kind == CXCursor_LabelRef && !is_inside) {
        unsigned target = start_of(clang_getCursorReferenced(cursor));
        jumps->is_entered |= target > jumps->start && target < jumps->end;
    }
    jumps->is_entered |= is_inside && (kind == CXCursor_CaseStmt || kind == CXCursor_DefaultStmt);
    return is_inside && kind == CXCursor_SwitchStmt ? CXChildVisit_Continue : CXChildVisit_Recurse;
}

/* A loop that a macro makes is left alone, since the macro may make more. So is one that is jumped
 * into, past its mark. */
static void add_loop(Marker *marker, CXCursor cursor) {
    unsigned first = token_from(marker, start_of(cursor));
    if (!token_is(marker, first, "for") && !token_is(marker, first, "while") &&
        !token_is(marker, first, "do"))
        return;
    Loop loop = {find_opening(marker, first), end_of(cursor)};
    unsigned next = token_from(marker, loop.end);
    if (marker->text[loop.end - 1] != '}' && token_is(marker, next, ";"))
        loop.end = token_end(marker, next);
    clang_getPresumedLocation(clang_getCursorLocation(cursor), NULL, &loop.line, NULL);
    Jumps jumps = {start_of(cursor), loop.end};
    clang_visitChildren(marker->routine, find_jump, &jumps);
    const Loop *last =
        marker->loops->len ? &g_array_index(marker->loops, Loop, marker->loops->len - 1) : NULL;
    if (!jumps.is_entered && loop.end > loop.start && (!last || loop.start >= last->end))
        g_array_append_val(marker->loops, loop);
}

static enum CXChildVisitResult visit_statement(CXCursor cursor, CXCursor parent,
                                               CXClientData marker) {
    (void)parent;
    enum CXCursorKind kind = clang_getCursorKind(cursor);
    if (kind != CXCursor_ForStmt && kind != CXCursor_CXXForRangeStmt &&
        kind != CXCursor_WhileStmt && kind != CXCursor_DoStmt)
        return CXChildVisit_Recurse;
    add_loop(marker, cursor);
    return CXChildVisit_Continue;
}

static char *qualify(CXCursor cursor, char *name) {
    GString *whole = g_string_new(name);
    g_free(name);
    while (
        clang_isDeclaration(clang_getCursorKind(cursor = clang_getCursorSemanticParent(cursor)))) {
        g_autofree char *scope = take_string(clang_getCursorSpelling(cursor));
        if (*scope)
            g_string_prepend(g_string_prepend(whole, "::"), scope);
    }
    return g_string_free(whole, FALSE);
}

static gboolean is_selected(const Marker *marker, CXCursor routine) {
    g_autofree char *result =
        take_string(clang_getTypeSpelling(clang_getCursorResultType(routine)));
    g_autofree char *call = qualify(routine, take_string(clang_getCursorDisplayName(routine)));
    g_auto(ClewSymbol) symbol = {
        .name = qualify(routine, take_string(clang_getCursorSpelling(routine))),
        .signature = g_strconcat(result, " ", call, NULL)};
    return clew_selection_takes_loops(marker->selection, marker->path, &symbol);
}

/* It may run in the compiler, where no mark can. */
static gboolean is_constant(const Marker *marker) {
    for (unsigned i = 0; i < marker->n_tokens && !token_is(marker, i, "{"); i++)
        if (token_is(marker, i, "constexpr") || token_is(marker, i, "consteval"))
            return TRUE;
    return FALSE;
}

static enum CXChildVisitResult visit_declaration(CXCursor cursor, CXCursor parent,
                                                 CXClientData data) {
    (void)parent;
    Marker *marker = data;
    if (!clang_Location_isFromMainFile(clang_getCursorLocation(cursor)))
        return CXChildVisit_Continue;
    if (clang_getCursorResultType(cursor).kind == CXType_Invalid)
        return CXChildVisit_Recurse;
    if (!clang_isCursorDefinition(cursor) || !is_selected(marker, cursor))
        return CXChildVisit_Continue;
    CXFile file = clang_getFile(marker->unit, marker->path);
    CXSourceRange range =
        clang_getRange(clang_getLocationForOffset(marker->unit, file, start_of(cursor)),
                       clang_getLocationForOffset(marker->unit, file, end_of(cursor)));
    marker->routine = cursor;
    clang_tokenize(marker->unit, range, &marker->tokens, &marker->n_tokens);
    if (!is_constant(marker))
        clang_visitChildren(cursor, visit_statement, marker);
    clang_disposeTokens(marker->unit, marker->tokens, marker->n_tokens);
    return CXChildVisit_Continue;
}

/* After a mark, the lines go on as they were. */
static GString *mark(const Marker *marker) {
    g_autofree char *base = g_path_get_basename(marker->path);
    g_autofree char *name = g_strescape(base, NULL);
    g_autofree char *path = g_strescape(marker->path, NULL);
    CXFile file = clang_getFile(marker->unit, marker->path);
    GString *copy = g_string_new(NULL);
    unsigned done = g_str_has_prefix(marker->text, "\ufeff") ? strlen("\ufeff") : 0, line;
    g_string_printf(copy, "#line 1 \"%s\"\n", path);
    for (guint i = 0; i < marker->loops->len; i++) {
        const Loop *loop = &g_array_index(marker->loops, Loop, i);
        clang_getPresumedLocation(clang_getLocationForOffset(marker->unit, file, loop->start), NULL,
                                  &line, NULL);
        g_string_append_len(copy, marker->text + done, loop->start - done);
        g_string_append_printf(
            copy,
            "{ const char *const clew_loop __attribute__((cleanup(clew_leave_construct))) = "
            "clew_enter_construct(\"loop %s:%u\");\n#line %u\n",
            name, loop->line, line);
        g_string_append_c(
            g_string_append_len(copy, marker->text + loop->start, loop->end - loop->start), '}');
        done = loop->end;
    }
    return g_string_append(copy, marker->text + done);
}

/* An error may hide a loop. One in a header rarely does, and GCC's own have some. */
static void warn_of_errors(const Marker *marker) {
    for (unsigned i = 0; i < clang_getNumDiagnostics(marker->unit); i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(marker->unit, i);
        enum CXDiagnosticSeverity severity = clang_getDiagnosticSeverity(diagnostic);
        gboolean matters = severity == CXDiagnostic_Fatal ||
                           (severity == CXDiagnostic_Error &&
                            clang_Location_isFromMainFile(clang_getDiagnosticLocation(diagnostic)));
        g_autofree char *text =
            take_string(clang_formatDiagnostic(diagnostic, CXDiagnostic_DisplaySourceLocation));
        clang_disposeDiagnostic(diagnostic);
        if (matters) {
            fprintf(stderr,
                    "clew-loops: warning: loops of %s may be missed, since libclang says: %s\n",
                    marker->path, text);
            return;
        }
    }
}

/* Under -fopenmp libclang hides what a directive holds. The macro stands for OpenMP 4.5. */
static void parse(Marker *marker, CXIndex index, char **options) {
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    for (; *options; options++)
        g_ptr_array_add(words,
                        g_str_has_prefix(*options, "-fopenmp") ? "-D_OPENMP=201511" : *options);
    g_ptr_array_add(words, "-w");
    g_ptr_array_add(words, "-ferror-limit=0");
    marker->unit =
        clang_parseTranslationUnit(index, marker->path, (const char *const *)words->pdata,
                                   (int)words->len, NULL, 0, CXTranslationUnit_KeepGoing);
}

static gboolean copy_with_marks(const char *path, const char *copy,
                                const ClewSelectionFile *selection, char **options,
                                GError **error) {
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, error))
        return FALSE;
    g_autoptr(GArray) loops = g_array_new(FALSE, FALSE, sizeof(Loop));
    Marker marker = {selection, path, text, .loops = loops};
    CXIndex index = clang_createIndex(0, 0);
    parse(&marker, index, options);
    g_autoptr(GString) marked = NULL;
    if (marker.unit) {
        warn_of_errors(&marker);
        clang_visitChildren(clang_getTranslationUnitCursor(marker.unit), visit_declaration,
                            &marker);
        marked = mark(&marker);
        clang_disposeTranslationUnit(marker.unit);
    }
    clang_disposeIndex(index);
    return marked ? g_file_set_contents(copy, marked->str, (gssize)marked->len, error)
                  : clew_fail(error, CLEW_ERROR_INPUT, "libclang cannot read %s with these options",
                              path);
}

int main(int argc, char **argv) {
    g_autoptr(GError) error = NULL;
    g_autoptr(ClewSelectionFile) selection = argc < 4 ? NULL : clew_selection_load(argv[1], &error);
    if (selection && copy_with_marks(argv[2], argv[3], selection, argv + 4, &error))
        return 0;
    fprintf(stderr, "clew-loops: %s\n",
            error ? error->message : "it is for the compiler wrappers to run");
    return 1;
}
