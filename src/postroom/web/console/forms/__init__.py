"""A work item's form: from its JSON Schema to inputs, and from what was typed back to JSON."""
