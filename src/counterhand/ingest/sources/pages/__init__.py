"""Store pages, from a folder of Markdown, HTML or text files, from the web or from a linked shop."""
