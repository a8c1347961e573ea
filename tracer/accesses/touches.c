#include "accesses/touches.h"

#include "accesses/type-maps.h"
#include "accesses/verdicts.h"
#include "buffers/active.h"
#include "buffers/records.h"
#include "format/watch-format.h"
#include "mpi/calls.h"
#include "stacks/callers.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

#define PEEK(variable) __atomic_load_n(&(variable), __ATOMIC_RELAXED)
#define GLANCES __attribute__((no_sanitize("thread")))

/* An instruction that jumps about in a window has only its first few sweeps between two calls
 * recorded. */
enum { N_PLACES = 512, MOST_SWEEPS = 32, MOST_STACKS = 1 << 16 };

/* Rows of equal size at equal distances, and the row that is still growing. */
typedef struct {
    uintptr_t first;
    uintptr_t size;
    intptr_t stride;
    intptr_t n_rows;
    ClewSpanOfBytes row;
} Sweep;

/* What an instruction has done since the latest call. Its thread changes `sweep` without the lock.
 */
typedef struct {
    uintptr_t key;
    uint64_t moment;
    ClewSpanOfBytes alike;
    Sweep sweep;         /* without a row unless it is in a window */
    uintptr_t n_written; /* bytes of the sweep */
    uintptr_t origin;
    uint64_t call;
    uint32_t window;
    uint32_t caller;
    uint32_t n_sweeps;
    bool writes;
} Place;

typedef struct Toucher {
    Place places[N_PLACES];
    uint64_t is_sweeping[N_PLACES / 64];
    bool is_taken;
    struct Toucher *next;
} Toucher;

static Toucher *touchers; /* they are never freed, and serve later threads */
static pthread_key_t ending_key;
static ClewLayout *bytes_layout;
static const ClewCallType touch_type = {"a load or store"};
static ClewUnwound unwound;
static uint32_t n_stacks;

static __thread struct {
    Toucher *toucher;
    bool is_busy;
} own __attribute__((tls_model("initial-exec")));

/* It changes whenever a buffer or a window may have. */
GLANCES static inline uint64_t present_moment(void) {
    return PEEK(clew_tracer.n_entries) + PEEK(clew_tracer.n_leaves);
}

static void write_rows(const Place *place, uintptr_t first, uintptr_t size, intptr_t stride,
                       intptr_t n_rows) {
    ClewLayout *row =
        n_rows > 1
            ? clew_layout_finish(clew_layout_add(clew_layout_begin(1),
                                                 (ClewBlock){0, 1, 0, (int64_t)size, bytes_layout}),
                                 stride)
            : NULL;
    uint32_t map = clew_type_map(row);
    clew_layout_unref(row);
    uint8_t *out = n_rows == 1 || map ? clew_writer_begin(7 * CLEW_NUMBER_BYTES) : NULL;
    if (!out)
        return;
    out = clew_put(clew_put(out, place->writes ? CLEW_LOCAL_WRITES : 0), place->window);
    out =
        clew_put(clew_put_signed(out, (int64_t)(first - place->origin)), size * (uintptr_t)n_rows);
    out = clew_put(clew_put(out, map), clew_tracer.n_entries - place->call);
    clew_writer_finish(CLEW_RECORD_LOCAL_ACCESS, clew_put(out, place->caller));
}

GLANCES static void write_sweep(Place *place) {
    Sweep sweep = place->sweep;
    uintptr_t last = sweep.row.high - sweep.row.low;
    uintptr_t n_bytes = sweep.size * (uintptr_t)sweep.n_rows + last;
    if (n_bytes == place->n_written)
        return;
    place->n_written = n_bytes;
    if (sweep.n_rows > 0)
        write_rows(place, sweep.first, sweep.size, sweep.stride, sweep.n_rows);
    write_rows(place, sweep.row.low, last, 0, 1);
}

void clew_flush_touches(void) {
    for (Toucher *toucher = touchers; toucher; toucher = toucher->next) {
        for (size_t word = 0; word < N_PLACES / 64; word++) {
            for (uint64_t rest = toucher->is_sweeping[word]; rest; rest &= rest - 1) {
                Place *place = &toucher->places[64 * word + (size_t)__builtin_ctzll(rest)];
                if (place->moment == present_moment())
                    continue;
                write_sweep(place);
                toucher->is_sweeping[word] &= ~(rest & -rest);
            }
        }
    }
}

/* Returns false if the bytes do not go on with the sweep. */
GLANCES static inline bool extend(Sweep *sweep, ClewSpanOfBytes bytes) {
    ClewSpanOfBytes *row = &sweep->row;
    if (CLEW_USUALLY(bytes.low <= row->high && bytes.high >= row->low)) {
        row->low = bytes.low < row->low ? bytes.low : row->low;
        row->high = bytes.high > row->high ? bytes.high : row->high;
        return true;
    }
    if (sweep->n_rows == 0)
        *sweep = (Sweep){row->low, row->high - row->low, .row = *row};
    else if (row->high - row->low != sweep->size ||
             (sweep->n_rows > 1 &&
              row->low != sweep->first + (uintptr_t)(sweep->n_rows * sweep->stride)))
        return false;
    if (sweep->n_rows == 1)
        sweep->stride = (intptr_t)(row->low - sweep->first);
    sweep->n_rows++;
    *row = bytes;
    return true;
}

static bool is_in_mpi(uintptr_t address) {
    Dl_info there;
    Dl_info mpi;
    return dladdr((const void *)address, &there) && dladdr((const void *)PMPI_Test, &mpi) &&
           there.dli_fbase == mpi.dli_fbase;
}

/* Returns the number + 1 of its innermost frame. It is 0 for code that MPI has called, such as a
 * reduction, which may touch any buffer. */
static uint32_t find_stack(const ClewCaller *caller) {
    ClewStackKey key;
    const ClewKnownStack *known = clew_recognise_stack(caller, &key);
    if (known || n_stacks == MOST_STACKS)
        return known ? known->site : 0;
    n_stacks++;
    clew_unwind(caller, CLEW_DEEPEST_STACK, &unwound);
    bool is_called_back = false;
    for (size_t i = 0; i < unwound.n_frames; i++)
        is_called_back |= is_in_mpi(unwound.frames[i].return_address);
    uint32_t top = is_called_back ? 0 : clew_define_callers(&unwound);
    clew_remember_stack(key, caller, &unwound, top);
    return top;
}

static void write_misuse(const ClewVerdict *verdict, bool writes, uint32_t caller) {
    uint8_t *out = clew_begin_misuse(writes ? CLEW_MISUSE_STORED : CLEW_MISUSE_LOADED,
                                     verdict->buffer, caller);
    if (out)
        clew_writer_finish(CLEW_RECORD_MISUSE,
                           clew_put(clew_put(out, caller), (uint64_t)verdict->before));
}

/* The first access is written at once, since the rank may never come to another call. */
static void begin_sweep(Place *place, ClewSpanOfBytes bytes, const ClewExposure *window) {
    uintptr_t end = window->base + (uintptr_t)window->size;
    size_t index = (size_t)(place - own.toucher->places);
    place->sweep.row = (ClewSpanOfBytes){bytes.low > window->base ? bytes.low : window->base,
                                         bytes.high < end ? bytes.high : end};
    place->origin = window->origin;
    place->window = window->number;
    own.toucher->is_sweeping[index / 64] |= (uint64_t)1 << index % 64;
    write_sweep(place);
}

static void judge(Place *place, const ClewCaller *caller, ClewSpanOfBytes bytes, bool writes,
                  uintptr_t key) {
    ClewVerdict verdict = clew_judge_access(bytes, writes);
    bool goes_on = place->key == key && place->moment == present_moment();
    uint32_t top = verdict.buffer || verdict.window ? find_stack(caller) : 0;
    if (verdict.buffer && top)
        write_misuse(&verdict, writes, top);
    if (goes_on && verdict.window && place->sweep.row.high &&
        place->window == verdict.window->number && bytes.low >= verdict.window->base &&
        bytes.high <= verdict.window->base + (uintptr_t)verdict.window->size &&
        extend(&place->sweep, bytes)) {
        place->alike = verdict.alike;
        return;
    }
    write_sweep(place);
    *place = (Place){key,
                     present_moment(),
                     verdict.alike,
                     .call = clew_tracer.n_entries,
                     .caller = top,
                     .n_sweeps = goes_on ? place->n_sweeps : 0,
                     .writes = writes};
    if (verdict.window && top && place->n_sweeps++ < MOST_SWEEPS)
        begin_sweep(place, bytes, verdict.window);
}

static void end_thread(void *toucher) {
    own.is_busy = true; /* for good: other destructors may still run */
    own.toucher = NULL;
    __atomic_store_n(&((Toucher *)toucher)->is_taken, false, __ATOMIC_RELEASE);
}

static Toucher *take_toucher(void) {
    Toucher *toucher = touchers;
    while (toucher && __atomic_load_n(&toucher->is_taken, __ATOMIC_ACQUIRE))
        toucher = toucher->next;
    if (!toucher && (toucher = calloc(1, sizeof *toucher))) {
        toucher->next = touchers;
        touchers = toucher;
    }
    if (toucher)
        toucher->is_taken = true;
    pthread_setspecific(ending_key, toucher);
    return toucher;
}

static inline Place *place_of(uintptr_t key) {
    return &own.toucher->places[clew_table_hash(key, NULL) % N_PLACES];
}

/* A signal handler or the program's own malloc() may come here again. */
CLEW_APART static void touch_slowly(const ClewCaller *caller, ClewSpanOfBytes bytes, bool writes,
                                    uintptr_t key) {
    if (own.is_busy || clew_lock_holder.depth || !PEEK(clew_writer.next) || bytes.low >= bytes.high)
        return;
    int programs_errno = errno;
    own.is_busy = true;
    if (clew_lock()) {
        own.toucher = own.toucher ? own.toucher : take_toucher();
        if (own.toucher && clew_writer.next)
            judge(place_of(key), caller, bytes, writes, key);
        clew_unlock();
    }
    own.is_busy = false;
    errno = programs_errno;
}

GLANCES static void touch(const void *address, size_t size, bool writes, const void *return_address,
                          const char *frame) {
    ClewSpanOfBytes bytes = {(uintptr_t)address, (uintptr_t)address + size};
    uintptr_t key = ((uintptr_t)return_address ^ (uintptr_t)frame << 24) << 1 | writes;
    Place *place = own.toucher ? place_of(key) : NULL;
    if (CLEW_USUALLY(place && place->key == key && place->moment == present_moment() &&
                     bytes.low >= place->alike.low && bytes.high <= place->alike.high &&
                     (!place->sweep.row.high || extend(&place->sweep, bytes))))
        return;
    touch_slowly(&(ClewCaller){&touch_type, return_address, frame}, bytes, writes, key);
}

/* Any thread may write from now on, so MPI calls have to take the lock too. */
void clew_watch_touches(void) {
    ClewWatch *watch = dlsym(RTLD_DEFAULT, CLEW_WATCH_SYMBOL);
    if (!watch) {
        dlerror();
        return;
    }
    bytes_layout = clew_layout_of_elements(CLEW_ELEMENT_BYTE, 1);
    pthread_key_create(&ending_key, end_thread);
    clew_allow_bias();
    clew_tracer.has_threads = true;
    watch->sets[0] = (void *const *)&clew_active_buffers[false];
    watch->sets[1] = (void *const *)&clew_active_buffers[true];
    watch->sets[2] = (void *const *)&clew_regions;
    __atomic_store_n(&watch->touch, touch, __ATOMIC_RELEASE);
}
