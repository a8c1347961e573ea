/* What the wrappers of one-sided calls record. Each function takes the lock itself. */
#pragma once

#include "buffers/calls.h"

/* The memory that a rank gives to a window. */
typedef struct {
    const void *base;
    MPI_Aint size;
    MPI_Aint unit;
    unsigned traits;
    MPI_Info info;
    bool is_programs; /* and not allocated by MPI */
} ClewWindowMemory;

/* These follow the leave of a call that has succeeded. */
void clew_note_window(const ClewCaller *caller, MPI_Win window, const ClewWindowMemory *memory);
void clew_note_attached(const ClewCaller *caller, MPI_Win window, const void *base, MPI_Aint size);

typedef struct {
    MPI_Win window;
    int target;
    MPI_Aint place;
    MPI_Count count; /* these two say how the data lies at the target */
    MPI_Datatype datatype;
    MPI_Op reduction;
    ClewMessageBuffer out; /* at the origin; one that is not used is all zeros */
    ClewMessageBuffer in;
    const void *compared; /* or NULL */
} ClewRemoteAccess;

void clew_enter_remote_access(ClewCaller *caller, const ClewRemoteAccess *access);

/* For MPI_Win_post and MPI_Win_start. */
void clew_enter_with_group(ClewCaller *caller, MPI_Win window, MPI_Group group);
void clew_enter_lock(ClewCaller *caller, MPI_Win window, int target, int mode);

/* After the entry. */
void clew_note_assertions(int assertions);
