/* The harness for the OTF2 reader. Damaged files would only try libotf2, so the input is a recipe
 * for a well-formed archive that may say anything: strings up to a zero, one a line, and then steps
 * of STEP bytes. The first byte chooses a record or a definition, and the others are its fields. */
#include "harness.h"

#include "base/io/files.h"
#include "formats/otf2/otf2.h"

#include <otf2/otf2.h>
#include <string.h>

enum { N_LOCATIONS = 4, N_RANKS = 3, STEP = 8, N_RECORDS = 30, N_DEFINITIONS = 11 };

/* Small ones meet each other, and the last few are near "undefined". */
static guint64 widen(guint8 byte) {
    return byte < 0xf0 ? byte : G_MAXUINT64 - (0xffU - byte);
}

#pragma GCC diagnostic ignored "-Wconversion" /* each field takes as many bits as it has */
#define F(i) widen(step[(i) + 2])
#define RECORD(name, ...)                                                                          \
    OTF2_EvtWriter_##name(out, attributes, time, __VA_ARGS__);                                     \
    break
#define DEFINE(name, ...)                                                                          \
    OTF2_GlobalDefWriter_Write##name(out, __VA_ARGS__);                                            \
    break

static OTF2_AttributeValue value_of(OTF2_Type type, guint64 number) {
    return type == OTF2_TYPE_DOUBLE ? (OTF2_AttributeValue){.float64 = (double)number}
                                    : (OTF2_AttributeValue){.uint64 = number};
}

// clang-format off
static void write_record(OTF2_EvtWriter *out, OTF2_AttributeList *attributes, guint64 time, const guint8 *step) {
    switch (step[0]) {
    case 0: RECORD(Enter, F(0));
    case 1: RECORD(Leave, F(0));
    case 2: RECORD(MpiSend, F(0), F(1), F(2), F(3));
    case 3: RECORD(MpiRecv, F(0), F(1), F(2), F(3));
    case 4: RECORD(MpiIsend, F(0), F(1), F(2), F(3), F(4));
    case 5: RECORD(MpiIrecv, F(0), F(1), F(2), F(3), F(4));
    case 6: RECORD(MpiIsendComplete, F(4));
    case 7: RECORD(MpiIrecvRequest, F(4));
    case 8: RECORD(MpiRequestCancelled, F(4));
    case 9: RECORD(MpiCollectiveEnd, F(0), F(1), F(2), F(3), F(3));
    case 10: RECORD(NonBlockingCollectiveRequest, F(4));
    case 11: RECORD(NonBlockingCollectiveComplete, F(0), F(1), F(2), F(3), F(3), F(4));
    case 12: RECORD(CallingContextEnter, F(0), F(1));
    case 13: RECORD(CallingContextLeave, F(0));
    case 14: RECORD(MeasurementOnOff, F(0));
    case 15: RECORD(RmaPut, F(1), F(0), F(3), F(4));
    case 16: RECORD(RmaGet, F(1), F(0), F(3), F(4));
    case 17: RECORD(RmaAtomic, F(1), F(0), F(2), F(3), F(5), F(4));
    case 18: RECORD(RmaOpCompleteBlocking, F(1), F(4));
    case 19: RECORD(RmaOpCompleteRemote, F(1), F(4));
    case 20: RECORD(RmaCollectiveEnd, F(0), F(4), F(1), F(2), F(3), F(3));
    case 21: RECORD(RmaGroupSync, F(4), F(1), F(0));
    case 22: RECORD(RmaRequestLock, F(1), F(0), F(4), F(2));
    case 23: RECORD(RmaAcquireLock, F(1), F(0), F(4), F(2));
    case 24: RECORD(RmaReleaseLock, F(1), F(0), F(4));
    case 25: RECORD(RmaWaitChange, F(1));
    case 26: RECORD(RmaSync, F(1), F(0), F(2));
    case 27: RECORD(IoOperationBegin, F(1), F(0), F(2), F(3), F(4));
    case 28: RECORD(ProgramBegin, F(0), 2, (OTF2_StringRef[]){F(1), F(2)});
    default: OTF2_AttributeList_AddAttribute(attributes, F(0), F(1), value_of(F(1), F(2)));
    }
}

static void write_definition(OTF2_GlobalDefWriter *out, const guint8 *step) {
    guint64 self = widen(step[1]);
    switch (step[0] - N_RECORDS) {
    case 0: DEFINE(Attribute, self, F(0), F(0), F(1));
    case 1: DEFINE(SystemTreeNodeProperty, self, F(0), F(1), value_of(F(1), F(2)));
    case 2: DEFINE(SourceCodeLocation, self, F(0), F(1));
    case 3: DEFINE(CallingContext, self, F(0), F(1), F(2));
    case 4: DEFINE(Group, self, 0, F(0), OTF2_PARADIGM_MPI, F(1), step[4] % 4, (uint64_t[]){F(3), F(4), F(5)});
    case 5: DEFINE(Comm, self, F(0), F(1), F(2), 0);
    case 6: DEFINE(InterComm, self, F(0), F(1), F(2), F(3), 0);
    case 7: DEFINE(RmaWin, self, F(0), F(1), 0);
    case 8: DEFINE(IoHandle, self, F(0), F(2), 0, 0, F(1), F(3));
    case 9: DEFINE(Location, self, F(0), F(1), F(2), F(3));
    default: DEFINE(ClockProperties, F(0), F(1), F(2), F(3));
    }
}
// clang-format on

/* Each string also names a region, so that steps need not build a run from nothing. */
static void define_run(OTF2_GlobalDefWriter *out, char **strings, const guint64 *n_records) {
    static const uint64_t ranks[N_RANKS] = {0, 1, 2};
    OTF2_GlobalDefWriter_WriteClockProperties(out, 1000000, 0, 1000000, OTF2_UNDEFINED_TIMESTAMP);
    for (guint i = 0; strings[i]; i++) {
        OTF2_GlobalDefWriter_WriteString(out, i, strings[i]);
        OTF2_GlobalDefWriter_WriteRegion(
            out, i, i, i, i, OTF2_REGION_ROLE_FUNCTION,
            *strings[i] == 'M' ? OTF2_PARADIGM_MPI : OTF2_PARADIGM_USER, 0, 0, i, i);
    }
    OTF2_GlobalDefWriter_WriteSystemTreeNode(out, 0, 0, 0, OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    for (guint i = 0; i < N_RANKS; i++)
        OTF2_GlobalDefWriter_WriteLocationGroup(out, i, 0, OTF2_LOCATION_GROUP_TYPE_PROCESS, 0,
                                                OTF2_UNDEFINED_LOCATION_GROUP);
    for (guint i = 0; i < N_LOCATIONS; i++)
        OTF2_GlobalDefWriter_WriteLocation(out, i, 0, OTF2_LOCATION_TYPE_CPU_THREAD, n_records[i],
                                           i % N_RANKS);
    OTF2_GlobalDefWriter_WriteGroup(out, 0, 0, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI, 0,
                                    N_RANKS, ranks);
    OTF2_GlobalDefWriter_WriteGroup(out, 1, 0, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI, 0,
                                    N_RANKS, ranks);
    OTF2_GlobalDefWriter_WriteComm(out, 0, 0, 1, OTF2_UNDEFINED_COMM, 0);
    OTF2_GlobalDefWriter_WriteRmaWin(out, 0, 0, 0, 0);
}

static OTF2_FlushType flush(void *data G_GNUC_UNUSED, OTF2_FileType type G_GNUC_UNUSED,
                            OTF2_LocationRef location G_GNUC_UNUSED, void *caller G_GNUC_UNUSED,
                            bool final G_GNUC_UNUSED) {
    return OTF2_FLUSH;
}

static void write_archive(char **strings, const guint8 *steps, gsize n_steps) {
    static const OTF2_FlushCallbacks flushing = {.otf2_pre_flush = flush};
    OTF2_Archive *archive =
        OTF2_Archive_Open("archive", "run", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                          OTF2_CHUNK_SIZE_MIN, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    OTF2_Archive_SetFlushCallbacks(archive, &flushing, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive);
    OTF2_Archive_OpenEvtFiles(archive);
    guint64 n_records[N_LOCATIONS];
    for (guint location = 0; location < N_LOCATIONS; location++) {
        OTF2_EvtWriter *out = OTF2_Archive_GetEvtWriter(archive, location);
        OTF2_AttributeList *attributes = OTF2_AttributeList_New();
        for (gsize i = 0; i < n_steps; i++)
            if (steps[i * STEP] < N_RECORDS && steps[i * STEP + 1] >> location & 1)
                write_record(out, attributes, i, steps + i * STEP);
        OTF2_AttributeList_Delete(attributes);
        OTF2_EvtWriter_GetNumberOfEvents(out, &n_records[location]);
        OTF2_Archive_CloseEvtWriter(archive, out);
    }
    OTF2_Archive_CloseEvtFiles(archive);
    OTF2_GlobalDefWriter *out = OTF2_Archive_GetGlobalDefWriter(archive);
    define_run(out, strings, n_records);
    for (gsize i = 0; i < n_steps; i++)
        if (steps[i * STEP] >= N_RECORDS && steps[i * STEP] < N_RECORDS + N_DEFINITIONS)
            write_definition(out, steps + i * STEP);
    OTF2_Archive_Close(archive);
}

static OTF2_ErrorCode keep_quiet(void *data G_GNUC_UNUSED, const char *file G_GNUC_UNUSED,
                                 uint64_t line G_GNUC_UNUSED, const char *function G_GNUC_UNUSED,
                                 OTF2_ErrorCode code, const char *format G_GNUC_UNUSED,
                                 va_list arguments G_GNUC_UNUSED) {
    return code;
}

void feed_archive(const guint8 *bytes, gsize size) {
    g_autofree char *text = g_strndup((const char *)bytes, size);
    g_auto(GStrv) strings = g_strsplit(size ? text : "", "\n", 0xf0);
    gsize start = size ? MIN(strlen(text) + 1, size) : 0;
    g_autoptr(GError) error = NULL;
    clew_remove_tree("archive");
    OTF2_ErrorCallback readers = OTF2_Error_RegisterCallback(keep_quiet, NULL);
    write_archive(strings, bytes + start, (size - start) / STEP);
    OTF2_Error_RegisterCallback(readers, NULL);
    g_autoptr(ClewHistory) history = clew_otf2_read("archive/run.otf2", NULL, &error);
    if (is_accepted(history, error))
        exercise_history(history);
}
