"""Live shops: keeping a private mirror of one current, and importing from that."""
