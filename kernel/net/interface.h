// The machine's only network interface: "lo", with the addresses 127.0.0.0/8.
#pragma once

#include <netinet/in.h>

#include "kernel/base.h"

#define INTERFACE_HOST_NAME "localhost"

// `host` is in network byte order.
bool interface_is_loopback(in_addr_t host);
// Answers the SIOCGIF* requests of ioctl.
Status interface_control(unsigned long request, void *argument);
