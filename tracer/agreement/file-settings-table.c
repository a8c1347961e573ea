/* The wrappers of the file calls whose arguments the ranks have to agree on, in the manner of
 * mpi/call-table.c. */
#include "accesses/files.h"
#include "agreement/file-settings.h"
#include "mpi/wrappers.h"

#define ON_FILE ENTER_ON(file, CLEW_STREAM_NO_ROOT)
#define AGREEING(argument, value)                                                                  \
    clew_note_common(ON_FILE, CLEW_COMMON_##argument, CLEW_NUMBERS(value))
#define SETTING(width, call, entry, then, ...)                                                     \
    WRAPPER(width, call, entry, AND_THEN(clew_leave(REAL(width, call)(__VA_ARGS__)), then),        \
            __VA_ARGS__)

// clang-format off

PLAIN(WRAPPER, File_open, clew_note_opening(clew_enter_creation(&caller, comm, NULL), name, mode),
      AND_THEN(MADE_ON_COMM(PMPI_File_open(comm, name, mode, info, fileptr), fileptr),
               clew_note_file(*fileptr, name, mode)),
      comm, name, mode, info, fileptr)
PLAIN(RETURNING, File_set_size,      AGREEING(SIZE, offset), file, offset)
PLAIN(RETURNING, File_preallocate,   AGREEING(SIZE, offset), file, offset)
PLAIN(RETURNING, File_seek_shared,   clew_note_shared_seek(ON_FILE, offset, mode), file, offset, mode)
PLAIN(SETTING,   File_set_atomicity, AGREEING(ATOMICITY, mode != 0), clew_note_atomicity(file, mode),
      file, mode)
PLAIN(SETTING,   File_set_view,      clew_note_representation(ON_FILE, name, datatype),
      clew_note_view(file, offset, datatype, recvtype, name),
      file, offset, datatype, recvtype, name, info)
