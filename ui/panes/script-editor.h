/* The document's script, to read, and to edit and run again. Edits are the document's draft until
 * they have run. Signals: edited (), when the draft comes or goes. */
#pragma once

#include "widgets/pane.h"

#define CLEW_TYPE_SCRIPT_EDITOR (clew_script_editor_get_type())

G_DECLARE_FINAL_TYPE(ClewScriptEditor, clew_script_editor, CLEW, SCRIPT_EDITOR, ClewPane)
