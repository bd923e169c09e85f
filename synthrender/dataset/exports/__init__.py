"""One module for each format. Its `write` fills a draft folder, which is then moved to `home`."""
