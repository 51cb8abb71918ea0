/* Puts a file in the program. Its folder's CMakeLists.txt names it with cw_embed(). */
#ifndef CW_BASE_EMBED_H
#define CW_BASE_EMBED_H

/* Defines `const char name[]`, with a NUL at its end. */
#define CW_EMBED(name, path)                                                     \
    __asm__(".pushsection .rodata\n.global " #name "\n.hidden " #name "\n" #name \
            ":\n.incbin \"" path "\"\n.byte 0\n.popsection\n");                  \
    extern const char name[]

#endif
