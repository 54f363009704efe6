"""Charts and a page from cacheduel results files, which are all that it reads."""
