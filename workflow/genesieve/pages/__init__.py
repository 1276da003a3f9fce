"""The HTML pages that give each study's answer."""
