"""What is kept between runs: settings, best times and autosaves."""
