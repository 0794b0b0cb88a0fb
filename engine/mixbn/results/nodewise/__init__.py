"""A dynamic network of thousands of items, solved target by target. See docs/genes.md."""
