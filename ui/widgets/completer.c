#include "widgets/completer.h"

#include "session/session.h"
#include "sheet/builtins.h"

G_DECLARE_FINAL_TYPE(ClewProposal, clew_proposal, CLEW, PROPOSAL, GObject)

struct _ClewProposal {
    GObject parent;
    const char *word; /* interned */
};

G_DEFINE_FINAL_TYPE_WITH_CODE(ClewProposal, clew_proposal, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(GTK_SOURCE_TYPE_COMPLETION_PROPOSAL, NULL))

static void clew_proposal_class_init(ClewProposalClass *class G_GNUC_UNUSED) {
}

static void clew_proposal_init(ClewProposal *self G_GNUC_UNUSED) {
}

struct _ClewCompleter {
    GObject parent;
    ClewDocument *document; /* outlives the views that it completes in */
};

static void refilter(GtkSourceCompletionProvider *provider, GtkSourceCompletionContext *context,
                     GListModel *model) {
    const ClewSnapshot *snapshot =
        clew_document_get_snapshot(((ClewCompleter *)provider)->document);
    g_autofree char *prefix = gtk_source_completion_context_get_word(context);
    g_auto(GStrv) words = clew_state_complete(snapshot->state, prefix);
    g_list_store_remove_all(G_LIST_STORE(model));
    if (!*prefix && gtk_source_completion_context_get_activation(context) !=
                        GTK_SOURCE_COMPLETION_ACTIVATION_USER_REQUESTED)
        return;
    for (char **word = words; *word; word++) {
        if (g_str_equal(*word, prefix))
            continue;
        g_autoptr(ClewProposal) proposal = g_object_new(clew_proposal_get_type(), NULL);
        proposal->word = clew_intern_string(*word);
        g_list_store_append(G_LIST_STORE(model), proposal);
    }
}

static GListModel *populate(GtkSourceCompletionProvider *provider,
                            GtkSourceCompletionContext *context, GError **error G_GNUC_UNUSED) {
    GListModel *model = G_LIST_MODEL(g_list_store_new(GTK_SOURCE_TYPE_COMPLETION_PROPOSAL));
    refilter(provider, context, model);
    return model;
}

static void display(GtkSourceCompletionProvider *provider G_GNUC_UNUSED,
                    GtkSourceCompletionContext *context G_GNUC_UNUSED,
                    GtkSourceCompletionProposal *proposal, GtkSourceCompletionCell *cell) {
    const char *word = CLEW_PROPOSAL(proposal)->word;
    const ClewBuiltin *builtin = clew_builtin_find(word);
    GtkSourceCompletionColumn column = gtk_source_completion_cell_get_column(cell);
    const char *text = NULL;
    if (column == GTK_SOURCE_COMPLETION_COLUMN_TYPED_TEXT)
        text = builtin ? builtin->signature : word;
    else if (column == GTK_SOURCE_COMPLETION_COLUMN_COMMENT && builtin)
        text = builtin->help;
    gtk_source_completion_cell_set_text(cell, text);
}

static void activate(GtkSourceCompletionProvider *provider G_GNUC_UNUSED,
                     GtkSourceCompletionContext *context, GtkSourceCompletionProposal *proposal) {
    GtkTextBuffer *buffer = GTK_TEXT_BUFFER(gtk_source_completion_context_get_buffer(context));
    GtkTextIter start;
    GtkTextIter end;
    if (!gtk_source_completion_context_get_bounds(context, &start, &end))
        return;
    gtk_text_buffer_begin_user_action(buffer);
    gtk_text_buffer_delete(buffer, &start, &end);
    gtk_text_buffer_insert(buffer, &start, CLEW_PROPOSAL(proposal)->word, -1);
    gtk_text_buffer_end_user_action(buffer);
}

static void init_provider(GtkSourceCompletionProviderInterface *interface) {
    interface->populate = populate;
    interface->refilter = refilter;
    interface->display = display;
    interface->activate = activate;
}

G_DEFINE_FINAL_TYPE_WITH_CODE(ClewCompleter, clew_completer, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(GTK_SOURCE_TYPE_COMPLETION_PROVIDER,
                                                    init_provider))

static void clew_completer_class_init(ClewCompleterClass *class G_GNUC_UNUSED) {
}

static void clew_completer_init(ClewCompleter *self G_GNUC_UNUSED) {
}

GtkSourceCompletionProvider *clew_completer_new(ClewDocument *document) {
    ClewCompleter *self = g_object_new(CLEW_TYPE_COMPLETER, NULL);
    self->document = document;
    return GTK_SOURCE_COMPLETION_PROVIDER(self);
}
