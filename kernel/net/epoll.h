// Linux's epoll, level-triggered or one-shot, and its eventfd: what Java's selectors are made of.
#pragma once

#include <sys/epoll.h>

#include "kernel/base.h"

Status epoll_open(int *descriptor);
Status epoll_control(int descriptor, int operation, int watched, const struct epoll_event *event);
Status epoll_collect(int descriptor, struct epoll_event *events, int capacity, uint64_t deadline, int *count);

// `flags` may have O_NONBLOCK.
Status event_counter_open(uint64_t initial_value, int flags, int *descriptor);
