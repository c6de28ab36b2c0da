"""One module for each section of the console. Its `routes` are the section's pages and actions."""
