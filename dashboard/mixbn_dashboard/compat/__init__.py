"""Every use of a library's private or undocumented parts: a module for each library."""
