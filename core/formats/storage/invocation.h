/* How a bundle's run was launched, as its manifest says. A stranger may have written that. */
#pragma once

#include <glib.h>
#include <json.h>

typedef struct {
    GStrv command; /* NULL if the manifest does not say */
    char *folder;  /* absolute, or NULL */
    char *mpi;     /* what --mpi named, or NULL */
    gboolean yields;
    gboolean is_own; /* this user recorded this command, in this folder and with this MPI */
} ClewInvocation;

/* Signs it with the user's key, if one can be had. */
void clew_invocation_write(const ClewInvocation *invocation, json_object *manifest);

/* `manifest` may be NULL. What is missing or malformed is left out. */
ClewInvocation *clew_invocation_read(json_object *manifest);
void clew_invocation_free(ClewInvocation *invocation);

gboolean clew_is_mpi_name(const char *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewInvocation, clew_invocation_free)
