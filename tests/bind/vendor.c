/* With LIBRARY, a runtime that starts a thread and shows its variables. Without, the program that calls it.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

int vendor_region(void);

#ifdef LIBRARY
static void *show(void *name)
{
    const char *value = getenv(name);
    printf("%s %s\n", (char *)name, value ? value : "unset");
    return NULL;
}

int vendor_region(void)
{
    pthread_t worker;
    show("OMP_PLACES");
    return pthread_create(&worker, NULL, show, "OMP_PROC_BIND") || pthread_join(worker, NULL);
}
#else
int main(void)
{
    return vendor_region();
}
#endif
