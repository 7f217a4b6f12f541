/* Addresses as people write them: HOST:PORT, with brackets round an IPv6 host. */
#pragma once
#include <uv.h>

#include "base/fault.h"

/* Looks the host up, and so may block. A name with several addresses gives an IPv4 one if it has one. */
bool address_resolve(const char *text, struct sockaddr_storage *out, fault *err);
bool address_is_loopback(const struct sockaddr_storage *address);
/* The same as address_resolve(), but it refuses to listen beyond loopback without a token. `option` is what
 * the message calls the address, such as "--listen". */
bool address_for_listening(const char *option, const char *text, const char *token,
                           struct sockaddr_storage *out, fault *err);

typedef struct {
    char text[64];
} address_text;
address_text address_describe(const struct sockaddr_storage *address);
