"""Services, from a JSON file, Fresha's export or a sheet of the owner's own."""
