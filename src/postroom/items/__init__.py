"""Work items for people, whichever slip or workflow waits for them."""
