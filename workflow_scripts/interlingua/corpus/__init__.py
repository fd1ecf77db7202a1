"""Raw files in, clean bitexts and evaluation sets out."""
