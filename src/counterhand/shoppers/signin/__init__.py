"""What the built-in sign-in stores: clients, emailed codes, grants and signing keys."""
