"""Maps two covers to one node index space and applies the universe to them."""
