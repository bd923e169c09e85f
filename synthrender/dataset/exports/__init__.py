"""One module for each format. Its `layout` says where a part goes, and its `write` fills a draft folder."""
