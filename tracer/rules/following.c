#include "rules/following.h"

#include "rules/arguments.h"
#include "rules/leaks.h"
#include "rules/predefined.h"
#include "rules/rules.h"

/* Another thread may be handed a handle before its freeing is followed here. Counting references
 * gives the same result in either order. A `fresh` one can have no other owner. */
static ClewHandle *hand_out(ClewCheckedCall *call, ClewSubject kind, const void *pointer,
                            bool is_fresh) {
    uintptr_t key = clew_load_handle(kind, pointer);
    if (key == clew_null_handle(kind))
        return NULL;
    ClewHandle *handle = is_fresh ? NULL : clew_find_handle(kind, key);
    handle = handle ? handle : clew_add_handle(kind, key);
    if (!handle || handle->is_predefined)
        return NULL;
    if (is_fresh || handle->n_references == 0) {
        if (handle->origin)
            clew_count_freed(handle->origin);
        *handle = (ClewHandle){key, .n_references = handle->n_references,
                               .origin = clew_origin_of(call->caller, kind)};
        if (handle->origin)
            clew_count_made(handle->origin);
    }
    handle->n_references++;
    handle->is_usable = true;
    return handle;
}

static void set_active(ClewHandle *request, bool is_active) {
    __atomic_store_n(&clew_rules.n_active, clew_rules.n_active + is_active - request->is_active,
                     __ATOMIC_RELAXED);
    request->is_active = is_active;
}

static void release(ClewCheckedCall *call, ClewHandle *handle) {
    if (handle->n_references == 0 || --handle->n_references > 0)
        return;
    set_active(handle, false);
    if (handle->origin)
        clew_count_freed(handle->origin);
    handle->is_usable = false;
    handle->origin = NULL;
    handle->end = clew_origin_of(call->caller, CLEW_SUBJECT_OTHER);
}

/* A duplicate that is still being made cannot be asked, and is like its model. */
static void follow_comm(ClewCheckedCall *call) {
    ClewHandle *comm = hand_out(call, CLEW_SUBJECT_COMM, AS(void *, newcomm), true);
    if (comm)
        clew_describe_comm(comm, HAS(request) ? AS(MPI_Comm, comm) : *AS(MPI_Comm *, newcomm));
}

static void follow_window_or_file(ClewCheckedCall *call) {
    ClewHandle *made = HAS(winptr) ? hand_out(call, CLEW_SUBJECT_WINDOW, AS(void *, winptr), true)
                                   : hand_out(call, CLEW_SUBJECT_FILE, AS(void *, fileptr), true);
    if (!made)
        return;
    clew_describe_comm(made, AS(MPI_Comm, comm));
    made->is_dynamic = IS(Win_create_dynamic);
    made->mode = (int)ARGUMENT(mode);
    made->etype_size = 1;
}

static void follow_group(ClewCheckedCall *call) {
    ClewHandle *group = hand_out(call, CLEW_SUBJECT_GROUP, AS(void *, newgroup), false);
    if (group)
        PMPI_Group_size(*AS(MPI_Group *, newgroup), &group->size);
}

static void follow_op(ClewCheckedCall *call) {
    ClewHandle *op = hand_out(call, CLEW_SUBJECT_OP, AS(void *, newop), true);
    if (op)
        op->classes = CLEW_ALL_CLASSES;
}

static void add_part(ClewHandle *whole, MPI_Datatype datatype) {
    const ClewHandle *part = clew_find_handle(CLEW_SUBJECT_DATATYPE, CLEW_KEY(datatype));
    MPI_Count size = 0;
    if (!part || !part->element || (part->element == whole->element && !part->is_mixed))
        return;
    PMPI_Type_size_x(datatype, &size);
    if (size == 0)
        return;
    whole->is_mixed |= part->is_mixed || whole->element;
    whole->element = part->element;
}

/* MPI_Type_dup is the constructor with just these two parameters. */
static void follow_datatype(ClewCheckedCall *call) {
    ClewHandle *made = hand_out(call, CLEW_SUBJECT_DATATYPE, AS(void *, newtype), true);
    if (!made)
        return;
    made->classes = CLEW_CLASS(DERIVED);
    made->is_usable = false;
    if (HAS(oldtype))
        add_part(made, AS(MPI_Datatype, oldtype));
    for (int64_t i = 0; HAS(oldtypes) && i < ARGUMENT(count); i++)
        if (clew_element(call, CLEW_P_blocklengths, i) > 0)
            add_part(made, AS(MPI_Datatype *, oldtypes)[i]);
    if (call->prototype->n_parameters == 2) {
        const ClewHandle *old = clew_handle_of(call, CLEW_P_oldtype);
        made->is_usable = !old || old->is_usable;
        made->classes = old ? old->classes : CLEW_ALL_CLASSES;
    }
}

/* The standard leaves open whether such a datatype is new, and whether it is committed. */
static void follow_copy(ClewCheckedCall *call, const MPI_Datatype *datatype) {
    ClewHandle *copy = hand_out(call, CLEW_SUBJECT_DATATYPE, datatype, false);
    if (copy && !copy->classes)
        copy->classes = CLEW_ALL_CLASSES;
}

static void follow_parts(ClewCheckedCall *call) {
    int combiner;
#if MPI_VERSION >= 4
    MPI_Count unused, n = 0;
    PMPI_Type_get_envelope_c(AS(MPI_Datatype, oldtype), &unused, &unused, &unused, &n, &combiner);
#else
    int unused, n = 0;
    PMPI_Type_get_envelope(AS(MPI_Datatype, oldtype), &unused, &unused, &n, &combiner);
#endif
    for (int64_t i = 0; i < n && i < ARGUMENT(n_types); i++)
        follow_copy(call, AS(MPI_Datatype *, parttypes) + i);
}

static void follow_fixed(uintptr_t key) {
    if (!clew_is_alive(clew_find_handle(CLEW_SUBJECT_DATATYPE, key)))
        clew_add_predefined_datatype(key, CLEW_ALL_CLASSES);
}

static void follow_datatypes(ClewCheckedCall *call) {
    if (HAS(newtype))
        follow_datatype(call);
    if (HAS(fixedtype))
        follow_fixed(CLEW_KEY(*AS(MPI_Datatype *, fixedtype)));
    if (HAS(parttypes))
        follow_parts(call);
    if (HAS(etypeptr)) {
        follow_copy(call, AS(MPI_Datatype *, etypeptr));
        follow_copy(call, AS(MPI_Datatype *, filetypeptr));
    }
    if (HAS(committed)) {
        ClewHandle *datatype =
            clew_find_handle(CLEW_SUBJECT_DATATYPE, CLEW_KEY(*AS(MPI_Datatype *, committed)));
        if (clew_is_alive(datatype))
            datatype->is_usable = true;
    }
}

static void follow_persistent(ClewCheckedCall *call) {
    ClewHandle *request = hand_out(call, CLEW_SUBJECT_REQUEST, AS(void *, request), true);
    if (request)
        request->size = call->function->form == CLEW_FORM_PARTITIONED ? (int)ARGUMENT(n) : 0;
}

static void mark_request(MPI_Request request, bool is_active) {
    ClewHandle *handle = clew_find_handle(CLEW_SUBJECT_REQUEST, CLEW_KEY(request));
    if (clew_is_alive(handle))
        set_active(handle, is_active);
}

/* An error may have ended any of them. */
void clew_note_completions(const MPI_Request *requests, int n, int error, int n_done,
                           const int *indexes) {
    if (!requests || !clew_lock())
        return;
    bool is_sure = error == MPI_SUCCESS;
    for (int i = 0; i < (is_sure ? n_done : n); i++)
        mark_request(requests[is_sure && indexes ? indexes[i] : i], false);
    clew_unlock();
}

static bool makes_window_or_file(const ClewFunction *function) {
    return function->effect == CLEW_EFFECT_MAKES_WINDOW ||
           function->effect == CLEW_EFFECT_MAKES_FILE;
}

bool clew_changes_handles(const ClewCheckedCall *call) {
    const ClewFunction *function = call->function;
    return call->released || HAS(newcomm) || HAS(newgroup) || HAS(newop) || HAS(newtype) ||
           HAS(fixedtype) || HAS(parttypes) || HAS(etypeptr) || HAS(committed) ||
           makes_window_or_file(function) || function->form >= CLEW_FORM_PERSISTENT ||
           function->role == CLEW_CALL_START || IS(File_set_view);
}

void clew_follow_handles(ClewCheckedCall *call) {
    if (call->released) {
        release(call, call->released);
    } else if (HAS(newcomm)) {
        follow_comm(call);
    } else if (HAS(newgroup)) {
        follow_group(call);
    } else if (HAS(newop)) {
        follow_op(call);
    } else if (makes_window_or_file(call->function)) {
        follow_window_or_file(call);
    } else if (call->function->form >= CLEW_FORM_PERSISTENT) {
        follow_persistent(call);
    } else if (call->function->role == CLEW_CALL_START) {
        for (int i = 0; i < clew_count_requests(call); i++)
            mark_request(clew_requests_of(call)[i], true);
    } else if (IS(File_set_view) && call->object) {
        call->object->etype_size = clew_size_of(call, CLEW_P_datatype);
    } else {
        follow_datatypes(call);
    }
}
