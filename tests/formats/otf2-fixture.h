/* Writes an OTF2 archive as other tools do, and reads it back. */
#pragma once

#include "histories.h"

#include <otf2/otf2.h>

/* Rank r is location 900 - 100 r, and rank 0 has a second thread. */
enum { N_RANKS = 3, SECOND_THREAD = 7 };
enum { WORLD = 5, REVERSED, SELF, INTER, SELF_FIRST, TWO_SELVES, UNDEFINED };
enum {
    MAIN,
    SEND,
    RECV,
    IRECV,
    WAITALL,
    BCAST,
    SENDRECV,
    IBARRIER,
    ALLREDUCE,
    PCONTROL,
    HALO,
    POST,
    START,
    COMPLETE,
    TEST,
    FLUSH,
    FETCH,
    WRITE_ALL,
    N_REGIONS
};
enum { EMPTY = N_REGIONS, FILE_NAME, WORLD_NAME, HOST, N_STRINGS };

typedef struct {
    OTF2_Archive *archive;
    OTF2_EvtWriter *threads[N_RANKS + 1];
    gboolean lists_wrong_locations;
} Fixture;

#define CALL(out, region, start, end, records)                                                     \
    (OTF2_EvtWriter_Enter(out, NULL, start, region), (void)(records),                              \
     OTF2_EvtWriter_Leave(out, NULL, end, region))

OTF2_LocationRef location_of(guint thread);
Fixture begin_archive(void);
ClewHistory *end_archive(Fixture *fixture, gboolean has_mpi);
void send_at(OTF2_EvtWriter *out, guint64 time, guint32 to, OTF2_CommRef comm, guint32 tag);
void receive_at(OTF2_EvtWriter *out, guint64 time, guint32 from, OTF2_CommRef comm, guint32 tag);
void post_at(OTF2_EvtWriter *out, guint64 time, guint64 request);
void collective_at(OTF2_EvtWriter *out, guint64 time, OTF2_CollectiveOp op, OTF2_CommRef comm,
                   guint32 root);
void assert_partners(const ClewHistory *history, const char *expected);
void assert_survives_exports(const ClewHistory *history);
