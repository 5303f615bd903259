// UDP sockets. A datagram that finds the receiver's queue full is lost.
#include <errno.h>

#include "kernel/net/protocol.h"

enum { LARGEST_DATAGRAM = 65507 };

// Precedes each datagram in the queue.
typedef struct {
    size_t size;
    struct sockaddr_in source;
} Envelope;

static Status connect_datagrams(Socket *socket, const SocketAddress *address) {
    if (address->family == AF_UNSPEC) {
        socket->is_connected = false;
        return STATUS_OK;
    }
    SocketAddress destination = *address;
    SocketAddress source;
    RETURN_IF_FAILED(binding_route(socket, &destination, &source));
    socket->peer_address = destination;
    socket->is_connected = true;
    return STATUS_OK;
}

static void deliver(Socket *receiver, const Envelope *envelope, const void *contents) {
    ByteQueue *queue = &receiver->received;
    if (queue->size >= (size_t)receiver->options.values[SOCKET_RECEIVE_BUFFER] ||
        byte_queue_reserve(queue, sizeof *envelope + envelope->size) != STATUS_OK)
        return;
    byte_queue_append(queue, envelope, sizeof *envelope);
    byte_queue_append(queue, contents, envelope->size);
    stream_notify(&receiver->file);
}

static Status send_datagram(Socket *socket, Message *message) {
    Transfer *transfer = &message->transfer;
    if (message->address == NULL && !socket->is_connected)
        return EDESTADDRREQ;
    if (transfer->size > LARGEST_DATAGRAM)
        return EMSGSIZE;
    SocketAddress destination = message->address != NULL ? *message->address : socket->peer_address;
    SocketAddress source;
    RETURN_IF_FAILED(binding_route(socket, &destination, &source));
    RETURN_IF_FAILED(protocol_take_error(socket));
    Socket *receiver = binding_find(SOCK_DGRAM, &destination, &source);
    if (receiver != NULL) {
        deliver(receiver, &(Envelope){transfer->size, source.internet}, transfer->buffer);
    } else if (socket->is_connected) {
        socket->error = ECONNREFUSED; // ICMP's "port unreachable"
        stream_notify(&socket->file);
    }
    transfer->count = transfer->size;
    return STATUS_OK;
}

static Envelope next_envelope(const Socket *socket) {
    Envelope envelope = {0};
    byte_queue_peek(&socket->received, 0, &envelope, sizeof envelope);
    return envelope;
}

static Status receive_datagram(Socket *socket, Message *message) {
    RETURN_IF_FAILED(protocol_take_error(socket));
    while (socket->received.size == 0) {
        if (socket->is_input_ended)
            return STATUS_OK;
        RETURN_IF_FAILED(protocol_wait(socket, message));
        RETURN_IF_FAILED(protocol_take_error(socket));
    }
    Envelope envelope = next_envelope(socket);
    Transfer *transfer = &message->transfer;
    transfer->count = byte_queue_peek(&socket->received, sizeof envelope, transfer->buffer,
                                      MIN(transfer->size, envelope.size));
    if (message->address != NULL)
        message->address->internet = envelope.source;
    if (!(message->flags & MSG_PEEK))
        byte_queue_drop(&socket->received, sizeof envelope + envelope.size);
    return STATUS_OK;
}

static size_t next_datagram_size(const Socket *socket) {
    return next_envelope(socket).size;
}

static unsigned poll_datagrams(const Socket *socket) {
    return POLLOUT | (socket->received.size > 0 || socket->is_input_ended ? POLLIN : 0);
}

const Protocol datagram_protocol = {connect_datagrams, send_datagram, receive_datagram, next_datagram_size,
                                    poll_datagrams};
