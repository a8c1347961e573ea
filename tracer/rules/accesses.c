/* The rules of the functions on windows and files. */
#include "rules/arguments.h"
#include "rules/own-rules.h"

static bool has_only(ClewCheckedCall *call, ClewValue of, int bits) {
    return clew_is_constant(call, of, (of.value & ~(int64_t)bits) == 0);
}

static int allowed_assertions(ClewEpochStep step) {
    if (step == CLEW_EPOCH_FENCE)
        return MPI_MODE_NOSTORE | MPI_MODE_NOPUT | MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED;
    if (step == CLEW_EPOCH_POST)
        return MPI_MODE_NOCHECK | MPI_MODE_NOSTORE | MPI_MODE_NOPUT;
    return MPI_MODE_NOCHECK;
}

bool clew_rule_window(ClewCheckedCall *call) {
    ClewValue lock = WHOLE_OF(mode);
    bool needs_dynamic = IS(Win_attach) || IS(Win_detach);
    return (!HAS(comm) || clew_rule_intra(call)) &&
           (!HAS(base) || clew_is_there(call, CLEW_P_base, ARGUMENT(size))) &&
           (!HAS(mode) ||
            clew_is_constant(call, lock,
                             lock.value == MPI_LOCK_SHARED || lock.value == MPI_LOCK_EXCLUSIVE)) &&
           has_only(call, WHOLE_OF(assertion), allowed_assertions(call->function->epoch)) &&
           CLEW_REQUIRE(!needs_dynamic || !call->object || call->object->is_dynamic, NOT_DYNAMIC,
                        CLEW_P_win);
}

static bool check_opening(ClewCheckedCall *call) {
    enum {
        WAYS = MPI_MODE_RDONLY | MPI_MODE_WRONLY | MPI_MODE_RDWR,
        MAKING = MPI_MODE_CREATE | MPI_MODE_EXCL,
        OTHERS =
            MPI_MODE_DELETE_ON_CLOSE | MPI_MODE_UNIQUE_OPEN | MPI_MODE_SEQUENTIAL | MPI_MODE_APPEND,
    };
    int mode = (int)ARGUMENT(mode);
    bool is_sound = __builtin_popcount((unsigned)mode & WAYS) == 1 &&
                    !(mode & MPI_MODE_RDONLY && mode & MAKING) &&
                    !(mode & MPI_MODE_RDWR && mode & MPI_MODE_SEQUENTIAL);
    return clew_rule_intra(call) && has_only(call, WHOLE_OF(mode), WAYS | MAKING | OTHERS) &&
           CLEW_REQUIRE(is_sound, CONTRADICTORY_MODE, CLEW_P_mode, mode);
}

static bool check_seek(ClewCheckedCall *call) {
    ClewValue whence = WHOLE_OF(mode);
    if (whence.value == MPI_SEEK_SET)
        return clew_at_least(call, WHOLE_OF(offset), 0);
    return clew_is_constant(call, whence,
                            whence.value == MPI_SEEK_CUR || whence.value == MPI_SEEK_END);
}

static bool holds_whole_etypes(ClewCheckedCall *call, ClewParameter datatype, int64_t count,
                               int64_t etype_size) {
    if (etype_size <= 1)
        return true;
    int64_t rest = count % etype_size * (clew_size_of(call, datatype) % etype_size) % etype_size;
    return CLEW_REQUIRE(rest == 0, PARTIAL_ETYPE, datatype, .limit = etype_size);
}

static bool check_view(ClewCheckedCall *call) {
    return (ARGUMENT(offset) == MPI_DISPLACEMENT_CURRENT ||
            clew_at_least(call, WHOLE_OF(offset), 0)) &&
           clew_is_committed(call, WHOLE_OF(datatype)) &&
           clew_is_committed(call, WHOLE_OF(recvtype)) &&
           holds_whole_etypes(call, CLEW_P_recvtype, 1, clew_size_of(call, CLEW_P_datatype));
}

static bool check_against_mode(ClewCheckedCall *call, const ClewHandle *file) {
    bool resizes = IS(File_set_size) || IS(File_preallocate);
    bool writes = call->function->writes || resizes;
    return CLEW_REQUIRE(!writes || !(file->mode & MPI_MODE_RDONLY), READ_ONLY, CLEW_P_file) &&
           CLEW_REQUIRE(!call->function->reads || !(file->mode & MPI_MODE_WRONLY), WRITE_ONLY,
                        CLEW_P_file) &&
           CLEW_REQUIRE(!HAS(offset) || !(file->mode & MPI_MODE_SEQUENTIAL), SEQUENTIAL,
                        CLEW_P_file) &&
           (!HAS(count) ||
            holds_whole_etypes(call, CLEW_P_datatype, ARGUMENT(count), file->etype_size));
}

bool clew_rule_file(ClewCheckedCall *call) {
    if (IS(File_open))
        return check_opening(call);
    if (IS(File_set_view))
        return check_view(call);
    bool seeks = IS(File_seek) || IS(File_seek_shared);
    return (seeks ? check_seek(call) : clew_at_least(call, WHOLE_OF(offset), 0)) &&
           (!call->object || check_against_mode(call, call->object));
}
