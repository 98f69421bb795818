"""Store pages, from a folder of Markdown, HTML or text files."""
