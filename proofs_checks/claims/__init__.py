"""Claims as data: their fields, their files, and the results of checking them."""
