/* Changes the patterns of a script where they stand, and leaves all other text as it is. */
#pragma once

#include "view/transcript.h"

/* Bytes of the script as it was. */
typedef struct {
    guint32 start;
    guint32 end;
} ClewStretch;

/* One part of a match's pattern, at any depth and through the names in it. */
typedef struct {
    const ClewStatement *statement; /* that it is written in */
    const ClewPattern *pattern;
    const ClewPattern *parent; /* NULL for the whole of the statement's */
} ClewPart;

/* ClewPart, each once, and those of one statement in the order of its text. */
GArray *clew_list_parts(const ClewStatement *match);

/* FALSE for one from an included file. Only such a statement may be given to an edit. */
gboolean clew_script_has(const ClewTranscript *transcript, const ClewStatement *statement);

typedef struct ClewScriptEdit ClewScriptEdit;

/* The transcript has to outlive it. */
ClewScriptEdit *clew_script_edit_new(const ClewTranscript *transcript);
void clew_script_edit_free(ClewScriptEdit *edit);

ClewStretch clew_script_locate(const ClewScriptEdit *edit, const ClewStatement *statement,
                               ClewSpan span);

/* With the parentheses around it. */
ClewStretch clew_script_locate_whole(const ClewScriptEdit *edit, const ClewStatement *statement,
                                     const ClewPattern *pattern);

/* The first token from an offset on. */
ClewStretch clew_script_token_at(const ClewScriptEdit *edit, guint32 offset);
char *clew_script_dup(const ClewScriptEdit *edit, ClewStretch stretch);

/* Changes may not overlap. Those at one place come in the order in which they were made. */
void clew_script_replace(ClewScriptEdit *edit, ClewStretch stretch, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void clew_script_enclose(ClewScriptEdit *edit, ClewStretch stretch, const char *before,
                         const char *after);

/* Puts a statement, and a line's end, before another and the comment that leads up to that. */
void clew_script_insert_before(ClewScriptEdit *edit, const ClewStatement *statement,
                               const char *text);

/* In statements and comments, from the first statement that defines the name or has it as a label.
 */
void clew_script_rename(ClewScriptEdit *edit, ClewQuark old, const char *name);

/* The script with the changes. */
char *clew_script_edit_finish(ClewScriptEdit *edit);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewScriptEdit, clew_script_edit_free)
