#include "agreement/file-settings.h"

#include "mpi/calls.h"
#include "mpi/datatypes.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#define ITSELF(value) value

static uint64_t digest_inode(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0
               ? clew_hash_word(clew_hash_word(0, facts.st_dev), facts.st_ino) | 1
               : 0;
}

/* Tells files apart that are still to be made. A link may lead to any of them. */
static uint64_t digest_place(const char *path) {
    struct stat facts;
    if (lstat(path, &facts) == 0 && S_ISLNK(facts.st_mode))
        return 0;
    const char *slash = strrchr(path, '/');
    char *folder = slash ? strndup(path, (size_t)(slash - path) + 1) : strdup(".");
    uint64_t digest = folder ? digest_inode(folder) : 0;
    free(folder);
    return digest ? clew_hash_text(digest, slash ? slash + 1 : path) : 0;
}

/* What comes before a colon may name a file system, which may read the rest in its own way. */
static void note_identity(uint32_t comm, const char *name) {
    if (!name || strchr(name, ':'))
        return;
    int programs_errno = errno;
    clew_note_common(comm, CLEW_COMMON_FILE,
                     CLEW_NUMBERS((int64_t)digest_inode(name), (int64_t)digest_place(name)));
    errno = programs_errno;
}

void clew_note_opening(uint32_t comm, const char *name, int mode) {
    const int modes[] = {CLEW_FILE_MODES(ITSELF)};
    int64_t bits = 0;
    if (!clew_writer.next)
        return;
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++)
        bits |= mode & modes[i] ? 1 << i : 0;
    clew_note_common(comm, CLEW_COMMON_MODE, CLEW_NUMBERS(bits));
    note_identity(comm, name);
}

void clew_note_shared_seek(uint32_t file, MPI_Offset offset, int whence) {
    const int origins[] = {CLEW_SEEK_ORIGINS(ITSELF)};
    clew_note_common(file, CLEW_COMMON_OFFSET, CLEW_NUMBERS(offset));
    for (size_t i = 0; i < sizeof origins / sizeof *origins; i++)
        if (whence == origins[i])
            clew_note_common(file, CLEW_COMMON_WHENCE, CLEW_NUMBERS((int64_t)i));
}

static int64_t representation_code(const char *name) {
    static const char *const standard[] = {CLEW_REPRESENTATIONS};
    for (size_t i = 0; i < sizeof standard / sizeof *standard; i++)
        if (strcasecmp(name, standard[i]) == 0)
            return (int64_t)i;
    return (int64_t)(clew_hash_text(1, name) >> 32 | (uint64_t)1 << 32);
}

void clew_note_representation(uint32_t file, const char *name, MPI_Datatype etype) {
    if (!name || !clew_lock())
        return;
    int64_t code = representation_code(name);
    MPI_Count extent;
    clew_note_common(file, CLEW_COMMON_REPRESENTATION, CLEW_NUMBERS(code));
    if (code == 0 && clew_datatype(etype)->datatype_size > 0 &&
        PMPI_Type_get_extent_x(etype, &(MPI_Count){0}, &extent) == MPI_SUCCESS)
        clew_note_common(file, CLEW_COMMON_ETYPE_EXTENT, CLEW_NUMBERS(extent));
    clew_unlock();
}
