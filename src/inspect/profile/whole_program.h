/* The profile of a whole program, which the "profile" option asks for. */
#ifndef LZ_INSPECT_PROFILE_WHOLE_PROGRAM_H
#define LZ_INSPECT_PROFILE_WHOLE_PROGRAM_H

/* Starts it, the first time that it is called. */
void lz_profile_program(void);

/* Keeps the report at exit ahead of the exit handlers that a driver has registered meanwhile. */
void lz_profile_renew_exit(void);

#endif
