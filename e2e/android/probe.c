// Shows that android-sandbox bites: stock musl gets no interfaces and no index, then dies of SIGSYS.
#include <ifaddrs.h>
#include <net/if.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(void) {
    struct ifaddrs *list;
    printf("getifaddrs %d, if_nametoindex %u\n", getifaddrs(&list), if_nametoindex("lo"));
    fflush(stdout);
    syscall(SYS_pidfd_open, getpid(), 0);
    return 0;
}
