#include <errno.h>
#include <string.h>

#include "kernel/net/interface.h"
#include "kernel/net/protocol.h"

enum { FIRST_EPHEMERAL_PORT = 32768, EPHEMERAL_PORT_COUNT = 28232 }; // Linux's range

static HashTable bound_sockets;
static unsigned ports_tried;

static uint64_t hash_of(const SocketAddress *address) {
    return address->family == AF_INET ? address->internet.sin_port : address->file_number;
}

static bool overlap(const SocketAddress *first, const SocketAddress *second) {
    if (first->family != second->family)
        return false;
    if (first->family == AF_UNIX)
        return first->device == second->device && first->file_number == second->file_number;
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
    FOR_EACH_WITH_HASH (node, &bound_sockets, hash_of(address)) {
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
    hash_table_add(&bound_sockets, &socket->binding, hash_of(&chosen));
    return STATUS_OK;
}

void binding_remove(Socket *socket) {
    if (socket->is_bound)
        hash_table_remove(&bound_sockets, &socket->binding);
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

// The latest, since a Unix-domain socket's file may have been deleted, and its number given to another's.
Socket *binding_find(int type, const SocketAddress *destination, const SocketAddress *source) {
    FOR_EACH_WITH_HASH (node, &bound_sockets, hash_of(destination)) {
        Socket *socket = CONTAINER_OF(node, Socket, binding);
        bool is_open = type == SOCK_STREAM ? socket->is_listening
                                           : !socket->is_connected || overlap(&socket->peer_address, source);
        if (socket->type == type && is_open && overlap(&socket->address, destination))
            return socket;
    }
    return NULL;
}
