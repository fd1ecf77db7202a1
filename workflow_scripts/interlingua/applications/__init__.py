"""Other uses of a translation model: mining, on-line training and query expansion."""
