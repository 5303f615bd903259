// What the parts of the sockets' implementation share. All of it needs the stream lock.
#pragma once

#include "kernel/net/socket.h"

// socket.c. NULL if memory has run out.
Socket *protocol_create_socket(int family, int type);
void protocol_free_socket(Socket *socket);
Status protocol_take_error(Socket *socket);
Status protocol_wait(Socket *socket, const Message *message);

// options.c
SocketOptions options_default(void);

// binding.c: which socket has which address.
Status binding_add(Socket *socket, const SocketAddress *address);
void binding_remove(Socket *socket);
// Binds to a free port, unless the socket is bound.
Status binding_ensure(Socket *socket);
// Checks that the socket can reach `destination`, makes that exact, and tells where it would come from.
Status binding_route(Socket *socket, SocketAddress *destination, SocketAddress *source);
// The listener or datagram socket that takes what `source` sends to `destination`, or NULL.
Socket *binding_find(int type, const SocketAddress *destination, const SocketAddress *source);

// What differs between streams and datagrams.
typedef struct {
    Status (*connect)(Socket *, const SocketAddress *);
    Status (*send)(Socket *, Message *);
    Status (*receive)(Socket *, Message *);
    size_t (*available)(const Socket *);
    unsigned (*poll)(const Socket *);
} Protocol;

extern const Protocol connection_protocol, datagram_protocol;

// connection.c
void connection_join(Socket *first, Socket *second);
void connection_end_output(Socket *socket);
// Ends the socket's connection, and those that wait in its backlog.
void connection_close(Socket *socket);
