/* Puts files in the program. Its folder's CMakeLists.txt names them. */
#ifndef CW_BASE_EMBED_H
#define CW_BASE_EMBED_H

#define CW_CONTENTS_OF(path) ".incbin \"" path "\"\n"

/* Defines `const char name[]` by the assembler's directives, with a NUL at its end. */
#define CW_EMBED_PARTS(name, directives)                                                          \
    __asm__(".pushsection .rodata\n.global " #name "\n.hidden " #name "\n" #name ":\n" directives \
            ".byte 0\n.popsection\n");                                                            \
    extern const char name[]

#define CW_EMBED(name, path) CW_EMBED_PARTS(name, CW_CONTENTS_OF(path))

#endif
