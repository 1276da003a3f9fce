"""An expression study: settings in, tables out."""
