"""Reports as people read them. A renderer decides nothing: it shows a finished report."""
