"""From a raw line to subword ids and tags, and back."""
