"""`open`: the owner's console. It shows what the tools and the pipeline say, and works nothing out itself."""
