"""From the documents of a file to flowgroups whose actions stand complete."""
