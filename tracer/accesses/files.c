#include "accesses/files.h"

#include "accesses/type-maps.h"
#include "mpi/annotations.h"
#include "mpi/comms.h"
#include "mpi/datatypes.h"
#include "mpi/yield.h"
#include "stream/latest-call.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    int64_t start;
    int64_t etype_size;
    ClewLayout *filetype; /* NULL where the place of its data is not known */
    int64_t pointer;      /* in bytes of data */
} View;

static ClewTable views;

static View **view_of(MPI_File file) {
    return (View **)&clew_table_get(&views, CLEW_KEY(file), &views)->pointer;
}

static uint32_t number_of(MPI_File file) {
    return clew_object(CLEW_OBJECT_FILE, CLEW_KEY(file))->number;
}

/* The same for all who open one file on one host, or 0. A name may start with a file system's. */
static uint64_t identify(const char *name) {
    struct stat facts;
    char host[HOST_NAME_MAX + 1] = "";
    const char *colon = strchr(name, ':');
    if (stat(name, &facts) != 0 && (!colon || stat(colon + 1, &facts) != 0))
        return 0;
    const char *slash = strrchr(name, '/');
    gethostname(host, sizeof host - 1);
    return clew_hash_text(clew_hash_text(clew_hash_word(facts.st_dev, facts.st_ino), host),
                          slash   ? slash + 1
                          : colon ? colon + 1
                                  : name);
}

void clew_note_file(MPI_File file, const char *name, int mode) {
    if (!clew_lock())
        return;
    int programs_errno = errno;
    View *view = *view_of(file) = malloc(sizeof *view);
    ClewLayout *bytes = clew_datatype(MPI_BYTE)->layout;
    if (view)
        *view = (View){0, 1, bytes ? clew_layout_ref(bytes) : NULL};
    clew_annotate(&(ClewAnnotation){CLEW_ANNOTATION_FILE, CLEW_NUMBERS((int64_t)identify(name)),
                                    number_of(file) + 1});
    errno = programs_errno;
    clew_unlock();
    if (mode & MPI_MODE_APPEND && !(mode & MPI_MODE_SEQUENTIAL))
        clew_note_seek(file);
}

/* Another representation has other sizes in the file. */
void clew_note_view(MPI_File file, MPI_Offset start, MPI_Datatype etype, MPI_Datatype filetype,
                    const char *representation) {
    if (!clew_lock())
        return;
    View *view = *view_of(file);
    if (view) {
        ClewLayout *layout = clew_datatype(filetype)->layout;
        bool is_known = layout && start >= 0 && strcasecmp(representation, "native") == 0;
        layout = is_known ? clew_layout_ref(layout) : NULL;
        clew_layout_unref(view->filetype);
        *view = (View){start, clew_datatype(etype)->datatype_size, layout};
    }
    clew_unlock();
}

void clew_note_seek(MPI_File file) {
    if (!clew_lock())
        return;
    View *view = *view_of(file);
    MPI_Offset position = 0;
    if (view && view->filetype && view->filetype->size > 0 &&
        PMPI_File_get_position(file, &position) == MPI_SUCCESS)
        view->pointer = (int64_t)((uint64_t)position * (uint64_t)view->etype_size);
    clew_unlock();
}

void clew_note_atomicity(MPI_File file, bool is_atomic) {
    if (!clew_lock())
        return;
    clew_annotate(
        &(ClewAnnotation){CLEW_ANNOTATION_ATOMICITY, CLEW_NUMBERS(is_atomic), number_of(file) + 1});
    clew_unlock();
}

void clew_forget_view(MPI_File file) {
    if (!clew_lock())
        return;
    View *view = *view_of(file);
    *view_of(file) = NULL;
    if (view)
        clew_layout_unref(view->filetype);
    free(view);
    clew_unlock();
}

typedef struct {
    int64_t offset;  /* of the first byte in the file, or -1 */
    uint32_t map;    /* of the filetype, or 0 if the data is in one piece */
    int64_t skipped; /* the bytes of data that its copy of the filetype has before that */
} Place;

static Place locate(View *view, const ClewFileAccess *access, int64_t size) {
    if (!view || access->positioning == CLEW_AT_SHARED_POINTER)
        return (Place){-1};
    int64_t position = view->pointer;
    ClewLayout *filetype = view->filetype;
    int64_t tile;
    if (access->positioning == CLEW_AT_OWN_POINTER)
        view->pointer = (int64_t)((uint64_t)view->pointer + (uint64_t)size);
    else if (__builtin_mul_overflow(access->offset, view->etype_size, &position))
        return (Place){-1};
    if (!filetype || filetype->size == 0 || position < 0 ||
        __builtin_mul_overflow(position / filetype->size, filetype->extent, &tile))
        return (Place){-1};
    int64_t skipped = position % filetype->size;
    int64_t offset = (int64_t)((uint64_t)view->start + (uint64_t)tile +
                               (uint64_t)clew_layout_locate(filetype, skipped));
    return clew_copies_are_dense(filetype, 2) ? (Place){offset}
                                              : (Place){offset, clew_type_map(filetype), skipped};
}

static void write_entry(ClewCaller *caller, const ClewFileAccess *access) {
    uint32_t file = number_of(access->file);
    ClewEntry datatype = *clew_datatype(access->data.datatype);
    uint64_t count = (uint64_t)access->data.count;
    Place place =
        locate(*view_of(access->file), access, (int64_t)(count * (uint64_t)datatype.datatype_size));
    uint8_t *out = clew_begin_entry(caller, 6 * CLEW_NUMBER_BYTES);
    if (!out) {
        clew_latest_set_envelope(file, CLEW_STREAM_NO_ROOT, CLEW_STREAM_ANY);
        return;
    }
    out = clew_put(clew_put_signed(clew_put(out, file), place.offset), count);
    out = clew_put(clew_put(clew_put(out, datatype.number), place.map), (uint64_t)place.skipped);
    clew_writer_finish(CLEW_RECORD_ENTER, out);
}

ClewTransfer *clew_enter_file_access(ClewCaller *caller, const ClewFileAccess *access) {
    const ClewFunction *function = caller->type->function;
    if (function->scope != CLEW_OVER_NONE && function->waits == CLEW_WAITS_NOBODY)
        clew_stop_yielding_in_waitall();
    if (!clew_lock())
        return NULL;
    write_entry(caller, access);
    clew_unlock();
    return clew_buffer_settings.is_on
               ? clew_open_message(caller, function->writes ? &access->data : NULL,
                                   function->reads ? &access->data : NULL, 0)
               : NULL;
}
