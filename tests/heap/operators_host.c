/* A C program that opens a C++ plug-in, whose runtime is then private to it. */
#include <dlfcn.h>
#include <stddef.h>

int main(int argc, char **argv)
{
    void *plugin = argc > 1 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;
    int (*exercise)(void) = plugin ? dlsym(plugin, "exercise") : NULL;
    return exercise ? exercise() : 1;
}
