/* SPDX-License-Identifier: MIT */
/* Hides the passwords and tokens in a command line or a message. docs/safety.md has the rules. */
#ifndef ALGPROF_NOLIBC_SECRETS_H
#define ALGPROF_NOLIBC_SECRETS_H

#include <stdbool.h>
#include <stddef.h>

#define ALGPROF_SECRET_MASK "***"
/* The bytes that the result may need, since a secret can be shorter than the mask. */
#define ALGPROF_SECRETS_ROOM(size) (3 * (size) + 1)

/*
 * `text` is free text, or arguments with zero bytes between them, which are kept. A further zero
 * must follow its `size` bytes. Returns the size of the result, which is terminated too. Hiding a
 * result again changes nothing.
 */
size_t algprof_secrets_hide(char *hidden, const char *text, size_t size);

/* If this NAME=VALUE of an environment is a secret, hides its value in such a result, in place.
 * Returns the new size. */
size_t algprof_secrets_hide_variable(char *text, size_t size, const char *variable);

/* Where the password is in a text that is one URL, or NULL. */
const char *algprof_secrets_url_password(const char *url, size_t *length);

/* Whether the value of a variable with this name is a secret. */
bool algprof_secrets_is_key(const char *name);

#endif
