/* Without OpenMP, it becomes worth counting only inside its plug-in's constructor. */
#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

int main(void)
{
    alarm(60);
    setenv("PLUGIN_THREADS", "1", 1);
    return !dlopen(getenv("PLUGIN"), RTLD_NOW);
}
