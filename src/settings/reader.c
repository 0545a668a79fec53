#include "settings/reader.h"

#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "settings/lookup.h"
#include "settings/reading.h"

/* Reads a parsed document, or passes on its failure, and frees it. */
static bool read_document(struct reader *reader, const struct key *key, void *item,
                          struct node *document)
{
    bool read = document && (document->kind == NODE_MAP
                                 ? read_item(reader, key, item, document)
                                 : REFUSE(reader, document, "%smust be lines of \"key: value\".",
                                          node_is_empty(document) ? "is empty, but " : ""));
    document_free(document);
    return read;
}

static bool read_path(struct reader *reader, const struct key *key, void *item, const char *path)
{
    struct error *error = reader->origins.error;
    size_t size = 0;
    if (reader->depth == FILE_DEPTH_MAX || ++reader->files > FILES_MAX ||
        reader->bytes > 2 * (size_t)DOCUMENT_BYTES_MAX)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s: too many files name one another. Is one its own base?", path);
    char *text = file_read(path, DOCUMENT_BYTES_MAX, &size, error);
    if (!text)
        return false;
    const char *outer = reader->file;
    reader->file = origins_keep(&reader->origins, path);
    reader->bytes += size;
    reader->depth++;
    bool read = read_document(reader, key, item, document_parse(text, size, reader->file, error));
    reader->depth--;
    reader->file = outer;
    free(text);
    return read;
}

bool read_by_name(struct reader *reader, const struct key *key, void *item, const struct node *node)
{
    struct error *error = reader->origins.error;
    if (node->kind != NODE_SCALAR)
        return REFUSE(reader, node, "must have a name or a file's path as its base.");
    if (!reset_item(reader, key, item))
        return false;
    const char *stock = lookup_stock(key, node->text);
    if (stock)
        return read_document(reader, key, item, document_value(stock, node->place.file, error));
    char *path = lookup_file(key, node->text, reader->file, error);
    bool read = path ? read_path(reader, key, item, path) : place_error(node->place, error);
    free(path);
    return read;
}

bool reader_presets(struct reader *reader, const struct key *root, void *record)
{
    return preset_item(reader, root, record);
}

bool reader_file(struct reader *reader, const struct key *root, void *record, const char *name)
{
    return read_by_name(reader, root, record,
                        &(struct node){.kind = NODE_SCALAR, .text = (char *)name});
}

bool reader_text(struct reader *reader, const struct key *root, void *record, const char *text)
{
    return read_document(reader, root, record,
                         document_parse(text, strlen(text), "", reader->origins.error));
}

static bool assign(struct reader *reader, const struct key *root, void *record, const char *text)
{
    char *label = file_format("--set %s", text);
    const char *file = origins_keep(&reader->origins, label);
    free(label);
    return read_document(reader, root, record,
                         document_assignment(text, file, reader->origins.error));
}

bool reader_overrides(struct reader *reader, const struct key *root, void *record,
                      const struct settings_sources *sources)
{
    bool read = true;
    for (int i = 0; read && i < sources->with_count; i++)
        read = reader_file(reader, root, record, sources->with[i]);
    for (int i = 0; read && i < sources->set_count; i++)
        read = assign(reader, root, record, sources->set[i]);
    return read;
}
