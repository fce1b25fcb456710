"""References to files, headings, commands and skills that are gone, each with its proof."""
