// Sockets between the program's own threads: TCP and UDP over an IPv4 loopback interface, and Unix-domain
// streams. There are no packets: a sender appends to the receiver's queue. Any other address is unreachable.
//
// The stream lock guards every socket. The functions named socket_* take it, and have Linux's meaning.
#pragma once

#include <netinet/in.h>
#include <sys/un.h>

#include "kernel/files/byte_queue.h"
#include "kernel/files/stream.h"
#include "kernel/hash_table.h"

typedef struct {
    union {
        sa_family_t family;
        struct sockaddr_in internet;
        struct sockaddr_un local;
    };
    // Of the file that `local` names, to which many paths may lead. socket_bind and socket_connect find it.
    dev_t device;
    ino_t file_number;
} SocketAddress;

// Name, level, number and default. Values that change nothing without packets are only remembered.
#define SOCKET_OPTIONS(OPTION)                                      \
    OPTION(REUSE_ADDRESS, SOL_SOCKET, SO_REUSEADDR, 0)              \
    OPTION(REUSE_PORT, SOL_SOCKET, SO_REUSEPORT, 0)                 \
    OPTION(SEND_BUFFER, SOL_SOCKET, SO_SNDBUF, 2 * MIB)             \
    OPTION(RECEIVE_BUFFER, SOL_SOCKET, SO_RCVBUF, 208 * KIB)        \
    OPTION(URGENT_INLINE, SOL_SOCKET, SO_OOBINLINE, 0)              \
    OPTION(KEEP_ALIVE, SOL_SOCKET, SO_KEEPALIVE, 0)                 \
    OPTION(BROADCAST, SOL_SOCKET, SO_BROADCAST, 0)                  \
    OPTION(NO_DELAY, IPPROTO_TCP, TCP_NODELAY, 0)                   \
    OPTION(QUICK_ACKNOWLEDGE, IPPROTO_TCP, TCP_QUICKACK, 1)         \
    OPTION(KEEP_IDLE, IPPROTO_TCP, TCP_KEEPIDLE, 7200)              \
    OPTION(KEEP_INTERVAL, IPPROTO_TCP, TCP_KEEPINTVL, 75)           \
    OPTION(KEEP_COUNT, IPPROTO_TCP, TCP_KEEPCNT, 9)                 \
    OPTION(TYPE_OF_SERVICE, IPPROTO_IP, IP_TOS, 0)                  \
    OPTION(TIME_TO_LIVE, IPPROTO_IP, IP_TTL, 64)                    \
    OPTION(MULTICAST_INTERFACE, IPPROTO_IP, IP_MULTICAST_IF, 0)     \
    OPTION(MULTICAST_TIME_TO_LIVE, IPPROTO_IP, IP_MULTICAST_TTL, 1) \
    OPTION(MULTICAST_LOOP, IPPROTO_IP, IP_MULTICAST_LOOP, 1)

#define SOCKET_OPTION_NAME(name, level, number, initial) SOCKET_##name,
enum { SOCKET_OPTIONS(SOCKET_OPTION_NAME) SOCKET_OPTION_COUNT };

typedef struct {
    int values[SOCKET_OPTION_COUNT];
    struct linger linger;
} SocketOptions;

typedef struct Socket {
    File file;
    int type; // SOCK_STREAM or SOCK_DGRAM
    SocketOptions options;
    SocketAddress address, peer_address;
    bool is_bound, is_listening, is_connected;
    HashNode binding;
    Status error; // reported once
    ByteQueue received;
    bool is_input_ended, is_output_ended;

    // For a stream.
    struct Socket *peer; // NULL once that is closed
    List backlog;        // connections that have not been accepted
    ListNode in_backlog;
} Socket;

typedef struct {
    Transfer transfer;
    int flags;              // MSG_*
    SocketAddress *address; // where it goes or whence it came; may be NULL
} Message;

// NULL if the file is no socket.
Socket *socket_from(File *file);
size_t socket_address_size(const SocketAddress *address);

Status socket_create(int family, int type, int protocol, int *descriptor);
Status socket_create_pair(int family, int type, int descriptors[2]);
Status socket_bind(Socket *socket, const SocketAddress *address);
Status socket_listen(Socket *socket);
Status socket_accept(Socket *socket, SocketAddress *peer_address, int *descriptor);
Status socket_connect(Socket *socket, const SocketAddress *address);
Status socket_shut_down(Socket *socket, int directions);
Status socket_send(Socket *socket, Message *message);
Status socket_receive(Socket *socket, Message *message);
Status socket_get_address(Socket *socket, bool of_peer, SocketAddress *address);
Status socket_get_option(Socket *socket, int level, int number, void *value, socklen_t *size);
Status socket_set_option(Socket *socket, int level, int number, const void *value, socklen_t size);
