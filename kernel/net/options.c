// getsockopt and setsockopt.
#include <errno.h>
#include <netinet/tcp.h>
#include <string.h>

#include "kernel/files/identity.h"
#include "kernel/net/protocol.h"

#define SMALLEST_BUFFER (2 * KIB)
#define LARGEST_BUFFER (8 * MIB)

#define OPTION_ROW(name, level, number, initial) {level, number, (int)(initial)},
static const struct { int level, number, initial; } known_options[] = {SOCKET_OPTIONS(OPTION_ROW)};

SocketOptions options_default(void) {
    SocketOptions options = {0};
    for (size_t i = 0; i < SOCKET_OPTION_COUNT; i++)
        options.values[i] = known_options[i].initial;
    return options;
}

// NULL for an option that we lack.
static int *find_value(Socket *socket, int level, int number) {
    for (size_t i = 0; i < SOCKET_OPTION_COUNT; i++)
        if (known_options[i].level == level && known_options[i].number == number)
            return &socket->options.values[i];
    return NULL;
}

static Status answer(void *value, socklen_t *size, const void *contents, size_t contents_size) {
    *size = MIN(*size, contents_size);
    memcpy(value, contents, *size);
    return STATUS_OK;
}

Status socket_get_option(Socket *socket, int level, int number, void *value, socklen_t *size) {
    MUTEX_GUARD(&stream_lock);
    if (level == SOL_SOCKET) {
        switch (number) {
        case SO_ERROR: return answer(value, size, &(int){protocol_take_error(socket)}, sizeof(int));
        case SO_TYPE: return answer(value, size, &socket->type, sizeof(int));
        case SO_LINGER: return answer(value, size, &socket->options.linger, sizeof(struct linger));
        case SO_PEERCRED:
            return answer(value, size, &(struct ucred){PROCESS_ID, identity.user, identity.group},
                          sizeof(struct ucred));
        default: break;
        }
    }
    const int *known = find_value(socket, level, number);
    return known == NULL ? ENOPROTOOPT : answer(value, size, known, sizeof *known);
}

Status socket_set_option(Socket *socket, int level, int number, const void *value, socklen_t size) {
    MUTEX_GUARD(&stream_lock);
    if (level == SOL_SOCKET && number == SO_LINGER && size >= sizeof(struct linger)) {
        memcpy(&socket->options.linger, value, sizeof(struct linger));
        return STATUS_OK;
    }
    if (level == IPPROTO_IP && (number == IP_ADD_MEMBERSHIP || number == IP_ADD_SOURCE_MEMBERSHIP))
        return ENODEV; // no interface does multicast
    int *known = find_value(socket, level, number);
    if (known == NULL)
        return ENOPROTOOPT;
    *known = 0;
    memcpy(known, value, MIN(size, sizeof *known)); // some options come as one byte
    // Linux doubles a buffer's size for its bookkeeping, and the JDK halves what it reads back.
    if (level == SOL_SOCKET && (number == SO_SNDBUF || number == SO_RCVBUF))
        *known = (int)MIN(MAX(2 * (size_t)(unsigned)*known, SMALLEST_BUFFER), LARGEST_BUFFER);
    stream_notify(&socket->file);
    stream_notify((File *)socket->peer);
    return STATUS_OK;
}
