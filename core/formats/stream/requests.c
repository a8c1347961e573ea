#include "formats/stream/requests.h"

void clew_operations_release(ClewOperation *operations[CLEW_MOST_OPERATIONS]) {
    for (int i = 0; i < CLEW_MOST_OPERATIONS; i++)
        g_clear_pointer(&operations[i], g_rc_box_release);
}

void clew_requests_init(ClewRequests *requests) {
    *requests = (ClewRequests){g_ptr_array_new()};
    g_ptr_array_add(requests->newest, NULL); /* the null handle */
}

void clew_requests_clear(ClewRequests *requests) {
    for (guint32 handle = 0; handle < requests->newest->len; handle++)
        while (requests->newest->pdata[handle])
            clew_requests_remove(requests, handle, requests->newest->pdata[handle]);
    g_ptr_array_unref(requests->newest);
}

guint32 clew_requests_read_handle(ClewRequests *requests, ClewBytes *body) {
    guint32 handle = clew_bytes_index(body, requests->newest->len + 1);
    if (handle == requests->newest->len)
        g_ptr_array_add(requests->newest, NULL);
    return handle;
}

ClewRequest *clew_requests_add(ClewRequests *requests, guint32 handle) {
    ClewRequest *request = g_new(ClewRequest, 1);
    *request = (ClewRequest){requests->newest->pdata[handle], requests->count++};
    requests->newest->pdata[handle] = request;
    return request;
}

ClewRequest *clew_requests_find(const ClewRequests *requests, guint32 handle, guint64 n_known) {
    ClewRequest *request = handle ? requests->newest->pdata[handle] : NULL;
    while (request && request->serial >= n_known)
        request = request->older;
    return request;
}

void clew_requests_remove(ClewRequests *requests, guint32 handle, ClewRequest *request) {
    ClewRequest *newer = requests->newest->pdata[handle];
    if (newer == request) {
        requests->newest->pdata[handle] = request->older;
    } else {
        while (newer->older != request)
            newer = newer->older;
        newer->older = request->older;
    }
    clew_operations_release(request->active);
    g_clear_pointer(&request->pattern, g_rc_box_release);
    g_free(request);
}
