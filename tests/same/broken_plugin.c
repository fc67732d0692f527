/* A library that the loader maps, and then finds that it cannot use. */
extern int defined_nowhere;
int *broken_plugin_address = &defined_nowhere;
