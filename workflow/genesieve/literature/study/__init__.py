"""A literature study: settings in, tables out."""
