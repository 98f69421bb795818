"""The masked orders that a snapshot is built from, kept so that later imports can add to them."""
