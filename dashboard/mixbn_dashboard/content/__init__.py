"""The words, tables and figures of each topic, for the page and the report alike."""
