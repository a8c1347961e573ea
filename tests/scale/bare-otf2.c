/* The least that a reader of an OTF2 archive does: it takes every record and counts the sends.
 * Usage: bare-otf2 ANCHOR. Its locations must be numbered from 0. */
#include <glib.h>
#include <otf2/otf2.h>

#define RECORD                                                                                     \
    OTF2_LocationRef location G_GNUC_UNUSED, OTF2_TimeStamp time G_GNUC_UNUSED,                    \
        uint64_t position G_GNUC_UNUSED, void *n_sends G_GNUC_UNUSED,                              \
        OTF2_AttributeList *attributes G_GNUC_UNUSED
#define MESSAGE                                                                                    \
    uint32_t peer G_GNUC_UNUSED, OTF2_CommRef comm G_GNUC_UNUSED, uint32_t tag G_GNUC_UNUSED,      \
        uint64_t bytes G_GNUC_UNUSED

static OTF2_CallbackCode on_send(RECORD, MESSAGE) {
    ++*(guint64 *)n_sends;
    return OTF2_CALLBACK_SUCCESS;
}

int main(int argc, char **argv) {
    OTF2_Reader *reader = argc == 2 ? OTF2_Reader_Open(argv[1]) : NULL;
    if (!reader)
        return 2;
    uint64_t n_locations = 0;
    guint64 n_records = 0;
    guint64 n_sends = 0;
    OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();
    OTF2_EvtReaderCallbacks_SetMpiSendCallback(callbacks, on_send);
    OTF2_Reader_SetSerialCollectiveCallbacks(reader);
    OTF2_Reader_GetNumberOfLocations(reader, &n_locations);
    for (uint64_t location = 0; location < n_locations; location++)
        OTF2_Reader_SelectLocation(reader, location);
    OTF2_Reader_OpenEvtFiles(reader);
    for (uint64_t location = 0; location < n_locations; location++) {
        OTF2_EvtReader *events = OTF2_Reader_GetEvtReader(reader, location);
        uint64_t n = 0;
        OTF2_Reader_RegisterEvtCallbacks(reader, events, callbacks, &n_sends);
        OTF2_Reader_ReadAllLocalEvents(reader, events, &n);
        OTF2_Reader_CloseEvtReader(reader, events);
        n_records += n;
    }
    g_print("%" G_GUINT64_FORMAT " Writes in %" G_GUINT64_FORMAT " records\n", n_sends, n_records);
    return OTF2_Reader_Close(reader) != OTF2_SUCCESS;
}
