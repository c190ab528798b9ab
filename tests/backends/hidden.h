/* A machine that lacks some of the libraries that this one has. For a fresh test. */
#ifndef TESTS_BACKENDS_HIDDEN_H
#define TESTS_BACKENDS_HIDDEN_H

/* From now on dlopen finds no file whose name holds one of `words`, which end in NULL and must last
 * as long as the test. */
void hide_libraries(const char *const *words);

#endif
