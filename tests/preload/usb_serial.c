/*
 * Makes the pseudo-terminal at $FAKE_USB_TARGET pass for /dev/ttyUSB77, an FTDI adapter with a
 * 16 ms latency timer, so that the packaged libserialport opens and configures it.
 */
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-inconsistent-declaration-parameter-name)
int __open_2(const char *path, int flags);
int __lxstat(int version, const char *path, struct stat *status);

static const char device[] = "/dev/ttyUSB77";

static const char *mapped(const char *path)
{
    if (strcmp(path, device) == 0)
        return getenv("FAKE_USB_TARGET");
    if (strcmp(path, "/sys/bus/usb-serial/devices/ttyUSB77/latency_timer") == 0)
        return getenv("FAKE_USB_TIMER");
    return path;
}

static int is_its_sysfs_entry(const char *path)
{
    return strncmp(path, "/sys/class/tty/ttyUSB77", strlen("/sys/class/tty/ttyUSB77")) == 0;
}

int open(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    int mode = flags & O_CREAT ? va_arg(arguments, int) : 0;
    va_end(arguments);
    int fd = openat(AT_FDCWD, mapped(path), flags, mode);
    /* As libserialport does from 0.1.2, whichever is installed. */
    return fd >= 0 && strcmp(path, device) == 0 && flock(fd, LOCK_EX | LOCK_NB) != 0 ? -1 : fd;
}

int __open_2(const char *path, int flags)
{
    return open(path, flags);
}

char *realpath(const char *path, char *resolved)
{
    char *(*real)(const char *, char *) = NULL;
    if (strcmp(path, device) == 0)
        return resolved ? memcpy(resolved, device, sizeof device) : strdup(device);
    *(void **)&real = dlsym(RTLD_NEXT, "realpath");
    return real(path, resolved);
}

int lstat(const char *path, struct stat *status)
{
    const char *seen = is_its_sysfs_entry(path) ? "/proc/self" : path;
    return fstatat(AT_FDCWD, seen, status, AT_SYMLINK_NOFOLLOW);
}

int __lxstat(int version, const char *path, struct stat *status)
{
    (void)version;
    return lstat(path, status);
}

ssize_t readlink(const char *path, char *target, size_t size)
{
    return readlinkat(AT_FDCWD, is_its_sysfs_entry(path) ? "/proc/self" : path, target, size);
}

/* A pseudo-terminal has no modem lines. */
int ioctl(int fd, unsigned long request, ...)
{
    va_list arguments;
    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    if (request == TIOCMGET)
        *(int *)argument = 0;
    if (request == TIOCMGET || request == TIOCMBIS || request == TIOCMBIC)
        return 0;
    return (int)syscall(SYS_ioctl, fd, request, argument);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-inconsistent-declaration-parameter-name)
