/* How many cores a container's quota pays for. OpenMP sees only those that a process may run on. */
#ifndef EMO_API_CORES_H
#define EMO_API_CORES_H

/* The tightest CPU quota of this process's control groups, of version 1 or 2, rounded up to whole
 * cores; INT_MAX if there is none. `root` is "/", where proc/ and sys/ lie. */
int cores_in_quota(const char *root);

#endif
