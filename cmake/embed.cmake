# Writes FILES into the C source OUTPUT, as the table that embedded.h declares.
set(rows "")
foreach(path ${FILES})
  file(READ ${path} hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
  string(APPEND rows "    {\"${path}\", (const char *)(const unsigned char[]){${bytes}0}},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"embedded.h\"\n\n#include <string.h>

const struct embedded_file embedded_files[] = {\n${rows}    {NULL, NULL},\n};

const char *embedded_text(const char *path)
{
    const struct embedded_file *file = embedded_files;
    while (file->path && strcmp(file->path, path) != 0)
        file++;
    return file->text;
}
")
