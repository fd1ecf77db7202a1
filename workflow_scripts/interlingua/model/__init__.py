"""The language-specific encoders and decoders, and the folder that stores them."""
