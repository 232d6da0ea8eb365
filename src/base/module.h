/* Parts of the library that are loaded only when they are needed. */
#ifndef EMO_BASE_MODULE_H
#define EMO_BASE_MODULE_H

/* The module beside the file that holds this code, or else the one that the loader finds. NULL if
 * there is none, and dlerror() then says why. */
void *module_load(const char *file);

#endif
