#include "accesses/window-memory.h"

#include "accesses/type-maps.h"
#include "buffers/active.h"
#include "buffers/records.h"
#include "buffers/requests.h"
#include "buffers/settings.h"
#include "mpi/calls.h"
#include "mpi/datatypes.h"

#include <stdlib.h>

ClewInterval *clew_regions;
static ClewTable by_window; /* the newest region of each */

static ClewRegion **newest_of(MPI_Win window) {
    return (ClewRegion **)&clew_table_get(&by_window, CLEW_KEY(window), &by_window)->pointer;
}

void clew_expose(const ClewCaller *caller, const ClewExposure *exposure) {
    ClewBuffer buffer =
        clew_buffer(exposure->base, exposure->size, clew_datatype(MPI_BYTE)->layout);
    ClewRegion *region =
        buffer.layout && clew_buffer_settings.is_on ? malloc(sizeof *region) : NULL;
    if (!region)
        return;
    *region = (ClewRegion){{buffer}, *exposure, NULL, *newest_of(exposure->window)};
    *newest_of(exposure->window) = region;
    region->keeper = exposure->is_programs ? clew_new_transfer() : NULL;
    if (region->keeper)
        clew_keep_memory(region->keeper, caller, clew_hold_buffer(buffer));
    clew_regions = clew_intervals_add(clew_regions, &region->interval);
}

static void free_region(const ClewCaller *caller, ClewRegion *region) {
    clew_regions = clew_intervals_remove(clew_regions, &region->interval);
    if (region->keeper) {
        clew_check_frames_of(region->keeper, caller);
        clew_deactivate(region->keeper);
        clew_free_transfer(region->keeper);
    }
    free(region);
}

void clew_conceal(const ClewCaller *caller, MPI_Win window, const void *base) {
    if (!clew_lock())
        return;
    for (ClewRegion **link = newest_of(window), *region; (region = *link);) {
        if (base && region->exposure.base != (uintptr_t)base) {
            link = &region->next;
            continue;
        }
        *link = region->next;
        free_region(caller, region);
        if (base)
            break;
    }
    clew_unlock();
}

static bool write_use(ClewInterval *interval, void *data) {
    const ClewExposure *exposure = &((ClewRegion *)interval)->exposure;
    const ClewSide *side = data;
    const ClewBuffer *buffer = &side->interval.buffer;
    uint32_t map = clew_type_map(buffer->layout);
    uint8_t *out = clew_writer_begin(8 * CLEW_NUMBER_BYTES);
    if (!out)
        return true;
    out = clew_put(out, CLEW_LOCAL_BUFFER | (side->is_incoming ? CLEW_LOCAL_WRITES : 0));
    out = clew_put_signed(clew_put(out, exposure->number),
                          (int64_t)(buffer->base - exposure->origin));
    out = clew_put(clew_put(out, (uint64_t)buffer->size), map);
    clew_writer_finish(CLEW_RECORD_LOCAL_ACCESS, clew_put_side(out, side));
    return false;
}

void clew_note_regions_of(const ClewSide *side) {
    const ClewBuffer *buffer = &side->interval.buffer;
    clew_intervals_find(clew_regions, buffer->low, buffer->high, write_use, (void *)side);
}
