"""The worklist of slips that are held for people, and its forms."""
