/* Tells ThreadSanitizer of the order that GLib gives threads. GLib is not built with the sanitizer
 * and locks with bare futexes, so each of its locks would otherwise look like none. Linked into a
 * program, these functions take the calls of Clew and of GLib's sister libraries, note the order
 * that the call promises, and pass it on. */
#include <dlfcn.h>
#include <glib.h>
#include <pthread.h>
#include <sanitizer/tsan_interface.h>

#define REAL(name)                                                                                 \
    ({                                                                                             \
        static __typeof__(&(name)) real;                                                           \
        real ? real : (real = (__typeof__(&(name)))dlsym(RTLD_NEXT, #name));                       \
    })

static void acquire(const volatile void *address) {
    __tsan_acquire((void *)address);
}

static void release(const volatile void *address) {
    __tsan_release((void *)address);
}

void g_mutex_lock(GMutex *mutex) {
    REAL(g_mutex_lock)(mutex);
    acquire(mutex);
}

gboolean g_mutex_trylock(GMutex *mutex) {
    gboolean is_locked = REAL(g_mutex_trylock)(mutex);
    if (is_locked)
        acquire(mutex);
    return is_locked;
}

void g_mutex_unlock(GMutex *mutex) {
    release(mutex);
    REAL(g_mutex_unlock)(mutex);
}

void g_cond_wait(GCond *cond, GMutex *mutex) {
    release(mutex);
    REAL(g_cond_wait)(cond, mutex);
    acquire(mutex);
}

/* Later callers do not get here: they load `location` atomically, which the sanitizer sees. */
gboolean(g_once_init_enter)(volatile void *location) {
    gboolean is_first = REAL(g_once_init_enter)(location);
    acquire(location);
    return is_first;
}

void(g_once_init_leave)(volatile void *location, gsize result) {
    release(location);
    REAL(g_once_init_leave)(location, result);
}

typedef struct {
    GOnce *once;
    GThreadFunc func;
    gpointer data;
} Once;

static gpointer run_once(gpointer data) {
    const Once *call = data;
    gpointer result = call->func(call->data);
    release(&call->once->status);
    return result;
}

gpointer g_once_impl(GOnce *once, GThreadFunc func, gpointer arg) {
    gpointer result = REAL(g_once_impl)(once, run_once, &(Once){once, func, arg});
    acquire(&once->status);
    return result;
}

/* Only whoever drops the last reference comes after all the others. */
static _Thread_local GDestroyNotify clear_box;

static void acquire_and_clear(gpointer box) {
    acquire(box);
    if (clear_box)
        clear_box(box);
}

void g_atomic_rc_box_release_full(gpointer mem_block, GDestroyNotify clear_func) {
    release(mem_block);
    clear_box = clear_func;
    REAL(g_atomic_rc_box_release_full)(mem_block, acquire_and_clear);
}

/* These do not tell who is last, so each holder comes after those that let go before it. */
#define COUNTED(name, Type)                                                                        \
    void name(Type object) {                                                                       \
        release(object);                                                                           \
        acquire(object);                                                                           \
        REAL(name)(object);                                                                        \
    }

void g_object_unref(gpointer object);

COUNTED(g_array_unref, GArray *)
COUNTED(g_bytes_unref, GBytes *)
COUNTED(g_hash_table_unref, GHashTable *)
COUNTED(g_object_unref, gpointer)
COUNTED(g_ptr_array_unref, GPtrArray *)
COUNTED(g_ref_string_release, char *)

void g_async_queue_push(GAsyncQueue *queue, gpointer data) {
    release(data);
    REAL(g_async_queue_push)(queue, data);
}

gpointer g_async_queue_try_pop(GAsyncQueue *queue) {
    gpointer data = REAL(g_async_queue_try_pop)(queue);
    if (data)
        acquire(data);
    return data;
}

/* A GTask goes to its thread through a pool. */
typedef struct {
    GFunc func;
    gpointer data;
} Pool;

static void run_pooled(gpointer item, gpointer pool) {
    acquire(item);
    ((const Pool *)pool)->func(item, ((const Pool *)pool)->data);
}

GThreadPool *g_thread_pool_new(GFunc func, gpointer user_data, gint max_threads, gboolean exclusive,
                               GError **error) {
    Pool *pool = malloc(sizeof *pool);
    *pool = (Pool){func, user_data};
    return REAL(g_thread_pool_new)(run_pooled, pool, max_threads, exclusive, error);
}

gboolean g_thread_pool_push(GThreadPool *pool, gpointer data, GError **error) {
    release(data);
    return REAL(g_thread_pool_push)(pool, data, error);
}

/* Its result comes back through an idle source, as do all reports to the main thread. */
static gboolean (*dispatch_idle)(GSource *source, GSourceFunc callback, gpointer data);

static gboolean acquire_and_dispatch(GSource *source, GSourceFunc callback, gpointer data) {
    acquire(source);
    return dispatch_idle(source, callback, data);
}

__attribute__((constructor)) static void watch_idle_sources(void) {
    GSourceFuncs *funcs = dlsym(RTLD_NEXT, "g_idle_funcs");
    if (!funcs) /* the program does not use GLib */
        return;
    dispatch_idle = funcs->dispatch;
    funcs->dispatch = acquire_and_dispatch;
}

guint g_source_attach(GSource *source, GMainContext *context) {
    release(source);
    return REAL(g_source_attach)(source, context);
}

guint g_idle_add_full(gint priority, GSourceFunc function, gpointer data, GDestroyNotify notify) {
    GSource *source = REAL(g_idle_source_new)();
    REAL(g_source_set_priority)(source, priority);
    REAL(g_source_set_callback)(source, function, data, notify);
    guint id = g_source_attach(source, NULL);
    REAL(g_source_unref)(source);
    return id;
}
