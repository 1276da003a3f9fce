"""An evidence study: settings in, tables out."""
