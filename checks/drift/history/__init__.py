"""What is kept between runs: the runs themselves, proposals and monthly summaries."""
