/* What the wrappers of file calls record. The tracer follows each file's view and pointer itself,
 * since asking MPI can take time in proportion to the offset. Each function takes the lock. */
#pragma once

#include "buffers/calls.h"

/* These follow the leave of a call that has succeeded. */
void clew_note_file(MPI_File file, const char *name, int mode);
void clew_note_view(MPI_File file, MPI_Offset start, MPI_Datatype etype, MPI_Datatype filetype,
                    const char *representation);
void clew_note_seek(MPI_File file);
void clew_note_atomicity(MPI_File file, bool is_atomic);

/* Before it is closed. */
void clew_forget_view(MPI_File file);

typedef enum { CLEW_AT_OFFSET, CLEW_AT_OWN_POINTER, CLEW_AT_SHARED_POINTER } ClewPositioning;

typedef struct {
    MPI_File file;
    ClewPositioning positioning;
    MPI_Offset offset;
    ClewMessageBuffer data;
} ClewFileAccess;

/* Returns what has to be closed or kept after the leave, or NULL. */
ClewTransfer *clew_enter_file_access(ClewCaller *caller, const ClewFileAccess *access);
