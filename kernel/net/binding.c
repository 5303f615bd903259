#include <errno.h>
#include <string.h>

#include "kernel/net/interface.h"
#include "kernel/net/protocol.h"

enum { FIRST_EPHEMERAL_PORT = 32768, EPHEMERAL_PORT_COUNT = 28232, BUCKET_COUNT = 256 }; // Linux's range

static List buckets[BUCKET_COUNT];
static unsigned ports_tried;

static List *bucket_for(const SocketAddress *address) {
    return &buckets[address->family == AF_INET ? ntohs(address->internet.sin_port) % BUCKET_COUNT : 0];
}

static bool overlap(const SocketAddress *first, const SocketAddress *second) {
    if (first->family != second->family)
        return false;
    if (first->family == AF_UNIX)
        return strcmp(first->local.sun_path, second->local.sun_path) == 0;
    in_addr_t first_host = first->internet.sin_addr.s_addr;
    in_addr_t second_host = second->internet.sin_addr.s_addr;
    return first->internet.sin_port == second->internet.sin_port &&
           (first_host == second_host || first_host == INADDR_ANY || second_host == INADDR_ANY);
}

static bool may_share(const Socket *socket, const Socket *other) {
    const int *mine = socket->options.values;
    const int *theirs = other->options.values;
    return (mine[SOCKET_REUSE_PORT] && theirs[SOCKET_REUSE_PORT]) ||
           (mine[SOCKET_REUSE_ADDRESS] && theirs[SOCKET_REUSE_ADDRESS] && !other->is_listening);
}

static bool is_taken(const Socket *socket, const SocketAddress *address, bool allows_sharing) {
    for (ListNode *node = bucket_for(address)->first; node != NULL; node = node->next) {
        const Socket *other = CONTAINER_OF(node, Socket, binding);
        if (other->type == socket->type && overlap(&other->address, address) &&
            !(allows_sharing && may_share(socket, other)))
            return true;
    }
    return false;
}

static Status choose_port(const Socket *socket, SocketAddress *address) {
    for (unsigned i = 0; i < EPHEMERAL_PORT_COUNT; i++) {
        address->internet.sin_port = htons(FIRST_EPHEMERAL_PORT + (ports_tried++ % EPHEMERAL_PORT_COUNT));
        if (!is_taken(socket, address, false))
            return STATUS_OK;
    }
    return EADDRINUSE;
}

static Status claim_port(const Socket *socket, SocketAddress *address) {
    in_addr_t host = address->internet.sin_addr.s_addr;
    if (host != INADDR_ANY && !interface_is_loopback(host))
        return EADDRNOTAVAIL;
    if (address->internet.sin_port == 0)
        return choose_port(socket, address);
    return is_taken(socket, address, true) ? EADDRINUSE : STATUS_OK;
}

Status binding_add(Socket *socket, const SocketAddress *address) {
    if (socket->is_bound)
        return EINVAL;
    SocketAddress chosen = *address;
    if (chosen.family == AF_INET)
        RETURN_IF_FAILED(claim_port(socket, &chosen));
    socket->address = chosen;
    socket->is_bound = true;
    list_append(bucket_for(&chosen), &socket->binding);
    return STATUS_OK;
}

void binding_remove(Socket *socket) {
    if (socket->is_bound)
        list_remove(bucket_for(&socket->address), &socket->binding);
    socket->is_bound = false;
}

Status binding_ensure(Socket *socket) {
    if (socket->is_bound || socket->address.family == AF_UNIX)
        return STATUS_OK;
    return binding_add(socket, &(SocketAddress){.internet = {.sin_family = AF_INET}});
}

static void make_exact(SocketAddress *address) {
    if (address->family == AF_INET && address->internet.sin_addr.s_addr == INADDR_ANY)
        address->internet.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
}

Status binding_route(Socket *socket, SocketAddress *destination, SocketAddress *source) {
    if (destination->family != socket->address.family)
        return EAFNOSUPPORT;
    make_exact(destination);
    if (destination->family == AF_INET && !interface_is_loopback(destination->internet.sin_addr.s_addr))
        return ENETUNREACH;
    RETURN_IF_FAILED(binding_ensure(socket));
    *source = socket->address;
    make_exact(source);
    return STATUS_OK;
}

// The latest, since a Unix-domain socket's file may have been deleted and made again by another.
Socket *binding_find(int type, const SocketAddress *destination, const SocketAddress *source) {
    for (ListNode *node = bucket_for(destination)->last; node != NULL; node = node->previous) {
        Socket *socket = CONTAINER_OF(node, Socket, binding);
        bool is_open = type == SOCK_STREAM ? socket->is_listening
                                           : !socket->is_connected || overlap(&socket->peer_address, source);
        if (socket->type == type && is_open && overlap(&socket->address, destination))
            return socket;
    }
    return NULL;
}
