"""Set up: bringing data in, and seeing and removing what is there."""
