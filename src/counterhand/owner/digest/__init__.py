"""The weekly digest: how sales went and why, and what needs the owner."""
